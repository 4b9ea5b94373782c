"""Primavera P6's XER format: a tab-separated dump of its tables, with any number of projects."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from fractions import Fraction

from programmes.formats.dates import (
    EXCEL_EPOCH,
    actual_days,
    end_of_day,
    first_day,
    is_mid_day,
    last_day,
    parse_moment,
)
from programmes.formats.limits import MAX_TASKS, check_count
from programmes.formats.outline import Item, Outline, with_exceptions
from programmes.formats.progress import first_day_left
from programmes.formats.spelling import Length, TypedLink
from programmes.formats.text import FormatError
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import LinkKind

CONSTRAINTS = {
    "CS_MSOA": ("not_before_date",),
    "CS_MSOB": ("start_by_date",),
    "CS_MSO": ("not_before_date", "start_by_date"),
    "CS_MANDSTART": ("not_before_date", "start_by_date"),
    "CS_MEOA": ("finish_not_before_date",),
    "CS_MEOB": ("deadline_date",),
    "CS_MEO": ("finish_not_before_date", "deadline_date"),
    "CS_MANDFIN": ("finish_not_before_date", "deadline_date"),
}
MILESTONES = ("TT_Mile", "TT_FinMile")
SPANNING = ("TT_LOE", "TT_WBS")
# A weekday or an exception, and whether a shift follows it.
WEEKDAY = re.compile(r"\(0\|\|([1-7])\(\)\((\(?)")
SHIFTS = re.compile(r"\(0\|\|([1-7])\(\)\(((?:\(0\|\|\d+\([sf]\|[^()]*\)\(\)\))+)")
SHIFT_END = re.compile(r"f\|([\d:]+)")
EXCEPTION = re.compile(r"\(d\|(\d{1,5})\)\((\(?)")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    values: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.values.get(column, "").strip()


def read_xer(text: str, status_date: date | None = None) -> list[Outline]:
    """A `status_date` takes the place of each project's data date."""
    reader = _Reader(_tables(text))
    outlines = [reader.project(project, status_date) for project in reader.tables["PROJECT"]]
    if reader.problems:
        raise FormatError(*dict.fromkeys(reader.problems))
    if not outlines:
        raise FormatError("The XER file holds no project.")
    return outlines


def _tables(text: str) -> defaultdict[str, list[Line]]:
    tables: defaultdict[str, list[Line]] = defaultdict(list)
    name = ""
    columns: list[str] = []
    for number, line in enumerate(text.split("\n"), start=1):
        mark, *values = line.split("\t")
        if mark == "%T" and values:
            name, columns = values[0].strip(), []
        elif mark == "%F":
            columns = [value.strip() for value in values]
        elif mark == "%R":
            tables[name].append(Line(number, dict(zip(columns, values, strict=False))))
        elif mark.strip() == "%E":
            check_count(len(tables["TASK"]), MAX_TASKS, "tasks")
            return tables
    raise FormatError("The XER file is cut short: it does not end with %E. Export it again.")


class _Reader:
    def __init__(self, tables: defaultdict[str, list[Line]]) -> None:
        self.tables = tables
        self.problems: list[str] = []
        self.calendars = {line["clndr_id"]: line for line in tables["CALENDAR"]}
        self.resources = {line["rsrc_id"]: line for line in tables["RSRC"]}
        self.tasks = _grouped(tables["TASK"], "proj_id")
        self.links = _grouped(tables["TASKPRED"], "task_id")
        self.assignments = _grouped(tables["TASKRSRC"], "task_id")

    def project(self, project: Line, status_date: date | None) -> Outline:
        outline = Outline(project["proj_short_name"] or project["proj_id"])
        lines = {}
        for line in self.tasks[project["proj_id"]]:
            if line["task_type"] in SPANNING:
                outline.notes.ignored("Level-of-effort and WBS activities", line["task_code"])
            else:
                lines[line["task_id"]] = line
        for code, count in Counter(line["task_code"] for line in lines.values()).items():
            if count > 1:
                self.problems.append(f"Project {outline.name}: {count} activities are “{code}”.")
        used = Counter(line["clndr_id"] for line in lines.values())
        calendar_id = used.most_common(1)[0][0] if used else project["clndr_id"]
        outline.calendar = self._calendar(calendar_id)
        if finish := self._moment(project, "plan_end_date"):
            outline.target_date = last_day(finish)
        outline.day_ends = self._day_ends(calendar_id)
        start = self._day(project, "plan_start_date")
        data_date = self._data_date(project, outline, status_date)
        # P6 starts nothing before the project does, or before progress was last recorded.
        today = max(filter(None, (start, data_date)), default=None)
        to_do = [line for line in lines.values() if not _is_done(line)]
        is_scheduled = not to_do or any(line["early_end_date"] for line in to_do)
        has_begun = any(line["act_start_date"] or line["act_end_date"] for line in lines.values())
        for line in lines.values():
            item = self._item(line, outline, today if is_scheduled or not has_begun else start)
            if line["act_start_date"] or item.done:
                self._progress(line, item)
                self._place_begun(line, item, start, is_scheduled=is_scheduled)
                _count_from(data_date, item, outline)
            self._links(line, item, lines, outline)
            outline.items.append(item)
            if line["clndr_id"] != calendar_id:
                text = "The calendar of most tasks is used for these too"
                outline.notes.approximated(text, item.key)
        if today == start and not has_begun:
            outline.status_date = None  # P6 gives a data date to a plan that has not begun, too.
        starts = (today, *(item.start_date for item in outline.items))
        outline.start_date = min(filter(None, starts), default=None)
        if any(self.assignments[task] for task in lines):
            outline.notes.ignored("Work, costs and resources' own calendars")
        return outline

    def _data_date(self, project: Line, outline: Outline, chosen: date | None) -> date | None:
        """The day from which the file's dates run, though never one after a chosen status date."""
        outline.status_date = self._moment(project, "last_recalc_date")
        if outline.status_date is None:
            return None
        moments = filter(None, (outline.status_date, chosen))
        return min(first_day_left(m, outline, outline.calendar or WorkCalendar()) for m in moments)

    def _item(self, line: Line, outline: Outline, today: date | None) -> Item:
        item = Item(line["task_code"], line["task_name"].replace('""', '"'), f"Line {line.number}")
        milestone = line["task_type"] in MILESTONES
        remaining = line["status_code"] == "TK_NotStart" and line["remain_drtn_hr_cnt"]
        hours = self._number(line, "remain_drtn_hr_cnt" if remaining else "target_drtn_hr_cnt")
        item.length = Length(Fraction(0) if milestone else hours / self._day_hours(line))
        item.done = _is_done(line)
        finish = self._moment(line, "act_end_date" if item.done else "early_end_date")
        if finish:
            item.finish_date = last_day(finish) if item.length.days else finish.date()
        if finish and is_mid_day(finish):
            outline.notes.approximated("Finishes in mid-day take the whole day", item.key)
        item.start_date, item.held = today, True
        self._constraints(line, item, outline)
        self._owner(line, item, outline)
        return item

    def _progress(self, line: Line, item: Item) -> None:
        started = self._moment(line, "act_start_date")
        finished = self._moment(line, "act_end_date") if item.done else None
        item.started_date, finish = actual_days(started, finished)
        if line["suspend_date"]:
            item.resume_date = self._day(line, "resume_date") or date.max
        if item.done:
            item.finish_date = item.finish_date if line["task_type"] in MILESTONES else finish
            item.progress_date = item.finish_date
        elif line["remain_drtn_hr_cnt"]:
            hours = self._number(line, "remain_drtn_hr_cnt")
            item.remaining = Length(hours / self._day_hours(line))
        elif percent := self._number(line, "phys_complete_pct"):
            item.percent = float(percent)

    def _place_begun(
        self, line: Line, item: Item, plan_start: date | None, *, is_scheduled: bool
    ) -> None:
        """Scheduling works P6's other dates out around the actual ones, so those are the plan's."""
        if not (is_scheduled and item.finish_date):
            item.start_date, item.held = self._day(line, "target_start_date") or plan_start, False
            item.finish_date = None
            return
        item.baseline_done_date = item.progress_date
        if item.started_date:
            item.start_date = item.baseline_started_date = item.started_date
            item.finish_date = max(item.finish_date, item.start_date)
            item.length = item.length if line["task_type"] in MILESTONES else None

    def _constraints(self, line: Line, item: Item, outline: Outline) -> None:
        for slot in ("", "2"):
            kind, moment = line[f"cstr_type{slot}"], self._moment(line, f"cstr_date{slot}")
            if kind == "CS_ALAP":
                text = "As-late-as-possible tasks start as soon as they can"
                outline.notes.approximated(text, item.key)
            if kind.startswith("CS_MAND"):
                outline.notes.approximated("Mandatory dates give way to links", item.key)
            for field in CONSTRAINTS.get(kind, ()):
                is_met = line["act_end_date" if "_MEO" in kind else "act_start_date"]
                if moment and (field == "not_before_date" or not is_met):
                    item.constrain(field, moment)

    def _owner(self, line: Line, item: Item, outline: Outline) -> None:
        ids = [line["rsrc_id"], *(each["rsrc_id"] for each in self.assignments[line["task_id"]])]
        resources = [self.resources[id_] for id_ in dict.fromkeys(ids) if id_ in self.resources]
        people = [each for each in resources if each["rsrc_type"] in ("RT_Labor", "")]
        if people:
            item.owner = people[0]["rsrc_name"]
            if email := people[0]["email_addr"]:
                outline.emails[item.owner] = email
        if len(people) > 1:
            outline.notes.approximated("The first of several people is the owner", item.key)

    def _links(self, line: Line, item: Item, lines: dict[str, Line], outline: Outline) -> None:
        for link in self.links[line["task_id"]]:
            before, kind = lines.get(link["pred_task_id"]), link["pred_type"][3:5]
            if kind not in set(LinkKind):
                self._fault(link, "pred_type", "is not a kind of link")
            elif before:
                lag = Length(self._number(link, "lag_hr_cnt") / self._day_hours(before))
                item.links.append(TypedLink(before["task_code"], LinkKind(kind), lag))
            else:
                text = "A link from another project, or a level of effort, is kept as a start date"
                outline.notes.approximated(text, item.key)
                if not line["act_start_date"]:
                    item.start_date = self._day(line, "early_start_date") or item.start_date

    def _calendar(self, calendar_id: str) -> WorkCalendar | None:
        line = self.calendars.get(calendar_id)
        if line is None:
            return None
        weekdays: frozenset[int] = frozenset()
        worked: dict[date, bool] = {}
        for each in filter(None, (self.calendars.get(line["base_clndr_id"]), line)):
            data = _calendar_data(each)
            week = WEEKDAY.findall(data.partition("Exceptions")[0])
            # Day 1 is Sunday.
            weekdays = frozenset((int(day) - 2) % 7 for day, shift in week if shift) or weekdays
            for day, shift in EXCEPTION.findall(data):
                worked[EXCEL_EPOCH + timedelta(int(day))] = bool(shift)
        if not weekdays and not worked:
            return None
        return with_exceptions(weekdays or WorkCalendar().weekdays, worked)

    def _day_ends(self, calendar_id: str) -> dict[int, time]:
        line = self.calendars.get(calendar_id)
        chain = (self.calendars.get(line["base_clndr_id"]), line) if line else ()
        return {
            (int(day) - 2) % 7: end_of_day(SHIFT_END.findall(shifts))
            for each in filter(None, chain)
            for day, shifts in SHIFTS.findall(_calendar_data(each).partition("Exceptions")[0])
        }

    def _day_hours(self, task: Line) -> Fraction:
        calendar = self.calendars.get(task["clndr_id"])
        return (calendar and self._number(calendar, "day_hr_cnt")) or Fraction(8)

    def _number(self, line: Line, column: str) -> Fraction:
        if re.fullmatch(r"-?\d{0,9}[.,]?\d{1,30}", line[column]):
            return Fraction(line[column].replace(",", "."))
        if line[column]:
            self._fault(line, column, "is not a number")
        return Fraction(0)

    def _moment(self, line: Line, column: str) -> datetime | None:
        try:
            return parse_moment(line[column]) if line[column] else None
        except ValueError:
            self._fault(line, column, "is not a date and time")
            return None

    def _day(self, line: Line, column: str) -> date | None:
        moment = self._moment(line, column)
        return first_day(moment) if moment else None

    def _fault(self, line: Line, column: str, cause: str) -> None:
        self.problems.append(f"Line {line.number}, column {column}: “{line[column]}” {cause}.")


def _is_done(task: Line) -> bool:
    return task["status_code"] == "TK_Complete" or bool(task["act_end_date"])


def _count_from(data_date: date | None, item: Item, outline: Outline) -> None:
    """P6 may keep the rest of a task waiting for its links, but here a start releases them."""
    if not (data_date and item.remaining and item.remaining.days):
        return
    outline.notes.approximated("Work left runs on from the status date, with no break", item.key)
    if item.baseline_started_date and item.finish_date:
        eve = max(data_date, item.baseline_started_date) - timedelta(1)
        calendar = outline.calendar or WorkCalendar()
        finish = calendar.add_working_days(eve, item.remaining.whole_days)
        if finish < item.finish_date:
            text = "With no wait for their links, these finish sooner than in the file"
            outline.notes.approximated(text, f"{item.key} ({finish}, not {item.finish_date})")
            item.finish_date = finish


def _calendar_data(calendar: Line) -> str:
    return re.sub(r"[\s\x7f]", "", calendar["clndr_data"])


def _grouped(lines: list[Line], column: str) -> defaultdict[str, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        groups[line[column]].append(line)
    return groups
