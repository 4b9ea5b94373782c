"""An outline as a plan in whole days, with a note of all that was lost on the way."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from fractions import Fraction
from functools import cache

from programmes.formats.file_dates import (
    ONE_DAY,
    dates_shown,
    keep_as_built,
    on_file_dates,
    rough_timings,
)
from programmes.formats.headings import Linker, Timings, tasks_of
from programmes.formats.imported import ImportedPlan, Notes
from programmes.formats.leeway import with_leeway
from programmes.formats.outline import Item, Outline
from programmes.formats.part_days import sharing_days
from programmes.formats.progress import doubt_statuses, first_day_left, progress_in
from programmes.formats.spelling import MAX_DAYS, Length
from programmes.formats.text import FormatError
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import KEY_LENGTH, Method, Plan, Task


@dataclass(frozen=True, slots=True)
class Choices:
    """What the user says, which comes before what the file does."""

    start_date: date | None = None
    target_date: date | None = None
    end: str = ""
    weekdays: frozenset[int] | None = None
    holidays: frozenset[date] = frozenset()
    # The calendar for a file that has none.
    calendar: WorkCalendar | None = None
    sheet: str = ""
    project: str = ""
    # A datetime where it has a time.
    status_date: date | None = None
    # For a sheet: by header, one of `mapping.FIELDS` or `mapping.IGNORE`.
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)

    def applied_to(self, calendar: WorkCalendar) -> WorkCalendar:
        return replace(
            calendar,
            weekdays=self.weekdays or calendar.weekdays,
            closed_dates=calendar.closed_dates | self.holidays,
            extra_dates=calendar.extra_dates - self.holidays,
        )


def assemble(outline: Outline, choices: Choices) -> ImportedPlan:
    items, notes = tasks_of(outline), outline.notes
    _check(items)
    if status := choices.status_date or outline.status_date:
        doubt_statuses(items, notes)
    calendar = outline.calendar or choices.applied_to(choices.calendar or WorkCalendar())
    plan = Plan((), outline.method, None, outline.target_date, calendar, "", outline.chain)
    linker = Linker(outline, items)
    causes: dict[str, str] = {}
    if outline.method == Method.ALLOWANCE:
        tasks = tuple(_allowance_task(item) for item in items)
        plan = replace(plan, tasks=tasks, start_date=outline.start_date)
    else:
        plan, causes = _network_plan(plan, outline, items, linker, choices.start_date)
        plan = with_leeway(plan, items)
    if (
        choices.start_date not in (None, plan.start_date)
        or choices.applied_to(calendar) != calendar
    ):
        chosen = "another start or other working days were chosen"
        causes = {item.key: causes.get(item.key, chosen) for item in items}
    plan = replace(
        plan,
        calendar=choices.applied_to(calendar),
        start_date=choices.start_date or plan.start_date,
        target_date=choices.target_date or plan.target_date,
        end_key=_end_key(choices.end or outline.end_key, plan, linker),
    )
    status_date = status and first_day_left(status, outline, plan.calendar)
    return ImportedPlan(
        plan,
        outline.name,
        progress_in(items, status_date, plan.calendar, notes),
        notes.all(plan),
        silent_on=outline.silent_on | (set() if outline.calendar else {"calendar"}),
        emails=outline.emails,
        places={item.key: item.place for item in items},
        status_date=status_date,
        confidential=outline.confidential,
        file_dates=dates_shown(items, causes),
        kind=outline.kind,
        columns=outline.columns,
        stopped=tuple(item.key for item in items if item.stopped and not item.done),
        at_risk=tuple(x.key for x in items if x.at_risk and not (x.done or x.stopped)),
    )


def _check(items: list[Item]) -> None:
    problems = []
    for item in items:
        if len(item.key) > KEY_LENGTH:
            problems.append(f"{item.place}: the ID is longer than {KEY_LENGTH} characters.")
        if re.search(r"[()]", item.key):
            problems.append(f"{item.place}: the ID “{item.key}” may not hold a bracket.")
        if item.length and not 0 <= item.length.days <= MAX_DAYS:
            problems.append(f"{item.place}: the duration is not from 0 to {MAX_DAYS:,} days.")
    if problems:
        raise FormatError(*problems)


def _task(item: Item) -> Task:
    return Task(
        item.key,
        item.name,
        role=item.role,
        owner=item.owner,
        aliases=item.aliases,
        fixed_length=item.fixed_length,
        off_site=item.off_site,
        deadline_date=item.deadline_date,
        done_date=item.baseline_done_date,
        started_date=item.baseline_started_date,
    )


def _allowance_task(item: Item) -> Task:
    return replace(
        _task(item),
        baseline_finish_date=item.finish_date,
        lead_days=item.lead_days,
        float_days=item.float_days,
    )


def _network_plan(
    plan: Plan, outline: Outline, items: list[Item], linker: Linker, new_start: date | None
) -> tuple[Plan, dict[str, str]]:
    calendar, notes = plan.calendar, outline.notes
    keep_as_built(items)
    tasks = [_network_task(item, calendar, notes) for item in items]
    starts = {
        item.key: start
        for item, task in zip(items, tasks, strict=True)
        if (start := _start_in_file(item, task, calendar))
    }
    known = starts.values() or [item.started_date for item in items if item.started_date]
    plan = replace(plan, start_date=outline.start_date or min(known, default=None))

    def linked(timings: Timings | None) -> Plan:
        links = linker.links(
            cache(lambda: rough_timings(linked({})) if timings is None else timings)
        )
        return replace(plan, tasks=tuple(replace(task, links=links[task.key]) for task in tasks))

    plan = sharing_days(linked(None), items, starts, notes)
    return on_file_dates(plan, outline, items, starts, new_start)


def _network_task(item: Item, calendar: WorkCalendar, notes: Notes) -> Task:
    item.length = length = item.length or _length_from_dates(item, calendar, notes)
    if length is None:
        return replace(_task(item), not_before_date=item.not_before_date)
    if length.days.denominator > 1:
        notes.approximated("Part-day durations are rounded up to whole days", item.key)
    task = replace(_task(item), duration_days=length.whole_days, elapsed=length.elapsed)
    starts, deadlines = [item.not_before_date], [item.deadline_date]
    if item.finish_not_before_date:
        starts.append(_other_end(task, item.finish_not_before_date, calendar, forward=False))
        notes.approximated("An earliest finish is kept as an earliest start", item.key)
    if item.start_by_date:
        deadlines.append(_other_end(task, item.start_by_date, calendar, forward=True))
        notes.approximated("A latest start is kept as a deadline on the finish", item.key)
    return replace(
        task,
        not_before_date=max(filter(None, starts), default=None),
        deadline_date=min(filter(None, deadlines), default=None),
    )


def _length_from_dates(item: Item, calendar: WorkCalendar, notes: Notes) -> Length | None:
    start, finish = item.start_date, item.finish_date
    if not finish:
        return None
    if not start:
        notes.assumed("A task with only a finish date takes that one day", item.key)
        start = finish
    working = calendar.working_days_between(start - ONE_DAY, finish)
    if working > 0 and calendar.is_working(finish):
        return Length(Fraction(working))
    notes.approximated("Tasks that end on a day off run in calendar days", item.key)
    return Length(Fraction(max((finish - start).days, 0) + 1), elapsed=True)


def _other_end(task: Task, day: date, calendar: WorkCalendar, *, forward: bool) -> date:
    """The last day of a task that starts on `day`, or the first of one that finishes then."""
    days, step = task.duration_days or 0, 1 if forward else -1
    if task.elapsed or not days:
        return day + step * max(days - 1, 0) * ONE_DAY
    return calendar.add_working_days(day - step * ONE_DAY, step * days)


def _start_in_file(item: Item, task: Task, calendar: WorkCalendar) -> date | None:
    if item.start_date or not item.finish_date:
        return item.start_date
    return _other_end(task, item.finish_date, calendar, forward=False)


def _end_key(end: str, plan: Plan, linker: Linker) -> str:
    if not end or not plan.tasks:
        return ""
    items = [item for item in linker.outline.items if item in linker.under]
    named = (
        [item for item in items if item.key == end]
        or [item for item in items if item.key.casefold() == end.casefold()]
        or [item for item in items if item.name.casefold() == end.casefold()]
    )
    if len(named) != 1:
        cause = "names more than one task" if named else "is not a task in this plan"
        raise FormatError(f"The end, “{end}”, {cause}.")
    return linker.last_of(named[0], rough_timings(plan) if named[0].heading else {}).key
