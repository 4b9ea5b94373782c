"""Turning what a note says of tasks into own delay, once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from math import ceil
from typing import assert_never

from programmes.scheduling import graph
from programmes.scheduling.amend import amended
from programmes.scheduling.passes import day_of, evening, morning
from programmes.scheduling.plan import Plan, Task
from reviews.rules.blocks import spans_of
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import SITE, is_movement
from reviews.rules.method import Guarding
from reviews.rules.network.cause import days_stopped_before
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.guard import Guard
from reviews.rules.state import State


def apply(
    plan: Plan, state: State, facts: Sequence[Fact], /, guard: Guarding | None = None
) -> State:
    undated = facts
    try:
        forecast = Forecast(plan, state, {fact.task for fact in facts if fact.spec.shows_start})
        blind = without_dates(forecast)
        waiting = [
            Fact(Kind.FORECAST, day, key, date=day)
            for key, day in state.forecasts.items()
            if key in forecast.network.places and key not in blind
        ]
        _count_note(forecast, waiting)
        dated = [fact for fact in facts if fact.task not in blind]
        promised = [fact.task for fact in dated if fact.kind == Kind.WILL_START]
        stopped_days = state.stopped_days
        if promised and spans_of(state, SITE):
            stopped_days = stopped_days | days_stopped_before(Forecast(plan, state), promised)
        added = _count_note(forecast, dated, guard and _guard(plan, *guard))
    except ValueError:
        pass  # No task has dates, and the reading says why.
    else:
        undated = [fact for fact in facts if fact.task in blind]
        still_waiting = {key: day for key, day in state.forecasts.items() if key in blind}
        kept_days = dict(Counter(state.kept_days) + added)
        state = replace(
            forecast.state(),
            forecasts=still_waiting,
            kept_days=kept_days,
            stopped_days=stopped_days,
        )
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


def _guard(plan: Plan, before: State, day: date) -> Guard | None:
    try:
        return Guard(Forecast(plan, before), day)
    except ValueError:
        return None  # No task had dates, so none is brought forward.


def _count_note(
    forecast: Forecast, facts: Sequence[Fact], guard: Guard | None = None
) -> Counter[str]:
    """Gives the days that the guard added to tasks of which the facts say nothing."""
    keys, kept_days = forecast.network.keys, Counter[str]()
    by_task = defaultdict(list)
    for fact in facts:
        by_task[forecast.network.places[fact.task]].append(fact)
    before = forecast.dates.finishes if facts else []
    for task in forecast.each_in_turn(range(len(keys)) if guard else by_task):
        news = by_task.get(task, [])
        has_begun = task in forecast.done or task in forecast.network.started
        if (
            guard
            and not has_begun
            and not any(f.spec.shows_start or f.kind == Kind.DONE for f in news)
        ):
            guard.hold_start(forecast, task)
        # Where the task stood as the note was written, for its first slip or recovery.
        stood: int | None = before[task] if news else None
        for fact in news:
            _count(forecast, task, fact, stood or forecast.dates.finishes[task])
            stood = stood if fact.kind in (Kind.STARTED, Kind.WILL_START) else None
            if guard and fact.kind == Kind.WILL_START and task not in forecast.network.started:
                guard.hold_start(forecast, task)
        if guard and task not in forecast.done and (days := guard.hold_finish(forecast, task)):
            kept_days[keys[task]] += 0 if news else days
    return kept_days


def _count(forecast: Forecast, task: int, fact: Fact, stood: int) -> None:
    network, kind, days = forecast.network, fact.kind, fact.days or 0
    finish = forecast.dates.finishes[task]
    assert is_movement(kind)
    if fact.spec.shows_start:
        _begin(forecast, task, fact)
    match kind:
        case Kind.DONE:
            _finish(forecast, task, fact)
        case Kind.FORECAST if task in forecast.done:
            _finish(forecast, task, fact)
        case Kind.FORECAST:
            _move(forecast, task, fact, _finish_on(forecast, task, fact.date or fact.on))
        case Kind.BEHIND:
            wanted = _moved(forecast, task, forecast.baseline_finish(task), days, fact.unit)
            _move(forecast, task, fact, wanted)
        case Kind.SLIP:
            # The figure includes any knock-on from the same note, but a slip never shortens a task.
            wanted = _moved(forecast, task, min(stood, finish), days, fact.unit)
            _move(forecast, task, fact, max(finish, wanted))
        case Kind.RECOVERY:
            wanted = _moved(forecast, task, max(stood, finish), -days, fact.unit)
            _move(forecast, task, fact, min(finish, wanted))
        case Kind.STARTED:
            pass
        case Kind.WILL_START:
            forecast.promise(task, fact.date or fact.on)
        case Kind.REMAINING:
            first = morning(fact.date) if fact.date else evening(fact.on)
            _leave(forecast, task, first, days)
        case Kind.PERCENT:
            days = ceil(network.durations[task] * (100 - (fact.percent or 0)) / 100)
            if days:  # It only ever moves the finish later.
                wanted = network.evening_after(task, evening(fact.on), days)
                won = network.worked_between(task, forecast.dates.finishes[task], finish)
                forecast.inherit(task, won)
                _leave(forecast, task, max(finish, wanted))
        case _:
            assert_never(kind)


def _begin(forecast: Forecast, task: int, fact: Fact) -> None:
    if fact.kind == Kind.STARTED and fact.date:
        forecast.begin(task, fact.date)
    elif task not in forecast.network.started:
        # The day of a report is no evidence of lateness.
        forecast.begin(task, min(day_of(forecast.dates.starts[task]), fact.on))


def _leave(forecast: Forecast, task: int, since: int, days: int = 0) -> None:
    """Give a task that has begun so many days of work from a tick, even ahead of its baseline."""
    days += forecast.network.worked_between(task, forecast.dates.starts[task], since)
    if days > forecast.length(task) or not forecast.tasks[task].fixed_length:
        forecast.set_length(task, max(days, min(1, forecast.network.durations[task])))


def _move(forecast: Forecast, task: int, fact: Fact, wanted: int) -> None:
    network, finish = forecast.network, forecast.dates.finishes[task]
    if wanted < finish:
        if forecast.tasks[task].fixed_length:
            return
        wanted = max(wanted, forecast.earliest_finish(task))
    # A finish still to come allows for the days already blocked. One in the past meets them anew.
    between = network.worked_between if wanted >= morning(fact.on) else network.days_between
    if gap := between(task, finish, wanted):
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
    if (start := forecast.network.started.get(task)) is None:
        # Finishing early gives back delay and no more.
        pin = max(day, day_of(forecast.earliest_finish(task)))
    else:
        pin = day  # What follows a task that has begun is held to its baseline already.
        if day < day_of(start):
            forecast.begin(task, day)
    length = forecast.span(task)
    if pin != due:
        length = forecast.network.days_between(task, forecast.dates.starts[task], evening(pin))
    forecast.done[task], forecast.pins[task] = day, pin
    forecast.set_length(task, length)


def _count_without_dates(plan: Plan, state: State, fact: Fact) -> State:
    """R-6: changes still accumulate. A forecast waits until its task can be given dates."""
    key, task = fact.task, plan.task(fact.task) or Task(fact.task)
    forecasts = {other: day for other, day in state.forecasts.items() if other != key}
    kind, days = fact.kind, fact.days or 0
    assert is_movement(kind)
    if fact.spec.shows_start:
        given = fact.date if kind == Kind.STARTED else None
        state = replace(
            state, started=state.started | {key: given or state.start_of(task) or fact.on}
        )
    match kind:
        case Kind.FORECAST if key not in state.done:
            return replace(state, forecasts=forecasts | {key: fact.date or fact.on})
        case Kind.DONE | Kind.FORECAST:
            day = fact.date or min(state.forecasts.get(key, fact.on), fact.on)
            return replace(state, done=state.done | {key: day}, forecasts=forecasts)
        case Kind.REMAINING:
            day = fact.date - timedelta(1) if fact.date else fact.on
            day = (
                day + timedelta(days) if task.elapsed else plan.calendar.add_working_days(day, days)
            )
            return replace(state, forecasts=forecasts | {key: day})
        case Kind.WILL_START:
            return replace(state, will_start=state.will_start | {key: fact.date or fact.on})
        case Kind.STARTED | Kind.PERCENT:
            return state
        case Kind.RECOVERY:
            days = -days
        case Kind.SLIP | Kind.BEHIND:
            pass
        case _:
            assert_never(kind)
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
