"""Primavera P6's XER format: a tab-separated dump of its tables, with any number of projects."""

import re
from collections import Counter
from datetime import date, datetime, timedelta
from fractions import Fraction

from programmes.formats import xer_calendars
from programmes.formats.dates import first_day, last_day
from programmes.formats.outline import Item, Outline
from programmes.formats.progress import first_day_left
from programmes.formats.shifts import ROUND_THE_CLOCK, Shifts
from programmes.formats.spelling import Length, TypedLink
from programmes.formats.text import FormatError
from programmes.formats.xer_calendars import Calendars
from programmes.formats.xer_tables import Line, Tables, grouped, read_tables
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


def read_xer(text: str, status_date: date | None = None) -> list[Outline]:
    """A `status_date` takes the place of each project's data date."""
    problems: list[str] = []
    tables = read_tables(text, problems)
    reader = _Reader(tables, problems)
    outlines = [reader.project(project, status_date) for project in tables["PROJECT"]]
    if strays := sorted(
        reader.tasks.keys() - {project["proj_id"] for project in tables["PROJECT"]}
    ):
        for outline in outlines:
            outline.notes.ignored("Activities of projects that are not in the file", *strays)
    if problems:
        raise FormatError(*dict.fromkeys(problems))
    if not outlines:
        raise FormatError("The XER file holds no project.")
    return outlines


class _Reader:
    def __init__(self, tables: Tables, problems: list[str]) -> None:
        self.problems = problems
        self.calendars = Calendars(tables["CALENDAR"])
        self.resources = {line["rsrc_id"]: line for line in tables["RSRC"]}
        self.options = {line["proj_id"]: line for line in tables["SCHEDOPTIONS"]}
        self.tasks = grouped(tables["TASK"], "proj_id")
        self.links = grouped(tables["TASKPRED"], "task_id")
        self.assignments = grouped(tables["TASKRSRC"], "task_id")
        # The calendar of most tasks in the project that is being read.
        self.main = Shifts()

    def project(self, project: Line, status_date: date | None) -> Outline:
        outline = Outline(project["proj_short_name"] or project["proj_id"])
        lines = self._activities(project, outline)
        used = Counter(line["clndr_id"] for line in lines.values())
        self.main = self.calendars[used.most_common(1)[0][0] if used else project["clndr_id"]]
        outline.calendar, outline.day_ends = self.main.calendar, self.main.day_ends
        if finish := project.moment("plan_end_date"):
            outline.target_date = last_day(finish)
        start = _day(project, "plan_start_date")
        recorded = self._data_date(project, outline, None)
        data_date = self._data_date(project, outline, status_date)
        # P6 starts nothing before the project does, or before progress was last recorded.
        today = max(filter(None, (start, data_date)), default=None)
        to_do = [line for line in lines.values() if not _is_done(line)]
        is_scheduled = outline.scheduled = not to_do or any(_early(line)[1] for line in to_do)
        has_begun = any(line["act_start_date"] or line["act_end_date"] for line in lines.values())
        if today == start and not has_begun:
            outline.status_date = None  # P6 gives a data date to a plan that has not begun, too.
        for line in lines.values():
            item = self._item(line, outline, as_planned=not (is_scheduled or has_begun))
            if line["act_start_date"] or item.done:
                self._progress(line, item)
                _place_begun(line, item, start, is_scheduled=is_scheduled)
                _count_from(data_date, item, outline)
            elif item.start_date and (data_date == recorded or not outline.status_date):
                item.floor_date = data_date if outline.status_date else None
            else:
                # Dates that were worked out from a later data date than the chosen one are void.
                item.start_date = item.finish_date = None
                item.floor_date = today if is_scheduled or not has_begun else start
            self._links(line, item, lines, outline, project)
            outline.items.append(item)
        begun = (item for item in outline.items if item.started_date or item.done)
        starts = (today, *(day for item in begun for day in (item.start_date, item.finish_date)))
        floors = (item.floor_date for item in outline.items if not item.start_date)
        outline.start_date = min(filter(None, (*starts, *floors)), default=None)
        if any(self.assignments[task] for task in lines):
            outline.notes.ignored("Work, costs and resources' own calendars")
        return outline

    def _activities(self, project: Line, outline: Outline) -> dict[str, Line]:
        lines: dict[str, Line] = {}
        for line in self.tasks[project["proj_id"]]:
            if line["task_type"] in SPANNING:
                outline.notes.ignored("Level-of-effort and WBS activities", line["task_code"])
            elif lines.setdefault(line["task_id"], line) is not line:
                line.fault("task_id", f"is also on line {lines[line['task_id']].number}")
        for code, count in Counter(line["task_code"] for line in lines.values()).items():
            if count > 1:
                self.problems.append(f"Project {outline.name}: {count} activities are “{code}”.")
        return lines

    def _data_date(self, project: Line, outline: Outline, chosen: date | None) -> date | None:
        """The day from which the file's dates run, though never one after a chosen status date."""
        outline.status_date = project.moment("last_recalc_date")
        if outline.status_date is None:
            return None
        moments = filter(None, (outline.status_date, chosen))
        return min(first_day_left(m, outline, outline.calendar or WorkCalendar()) for m in moments)

    def _length(self, line: Line, column: str, shifts: Shifts) -> Length:
        minutes = line.amount(column) * 60
        return shifts.length(minutes, self.main) if minutes else Length(Fraction(0))

    def _item(self, line: Line, outline: Outline, *, as_planned: bool) -> Item:
        name = " ".join(line["task_name"].replace('""', '"').split())
        item = Item(line["task_code"], name, f"Line {line.number}")
        shifts = self.calendars[line["clndr_id"]]
        remaining = line["status_code"] == "TK_NotStart" and line["remain_drtn_hr_cnt"]
        hours = "remain_drtn_hr_cnt" if remaining else "target_drtn_hr_cnt"
        item.length, item.done = self._length(line, hours, shifts), _is_done(line)
        start, finish = _early(line)
        if as_planned:  # P6 shows these until the project is first scheduled.
            start, finish = line.moment("target_start_date"), line.moment("target_end_date")
            item.held = True
        start = line.moment("act_start_date") or (None if item.done else start)
        finish = line.moment("act_end_date") if item.done else finish
        if line["task_type"] in MILESTONES:
            item.length = Length(Fraction(0))
            start = finish = (start or finish) if line["task_type"] == "TT_Mile" else finish
        item.show(start, finish, shifts, outline.notes)
        item.follow(shifts, self.main, outline.notes)
        self._constraints(line, item, outline)
        self._owner(line, item, outline)
        return item

    def _progress(self, line: Line, item: Item) -> None:
        shifts = self.calendars[line["clndr_id"]]
        finished = line.moment("act_end_date") if item.done else None
        item.started_date = shifts.days(line.moment("act_start_date"), finished)[0]
        if item.started_date and line["task_type"] in MILESTONES:
            item.started_date = item.start_date or item.started_date
        if line["suspend_date"]:
            item.resume_date = _day(line, "resume_date") or date.max
            item.stopped = item.resume_date == date.max
        if item.done:
            item.progress_date = item.finish_date
        elif line["remain_drtn_hr_cnt"]:
            item.remaining = self._length(line, "remain_drtn_hr_cnt", shifts)
        elif percent := line.amount("phys_complete_pct"):
            item.percent = float(percent)

    def _constraints(self, line: Line, item: Item, outline: Outline) -> None:
        for slot in ("", "2"):
            kind, moment = line[f"cstr_type{slot}"], line.moment(f"cstr_date{slot}")
            if kind == "CS_ALAP":
                item.hold_late(outline.notes)
            if kind.startswith("CS_MAND"):
                outline.notes.approximated("Mandatory dates give way to links", item.key)
                item.overrides_links = True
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

    def _links(
        self, line: Line, item: Item, lines: dict[str, Line], outline: Outline, project: Line
    ) -> None:
        for link in self.links[line["task_id"]]:
            before, kind = lines.get(link["pred_task_id"]), link["pred_type"][3:5]
            if kind not in set(LinkKind):
                link.fault("pred_type", "is not a kind of link")
            elif before:
                lag = self._length(link, "lag_hr_cnt", self._lag_shifts(before, line, project))
                item.links.append(TypedLink(before["task_code"], LinkKind(kind), lag))
            else:
                text = "A link from another project, or a level of effort, is kept as a start date"
                outline.notes.approximated(text, item.key)
                item.held = True
                if not (line["act_start_date"] or item.start_date):
                    item.floor_date = _day(line, "early_start_date") or item.floor_date

    def _lag_shifts(self, before: Line, after: Line, project: Line) -> Shifts:
        options = self.options.get(project["proj_id"])
        choice = options["sched_calendar_on_relationship_lag"] if options else ""
        if choice == "rcal_24Hour":
            return ROUND_THE_CLOCK
        whose = {"rcal_Successor": after, "rcal_ProjDefault": project}.get(choice, before)
        return self.calendars[whose["clndr_id"]]


def _early(task: Line) -> tuple[datetime | None, datetime | None]:
    """P6 shows the remaining dates, which are the early ones unless levelling has moved them."""
    return (
        task.moment("restart_date") or task.moment("early_start_date"),
        task.moment("reend_date") or task.moment("early_end_date"),
    )


def _day(line: Line, column: str) -> date | None:
    moment = line.moment(column)
    return first_day(moment) if moment else None


def _place_begun(line: Line, item: Item, plan_start: date | None, *, is_scheduled: bool) -> None:
    """Scheduling works P6's other dates out around the actual ones, so those are the plan's."""
    if not (is_scheduled and item.finish_date):
        item.start_date, item.finish_date = _day(line, "target_start_date") or plan_start, None
        return
    item.baseline_done_date = item.progress_date
    if item.started_date:
        item.start_date = item.baseline_started_date = item.started_date
        item.finish_date = max(item.finish_date, item.start_date)


def _is_done(task: Line) -> bool:
    return task["status_code"] == "TK_Complete" or bool(task["act_end_date"])


def _count_from(data_date: date | None, item: Item, outline: Outline) -> None:
    """P6 may keep the rest of a task waiting for its links, but here a start releases them."""
    if not (data_date and item.remaining and item.remaining.days):
        return
    outline.notes.approximated("Work left runs on from the status date, with no break", item.key)
    if item.baseline_started_date and item.finish_date:
        eve = max(data_date, item.baseline_started_date) - timedelta(1)
        calendar = item.calendar or outline.calendar or WorkCalendar()
        finish = calendar.add_working_days(eve, item.remaining.whole_days)
        if finish < item.finish_date:
            text = "With no wait for their links, these finish sooner than in the file"
            outline.notes.approximated(text, f"{item.key} ({finish}, not {item.finish_date})")
            item.finish_date = finish


# Released names.
EXCEPTION, SHIFTS = xer_calendars.EXCEPTION, xer_calendars.WEEKDAY
WEEKDAY, SHIFT_END = re.compile(r"\(0\|\|([1-7])\(\)\((\(?)"), re.compile(r"f\|([\d:]+)")
