"""Turning what a note says of tasks into own delay, once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling import graph
from programmes.scheduling.amend import amended
from programmes.scheduling.passes import day_of, evening, morning
from programmes.scheduling.plan import Plan, Task
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.network.forecast import Forecast
from reviews.rules.state import State


def apply(plan: Plan, state: State, facts: Sequence[Fact], /) -> State:
    undated = facts
    try:
        forecast = Forecast(plan, state)
        blind = without_dates(forecast)
        waiting = [
            Fact(Kind.FORECAST, day, key, date=day)
            for key, day in state.forecasts.items()
            if key in forecast.network.places and key not in blind
        ]
        _count_note(forecast, waiting)
        _count_note(forecast, [fact for fact in facts if fact.task not in blind])
    except ValueError:
        pass  # No task has dates, and the reading says why.
    else:
        undated = [fact for fact in facts if fact.task in blind]
        still_waiting = {key: day for key, day in state.forecasts.items() if key in blind}
        state = replace(forecast.state(), forecasts=still_waiting)
    for fact in undated:
        state = _count_without_dates(amended(plan, state.amendments), state, fact)
    return state


def without_dates(forecast: Forecast) -> set[str]:
    """Tasks whose dates hang on a duration that is not on file."""
    network = forecast.network
    blind = {
        place
        for place, task in enumerate(forecast.tasks)
        if task.duration_days is None and place not in forecast.done
    }
    if blind and forecast.frame.plan.start_date is None:
        return set(network.keys)
    return {network.keys[task] for task in graph.following(network.predecessors, blind)}


def _count_note(forecast: Forecast, facts: Sequence[Fact]) -> None:
    network = forecast.network
    by_task = defaultdict(list)
    for fact in facts:
        by_task[network.places[fact.task]].append(fact)
    before = forecast.dates.finishes if facts else []
    for task in forecast.each_in_turn(by_task):
        # Where the task stood as the note was written, for its first slip or recovery.
        stood: int | None = before[task]
        for fact in by_task[task]:
            if fact.kind == Kind.DONE or task in forecast.done:
                _finish(forecast, task, fact)
            else:
                _move(forecast, task, fact, stood or forecast.dates.finishes[task])
            stood = None


def _move(forecast: Forecast, task: int, fact: Fact, stood: int) -> None:
    finish, days = forecast.dates.finishes[task], fact.days or 0
    if fact.kind == Kind.FORECAST and fact.date:
        wanted = _finish_on(forecast, task, fact.date)
    elif fact.kind == Kind.BEHIND:
        wanted = _moved(forecast, task, forecast.baseline_finish(task), days, fact.unit)
    elif fact.kind == Kind.SLIP:
        # The figure includes any knock-on from the same note, but a slip never shortens a task.
        wanted = max(finish, _moved(forecast, task, min(stood, finish), days, fact.unit))
    else:
        wanted = min(finish, _moved(forecast, task, max(stood, finish), -days, fact.unit))

    if wanted < finish:
        if forecast.tasks[task].fixed_length:
            return
        wanted = max(wanted, forecast.earliest_finish(task))
    if gap := forecast.network.days_between(task, finish, wanted):
        forecast.set_length(task, forecast.length(task) + gap)
    if gap < 0:
        # A link to its finish may have held it, and the days not won are not banked.
        forecast.set_length(task, forecast.length(task))


def _moved(forecast: Forecast, task: int, finish: int, days: int, unit: Unit) -> int:
    """A finish, moved by an amount in the unit in which it was given."""
    network = forecast.network
    if days == 0:
        return finish
    if unit == Unit.DAYS or (unit == Unit.CALENDAR_DAYS) == network.elapsed[task]:
        return network.evening_after(task, finish, days)
    last_day = day_of(finish - 1)
    if unit == Unit.WORKING_DAYS:
        return evening(forecast.frame.plan.calendar.add_working_days(last_day, days))
    moved = _finish_on(forecast, task, last_day + timedelta(days))
    # A slip that fits into a weekend is still a slip.
    return max(moved, network.evening_after(task, finish, 1)) if days > 0 else moved


def _finish_on(forecast: Forecast, task: int, day: date) -> int:
    """A Saturday finish frees followers on Monday, as Friday's does, so it counts as Friday's.

    Where that would hide a missed target or deadline, it counts as Monday's.
    """
    network, finish = forecast.network, forecast.dates.finishes[task]
    if day == day_of(finish):
        return finish
    earlier = network.evening_after(task, evening(day), 0)
    limits = [forecast.tasks[task].deadline_date]
    if network.end in (None, task):
        limits.append(day_of(forecast.target))
    if any(limit and day_of(earlier) <= limit < day for limit in limits):
        return network.evening_after(task, morning(day), 1)
    return earlier


def _finish(forecast: Forecast, task: int, fact: Fact) -> None:
    due = day_of(forecast.dates.finishes[task])
    # The day of a report is no evidence of lateness, but nothing finishes after it is reported.
    day = fact.date or min(due, fact.on)
    # Finishing early gives back delay and no more.
    pin = max(day, day_of(forecast.earliest_finish(task)))
    length = forecast.length(task)
    if pin != due:
        length = forecast.network.days_between(task, forecast.dates.starts[task], evening(pin))
    forecast.done[task], forecast.pins[task] = day, pin
    forecast.set_length(task, length)


def _count_without_dates(plan: Plan, state: State, fact: Fact) -> State:
    """R-6: changes still accumulate. A forecast waits until its task can be given dates."""
    key, task = fact.task, plan.task(fact.task) or Task(fact.task)
    forecasts = {other: day for other, day in state.forecasts.items() if other != key}
    if fact.kind == Kind.DONE or key in state.done:
        day = fact.date or min(state.forecasts.get(key, fact.on), fact.on)
        return replace(state, done=state.done | {key: day}, forecasts=forecasts)
    if fact.kind == Kind.FORECAST and fact.date:
        return replace(state, forecasts=forecasts | {key: fact.date})

    days = -(fact.days or 0) if fact.kind == Kind.RECOVERY else fact.days or 0
    working = fact.unit == Unit.WORKING_DAYS or (fact.unit == Unit.DAYS and not task.elapsed)
    if key in state.forecasts and fact.kind != Kind.BEHIND:
        day = state.forecasts[key]
        day = plan.calendar.add_working_days(day, days) if working else day + timedelta(days)
        return replace(state, forecasts=forecasts | {key: day})
    if working == task.elapsed:
        week = len(plan.calendar.weekdays)
        days = round(days * 7 / week if working else days * week / 7)
    total = days if fact.kind == Kind.BEHIND else state.spent.get(key, 0) + days
    spent = {other: own for other, own in (state.spent | {key: max(0, total)}).items() if own}
    return replace(state, spent=spent, forecasts=forecasts)
