"""Square a network with the dates that its file shows, holding as few tasks as will do."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date, timedelta

from programmes.formats.headings import Timings
from programmes.formats.imported import Notes
from programmes.formats.outline import Item
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Plan

ONE_DAY = timedelta(1)


def with_file_dates(
    plan: Plan, items: list[Item], starts: dict[str, date], notes: Notes, new_start: date | None
) -> Plan:
    """Keep the `starts` that were set by hand. They move with the plan to a `new_start`."""
    plan = _past_evenings(plan, {item.key for item in items if item.waits_for_evening})
    holds = _holds(plan, starts)
    if holds:
        notes.assumed("These may not start before the date that the file gives them", *holds)
    _compare(_held(plan, holds), items, notes)
    if new_start and plan.start_date:
        shift = plan.calendar.working_days_between(plan.start_date - ONE_DAY, new_start - ONE_DAY)
        holds = {key: plan.calendar.add_working_days(day, shift) for key, day in holds.items()}
    return _held(plan, holds)


def _past_evenings(plan: Plan, keys: set[str]) -> Plan:
    """An earliest start is a morning, so an evening milestone with followers needs the next."""
    keys &= {link.predecessor for task in plan.tasks for link in task.links}
    if not keys:
        return plan
    unheld = replace(plan, tasks=tuple(replace(task, not_before_date=None) for task in plan.tasks))
    free, _ = _free_timings(unheld, plan, keys)
    tasks = []
    for task in plan.tasks:
        day = task.not_before_date
        if day and task.key in free and (not task.links or free[task.key].finish_date < day):
            morning = plan.calendar.add_working_days(day, 1)
            deadline = task.deadline_date and plan.calendar.add_working_days(task.deadline_date, 1)
            task = replace(task, not_before_date=morning, deadline_date=deadline)
        tasks.append(task)
    return replace(plan, tasks=tuple(tasks))


def _holds(plan: Plan, starts: dict[str, date]) -> dict[str, date]:
    """Of the starts in the file, those that links alone would not give."""
    if not starts:
        return {}
    free, held = _free_timings(plan, _held(plan, starts), starts)
    return {key: starts[key] for key in free if free[key].start_date < held[key].start_date}


def _free_timings(free: Plan, bound: Plan, keys: Collection[str]) -> tuple[Timings, Timings]:
    """Where each of these tasks would fall if it alone were free, and where the bound ones do.

    Each gets a twin that nothing follows, so that one pass shows both.
    """
    twins = tuple(replace(task, key=f"({task.key})") for task in free.tasks if task.key in keys)
    timings = rough_timings(replace(bound, tasks=bound.tasks + twins))
    return {key: timings[f"({key})"] for key in keys if timings}, timings


def _held(plan: Plan, holds: dict[str, date]) -> Plan:
    tasks = tuple(
        replace(task, not_before_date=max(holds[task.key], task.not_before_date or date.min))
        if task.key in holds
        else task
        for task in plan.tasks
    )
    return replace(plan, tasks=tasks)


def _compare(plan: Plan, items: list[Item], notes: Notes) -> None:
    dated = [(item.key, item.finish_date) for item in items if item.finish_date]
    timings = rough_timings(plan) if dated else {}
    moved = [
        f"{key} ({timings[key].finish_date}, not {finish})"
        for key, finish in dated
        if timings and timings[key].finish_date != finish
    ]
    if moved:
        notes.approximated("Durations and links give other finish dates than the file", *moved)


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
