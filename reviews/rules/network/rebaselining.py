"""A network's forecast as a plan that gives the same dates with nothing counted on it."""

from dataclasses import replace
from datetime import date

from programmes.scheduling.passes import Network, day_of, evening, morning
from programmes.scheduling.plan import Link, Plan, Task
from reviews.rules.network.forecast import Forecast
from reviews.rules.state import State


def as_forecast(forecast: Forecast, target_date: date) -> Plan:
    tasks = [_as_forecast(forecast, task) for task in range(len(forecast.tasks))]
    if (end := forecast.network.end) is not None:
        # What a follower's start has let go must still finish before the end task starts.
        released = forecast.network.predecessors[end][len(tasks[end].links) :]
        links = (Link(tasks[task].key) for task in released if task not in forecast.done)
        tasks[end] = replace(tasks[end], links=tuple(dict.fromkeys((*tasks[end].links, *links))))
    start_date = day_of(forecast.frame.start)
    plan = replace(
        forecast.frame.plan, tasks=tuple(tasks), start_date=start_date, target_date=target_date
    )
    return _held_in_place(plan, forecast)


def carried(task: Task, state: State) -> Task:
    """As `as_forecast` has it, for a plan that cannot be given dates."""
    days = task.duration_days
    return replace(
        task if days is None else _lasting(task, max(0, days + state.spent.get(task.key, 0))),
        done_date=state.done.get(task.key, task.done_date),
        started_date=state.start_of(task),
    )


def _as_forecast(forecast: Forecast, task: int) -> Task:
    row, length, done_date = forecast.tasks[task], forecast.span(task), forecast.done.get(task)
    if done_date and length:
        start = forecast.dates.starts[task]
        length = max(0, forecast.network.days_between(task, start, evening(done_date)))
    started_date = forecast.reported.start_of(row)
    return replace(_lasting(row, length), done_date=done_date, started_date=started_date)


def _lasting(task: Task, days: int) -> Task:
    """Days that were lost cannot be hurried, so they lengthen its shortest duration too."""
    shortest_days = task.shortest_days
    if shortest_days is not None:
        shortest_days = min(days, shortest_days + max(0, days - (task.duration_days or 0)))
    return replace(task, duration_days=days, shortest_days=shortest_days)


def _held_in_place(plan: Plan, forecast: Forecast) -> Plan:
    """Give an earliest start to each task that its links alone would now bring forward."""
    network, tasks = Network(plan), list(plan.tasks)
    started, network.started = network.started, {}
    starts, finishes = list(network.no_delays), list(network.no_delays)
    for task in network.order:
        placed = network.place(task, forecast.frame.start, starts, finishes, 0)
        start_date = day_of(forecast.dates.starts[task])
        if task in network.done:
            if placed[1] < forecast.dates.finishes[task] == morning(network.done[task]):
                # A milestone that was reached in the morning freed its followers on the same day.
                tasks[task] = replace(tasks[task], not_before_date=start_date)
                placed = network.place(task, morning(start_date), starts, finishes, 0)
            placed = network.pin(task, network.done[task], placed[1], 0)
        elif day_of(placed[0]) < start_date:
            tasks[task] = replace(tasks[task], not_before_date=start_date)
            placed = network.place(task, morning(start_date), starts, finishes, 0)
        if task in started and task not in network.done:
            placed = forecast.dates.starts[task], forecast.dates.finishes[task]
        starts[task], finishes[task] = placed
    return replace(plan, tasks=tuple(tasks))
