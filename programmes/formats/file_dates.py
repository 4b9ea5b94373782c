"""Square a network with the dates that its file shows, holding as few tasks as will do."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date, timedelta

from programmes.formats.fitting import fit
from programmes.formats.headings import Timings
from programmes.formats.imported import FileDates, Notes
from programmes.formats.outline import Item, Outline
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Plan

ONE_DAY = timedelta(1)


def on_file_dates(
    plan: Plan, outline: Outline, items: list[Item], starts: dict[str, date], new_start: date | None
) -> tuple[Plan, dict[str, str]]:
    """The plan on the file's dates, and why any task is not. They move with it to a `new_start`."""
    evenings = {item.key for item in items if item.waits_for_evening and not item.finish_date}
    kept = {
        item.key: starts[item.key]
        for item in items
        if item.key in starts and (item.held or outline.scheduled)
        if not item.baseline_started_date
    }
    first = min(filter(None, (plan.start_date, *kept.values())), default=None)
    for item in items:
        # One task's earlier start must not bring forward those that have no dates.
        days = filter(None, (kept.get(item.key, plan.start_date), item.floor_date))
        if (day := max(days, default=None)) and not item.baseline_started_date:
            kept[item.key] = day
    if first != plan.start_date:
        outline.notes.assumed(f"The plan starts with its first task, before {plan.start_date}")
    plan = _past_evenings(replace(plan, start_date=first), evenings)
    fitted = fit(plan, items, kept, outline.notes, scheduled=outline.scheduled)
    holds = fitted.holds
    if holds:
        outline.notes.assumed(
            "These may not start before the date that the file gives them", *holds
        )
    if new_start and first:
        shift = plan.calendar.working_days_between(first - ONE_DAY, new_start - ONE_DAY)
        holds = {key: plan.calendar.add_working_days(day, shift) for key, day in holds.items()}
    return _held(fitted.plan, holds), fitted.causes


def keep_as_built(items: list[Item]) -> None:
    """In a plan with no work left nothing can slip, so its actual dates are its baseline."""
    if all(item.done for item in items):
        for item in items:
            item.baseline_done_date = item.baseline_done_date or item.progress_date
            item.baseline_started_date = item.baseline_started_date or item.started_date


def dates_shown(items: list[Item], causes: Mapping[str, str]) -> dict[str, FileDates]:
    """An actual or an expected date comes before a planned one."""
    found = {}
    for item in items:
        start = item.started_date or item.expected_start_date
        if not (start or (item.progress_date and item.progress_date != item.finish_date)):
            start = item.start_date
        finish = item.progress_date or item.finish_date
        if start or finish:
            found[item.key] = FileDates(start, finish, causes.get(item.key, ""))
    return found


def _past_evenings(plan: Plan, keys: set[str]) -> Plan:
    """An earliest start is a morning, so an evening milestone with followers needs the next."""
    keys &= {link.predecessor for task in plan.tasks for link in task.links}
    if not keys:
        return plan
    unheld = replace(plan, tasks=tuple(replace(task, not_before_date=None) for task in plan.tasks))
    free = _free_timings(unheld, plan, keys)
    tasks = []
    for task in plan.tasks:
        day = task.not_before_date
        if day and task.key in free and (not task.links or free[task.key].finish_date < day):
            morning = plan.calendar.add_working_days(day, 1)
            deadline = task.deadline_date and plan.calendar.add_working_days(task.deadline_date, 1)
            task = replace(task, not_before_date=morning, deadline_date=deadline)
        tasks.append(task)
    return replace(plan, tasks=tuple(tasks))


def _free_timings(free: Plan, bound: Plan, keys: Collection[str]) -> Timings:
    """Where each of these tasks would fall if it alone were free.

    Each gets a twin that nothing follows, so that one pass shows them all.
    """
    twins = tuple(replace(task, key=f"({task.key})") for task in free.tasks if task.key in keys)
    timings = rough_timings(replace(bound, tasks=bound.tasks + twins))
    return {key: timings[f"({key})"] for key in keys if timings}


def _held(plan: Plan, holds: dict[str, date]) -> Plan:
    tasks = tuple(
        replace(task, not_before_date=max(holds[task.key], task.not_before_date or date.min))
        if task.key in holds
        else task
        for task in plan.tasks
    )
    return replace(plan, tasks=tasks)


def rough_timings(plan: Plan) -> Timings:
    """Rough dates, or none for a plan with a loop, which the plan check will name."""
    tasks = tuple(
        t if t.duration_days is not None else replace(t, duration_days=0) for t in plan.tasks
    )
    start = plan.start_date or date(2001, 1, 1)
    try:
        return schedule(replace(plan, tasks=tasks, start_date=start, target_date=None)).tasks
    except ValueError:
        return {}


# Released names.
def with_file_dates(
    plan: Plan, items: list[Item], starts: dict[str, date], notes: Notes, new_start: date | None
) -> Plan:
    return on_file_dates(plan, Outline("", notes=notes), items, starts, new_start)[0]
