"""Silence is not green: what follows if an overdue task in a network is really still open,
or if one that was to have started has not.
"""

from dataclasses import replace
from datetime import date

from programmes.scheduling import graph
from programmes.scheduling.passes import NEVER, day_of, morning
from reviews.rules.network.forecast import Forecast
from reviews.rules.outcome import Unconfirmed


def overdue(forecast: Forecast, on: date) -> tuple[Unconfirmed, ...]:
    network, dates, today = forecast.network, forecast.dates, morning(on)
    tasks = [t for t, tick in enumerate(dates.finishes) if tick < today and t not in forecast.done]
    unstarted = {
        task
        for task, tick in forecast.promised.items()
        if max(tick, dates.starts[task]) < today
        and task not in forecast.done
        and task not in network.started
        and not forecast.reported.open_block(network.keys[task])
    }
    if not (tasks := sorted({*tasks, *unstarted})):
        return ()
    late = network.backward(forecast.target, forecast.lengthened, forecast.open_edges())
    latest = late.finishes
    # What is put off until today no longer meets the blocks that it has lost days to.
    uneven = set(tasks) if forecast.reported.blocks else _before_uneven_days(forecast)
    found = []
    for task in tasks:
        finish = network.evening_after(task, today, 1)
        end, over = dates.end, None
        if task in unstarted:
            then = _if_started(forecast, task, on)
            end = then.dates.end
            over = (
                None
                if late.starts[task] == NEVER
                else network.days_between(task, late.starts[task], then.dates.starts[task])
            )
            if over is not None and latest[task] < NEVER:
                over = max(
                    over, network.days_between(task, latest[task], then.dates.finishes[task])
                )
        elif latest[task] < NEVER:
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
                moves_target=(over or 0) > 0 and end >> 1 > forecast.target >> 1,
                float_days=None if over is None else -over,
                start_date=day_of(dates.starts[task]) if task in unstarted else None,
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


def _if_started(forecast: Forecast, task: int, day: date) -> Forecast:
    state = forecast.reported
    promised = state.will_start | {forecast.network.keys[task]: day}
    return forecast.with_state(replace(state, will_start=promised))


def _end_if_finished_at(forecast: Forecast, task: int, finish: int) -> int:
    network, delays = forecast.network, list(forecast.delays)
    length = network.worked_between(task, forecast.dates.starts[task], finish)
    delays[task] = length - network.durations[task]
    return network.forward(forecast.frame.start, delays, forecast.pins).end
