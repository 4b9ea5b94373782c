"""The network method: float is computed from durations and links, against the target."""

from collections.abc import Container
from dataclasses import replace
from datetime import date

from programmes.scheduling import floats
from programmes.scheduling.amend import amended
from programmes.scheduling.calendars import OutOfRange
from programmes.scheduling.passes import Network, day_of, evening, morning
from programmes.scheduling.plan import Plan, Task
from reviews.rules.method import Calculation
from reviews.rules.network.cause import Blame, blame, hindsight
from reviews.rules.network.changes import apply, without_dates
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.silence import overdue
from reviews.rules.outcome import PLAN, TaskPosition, Unconfirmed
from reviews.rules.state import State

__all__ = ["added_delay", "apply", "calculate", "forecast_of", "rebaselined", "unconfirmed"]


def forecast_of(plan: Plan, state: State) -> Forecast:
    """With any forecast counted that was waiting for a duration to be filed."""
    return Forecast(plan, apply(plan, state, ()) if state.forecasts else state)


def calculate(plan: Plan, state: State, /) -> Calculation:
    current = amended(plan, state.amendments)
    missing = _missing(current, state)
    if not missing:
        try:
            return _calculated(forecast_of(plan, state))
        except OutOfRange:
            missing = ("a finish date that the calendar can hold",)
        except ValueError:
            missing = ("a dependency map with no loop and no unknown task",)
    known = _known_dates(plan, state)
    positions = tuple(
        _position_without_float(task, state, known.get(task.key)) for task in current.tasks
    )
    return Calculation(positions, missing, baseline_target_date=plan.target_date)


def unconfirmed(
    plan: Plan, state: State, standing: Calculation, on: date, /
) -> tuple[Unconfirmed, ...]:
    if not any(not p.done and p.finish_date and p.finish_date < on for p in standing.positions):
        return ()
    return overdue(forecast_of(plan, state), on)


def added_delay(
    plan: Plan, before: State, after: State, standing: Calculation, /
) -> dict[str, int]:
    try:
        then, now = forecast_of(plan, before), forecast_of(plan, after)
        if not then.overrun_days:
            return {}
    except ValueError:
        return {}
    added = {}
    for key, task in now.network.places.items():
        earlier = then.network.places.get(key)
        new_days = now.own_delay(task) - (0 if earlier is None else then.own_delay(earlier))
        if new_days > 0 and now.own_delay(task) > 0:
            days = (now.end_date - day_of(hindsight(now, {task: new_days}).end)).days
            if days > 0:
                added[key] = days
    return added


def rebaselined(plan: Plan, state: State, on: date, target_date: date | None, /) -> Plan:
    current = amended(plan, state.amendments)
    target_date = target_date or state.moved_to_date
    if calculate(plan, state).missing:
        tasks = tuple(_carried(task, state) for task in current.tasks)
        return replace(current, tasks=tasks, target_date=target_date or plan.target_date)
    forecast = forecast_of(plan, state)
    fresh = replace(
        current,
        tasks=tuple(_as_forecast(forecast, task) for task in range(len(current.tasks))),
        start_date=day_of(forecast.frame.start),
        target_date=target_date or max(day_of(forecast.target), forecast.end_date),
    )
    return _held_in_place(fresh, forecast)


def _missing(plan: Plan, state: State) -> tuple[str, ...]:
    lacking = (t for t in plan.tasks if t.duration_days is None and t.done_date is None)
    return (
        *(() if plan.tasks else ("the list of tasks",)),
        *(() if plan.start_date or plan.target_date else ("a start date or a target",)),
        *(f"the duration of {task.key}" for task in lacking if task.key not in state.done),
    )


def _calculated(forecast: Forecast) -> Calculation:
    network, dates, delays = forecast.network, forecast.dates, forecast.delays
    edges = floats.live_edges(network, dates, delays, forecast.pins)
    spare = floats.total_floats(network, dates, forecast.target, delays, edges)
    path = floats.driving_path(network, dates, delays)
    blamed = blame(forecast) if forecast.overrun_days else None
    exhausted = None if blamed else _exhausted(forecast, spare)

    def key(task: int | None, otherwise: str = "") -> str:
        return otherwise if task is None else network.keys[task]

    return Calculation(
        _positions(forecast, spare),
        baseline_target_date=day_of(forecast.frame.baseline_target),
        forecast_date=forecast.end_date,
        overrun_days=forecast.overrun_days,
        cause=key(blamed.cause, PLAN) if blamed else "",
        binding_task=key(blamed.binding) if blamed else "",
        exhausted_task=key(exhausted),
        driving_path=tuple(network.keys[task] for task in path),
        next_task=key(_next_task(forecast, spare, blamed, path if blamed else [exhausted])),
    )


def _exhausted(forecast: Forecast, spare: list[int | None]) -> int | None:
    tasks = [
        task
        for task, days in enumerate(spare)
        if days is not None and days <= 0 and forecast.own_delay(task) > 0
    ]
    return floats.furthest_upstream(forecast.network, tasks) if tasks else None


def _next_task(
    forecast: Forecast, spare: list[int | None], blamed: Blame | None, named: Container[int | None]
) -> int | None:
    """Who would bind with the cause put right, or else the tightest open task not yet named."""
    if blamed and blamed.cause is not None:
        then = blame(forecast, without=blamed.cause)
        if then and then.binding != blamed.binding and then.binding not in forecast.done:
            return then.binding
    others = {
        task: days
        for task, days in enumerate(spare)
        if days is not None and task not in forecast.done and task not in named
    }
    least = min(others.values(), default=None)
    tightest = [task for task, days in others.items() if days == least]
    return floats.furthest_upstream(forecast.network, tightest) if tightest else None


def _positions(forecast: Forecast, spare: list[int | None]) -> tuple[TaskPosition, ...]:
    frame, dates = forecast.frame, forecast.dates
    baseline, planned = frame.baseline, frame.baseline_dates
    edges = floats.live_edges(baseline, planned, baseline.no_delays, baseline.done)
    had = floats.total_floats(baseline, planned, frame.baseline_target, baseline.no_delays, edges)
    ticks = {*dates.starts, *dates.finishes, *planned.starts, *planned.finishes}
    days = {tick: day_of(tick) for tick in ticks}
    positions = []
    for place, task in enumerate(forecast.tasks):
        was = baseline.places.get(task.key)
        finish_date = forecast.done.get(place) or days[dates.finishes[place]]
        positions.append(
            TaskPosition(
                key=task.key,
                name=task.name or task.key,
                owner=task.owner,
                owner_id=task.owner_id,
                baseline_start_date=None if was is None else days[planned.starts[was]],
                baseline_finish_date=None if was is None else days[planned.finishes[was]],
                start_date=min(days[dates.starts[place]], finish_date),
                finish_date=finish_date,
                baseline_float_days=None if was is None else had[was],
                spent_days=forecast.own_delay(place),
                float_days=spare[place],
                done=place in forecast.done,
                in_working_days=not task.elapsed,
                deadline_date=task.deadline_date,
            )
        )
    return tuple(positions)


def _known_dates(plan: Plan, state: State) -> dict[str, tuple[date, date]]:
    """The start and finish of each task that waits for nothing that is missing."""
    try:
        forecast = forecast_of(plan, state)
        dates, blind = forecast.dates, without_dates(forecast)
        return {
            key: (day_of(dates.starts[task]), day_of(dates.finishes[task]))
            for key, task in forecast.network.places.items()
            if key not in blind
        }
    except ValueError:
        return {}


def _position_without_float(
    task: Task, state: State, known: tuple[date, date] | None
) -> TaskPosition:
    done_date = state.done.get(task.key, task.done_date)
    start_date, finish_date = known or (None, state.forecasts.get(task.key))
    return TaskPosition(
        key=task.key,
        name=task.name or task.key,
        owner=task.owner,
        owner_id=task.owner_id,
        baseline_start_date=None,
        baseline_finish_date=None,
        start_date=start_date and min(start_date, done_date or start_date),
        finish_date=done_date or finish_date,
        baseline_float_days=None,
        spent_days=state.spent.get(task.key, 0),
        float_days=None,
        done=done_date is not None,
        deadline_date=task.deadline_date,
    )


def _carried(task: Task, state: State) -> Task:
    days = task.duration_days
    return replace(
        task,
        duration_days=None if days is None else max(0, days + state.spent.get(task.key, 0)),
        done_date=state.done.get(task.key, task.done_date),
    )


def _as_forecast(forecast: Forecast, task: int) -> Task:
    length, done_date = forecast.length(task), forecast.done.get(task)
    if done_date and length:
        start = forecast.dates.starts[task]
        length = max(0, forecast.network.days_between(task, start, evening(done_date)))
    return replace(forecast.tasks[task], duration_days=length, done_date=done_date)


def _held_in_place(plan: Plan, forecast: Forecast) -> Plan:
    """Give an earliest start to each open task that its links alone would now bring forward."""
    network, tasks = Network(plan), list(plan.tasks)
    starts, finishes = list(network.no_delays), list(network.no_delays)
    for task in network.order:
        placed = network.place(task, forecast.frame.start, starts, finishes, 0)
        start_date = day_of(forecast.dates.starts[task])
        if task in network.done:
            placed = network.pin(task, network.done[task], placed[1], 0)
        elif day_of(placed[0]) < start_date:
            tasks[task] = replace(tasks[task], not_before_date=start_date)
            placed = network.place(task, morning(start_date), starts, finishes, 0)
        starts[task], finishes[task] = placed
    return replace(plan, tasks=tuple(tasks))


# Released names.
standing = calculate
