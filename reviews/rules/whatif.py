"""Which single changes would win a late programme's date back."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from datetime import date

from programmes.scheduling import floats, graph
from programmes.scheduling.amendments import CutLink, SetDuration
from programmes.scheduling.passes import Dates, day_of, morning
from programmes.scheduling.plan import Method, Plan
from programmes.scheduling.words import count_days
from reviews.rules import allowance
from reviews.rules.changes import advance
from reviews.rules.facts import Fact, Kind
from reviews.rules.network import forecast_of
from reviews.rules.network.forecast import Forecast
from reviews.rules.plans import current_plan, method_of
from reviews.rules.state import State, as_of


@dataclass(frozen=True, slots=True)
class WayBack:
    """A change ready to record. `days_won` is calendar days of the overrun, so never more."""

    fact: Fact
    description: str
    days_won: int
    forecast_date: date | None


def ways_back(plan: Plan, state: State, on: date) -> list[WayBack]:
    """Each is judged alone. Most days won first; then recoveries, shortenings and link cuts.

    Nothing is offered that touches a finished or fixed-length task, or needs work done before
    `on`. Where tasks are equally late side by side, so that no one change wins anything, their
    recoveries are listed with no days won.
    """
    state = as_of(state, on)
    calculation = method_of(plan).calculate(plan, state)
    if state.complete_date or not calculation.overrun_days:
        return []
    if plan.method == Method.ALLOWANCE:
        ways = list(_allowance_recoveries(plan, state, on))
    else:
        forecast = forecast_of(plan, state)
        ways = [way for find in (_recoveries, _shortenings, _cuts) for way in find(forecast, on)]
        ways = [_as_capped(plan, forecast, way) for way in ways]
    if winning := [way for way in ways if way.days_won > 0]:
        return sorted(winning, key=lambda way: -way.days_won)
    return [
        replace(way, description=f"{way.description}, together with the other late tasks")
        for way in ways
        if way.fact.kind == Kind.RECOVERY
    ]


def _as_capped(plan: Plan, forecast: Forecast, way: WayBack) -> WayBack:
    """What follows the task may not be brought into the past either."""
    if not way.days_won:
        return way
    state = advance(plan, forecast.reported, [replace(way.fact, guard_date=way.fact.on)])
    return _way(forecast, way.fact, way.description, forecast_of(plan, state).dates.end)


def _allowance_recoveries(plan: Plan, state: State, on: date) -> Iterator[WayBack]:
    now = allowance.calculate(plan, state)
    fixed = {task.key for task in current_plan(plan, state).tasks if task.fixed_length}
    worst = now.position(now.binding_task)
    for task in now.positions:
        if task.done or task.key in fixed or not worst or task.float_days != worst.float_days:
            continue
        days_left = ((task.finish_date or on) - on).days
        if (days := min(task.spent_days, now.overrun_days, days_left)) > 0:
            fact = Fact(Kind.RECOVERY, on, task.key, days)
            then = allowance.calculate(plan, allowance.apply(plan, state, [fact]))
            won = now.overrun_days - then.overrun_days
            yield WayBack(
                fact, f"Recover {count_days(days)} on {task.name}", won, then.forecast_date
            )


def _recoveries(forecast: Forecast, on: date) -> Iterator[WayBack]:
    for task in _movable(forecast):
        finish = forecast.dates.finishes[task]
        lost = forecast.own_delay(task) + forecast.stopped_days(task)
        behind = forecast.network.days_between(task, forecast.earliest_finish(task), finish)
        if (most := min(lost, behind, _days_left(forecast, task, on))) > 0:
            days, end = _fewest_days(forecast, task, most, _recovered)
            fact = Fact(Kind.RECOVERY, on, forecast.tasks[task].key, days)
            words = f"Recover {count_days(days)} on {_name(forecast, task)}"
            yield _way(forecast, fact, words, end)


def _shortenings(forecast: Forecast, on: date) -> Iterator[WayBack]:
    """By up to half, as a task can seldom be hurried more. A late task is recovered instead."""
    for task in _movable(forecast):
        duration = forecast.network.durations[task]
        most = min(duration // 2, forecast.length(task) // 2, _days_left(forecast, task, on))
        if most > 0 and forecast.own_delay(task) <= 0:
            days, end = _fewest_days(forecast, task, most, _shortened)
            amendment = SetDuration(forecast.tasks[task].key, duration - days)
            words = (
                f"Shorten {_name(forecast, task)} from {duration} to {count_days(duration - days)}"
            )
            yield _way(forecast, Fact(Kind.PLAN_AMENDED, on, amendment=amendment), words, end)


def _cuts(forecast: Forecast, on: date) -> Iterator[WayBack]:
    """Cuts that overlap work. One that lets the programme end without a task is no way back."""
    network, movable = forecast.network, _movable(forecast)
    driving = floats.drivers(network, forecast.dates, forecast.lengthened)
    for task in movable:
        linked = set(forecast.frame.network.predecessors[task]).intersection(movable)
        for other in sorted(linked.intersection(edge[0] for edge in driving[task])):
            cut = copy(network)
            cut.edges, cut.predecessors = list(network.edges), list(network.predecessors)
            cut.edges[task] = [edge for edge in network.edges[task] if edge[0] != other]
            cut.predecessors[task] = [edge[0] for edge in cut.edges[task]]
            if cut.end is not None and other not in graph.leading_to(cut.predecessors, [cut.end]):
                continue
            dates = cut.forward(forecast.frame.start, forecast.delays, forecast.pins)
            if dates.starts[task] >= morning(on) and task not in network.started:
                amendment = CutLink(network.keys[task], network.keys[other])
                fact = Fact(Kind.PLAN_AMENDED, on, amendment=amendment)
                words = f"Stop {_name(forecast, task)} waiting for {_name(forecast, other)}"
                yield _way(forecast, fact, words, dates.end)


def _movable(forecast: Forecast) -> list[int]:
    path = floats.driving_path(forecast.network, forecast.dates, forecast.lengthened)
    return [t for t in path if t not in forecast.done and not forecast.tasks[t].fixed_length]


def _days_left(forecast: Forecast, task: int, on: date) -> int:
    """By how many days a task could come forward and still finish no sooner than `on`."""
    return forecast.network.days_between(task, morning(on), forecast.dates.finishes[task]) - 1


def _fewest_days(
    forecast: Forecast, task: int, most: int, trial: Callable[[Forecast, int, int], Dates]
) -> tuple[int, int]:
    """The fewest days that win as much as `most` would, and the end that they give."""
    end = trial(forecast, task, most).end
    if end >> 1 >= forecast.dates.end >> 1:
        return most, end
    best = max(end, forecast.target) >> 1
    amounts = range(1, most)
    days = 1 + bisect_left(amounts, True, key=lambda n: trial(forecast, task, n).end >> 1 <= best)
    return days, trial(forecast, task, days).end


def _recovered(forecast: Forecast, task: int, days: int) -> Dates:
    delays = list(forecast.delays)
    delays[task] = forecast.length(task) - days - forecast.network.durations[task]
    return forecast.network.forward(forecast.frame.start, delays, forecast.pins)


def _shortened(forecast: Forecast, task: int, days: int) -> Dates:
    network = copy(forecast.network)
    network.durations = list(network.durations)
    network.durations[task] -= days
    return network.forward(forecast.frame.start, forecast.delays, forecast.pins)


def _way(forecast: Forecast, fact: Fact, description: str, end: int) -> WayBack:
    won = min((forecast.end_date - day_of(end)).days, forecast.overrun_days)
    return WayBack(fact, description, won, day_of(end))


def _name(forecast: Forecast, task: int) -> str:
    return forecast.tasks[task].name or forecast.tasks[task].key
