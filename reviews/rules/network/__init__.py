"""The network method: float is computed from durations and links, against the target."""

from collections.abc import Container
from dataclasses import replace
from datetime import date

from programmes.scheduling import floats
from programmes.scheduling.amend import amended
from programmes.scheduling.calendars import OutOfRange
from programmes.scheduling.passes import day_of
from programmes.scheduling.plan import Plan, Task
from reviews.rules.blocks import open_block, with_progress
from reviews.rules.kinds import SITE
from reviews.rules.method import Calculation
from reviews.rules.network.blocks import open_blocks
from reviews.rules.network.cause import Blame, blame, hindsight
from reviews.rules.network.changes import apply, without_dates
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.rebaselining import as_forecast, carried
from reviews.rules.network.silence import overdue
from reviews.rules.outcome import PLAN, TaskPosition, Unconfirmed
from reviews.rules.state import State, as_of

__all__ = [
    "added_delay",
    "apply",
    "calculate",
    "forecast_if_known",
    "forecast_of",
    "rebaselined",
    "unconfirmed",
]


def forecast_of(plan: Plan, state: State) -> Forecast:
    """With any forecast counted that was waiting for a duration to be filed."""
    return Forecast(plan, apply(plan, state, ()) if state.forecasts else state)


def forecast_if_known(plan: Plan, state: State) -> Forecast | None:
    """`None` wherever `calculate` would say that something is missing."""
    if _missing(amended(plan, state.amendments), state):
        return None
    try:
        forecast = forecast_of(plan, state)
        return forecast if forecast.end_date else None
    except ValueError:
        return None


def calculate(plan: Plan, state: State, /, *, blaming: bool = True) -> Calculation:
    """Finding the cause takes a pass for each late task, which the dates alone do not need."""
    current = amended(plan, state.amendments)
    missing = _missing(current, state)
    if not missing:
        try:
            return _calculated(forecast_of(plan, state), blaming=blaming)
        except OutOfRange:
            missing = ("a finish date that the calendar can hold",)
        except ValueError:
            missing = ("a dependency map with no loop and no unknown task",)
    known = _known_dates(plan, state)
    positions = tuple(
        _position_without_float(task, state, known.get(task.key)) for task in current.tasks
    )
    # With no dates, nothing shows that a block leaves the date alone.
    blocks = (open_block(b, positions, state, calendar=plan.calendar) for b in state.open_blocks)
    return Calculation(positions, missing, plan.target_date, blocks=tuple(blocks))


def unconfirmed(
    plan: Plan, state: State, standing: Calculation, on: date, /
) -> tuple[Unconfirmed, ...]:
    due = ((p.will_start_date, p.finish_date) for p in standing.positions if not p.done)
    if not any(day and day < on for days in due for day in days):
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
    current, state = amended(plan, state.amendments), as_of(state, on)
    target_date = target_date or state.moved_to_date
    if calculate(plan, state).missing:
        tasks = tuple(carried(task, state) for task in current.tasks)
        return replace(current, tasks=tasks, target_date=target_date or plan.target_date)
    forecast = forecast_of(plan, state)
    return as_forecast(forecast, target_date or max(day_of(forecast.target), forecast.end_date))


def _missing(plan: Plan, state: State) -> tuple[str, ...]:
    lacking = (t for t in plan.tasks if t.duration_days is None and t.done_date is None)
    return (
        *(() if plan.tasks else ("the list of tasks",)),
        *(() if plan.start_date or plan.target_date else ("a start date or a target",)),
        *(f"the duration of {task.key}" for task in lacking if task.key not in state.done),
    )


def _calculated(forecast: Forecast, *, blaming: bool) -> Calculation:
    network, dates, delays = forecast.network, forecast.dates, forecast.lengthened
    edges = floats.live_edges(network, dates, delays, forecast.pins)
    spare = floats.total_floats(network, dates, forecast.target, delays, edges)
    path = floats.driving_path(network, dates, delays)
    blamed = blame(forecast) if blaming and forecast.overrun_days else None
    exhausted = None if blamed else _exhausted(forecast, spare)

    def key(task: int | None, otherwise: str = "") -> str:
        return otherwise if task is None else network.keys[task]

    positions = _positions(forecast, spare)
    return Calculation(
        positions,
        blocks=open_blocks(forecast, positions),
        baseline_target_date=day_of(forecast.frame.baseline_target),
        forecast_date=forecast.end_date,
        overrun_days=forecast.overrun_days,
        cause=key(blamed.cause, SITE if blamed.stoppage else PLAN) if blamed else "",
        binding_task=key(blamed.binding) if blamed else "",
        exhausted_task=key(exhausted),
        driving_path=tuple(network.keys[task] for task in path),
        next_task=key(_next_task(forecast, spare, blamed, path if blamed else [exhausted])),
    )


def _exhausted(forecast: Forecast, spare: list[int | None]) -> int | None:
    tasks = [
        task
        for task, days in enumerate(spare)
        if days is not None
        and days <= 0
        and max(forecast.own_delay(task), forecast.own_delay(task) + forecast.stopped_days(task))
        > 0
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
    frame, dates, state = forecast.frame, forecast.dates, forecast.reported
    baseline, planned = frame.baseline, frame.baseline_dates
    edges = floats.live_edges(baseline, planned, baseline.no_delays, baseline.done)
    had = floats.total_floats(baseline, planned, frame.baseline_target, baseline.no_delays, edges)
    ticks = {*dates.starts, *dates.finishes, *planned.starts, *planned.finishes}
    days = {tick: day_of(tick) for tick in ticks}
    positions = []
    for place, task in enumerate(forecast.tasks):
        was = baseline.places.get(task.key)
        finish_date = forecast.done.get(place) or days[dates.finishes[place]]
        share, own_days = forecast.shares.get(place), forecast.own_delay(place)
        position = TaskPosition(
            key=task.key,
            name=task.name or task.key,
            owner=task.owner,
            owner_id=task.owner_id,
            baseline_start_date=None if was is None else days[planned.starts[was]],
            baseline_finish_date=None if was is None else days[planned.finishes[was]],
            start_date=state.start_of(task) or min(days[dates.starts[place]], finish_date),
            finish_date=finish_date,
            baseline_float_days=None if was is None else had[was],
            spent_days=own_days,
            own_days=own_days,
            stopped_days=share.stopped if share else 0,
            off_site=task.off_site,
            float_days=spare[place],
            done=place in forecast.done,
            in_working_days=not task.elapsed,
            deadline_date=task.deadline_date,
        )
        if forecast.network is not frame.network:
            due_to_start = day_of(share.due) if share else position.start_date
            position = with_progress(position, task, state, due_to_start)
        positions.append(position)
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
    position = TaskPosition(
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
        own_days=state.spent.get(task.key, 0),
        float_days=None,
        done=done_date is not None,
        deadline_date=task.deadline_date,
        off_site=task.off_site,
    )
    return with_progress(position, task, state, position.start_date)


# Released names.
standing = calculate
