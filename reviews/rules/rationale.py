"""The one sentence that shows a verdict's arithmetic."""

from datetime import date

from programmes.scheduling.words import count_days
from reviews.rules.method import Calculation
from reviews.rules.outcome import TaskPosition, Verdict
from reviews.rules.phrases import day, float_of, listed
from reviews.rules.state import State


def rationale(verdict: Verdict, state: State, standing: Calculation, on: date) -> str:
    if verdict == Verdict.CONTEXT_INCOMPLETE:
        verb = "is" if len(standing.missing) == 1 else "are"
        return f"Float cannot be worked out, because {listed(standing.missing)} {verb} not on file."
    if verdict == Verdict.COMPLETE and state.complete_date:
        return f"The programme was recorded complete on {day(state.complete_date, on)}."
    if verdict == Verdict.DATE_MOVED and state.moved_to_date:
        return _moved(state.moved_to_date, standing, on)
    if verdict == Verdict.CRITICAL_PATH_SLIP:
        return _slip(standing, on)
    if exhausted := standing.position(standing.exhausted_task):
        return f"{arithmetic(exhausted)}, so its next day of slip moves the date."
    if verdict == Verdict.SLIP_ABSORBED:
        return _absorbed(standing)
    return "No task has spent any of its float, so the date holds."


def arithmetic(task: TaskPosition) -> str:
    """A task's float, the days spent and what is left."""
    spent = count_days(task.spent_days, "working" if task.in_working_days else "")
    if task.float_days is None or task.baseline_float_days is None:
        return f"{task.name} has spent {spent}"
    shared = task.baseline_float_days - task.spent_days != task.float_days
    return (
        f"{task.name} had {float_of(task.baseline_float_days)} "
        f"and has spent {spent}, "
        f"{'which with other changes leaves' if shared else 'leaving'} {task.float_days or 'none'}"
    )


def _slip(calculation: Calculation, on: date) -> str:
    moves = f"the date moves by {count_days(calculation.overrun_days)}"
    if calculation.forecast_date:
        moves += f" to {day(calculation.forecast_date, on)}"
    cause, binding = (
        calculation.position(calculation.cause),
        calculation.position(calculation.binding_task),
    )
    reason = arithmetic(cause) if cause else "The plan itself runs past the target"
    if binding is None or binding is cause:
        return f"{reason}, so {moves}."
    return f"{reason}, so {moves}, and the first open task on that path is {binding.name}."


def _absorbed(calculation: Calculation) -> str:
    late = [each for each in calculation.positions if each.spent_days > 0]
    tightest = min(late, key=lambda each: (each.float_days is None, each.float_days or 0))
    if len(late) == 1:
        return f"{arithmetic(tightest)}, so the date holds."
    return (
        f"{len(late)} tasks are late and the date holds: at the tightest, {arithmetic(tightest)}."
    )


def _moved(moved_to_date: date, calculation: Calculation, on: date) -> str:
    baseline_date, new = calculation.baseline_target_date, day(moved_to_date, on)
    if baseline_date is None:
        moved = f"The target has been formally moved to {new}"
    elif days := (moved_to_date - baseline_date).days:
        moved = (
            f"The target has been formally moved {count_days(abs(days))} "
            f"{'later' if days > 0 else 'earlier'}, from {day(baseline_date, on)} to {new}"
        )
    else:
        moved = f"The target was formally moved and is now back on {new}"
    if not calculation.overrun_days:
        return f"{moved}."
    cause = calculation.position(calculation.cause)
    culprit = cause.name if cause else "the plan"
    return f"{moved}, and {culprit} overruns that by {count_days(calculation.overrun_days)}."
