"""The plan as it stands today, by whichever method it uses."""

from dataclasses import replace
from datetime import date

from programmes.scheduling.amend import amended
from programmes.scheduling.plan import Method, Plan
from reviews.rules import allowance, network
from reviews.rules.kinds import SITE
from reviews.rules.method import FloatMethod
from reviews.rules.outcome import TaskPosition
from reviews.rules.state import State


def method_of(plan: Plan) -> FloatMethod:
    if plan.method == Method.ALLOWANCE:
        return allowance
    return network


def current_plan(plan: Plan, state: State) -> Plan:
    """The baseline with every amendment made."""
    return amended(plan, state.amendments)


def positions(plan: Plan, state: State) -> tuple[TaskPosition, ...]:
    """Where each task stands, in playbook order."""
    if plan.method == Method.NETWORK:
        return network.calculate(plan, state, blaming=False).positions
    return allowance.calculate(plan, state).positions


def target_in_force(plan: Plan, state: State) -> date | None:
    return (
        state.moved_to_date
        or plan.target_date
        or method_of(plan).calculate(plan, state).baseline_target_date
    )


def rebaselined(plan: Plan, state: State, *, on: date, target_date: date | None = None) -> Plan:
    """Today's forecast as a new baseline. Finished tasks keep their `done_date`."""
    return method_of(plan).rebaselined(plan, state, on, target_date)


def carried_over(state: State, fresh: Plan, on: date) -> State:
    """What a new baseline keeps beside its plan: `will_start` dates, open risks and open blocks."""
    waiting = {task.key for task in fresh.tasks if not (task.done_date or task.started_date)}
    still_open = {SITE, *(task.key for task in fresh.tasks if not task.done_date)}
    return State(
        will_start={key: day for key, day in state.will_start.items() if key in waiting},
        risks={key: risk for key, risk in state.risks.items() if key in still_open},
        blocks=tuple(
            replace(b, rebaselined_date=on) for b in state.open_blocks if b.task in still_open
        ),
    )
