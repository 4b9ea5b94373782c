"""The allowance method: each task has a baseline finish and a float of its own."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling.amend import amended
from programmes.scheduling.plan import Plan, Task
from reviews.rules.facts import Fact, Kind
from reviews.rules.method import Calculation
from reviews.rules.outcome import TaskPosition, Unconfirmed
from reviews.rules.state import State


def apply(plan: Plan, state: State, facts: Sequence[Fact], /) -> State:
    tasks = {task.key: task for task in amended(plan, state.amendments).tasks}
    for fact in facts:
        task = tasks[fact.task]
        state = _finish(task, state, fact) if _finishes(fact, state) else _move(task, state, fact)
    return state


def calculate(plan: Plan, state: State, /) -> Calculation:
    current = amended(plan, state.amendments)
    positions = tuple(_position(task, state) for task in current.tasks)
    if missing := _missing(current):
        return Calculation(positions, missing, baseline_target_date=plan.target_date)

    rank = {key: place for place, key in enumerate(current.chain or ())}
    finished_before = {task.key for task in current.tasks if task.done_date}
    # Both sorts are stable, so ties go up the chain and then by playbook order.
    tightest = sorted(positions, key=lambda each: rank.get(each.key, len(rank)))
    tightest = [each for each in tightest if each.key not in finished_before]
    tightest.sort(key=lambda each: each.float_days or 0)

    least_float_days = (tightest[0].float_days or 0) if tightest else 0
    overrun_days = max(0, -least_float_days - _days_granted(plan, state.moved_to_date))
    binding = tightest[0].key if overrun_days else ""
    exhausted = next((p.key for p in tightest if p.spent_days and p.float_days == 0), "")
    named = binding or exhausted
    return Calculation(
        positions,
        baseline_target_date=plan.target_date,
        forecast_date=_later(state.moved_to_date or plan.target_date, overrun_days),
        overrun_days=overrun_days,
        cause=binding,
        binding_task=binding,
        exhausted_task="" if binding else exhausted,
        driving_path=(binding,) if binding else (),
        next_task=next((p.key for p in tightest if not p.done and p.key != named), ""),
    )


def unconfirmed(
    plan: Plan, state: State, standing: Calculation, on: date, /
) -> tuple[Unconfirmed, ...]:
    target_date = state.moved_to_date or plan.target_date
    granted = _days_granted(plan, state.moved_to_date)
    found = []
    for each in standing.positions:
        if each.done or each.finish_date is None or each.finish_date >= on:
            continue
        overrun_days = (on - each.finish_date).days - (each.float_days or 0) - granted
        found.append(
            Unconfirmed(
                task=each.key,
                name=each.name,
                owner=each.owner,
                owner_id=each.owner_id,
                finish_date=each.finish_date,
                would_end_date=_later(target_date, max(overrun_days, standing.overrun_days)),
                moves_target=overrun_days > 0,
            )
        )
    return tuple(found)


def added_delay(
    plan: Plan, before: State, after: State, standing: Calculation, /
) -> dict[str, int]:
    """Nobody: allowances do not add, so whoever makes the forecast later becomes its cause."""
    return {}


def rebaselined(plan: Plan, state: State, on: date, target_date: date | None, /) -> Plan:
    current = amended(plan, state.amendments)
    target_date = (
        target_date
        or state.moved_to_date
        or calculate(plan, state).forecast_date
        or plan.target_date
    )
    granted = _days_granted(plan, target_date)
    tasks = []
    for task in current.tasks:
        position = _position(task, state)
        float_days = task.float_days
        if float_days is not None:
            # Spent float comes back only as far as the target has moved.
            float_days = min(float_days, float_days - position.spent_days + granted)
        tasks.append(
            replace(
                task,
                baseline_finish_date=position.finish_date,
                float_days=float_days,
                done_date=state.done.get(task.key, task.done_date),
            )
        )
    return replace(current, tasks=tuple(tasks), target_date=target_date)


def _finishes(fact: Fact, state: State) -> bool:
    return fact.kind == Kind.DONE or fact.task in state.done


def _finish(task: Task, state: State, fact: Fact) -> State:
    # The day of a report is no evidence of lateness, but nothing finishes after it is reported.
    finish_date = fact.date or min(_finish_date(task, state) or fact.on, fact.on)
    state = _forecast(task, state, finish_date)
    return replace(state, done=state.done | {task.key: finish_date})


def _move(task: Task, state: State, fact: Fact) -> State:
    days = -(fact.days or 0) if fact.kind == Kind.RECOVERY else fact.days or 0
    spent_days = _spent_days(task, state)
    if fact.kind == Kind.FORECAST and fact.date:
        moved = _forecast(task, state, fact.date)
    elif fact.kind == Kind.BEHIND:
        moved = _spend(task, state, days)
    elif task.baseline_finish_date is None and task.key in state.forecasts:
        moved = _forecast(task, state, state.forecasts[task.key] + timedelta(days))
    else:
        moved = _spend(task, state, spent_days + days)
    return state if task.fixed_length and _spent_days(task, moved) < spent_days else moved


def _forecast(task: Task, state: State, finish_date: date) -> State:
    if task.baseline_finish_date is None:
        return replace(state, forecasts=state.forecasts | {task.key: finish_date})
    return _spend(task, state, (finish_date - task.baseline_finish_date).days)


def _spend(task: Task, state: State, total_days: int) -> State:
    spent = state.spent | {task.key: total_days}
    if total_days <= 0:
        # a surplus recovery cannot be banked against a later slip.
        del spent[task.key]
    forecasts = {key: day for key, day in state.forecasts.items() if key != task.key}
    return replace(state, spent=spent, forecasts=forecasts)


def _spent_days(task: Task, state: State) -> int:
    if task.baseline_finish_date and task.key in state.forecasts:
        return max(0, (state.forecasts[task.key] - task.baseline_finish_date).days)
    return state.spent.get(task.key, 0)


def _finish_date(task: Task, state: State) -> date | None:
    return (
        state.done.get(task.key, task.done_date)
        or _later(task.baseline_finish_date, _spent_days(task, state))
        or state.forecasts.get(task.key)
    )


def _position(task: Task, state: State) -> TaskPosition:
    spent_days = _spent_days(task, state)
    return TaskPosition(
        key=task.key,
        name=task.name or task.key,
        owner=task.owner,
        owner_id=task.owner_id,
        baseline_start_date=None,
        baseline_finish_date=task.baseline_finish_date,
        start_date=None,
        finish_date=_finish_date(task, state),
        baseline_float_days=task.float_days,
        spent_days=spent_days,
        float_days=None if task.float_days is None else task.float_days - spent_days,
        done=task.key in state.done or task.done_date is not None,
        deadline_date=task.deadline_date,
    )


def _missing(plan: Plan) -> tuple[str, ...]:
    watched = [task for task in plan.tasks if task.done_date is None]
    return (
        *(() if plan.tasks else ("the list of tasks",)),
        *(("the dependency map",) if plan.chain is None else ()),
        *(f"the baseline finish of {t.key}" for t in watched if t.baseline_finish_date is None),
        *(f"the float of {t.key}" for t in watched if t.float_days is None),
    )


def _days_granted(plan: Plan, target_date: date | None) -> int:
    """How far a later target stretches every allowance. An earlier one leaves them as filed."""
    if target_date is None or plan.target_date is None:
        return 0
    return max(0, (target_date - plan.target_date).days)


def _later(day: date | None, days: int) -> date | None:
    return day + timedelta(days) if day and days else day


# Released names.
standing = calculate
