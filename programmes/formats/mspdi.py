"""MS Project's XML format, MSPDI."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import time, timedelta
from fractions import Fraction
from typing import TypeVar
from xml.etree.ElementTree import Element

from programmes.formats.dates import first_day, last_day, parse_moment
from programmes.formats.limits import MAX_CALENDARS, MAX_LINKS, MAX_ROWS, MAX_TASKS, check_count
from programmes.formats.mspdi_calendars import Calendars
from programmes.formats.outline import Item, Outline, nest
from programmes.formats.shifts import MINUTES_IN_A_DAY, ROUND_THE_CLOCK, Shifts
from programmes.formats.spelling import Length, TypedLink
from programmes.formats.text import FormatError
from programmes.formats.xml_tree import read_xml
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import LinkKind

T = TypeVar("T")

KINDS = {0: LinkKind.FF, 1: LinkKind.FS, 2: LinkKind.SF, 3: LinkKind.SS}
# A format is one of these, plus 32 if it is an estimate.
ELAPSED_FORMATS = frozenset({4, 6, 8, 10, 12, 20})
PERCENT_FORMATS = frozenset({19, 20})
AS_LATE_AS_POSSIBLE = 1
# Must start or finish on, or no later than.
BEFORE_LINKS = frozenset({2, 3, 5, 7})
CONSTRAINTS = {
    2: ("not_before_date", "start_by_date"),
    3: ("finish_not_before_date", "deadline_date"),
    4: ("not_before_date",),
    5: ("start_by_date",),
    6: ("finish_not_before_date",),
    7: ("deadline_date",),
}
NUMBER = r"(\d{1,12}(?:\.\d{1,12})?)"
DURATION = re.compile(
    rf"P(?:0Y)?(?:0M)?(?:{NUMBER}D)?(?:T(?:{NUMBER}H)?(?:{NUMBER}M)?(?:{NUMBER}S)?)?"
)
# Rows of tasks include blank ones.
LIMITS = {
    "Task": (MAX_ROWS, "rows"),
    "PredecessorLink": (MAX_LINKS, "links"),
    "Calendar": (MAX_CALENDARS, "calendars"),
}


def read_mspdi(text: str, name: str) -> Outline:
    return _Reader(_project(text), name).read()


def _project(text: str) -> Element:
    root = read_xml(text, LIMITS)
    if root.tag == "APIBusinessObjects":
        raise FormatError("This is Primavera's own XML. In P6, choose File > Export > XER.")
    if root.tag != "Project":
        raise FormatError(
            "This XML is not MS Project's. Use File > Save As > XML Format in MS Project, "
            "or save the plan as .xlsx or CSV."
        )
    return root


class _Reader:
    def __init__(self, project: Element, name: str) -> None:
        self.project = project
        self.outline = Outline(name, scheduled=True)
        self.notes = self.outline.notes
        self.problems: list[str] = []
        stated_minutes = self._field(project, "MinutesPerDay", _number) or Fraction(480)
        self.calendars = Calendars(project, stated_minutes, self.notes)
        self.usual_uid = project.findtext("CalendarUID") or "1"
        self.main = Shifts()

    def read(self) -> Outline:
        outline = self.outline
        tasks = [task for task in self.project.iterfind("Tasks/Task") if _is_row(task)]
        check_count(len(tasks), MAX_TASKS, "tasks")
        self._settings(tasks)
        outline.items = [self._item(task) for task in tasks]
        nest(outline.items, [int(self._field(t, "OutlineLevel", _number) or 1) for t in tasks])
        uids = Counter(item.key for item in outline.items)
        for uid, count in uids.items():
            if not uid or count > 1:
                self.problems.append(f"{count} tasks have " + (f"UID {uid}." if uid else "no UID."))
        for task, item in zip(tasks, outline.items, strict=True):
            self._links(task, item, uids)
        self._owners()
        if problems := self.calendars.problems + self.problems:
            raise FormatError(*problems)
        return outline

    def _field(self, element: Element, tag: str, parse: Callable[[str], T]) -> T | None:
        text = element.findtext(tag)
        try:
            return parse(text) if text and text != "NA" else None
        except ValueError as error:
            self.problems.append(f"{_place(element)}, {tag}: {error}.")
            return None

    def _settings(self, tasks: list[Element]) -> None:
        project, outline = self.project, self.outline
        start = self._field(project, "StartDate", parse_moment)
        outline.start_date = first_day(start) if start else None
        finish = self._field(project, "FinishDate", parse_moment)
        if finish and project.findtext("ScheduleFromStart") in ("0", "false"):
            outline.target_date = last_day(finish)
        outline.status_date = self._field(project, "StatusDate", parse_moment)
        used = Counter(self._calendar_uid(t) for t in tasks if not _is_set(t, "Summary"))
        uid = used.most_common(1)[0][0] if used else self.usual_uid
        self.main = self.calendars[uid]
        outline.calendar, outline.day_ends = self.main.calendar, self.calendars.day_ends(uid)
        if len(self.main.day_lengths) > 1:
            self.notes.approximated("Short and long working days each count as one day")
        if project.find("Assignments/Assignment") is not None:
            self.notes.ignored("Work, costs and resources' own calendars")

    def _calendar_uid(self, task: Element) -> str:
        uid = task.findtext("CalendarUID") or "-1"
        return self.usual_uid if uid in ("-1", "0") else uid

    def _shifts(self, task: Element, *, elapsed: bool) -> Shifts:
        return ROUND_THE_CLOCK if elapsed else self.calendars[self._calendar_uid(task)]

    def _item(self, task: Element) -> Item:
        name = " ".join(task.findtext("Name", "").split())
        item = Item(task.findtext("UID", ""), name, _place(task))
        item.heading = _is_set(task, "Summary") and not _is_set(task, "IsSubproject")
        item.active = task.findtext("Active") not in ("0", "false")
        shifts = self._shifts(task, elapsed=self._format(task, "DurationFormat") in ELAPSED_FORMATS)
        if (minutes := self._field(task, "Duration", _minutes)) is not None:
            item.length = shifts.length(minutes, self.main)
        self._dates(task, item, shifts)
        item.follow(shifts, self.main, self.notes)
        self._constraint(task, item)
        self._progress(task, item, shifts)
        if _is_set(task, "Manual") and not item.heading:
            self.notes.approximated("Manually scheduled tasks move with their links", item.key)
            item.held = item.overrides_links = True
        item.held |= bool(self._field(task, "LevelingDelay", _number))
        if _is_set(task, "IsSubproject") or _is_set(task, "ExternalTask"):
            self.notes.approximated("Work in another file counts as one task", item.key)
        return item

    def _dates(self, task: Element, item: Item, shifts: Shifts) -> None:
        start, finish = (self._field(task, tag, parse_moment) for tag in ("Start", "Finish"))
        if item.length is None and ((start and start == finish) or _is_set(task, "Milestone")):
            item.length = Length(Fraction(0))
        if start and finish and finish < start:
            self.problems.append(f"{item.place}, Finish: it is before the start.")
        item.show(start, finish, shifts, self.notes)
        if start and finish and item.length and start.time() == finish.time() == time():
            # Some programs write dates with no times, and then the finish is a day of work.
            calendar = self.main.calendar or WorkCalendar()
            days = calendar.working_days_between(start.date() - timedelta(1), finish.date())
            is_by_the_clock = item.length.days / 3 == (finish - start).days
            is_worked = calendar.is_working(finish.date()) and not item.length.elapsed
            if is_worked and days == item.length.whole_days and not is_by_the_clock:
                item.finish_date = finish.date()

    def _format(self, element: Element, tag: str) -> int:
        return int(self._field(element, tag, _number) or 0) % 32

    def _constraint(self, task: Element, item: Item) -> None:
        kind = int(self._field(task, "ConstraintType", _number) or 0)
        if kind == AS_LATE_AS_POSSIBLE:
            item.hold_late(self.notes)
        item.overrides_links = kind in BEFORE_LINKS
        if kind in CONSTRAINTS and (moment := self._field(task, "ConstraintDate", parse_moment)):
            for field in CONSTRAINTS[kind]:
                item.constrain(field, moment)
        if deadline := self._field(task, "Deadline", parse_moment):
            # Typed with no time, a deadline means the end of that day.
            item.deadline_date = min(deadline.date(), item.deadline_date or deadline.date())

    def _progress(self, task: Element, item: Item, shifts: Shifts) -> None:
        started = self._field(task, "ActualStart", parse_moment)
        finished = self._field(task, "ActualFinish", parse_moment)
        percent = self._field(task, "PercentComplete", _number)
        if not (started or finished or percent):
            return
        item.percent = None if percent is None else float(percent)
        item.done = bool(finished) or percent == 100
        item.started_date, finish = shifts.days(started, finished)
        if item.done:
            item.progress_date = finish or item.finish_date
        if (left := self._field(task, "RemainingDuration", _minutes)) is not None:
            item.remaining = shifts.length(left, self.main)
        # MS Project moves a task to its actual dates, and works out the others around them.
        if item.done and item.progress_date == item.finish_date:
            item.baseline_done_date = item.finish_date
        if item.started_date == item.start_date or not (item.started_date or item.done):
            item.baseline_started_date = item.start_date
        is_split = task.findtext("Stop") != task.findtext("Resume")
        if is_split and (resumed := self._field(task, "Resume", parse_moment)):
            item.resume_date = first_day(resumed)

    def _links(self, task: Element, item: Item, uids: Counter[str]) -> None:
        for link in task.iterfind("PredecessorLink"):
            uid = link.findtext("PredecessorUID", "")
            number = self._field(link, "Type", _number)
            kind = KINDS.get(1 if number is None else int(number))
            if uid not in uids and (uid in ("", "0", "-1") or _is_set(link, "CrossProject")):
                self.notes.ignored("Links to other projects, from", item.key)
            elif uid not in uids:
                self.problems.append(f"{item.place}, PredecessorUID: no task has UID {uid}.")
            elif kind is None:
                self.problems.append(f"{item.place}, Type: {number} is not a kind of link.")
            else:
                lag = self._field(link, "LinkLag", _number) or Fraction(0)
                form = self._format(link, "LagFormat")
                elapsed, percent = bool(lag) and form in ELAPSED_FORMATS, form in PERCENT_FORMATS
                # Tenths of a minute on the follower's calendar, unless it is a percentage.
                length = Length(lag, elapsed)
                if lag and not percent:
                    length = self._shifts(task, elapsed=elapsed).length(lag / 10, self.main)
                item.links.append(TypedLink(uid, kind, length, percent))

    def _owners(self) -> None:
        people = {
            resource.findtext("UID"): resource
            for resource in self.project.iterfind("Resources/Resource")
            if resource.findtext("Name")
            and resource.findtext("Type", "1") == "1"
            and not _is_set(resource, "IsCostResource")
        }
        items = {item.key: item for item in self.outline.items}
        for assignment in self.project.iterfind("Assignments/Assignment"):
            item = items.get(assignment.findtext("TaskUID", ""))
            person = people.get(assignment.findtext("ResourceUID"))
            if item is None or person is None:
                continue
            if item.owner:
                self.notes.approximated("The first of several people is the owner", item.key)
                continue
            item.owner = " ".join(person.findtext("Name", "").split())
            if email := person.findtext("EmailAddress"):
                self.outline.emails[item.owner] = email


def _is_row(task: Element) -> bool:
    """Not a blank row, nor the summary of the whole project."""
    whole = task.findtext("UID") == "0" and (
        _is_set(task, "Summary") or task.findtext("OutlineLevel", "0") == "0"
    )
    blank = not any(task.findtext(tag) for tag in ("Name", "Duration", "Start"))
    return not (whole or blank or _is_set(task, "IsNull"))


def _is_set(element: Element, tag: str) -> bool:
    return element.findtext(tag) in ("1", "true")


def _place(element: Element) -> str:
    if element.tag != "Task":
        return element.tag
    name = element.findtext("Name")
    return f"Task {element.findtext('UID', '?')}" + (f" ({name})" if name else "")


def _number(text: str) -> Fraction:
    if not re.fullmatch(rf"-?{NUMBER}", text):
        raise ValueError(f"“{text}” is not a number")
    return Fraction(text)


def _minutes(text: str) -> Fraction:
    if not (parts := DURATION.fullmatch(text)):
        raise ValueError(f"“{text}” is not a duration such as PT40H0M0S")
    days, hours, minutes, seconds = (Fraction(part or 0) for part in parts.groups())
    return days * MINUTES_IN_A_DAY + hours * 60 + minutes + seconds / 60
