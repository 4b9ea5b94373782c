"""The verdict table: the first row that applies."""

from datetime import date

from programmes.scheduling.plan import Plan
from reviews.rules.blocks import open_risks
from reviews.rules.kinds import SITE
from reviews.rules.method import Calculation
from reviews.rules.outcome import OpenBlock, Outcome, TaskPosition, Verdict
from reviews.rules.plans import method_of
from reviews.rules.rationale import rationale
from reviews.rules.state import State, as_of
from reviews.rules.told import Told


def judge(plan: Plan, state: State, told: Told, on: date) -> Outcome:
    """Read one programme on one day."""
    state = as_of(state, on)
    return outcome_of(plan, state, method_of(plan).calculate(plan, state), told, on)


def outcome_of(plan: Plan, state: State, standing: Calculation, told: Told, on: date) -> Outcome:
    state, verdict = as_of(state, on), _verdict(state, standing)
    slipping = verdict == Verdict.CRITICAL_PATH_SLIP
    watching = verdict not in (Verdict.CONTEXT_INCOMPLETE, Verdict.COMPLETE)
    binding = _binding_task(verdict, standing)
    owner, owner_id = answerable(binding, state)
    floats = [p.float_days for p in standing.positions if p.float_days is not None and not p.done]
    return Outcome(
        verdict=verdict,
        binding_task=binding.key if binding else "",
        binding_task_name=binding.name if binding else "",
        owner=owner,
        owner_id=owner_id,
        impact_days=_impact_days(verdict, state, standing),
        escalate_now=slipping
        and standing.cause != told.last_escalated
        and not was_told_as_block(standing, told),
        rationale=rationale(verdict, state, standing, on),
        target_date=state.moved_to_date or standing.baseline_target_date,
        forecast_date=state.complete_date or (standing.forecast_date if watching else None),
        cause=standing.cause if slipping else "",
        late_count=sum(each.is_late for each in standing.positions),
        least_float_days=min(floats, default=None) if watching else None,
        driving_path=standing.driving_path if watching else (),
        next_task=standing.next_task if watching else "",
        missing=standing.missing,
        positions=standing.positions,
        unconfirmed=method_of(plan).unconfirmed(plan, state, standing, on) if watching else (),
        blocks=() if state.complete_date else tuple(sorted(standing.blocks, key=_urgency)),
        risks=() if state.complete_date else open_risks(standing.positions, state, on),
    )


def was_told_as_block(calculation: Calculation, told: Told) -> bool:
    """Whether the cause is a block whose first-day notice was its escalation."""
    task = calculation.position(calculation.cause)
    return calculation.cause in told.blocks and (task is None or bool(task.blocked_spans))


def _urgency(block: OpenBlock) -> tuple[bool, bool, date]:
    return block.task != SITE, not block.critical, block.moves_from_date or date.max


def answerable(task: TaskPosition | None, state: State) -> tuple[str, int | None]:
    """The task's owner, or else the programme manager as last recorded."""
    if task and task.owner:
        return task.owner, task.owner_id
    return state.manager, state.manager_id


def _verdict(state: State, calculation: Calculation) -> Verdict:
    if calculation.missing:
        return Verdict.CONTEXT_INCOMPLETE
    if state.complete_date:
        return Verdict.COMPLETE
    if state.moved_to_date:
        return Verdict.DATE_MOVED
    if calculation.overrun_days:
        return Verdict.CRITICAL_PATH_SLIP
    if calculation.exhausted_task:
        return Verdict.FLOAT_EXHAUSTED
    if any(each.has_lost_days for each in calculation.positions):
        return Verdict.SLIP_ABSORBED
    return Verdict.ON_TRACK


def _binding_task(verdict: Verdict, calculation: Calculation) -> TaskPosition | None:
    if verdict == Verdict.CRITICAL_PATH_SLIP:
        return calculation.position(calculation.binding_task)
    if verdict == Verdict.FLOAT_EXHAUSTED:
        return calculation.position(calculation.exhausted_task)
    return None


def _impact_days(verdict: Verdict, state: State, calculation: Calculation) -> int:
    if verdict == Verdict.DATE_MOVED and state.moved_to_date and calculation.baseline_target_date:
        return (state.moved_to_date - calculation.baseline_target_date).days
    return calculation.overrun_days if verdict == Verdict.CRITICAL_PATH_SLIP else 0
