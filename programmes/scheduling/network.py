"""Dates, float and the critical path of a plan with durations and links."""

from dataclasses import dataclass
from datetime import date

from programmes.scheduling import floats
from programmes.scheduling.passes import NEVER, Network, Unschedulable, day_of, evening, morning
from programmes.scheduling.plan import Plan

__all__ = ["Schedule", "Timing", "Unschedulable", "latest_start", "schedule"]


@dataclass(frozen=True, slots=True)
class Timing:
    """Float is against the target, in the task's own days; `None` if it cannot move the end."""

    start_date: date
    finish_date: date
    total_float_days: int | None
    free_float_days: int | None


@dataclass(frozen=True, slots=True)
class Schedule:
    start_date: date
    # The last day worked on the programme's end.
    finish_date: date
    tasks: dict[str, Timing]
    # Every task on a path that sets the finish, in the order in which they start.
    critical_path: tuple[str, ...]


def schedule(plan: Plan) -> Schedule:
    """Each task as early as it can be, from the start date or else from `latest_start`.

    Raises a ValueError, with the cause in words, for a plan that cannot be given dates.
    """
    network = _network(plan)
    start, delays = start_tick(plan, network), network.no_delays
    dates = network.forward(start, delays, network.done)
    target = evening(plan.target_date) if plan.target_date else dates.end
    edges = floats.live_edges(network, dates, delays, network.done)
    totals = floats.total_floats(network, dates, target, delays, edges)
    frees = floats.free_floats(network, dates, edges)
    days = {tick: day_of(tick) for tick in {*dates.starts, *dates.finishes}}
    rows = zip(network.keys, dates.starts, dates.finishes, totals, frees, strict=True)
    timings = {
        key: Timing(days[first], days[last], total, None if total is None else free)
        for key, first, last, total, free in rows
    }
    path = floats.driving_path(network, dates, delays)
    return Schedule(day_of(start), days[dates.end], timings, tuple(network.keys[t] for t in path))


def latest_start(plan: Plan) -> date:
    """The last start date from which durations and links meet the target."""
    return day_of(_latest_start(plan, _network(plan)))


def start_tick(plan: Plan, network: Network) -> int:
    return morning(plan.start_date) if plan.start_date else _latest_start(plan, network)


def _latest_start(plan: Plan, network: Network) -> int:
    if plan.target_date is None:
        needs = "a target" if plan.start_date else "a start date or a target"
        raise Unschedulable(f"The plan needs {needs}.")
    target = evening(plan.target_date)
    edges = [[] if task in network.done else links for task, links in enumerate(network.edges)]
    late = network.backward(target, network.no_delays, edges)
    ticks = (tick for task, tick in enumerate(late.starts) if task not in network.done)
    day = day_of(min((tick for tick in ticks if tick < NEVER), default=target))
    return morning(day)


def _network(plan: Plan) -> Network:
    for task in plan.tasks:
        if task.duration_days is None and task.done_date is None:
            raise Unschedulable(f"{task.key} has no duration.")
        if (task.duration_days or 0) < 0:
            raise Unschedulable(f"{task.key} has a negative duration.")
    return Network(plan)
