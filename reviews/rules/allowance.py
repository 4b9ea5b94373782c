"""The allowance method: each task has a baseline finish and a float of its own."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from typing import assert_never

from programmes.scheduling.amend import amended
from programmes.scheduling.plan import Plan, Task
from reviews.rules.blocks import (
    merged,
    open_block,
    spans_holding,
    spans_of,
    stoppage_holds,
    with_progress,
    within,
)
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import SITE, is_movement
from reviews.rules.method import Calculation, Guarding
from reviews.rules.outcome import OpenBlock, TaskPosition, Unconfirmed
from reviews.rules.spending import (
    days_in,
    days_spent,
    finish_of,
    is_done,
    later,
    spend,
    under_way_date,
)
from reviews.rules.state import State, as_of


def apply(
    plan: Plan, state: State, facts: Sequence[Fact], /, guard: Guarding | None = None
) -> State:
    """Each task has dates of its own and moves no other, so nothing needs guarding."""
    tasks = {task.key: task for task in amended(plan, state.amendments).tasks}
    for fact in facts:
        state = _count(tasks[fact.task], state, fact)
    return state


def calculate(plan: Plan, state: State, /) -> Calculation:
    current = amended(plan, state.amendments)
    positions = tuple(_position(task, state) for task in current.tasks)
    if missing := _missing(current):
        blocks = (open_block(each, positions, state, calendar=None) for each in state.open_blocks)
        return Calculation(positions, missing, plan.target_date, blocks=tuple(blocks))

    rank = {key: place for place, key in enumerate(current.chain or ())}
    finished_before = {task.key for task in current.tasks if task.done_date}
    # Both sorts are stable, so ties go up the chain and then by playbook order.
    tightest = sorted(positions, key=lambda each: rank.get(each.key, len(rank)))
    tightest = [each for each in tightest if each.key not in finished_before]
    tightest.sort(key=lambda each: each.float_days or 0)

    least_float_days = (tightest[0].float_days or 0) if tightest else 0
    overrun_days = overrun_of(plan, state, least_float_days)
    binding = tightest[0].key if overrun_days else ""
    exhausted = next((p.key for p in tightest if p.spent_days and p.float_days == 0), "")
    named = binding or exhausted
    return Calculation(
        positions,
        baseline_target_date=plan.target_date,
        forecast_date=later(state.moved_to_date or plan.target_date, overrun_days),
        overrun_days=overrun_days,
        cause=SITE
        if binding and tightest[0].stopped_days >= max(1, tightest[0].own_days)
        else binding,
        blocks=_open_blocks(plan, state, positions, overrun_days) if state.open_blocks else (),
        binding_task=binding,
        exhausted_task="" if binding else exhausted,
        driving_path=(binding,) if binding else (),
        next_task=next((p.key for p in tightest if not p.done and p.key != named), ""),
    )


def overrun_of(plan: Plan, state: State, least_float_days: int) -> int:
    return max(0, -least_float_days - days_granted(plan, state.moved_to_date))


def unconfirmed(
    plan: Plan, state: State, standing: Calculation, on: date, /
) -> tuple[Unconfirmed, ...]:
    target_date = state.moved_to_date or plan.target_date
    granted = days_granted(plan, state.moved_to_date)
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
                would_end_date=later(target_date, max(overrun_days, standing.overrun_days)),
                moves_target=overrun_days > 0,
                float_days=(each.float_days or 0) - (on - each.finish_date).days,
            )
        )
    return tuple(found)


def added_delay(
    plan: Plan, before: State, after: State, standing: Calculation, /
) -> dict[str, int]:
    """Nobody: allowances do not add, so whoever makes the forecast later becomes its cause."""
    return {}


def rebaselined(plan: Plan, state: State, on: date, target_date: date | None, /) -> Plan:
    current, state = amended(plan, state.amendments), as_of(state, on)
    target_date = (
        target_date
        or state.moved_to_date
        or calculate(plan, state).forecast_date
        or plan.target_date
    )
    granted = days_granted(plan, target_date)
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
                started_date=state.start_of(task),
            )
        )
    return replace(current, tasks=tuple(tasks), target_date=target_date)


def _count(task: Task, state: State, fact: Fact) -> State:
    kind, days, spent_days = fact.kind, fact.days or 0, days_spent(task, state)
    assert is_movement(kind)
    if fact.spec.shows_start:
        given = fact.date if kind == Kind.STARTED else None
        day = given or state.start_of(task) or min(under_way_date(task, state) or fact.on, fact.on)
        state = replace(state, started=state.started | {task.key: day})
    match kind:
        case Kind.FORECAST if task.key not in state.done:
            moved = _forecast(task, state, fact.date or fact.on)
        case Kind.DONE | Kind.FORECAST:
            return _finish(task, state, fact)
        case Kind.REMAINING:
            reported = fact.date - timedelta(1) if fact.date else fact.on
            finish_date = reported + timedelta(days)
            for first, stop in within(spans_holding(state, task), fact.date or fact.on, date.max):
                finish_date += stop - first if first <= finish_date else timedelta()
            moved = _forecast(task, state, finish_date)
        case Kind.BEHIND:
            moved = spend(task, state, days)
        case Kind.SLIP | Kind.RECOVERY:
            days = -days if kind == Kind.RECOVERY else days
            if task.baseline_finish_date is None and task.key in state.forecasts:
                moved = _forecast(task, state, state.forecasts[task.key] + timedelta(days))
            else:
                moved = spend(task, state, spent_days + days)
        case Kind.STARTED | Kind.PERCENT | Kind.WILL_START:
            return state
        case _:
            assert_never(kind)
    return state if task.fixed_length and days_spent(task, moved) < spent_days else moved


def _finish(task: Task, state: State, fact: Fact) -> State:
    # The day of a report is no evidence of lateness, but nothing finishes after it is reported.
    finish_date = fact.date or min(finish_of(task, state) or fact.on, fact.on)
    if spans_holding(state, task) and (first := under_way_date(task, state)):
        state = replace(state, under_way=state.under_way | {task.key: first})
    return _forecast(task, replace(state, done=state.done | {task.key: finish_date}), finish_date)


def _forecast(task: Task, state: State, finish_date: date) -> State:
    if task.baseline_finish_date is None:
        return replace(state, forecasts=state.forecasts | {task.key: finish_date})
    return spend(task, state, (finish_date - task.baseline_finish_date).days)


def _position(task: Task, state: State) -> TaskPosition:
    spent_days, finish_date = days_spent(task, state), finish_of(task, state)
    first = under_way_date(task, state) if state.blocks else None
    stopped_days = 0
    if first and finish_date and stoppage_holds(task):
        stoppages = within(merged(spans_of(state, SITE)), first, finish_date)
        stopped_days = min(spent_days, days_in(stoppages))
    position = TaskPosition(
        key=task.key,
        name=task.name or task.key,
        owner=task.owner,
        owner_id=task.owner_id,
        baseline_start_date=None,
        baseline_finish_date=task.baseline_finish_date,
        start_date=None,
        finish_date=finish_date,
        baseline_float_days=task.float_days,
        spent_days=spent_days,
        float_days=None if task.float_days is None else task.float_days - spent_days,
        done=is_done(task, state),
        deadline_date=task.deadline_date,
        own_days=spent_days - stopped_days,
        stopped_days=stopped_days,
        off_site=task.off_site,
    )
    has_progress = state.blocks or state.start_of(task)
    return with_progress(position, task, state, first) if has_progress else position


def _open_blocks(
    plan: Plan, state: State, positions: Sequence[TaskPosition], overrun_days: int
) -> tuple[OpenBlock, ...]:
    """The driving path of allowances is whichever tasks can lose no day without moving the date."""
    tasks = {task.key: task for task in amended(plan, state.amendments).tasks}
    named = [each for each in state.open_blocks if each.task != SITE]
    free = replace(state, blocks=tuple(each for each in state.blocks if each not in named))
    granted = days_granted(plan, state.moved_to_date)
    least = (
        min(_position(t, free).float_days or 0 for t in tasks.values() if not t.done_date)
        if named
        else 0
    )
    overrun_if_free = max(0, -least - granted)
    found = []
    for block in state.open_blocks:
        critical, moves_from_date = True, None
        if task := tasks.get(block.task):
            room = (task.float_days or 0) + granted
            spare = room + overrun_days - days_spent(task, state)
            critical = room + overrun_if_free == days_spent(task, free) or (
                spare == 0 and overrun_days > overrun_if_free
            )
            first = max(state.today, under_way_date(task, state) or state.today)
            moves_from_date = first + timedelta(spare + 1)
        found.append(
            open_block(
                block,
                positions,
                state,
                calendar=None,
                critical=critical,
                moves_from_date=moves_from_date,
            )
        )
    return tuple(found)


def _missing(plan: Plan) -> tuple[str, ...]:
    watched = [task for task in plan.tasks if task.done_date is None]
    return (
        *(() if plan.tasks else ("the list of tasks",)),
        *(("the dependency map",) if plan.chain is None else ()),
        *(f"the baseline finish of {t.key}" for t in watched if t.baseline_finish_date is None),
        *(f"the float of {t.key}" for t in watched if t.float_days is None),
    )


def days_granted(plan: Plan, target_date: date | None) -> int:
    """How far a later target stretches every allowance. An earlier one leaves them as filed."""
    if target_date is None or plan.target_date is None:
        return 0
    return max(0, (target_date - plan.target_date).days)


# Released names.
standing = calculate
