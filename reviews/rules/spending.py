"""The days that a task has spent of its allowance: those reported, and those lost to blocks."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling.plan import Task
from reviews.rules.blocks import Span, spans_holding, spans_of, within
from reviews.rules.state import State

# Allowances have no starts, so a task counts as under way this long before its forecast finish.
UNDER_WAY_FOR = timedelta(days=14)


def spend(task: Task, state: State, total_days: int) -> State:
    """Make that the task's total, of which the days that blocks have cost it are a part."""
    # a surplus recovery cannot be banked against a later slip.
    days = max(0, total_days)
    spans = spans_holding(state, task) if task.key not in state.done else []
    if spans and task.baseline_finish_date and (first := under_way_date(task, state)):
        finish_date = task.baseline_finish_date + timedelta(days)
        if not within(spans, first, state.today):
            # It has lost nothing, and its new finish must not find it under way in a past block.
            first = max(finish_date - UNDER_WAY_FOR, *(stop for _, stop in spans))
        days -= days_in(within(spans, first, finish_date))
        state = replace(state, under_way=state.under_way | {task.key: first})
    spent = {key: each for key, each in (state.spent | {task.key: days}).items() if each}
    forecasts = {key: day for key, day in state.forecasts.items() if key != task.key}
    return replace(state, spent=spent, forecasts=forecasts)


def _reported_days(task: Task, state: State) -> int:
    """The days spent, but for those that blocks have cost it while it is open."""
    if task.baseline_finish_date and task.key in state.forecasts:
        return max(0, (state.forecasts[task.key] - task.baseline_finish_date).days)
    return state.spent.get(task.key, 0)


def days_spent(task: Task, state: State) -> int:
    days = _reported_days(task, state)
    if not state.blocks or is_done(task, state) or task.baseline_finish_date is None:
        return days
    # A task that is blocked by name has a day of work left, even if it is overdue.
    resumes = ((stop - task.baseline_finish_date).days for _, stop in spans_of(state, task.key))
    return max(0, days + days_in(lost_spans(task, state)), *resumes)


def lost_spans(task: Task, state: State) -> list[Span]:
    """The days on which an open task has been both under way and blocked."""
    finish_date = later(task.baseline_finish_date, _reported_days(task, state))
    first, lost = under_way_date(task, state), []
    if finish_date and first and not is_done(task, state):
        for span in within(spans_holding(state, task), first, date.max):
            if span[0] <= finish_date:
                finish_date += span[1] - span[0]
                lost.append(span)
    return lost


def under_way_date(task: Task, state: State) -> date | None:
    finish_date = later(task.baseline_finish_date, _reported_days(task, state))
    return state.under_way.get(task.key) or (finish_date and finish_date - UNDER_WAY_FOR)


def days_in(spans: Iterable[Span]) -> int:
    return sum((stop - first).days for first, stop in spans)


def is_done(task: Task, state: State) -> bool:
    return task.key in state.done or task.done_date is not None


def finish_of(task: Task, state: State) -> date | None:
    return (
        state.done.get(task.key, task.done_date)
        or later(task.baseline_finish_date, days_spent(task, state))
        or state.forecasts.get(task.key)
    )


def later(day: date | None, days: int) -> date | None:
    return day + timedelta(days) if day and days else day
