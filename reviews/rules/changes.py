"""Adding changes to the carried state (R-5)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import TypeVar, assert_never

from programmes.scheduling.amendments import Amendment, DropTask, ReplaceTask, SetDuration
from programmes.scheduling.plan import Method, Plan
from reviews.rules import blocks
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import SITE, About, is_movement
from reviews.rules.objections import amendment_objection, form_objection, task_objection
from reviews.rules.plans import current_plan, method_of, target_in_force
from reviews.rules.state import State, as_of
from reviews.rules.targets import moved_to

Value = TypeVar("Value")


def opening_state(plan: Plan, *, manager: str, manager_id: int | None = None) -> State:
    """The state of a baseline on which nothing has happened yet."""
    done = {task.key: task.done_date for task in plan.tasks if task.done_date}
    return State(manager=manager, manager_id=manager_id, done=done)


def advance(plan: Plan, state: State, facts: Iterable[Fact]) -> State:
    """Count `facts`, given in order of arrival, by date and then by arrival.

    Never raises: a stored fact that no longer applies, because something that it relied on was
    voided or arrived late, is passed over.
    """
    by_date, judged_date = sorted(facts, key=lambda fact: fact.on), state.judged_date
    for (on, report_id), run in groupby(by_date, key=lambda fact: (fact.on, fact.report_id)):
        sound = [fact for fact in run if form_objection(fact) is None]
        for together in [[fact] for fact in sound] if report_id is None else [sound]:
            state = _count(plan, as_of(state, on), together)
        state = replace(state, through_date=max(on, state.through_date or on))
    return (
        as_of(state, max(judged_date or date.min, state.through_date))
        if by_date and state.through_date
        else state
    )


def replay_needed(state: State, reported_dates: Iterable[date]) -> bool:
    """Whether a change of one of these dates may belong among those that `state` has counted."""
    return any(day <= (state.through_date or date.min) for day in reported_dates)


def _count(plan: Plan, state: State, facts: Sequence[Fact]) -> State:
    """Count one report: what it says of the programme, then of blocks, then of tasks' dates."""
    before = state
    for fact in facts:
        if fact.spec.about is not About.TASK:
            state = _count_for_either_method(plan, state, fact)
    current = current_plan(plan, state)
    of_tasks = [fact for fact in facts if fact.spec.about is About.TASK]
    movements = [f for f in of_tasks if _is_movement(f) and not task_objection(current, state, f)]
    if state.blocks or state.risks:
        tasks = {task.key: task for task in current.tasks}
        for fact in movements:
            state = blocks.settled_by(state, fact, tasks[fact.task])
    finishing = {fact.task for fact in movements if fact.kind == Kind.DONE}
    for fact in of_tasks:
        if not (
            _is_movement(fact) or fact.task in finishing or task_objection(current, state, fact)
        ):
            state = _count_for_either_method(plan, state, fact)
    guard_date = max((fact.guard_date for fact in facts if fact.guard_date), default=None)
    if not (movements or guard_date):
        return state
    guard = (before, guard_date) if guard_date else None
    return method_of(plan).apply(plan, state, _in_order(movements), guard)


def _is_movement(fact: Fact) -> bool:
    return is_movement(fact.kind) and fact.task != SITE


def _in_order(movements: Sequence[Fact]) -> list[Fact]:
    """Starts first and finishes last. A per cent beside a firmer figure only shows a start."""
    firm = {fact.task for fact in movements if fact.is_firm}
    facts = [
        replace(fact, kind=Kind.STARTED)
        if fact.kind == Kind.PERCENT and fact.task in firm
        else fact
        for fact in movements
    ]
    finishes = {fact.task: fact for fact in facts if fact.kind == Kind.DONE}
    others = (fact for fact in facts if fact.kind != Kind.DONE)
    starts_first = sorted(others, key=lambda f: f.kind not in (Kind.STARTED, Kind.WILL_START))
    return [*starts_first, *finishes.values()]


def _count_for_either_method(plan: Plan, state: State, fact: Fact) -> State:
    kind = fact.kind
    match kind:
        case Kind.BLOCKED:
            return blocks.blocked(blocks.without_risk(state, fact.task), fact)
        case Kind.UNBLOCKED:
            state = blocks.without_risk(state, fact.task)
            return blocks.unblocked(state, fact.task, fact.date or fact.on)
        case Kind.RISK:
            return blocks.at_risk(state, fact)
        case Kind.RISK_CLOSED:
            return blocks.without_risk(state, fact.task)
        case Kind.DATE_MOVED:
            return _move_target(plan, state, fact)
        case Kind.COMPLETE:
            return replace(state, complete_date=state.complete_date or fact.date or fact.on)
        case Kind.MANAGER:
            return replace(state, manager=fact.name, manager_id=fact.person_id)
        case Kind.PLAN_AMENDED:
            return _amend(plan, state, fact.amendment) if fact.amendment else state
        case _ if is_movement(kind):  # Only a slip of the whole site comes this way.
            return blocks.site_slipped(state, fact, current_plan(plan, state).calendar)
        case _:
            assert_never(kind)


def _move_target(plan: Plan, state: State, fact: Fact) -> State:
    target_date = target_in_force(plan, state)
    new_date = moved_to(target_date, fact)
    # Giving the date that already stands moves nothing, so a move told twice counts once.
    return state if new_date == target_date else replace(state, moved_to_date=new_date)


def _amend(plan: Plan, state: State, amendment: Amendment) -> State:
    if amendment_objection(current_plan(plan, state), amendment):
        return state
    state = replace(state, amendments=(*state.amendments, amendment))
    if isinstance(amendment, SetDuration) and (kept := state.kept_days.get(amendment.task)):
        # Those days stood in for the length that the last duration left out.
        spent = state.spent | {amendment.task: state.spent.get(amendment.task, 0) - kept}
        spent = {task: days for task, days in spent.items() if days}
        return replace(state, spent=spent, kept_days=_without(state.kept_days, amendment.task))
    if isinstance(amendment, ReplaceTask) and amendment.replacement.done_date:
        return blocks.ended(state, amendment.task)
    if not isinstance(amendment, DropTask):
        return state
    task = amendment.task
    state = blocks.ended(state, task)
    # A row that leaves an allowance table and returns is the same work, with the same days spent.
    if plan.method == Method.ALLOWANCE:
        return state
    return replace(
        state,
        spent=_without(state.spent, task),
        done=_without(state.done, task),
        held_to=_without(state.held_to, task),
        forecasts=_without(state.forecasts, task),
        started=_without(state.started, task),
        will_start=_without(state.will_start, task),
        not_before=_without(state.not_before, task),
        kept_days=_without(state.kept_days, task),
        inherited_days=_without(state.inherited_days, task),
        stopped_days=_without(state.stopped_days, task),
        blocks=tuple(each for each in state.blocks if each.task != task),
    )


def _without(by_task: dict[str, Value], task: str) -> dict[str, Value]:
    return {key: value for key, value in by_task.items() if key != task}
