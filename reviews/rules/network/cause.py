"""Whose delay sets a network's forecast, and who must act on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from programmes.scheduling import floats, graph
from programmes.scheduling.passes import EVER, Dates
from reviews.rules.network.forecast import Forecast


@dataclass(frozen=True, slots=True)
class Blame:
    # `None` when the cause is the plan itself, or a stoppage of the site.
    cause: int | None
    binding: int
    stoppage: bool = False


def hindsight(
    forecast: Forecast, taken_back: Mapping[int, int], *, no_stoppage: bool = False
) -> Dates:
    """The dates had those tasks not had those days of their own delay.

    Tasks that have begun or finished come forward too: they inherited the delay, and
    getting on with them must not change whose it was.
    """
    network, actual, start = forecast.links, forecast.dates, forecast.frame.start
    starts, finishes = list(actual.starts), list(actual.finishes)
    moved: set[int] = set()
    for task in network.order:
        share = forecast.shares.get(task)
        is_freed = no_stoppage and share is not None and share.stopped > 0
        if task not in taken_back and not is_freed and moved.isdisjoint(network.predecessors[task]):
            continue
        delay = forecast.delays[task] - taken_back.get(task, 0)
        placed = network.place(task, start, starts, finishes, delay)
        if share:
            so_far = Dates(starts, finishes, actual.end)
            placed = _replaced(forecast, task, placed[0], so_far, taken_back.get(task), no_stoppage)
        elif task in forecast.pins:
            by_links = network.place(
                task, start, actual.starts, actual.finishes, forecast.delays[task]
            )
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


def days_stopped_before(forecast: Forecast, keys: Iterable[str]) -> dict[str, int]:
    """By how many of its days stoppages have put back the start of each of those tasks."""
    network, free = forecast.network, hindsight(forecast, {}, no_stoppage=True)
    places = ((key, network.places[key]) for key in keys)
    return {
        key: network.days_between(task, free.starts[task], forecast.dates.starts[task])
        for key, task in places
    }


def _replaced(
    forecast: Forecast, task: int, by_links: int, so_far: Dates, days: int | None, no_stoppage: bool
) -> tuple[int, int]:
    """The place in hindsight of a task that has a `Share`, whose links would start it there."""
    network, share = forecast.links, forecast.shares[task]
    was = forecast.dates.starts[task], forecast.dates.finishes[task]
    first, delay = min(by_links, share.inherited), forecast.lengthened[task]
    if share.covered:
        delay -= min(share.covered, network.days_between(task, by_links, forecast.by_links(task)))
    if days is None and share.due > share.inherited:
        # It would still have waited for its `will_start`, unless that was set by the stoppage.
        sooner = forecast.reported.stopped_days.get(network.keys[task], 0) if no_stoppage else 0
        sooner = min(sooner, network.days_between(task, first, share.inherited))
        waited = network.days_between(task, first, was[0]) - sooner
    else:
        of_waiting = min(days or 0, max(0, share.waited - share.stopped_waiting))
        waited, delay = share.waited - of_waiting, delay - (days or 0) + of_waiting
    if no_stoppage:
        waited, delay = waited - share.stopped_waiting, delay - share.stopped_working
    if waited > 0:
        first = network.morning_of(task, network.number(task, first) + waited)
    first = min(first, was[0])
    held = EVER if task in forecast.done else network.held_until(task, so_far)
    return first, min(network.from_start(task, first, held, delay)[1], was[1])


def blame(forecast: Forecast, without: int | None = None) -> Blame | None:
    """The cause and the binding task, or `None` if the target is met.

    With `without`, the answer is as it would be once that task's own delay were taken back.
    """
    network = forecast.network
    gone = {} if without is None else {without: forecast.own_delay(without)}
    dates = hindsight(forecast, gone) if gone else forecast.dates
    if dates.end >> 1 <= forecast.target >> 1:
        return None
    delays = [days - gone.get(task, 0) for task, days in enumerate(forecast.lengthened)]
    driving = floats.drivers(network, dates, delays)
    # Delay is added at a task's finish, so a path through its start alone does not carry it.
    carrying = {edge[0] for edges in driving.values() for edge in edges if edge[1]}
    carrying.update(floats.last_tasks(network, dates))
    # Delay may also have been frozen into a task that has since begun, finished or met a block.
    fixed = forecast.pins.keys() | forecast.shares.keys()
    frozen = graph.leading_to(network.predecessors, driving.keys() & fixed)

    gains = {}
    for task in carrying | frozen:
        if task != without and (own := forecast.own_delay(task)) > 0:
            gain = (dates.end >> 1) - (hindsight(forecast, gone | {task: own}).end >> 1)
            if gain > 0 or task in carrying:
                gains[task] = gain
    most = max(gains.values(), default=0)
    if any(share.stopped for share in forecast.shares.values()):
        gain = (dates.end >> 1) - (hindsight(forecast, gone, no_stoppage=True).end >> 1)
        held = [task for task in driving if forecast.stopped_days(task)]
        if (gain > 0 and gain >= most) or (held and not gains):
            return Blame(None, _first_open(forecast, dates, held, driving), stoppage=True)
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


def _first_open(forecast: Forecast, dates: Dates, *choices: Iterable[int]) -> int:
    """Among the first of the choices that has an open task."""
    for tasks in choices:
        if still_open := [task for task in tasks if task not in forecast.done]:
            return floats.furthest_upstream(forecast.network, still_open)
    return floats.last_tasks(forecast.network, dates)[0]
