"""Adding changes to the carried state (R-5)."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import groupby
from typing import TypeVar

from programmes.scheduling.amendments import Amendment, DropTask
from programmes.scheduling.plan import Method, Plan
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import About
from reviews.rules.objections import amendment_objection, form_objection, task_objection
from reviews.rules.plans import current_plan, method_of, target_in_force
from reviews.rules.state import State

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
    by_date = sorted(facts, key=lambda fact: fact.on)
    for (on, report_id), run in groupby(by_date, key=lambda fact: (fact.on, fact.report_id)):
        sound = [fact for fact in run if form_objection(fact) is None]
        for together in [[fact] for fact in sound] if report_id is None else [sound]:
            state = _count(plan, state, together)
        state = replace(state, through_date=max(on, state.through_date or on))
    return state


def replay_needed(state: State, reported_dates: Iterable[date]) -> bool:
    """Whether a change of one of these dates may belong among those that `state` has counted."""
    return any(day <= (state.through_date or date.min) for day in reported_dates)


def _count(plan: Plan, state: State, facts: Sequence[Fact]) -> State:
    """Count one note: first what it says of the programme, then what it says of tasks."""
    for fact in facts:
        if fact.spec.about is not About.TASK:
            state = _count_for_programme(plan, state, fact)

    current = current_plan(plan, state)
    applicable = [
        fact
        for fact in facts
        if fact.spec.about is About.TASK and task_objection(current, state, fact) is None
    ]
    if not applicable:
        return state
    movements = [fact for fact in applicable if fact.kind != Kind.DONE]
    finishes = {fact.task: fact for fact in applicable if fact.kind == Kind.DONE}
    return method_of(plan).apply(plan, state, [*movements, *finishes.values()])


def _count_for_programme(plan: Plan, state: State, fact: Fact) -> State:
    if fact.kind == Kind.COMPLETE:
        return replace(state, complete_date=state.complete_date or fact.date or fact.on)
    if fact.kind == Kind.MANAGER:
        return replace(state, manager=fact.name, manager_id=fact.person_id)
    if fact.kind == Kind.PLAN_AMENDED and fact.amendment:
        return _amend(plan, state, fact.amendment)
    return _move_target(plan, state, fact)


def _move_target(plan: Plan, state: State, fact: Fact) -> State:
    target_date = target_in_force(plan, state)
    new_date = fact.date or (target_date and target_date + timedelta(fact.days or 0))
    # Giving the date that already stands moves nothing, so a move told twice counts once.
    return state if new_date == target_date else replace(state, moved_to_date=new_date)


def _amend(plan: Plan, state: State, amendment: Amendment) -> State:
    if amendment_objection(current_plan(plan, state), amendment):
        return state
    state = replace(state, amendments=(*state.amendments, amendment))
    # A row that leaves an allowance table and returns is the same work, with the same days spent.
    if not isinstance(amendment, DropTask) or plan.method == Method.ALLOWANCE:
        return state
    return replace(
        state,
        spent=_without(state.spent, amendment.task),
        done=_without(state.done, amendment.task),
        held_to=_without(state.held_to, amendment.task),
        forecasts=_without(state.forecasts, amendment.task),
    )


def _without(by_task: dict[str, Value], task: str) -> dict[str, Value]:
    return {key: value for key, value in by_task.items() if key != task}
