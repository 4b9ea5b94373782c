"""Whose delay sets a network's forecast, and who must act on it."""

from collections.abc import Mapping
from dataclasses import dataclass

from programmes.scheduling import floats, graph
from programmes.scheduling.passes import Dates
from reviews.rules.network.forecast import Forecast


@dataclass(frozen=True, slots=True)
class Blame:
    # `None` when the cause is the plan itself.
    cause: int | None
    binding: int


def hindsight(forecast: Forecast, taken_back: Mapping[int, int]) -> Dates:
    """The dates had those tasks been shorter by those days.

    Finished tasks come forward too: they inherited the delay, and finishing them must not
    change whose it was.
    """
    network, actual, start = forecast.network, forecast.dates, forecast.frame.start
    starts, finishes = list(actual.starts), list(actual.finishes)
    moved: set[int] = set()
    for task in network.order:
        if task not in taken_back and moved.isdisjoint(network.predecessors[task]):
            continue
        delay = forecast.delays[task] - taken_back.get(task, 0)
        placed = network.place(task, start, starts, finishes, delay)
        if task in forecast.pins:
            by_links = forecast.placed(task, forecast.delays[task])
            if network.days_between(task, by_links[0], starts[task]) > 0:
                # It ran later than its links demand, so they are not what held it.
                by_links = network.fit(task, starts[task], 0, forecast.delays[task])
                placed = network.fit(task, starts[task], 0, delay)
            if placed == by_links:
                continue
            placed = min(placed[0], starts[task]), min(placed[1], finishes[task])
        if placed != (starts[task], finishes[task]):
            starts[task], finishes[task] = placed
            moved.add(task)
    return Dates(starts, finishes, network.end_of(finishes))


def blame(forecast: Forecast, without: int | None = None) -> Blame | None:
    """The cause and the binding task, or `None` if the target is met.

    With `without`, the answer is as it would be once that task's own delay were taken back.
    """
    network = forecast.network
    gone = {} if without is None else {without: forecast.own_delay(without)}
    dates = hindsight(forecast, gone) if gone else forecast.dates
    if dates.end >> 1 <= forecast.target >> 1:
        return None
    delays = [days - gone.get(task, 0) for task, days in enumerate(forecast.delays)]
    driving = floats.drivers(network, dates, delays)
    # Delay is added at a task's finish, so a path through its start alone does not carry it.
    carrying = {edge[0] for edges in driving.values() for edge in edges if edge[1]}
    carrying.update(floats.last_tasks(network, dates))
    # Delay may also have been frozen into a finished task that it has since overtaken.
    frozen = graph.leading_to(network.predecessors, driving.keys() & forecast.pins)

    gains = {}
    for task in carrying | frozen:
        if task != without and (own := forecast.own_delay(task)) > 0:
            gain = (dates.end >> 1) - (hindsight(forecast, gone | {task: own}).end >> 1)
            if gain > 0 or task in carrying:
                gains[task] = gain
    most = max(gains.values(), default=0)
    tied = [task for task, gain in gains.items() if gain == most]
    cause = floats.furthest_upstream(network, tied) if tied else None
    if cause is not None and cause not in forecast.done:
        return Blame(cause, cause)

    path = set(driving)
    if cause is not None:
        tight = [[edge[0] for edge in driving.get(task, ())] for task in range(len(delays))]
        path &= graph.following(tight if cause in driving else network.predecessors, [cause])
    if still_open := [task for task in path if task not in forecast.done]:
        return Blame(cause, floats.furthest_upstream(network, still_open))
    return Blame(cause, floats.last_tasks(network, dates)[0] if cause is None else cause)
