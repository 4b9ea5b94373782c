"""Silence is not green: what follows if an overdue task in a network is really still open."""

from datetime import date

from programmes.scheduling import graph
from programmes.scheduling.passes import NEVER, day_of, morning
from reviews.rules.network.forecast import Forecast
from reviews.rules.outcome import Unconfirmed


def overdue(forecast: Forecast, on: date) -> tuple[Unconfirmed, ...]:
    network, dates, today = forecast.network, forecast.dates, morning(on)
    tasks = [t for t, tick in enumerate(dates.finishes) if tick < today and t not in forecast.done]
    if not tasks:
        return ()
    edges = [[] if task in forecast.done else links for task, links in enumerate(network.edges)]
    latest = network.backward(forecast.target, forecast.delays, edges).finishes
    uneven = _before_uneven_days(forecast)
    found = []
    for task in tasks:
        finish = network.evening_after(task, today, 1)
        end, over = dates.end, 0
        if latest[task] < NEVER:
            over = network.days_between(task, latest[task], finish)
            if task in uneven:
                end = _end_if_finished_at(forecast, task, finish)
            else:
                end = max(end, network.evening_after(task, forecast.target, over))
        row = forecast.tasks[task]
        found.append(
            Unconfirmed(
                task=row.key,
                name=row.name or row.key,
                owner=row.owner,
                owner_id=row.owner_id,
                finish_date=day_of(dates.finishes[task]),
                would_end_date=day_of(end),
                moves_target=over > 0 and end >> 1 > forecast.target >> 1,
            )
        )
    return tuple(found)


def _before_uneven_days(forecast: Forecast) -> set[int]:
    """Tasks from which a delay does not reach the end working day for working day.

    Only these need a pass of their own, which keeps a long-silent programme quick to read.
    """
    network, dates = forecast.network, forecast.dates
    uneven = []
    for task, edges in enumerate(network.edges):
        if task in forecast.done:
            continue
        milestone = dates.starts[task] == dates.finishes[task]
        if network.elapsed[task]:
            uneven.append(task)
        for predecessor, from_finish, _, lag, elapsed in edges:
            if elapsed or (milestone and (lag < 0 or not from_finish)):
                uneven.append(predecessor)
    return graph.leading_to(network.predecessors, uneven)


def _end_if_finished_at(forecast: Forecast, task: int, finish: int) -> int:
    network, delays = forecast.network, list(forecast.delays)
    length = network.days_between(task, forecast.dates.starts[task], finish)
    delays[task] = length - network.durations[task]
    return network.forward(forecast.frame.start, delays, forecast.pins).end
