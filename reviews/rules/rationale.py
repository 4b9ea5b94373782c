"""The one sentence that shows a verdict's arithmetic."""

from collections.abc import Iterable
from datetime import date

from programmes.scheduling.words import count_days
from reviews.rules.kinds import SITE
from reviews.rules.method import Calculation
from reviews.rules.outcome import PLAN, OpenBlock, TaskPosition, Unconfirmed, Verdict
from reviews.rules.phrases import because, day, float_of, listed
from reviews.rules.state import State


def rationale(verdict: Verdict, state: State, standing: Calculation, on: date) -> str:
    sentence = _sentence(verdict, state, standing, on)
    # The sentence of a slip names its cause, but any other must not pass for good news.
    block = next((each for each in standing.blocks if each.critical), None)
    if block is None or state.complete_date or block.task == standing.cause:
        return sentence
    if verdict in (Verdict.ON_TRACK, Verdict.SLIP_ABSORBED):
        sentence = sentence.replace("the date holds", "the date holds so far")
    joint = "and" if standing.overrun_days else "but"
    return f"{sentence.removesuffix('.')}, {joint} {stopped(block, on)}."


def stopped(block: OpenBlock, on: date) -> str:
    """As in "the site has been blocked since 19 May (reason: contractor)"."""
    since = (
        "is blocked"
        if block.since_date == on
        else f"has been blocked since {day(block.since_date, on)}"
    )
    return f"{in_sentence(block)} {since}{because(block.reason)}"


def outlook(block: OpenBlock, on: date) -> str:
    """What an open block will do to the date."""
    if block.critical:
        return "it moves with each day that the block holds up work"
    if block.moves_from_date:
        return f"it begins to move on {day(block.moves_from_date, on)} if the block lasts"
    return f"{block.name} is blocked, which cannot move it"


def unreported(task: Unconfirmed, on: date) -> str:
    """What has not been heard, up to the clause that says what would follow."""
    if task.start_date:
        due = day(task.start_date, on)
        return (
            f"{task.name} was due to start on {due} and is not reported started; if it starts today"
        )
    due = day(task.finish_date, on)
    return f"{task.name} was due on {due} and is not reported done; if it is still open"


def in_sentence(block: OpenBlock) -> str:
    return "the site" if block.task == SITE else block.name


def by_name(missing: Iterable[str], positions: Iterable[TaskPosition]) -> list[str]:
    """What is missing, for people. It is stored with task ids, which outlast a renaming."""
    names = {each.key: each.name for each in positions}
    parts = (each.partition(" of ") for each in missing)
    return [f"{what}{of}{names.get(key, key)}" for what, of, key in parts]


def _sentence(verdict: Verdict, state: State, standing: Calculation, on: date) -> str:
    if verdict == Verdict.CONTEXT_INCOMPLETE:
        missing = by_name(standing.missing, standing.positions)
        verb = "is" if len(missing) == 1 else "are"
        return f"Float cannot be worked out, because {listed(missing)} {verb} not on file."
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
    spent = count_days(task.spent_days, task.day_kind)
    if task.stopped_days:
        lost = count_days(task.stopped_days, task.day_kind)
        own = (
            f"{count_days(task.own_days, task.day_kind)} of its own and "
            if task.own_days > 0
            else ""
        )
        spent = f"{own}{lost} in a stoppage of the site"
    if task.float_days is None or task.baseline_float_days is None:
        return f"{task.name} has spent {spent}"
    shared = task.baseline_float_days - task.own_days - task.stopped_days != task.float_days
    return (
        f"{task.name} had {float_of(task.baseline_float_days, task.day_kind)} "
        f"and has spent {spent}, "
        f"{'which with other changes leaves' if shared else 'leaving'} {task.float_days or 'none'}"
    )


def _slip(calculation: Calculation, on: date) -> str:
    cause = calculation.position(calculation.cause)
    binding = calculation.position(calculation.binding_task)
    kind = "calendar" if binding and binding.in_working_days and calculation.cause != PLAN else ""
    moves = f"the date moves by {count_days(calculation.overrun_days, kind)}"
    if calculation.forecast_date:
        earliest = "no earlier than " if any(each.critical for each in calculation.blocks) else ""
        moves += f" to {earliest}{day(calculation.forecast_date, on)}"
    reason = arithmetic(cause) if cause else "The plan itself runs past the target"
    block = next((each for each in calculation.blocks if each.task == calculation.cause), None)
    if calculation.cause == SITE:
        reason = "A stoppage of the site has cost days"
        if block:
            lost = count_days(block.lost_days, "working" if block.in_working_days else "")
            cost = f"has lost {lost}" if block.lost_days else "lost days to an earlier stoppage"
            reason = f"T{stopped(block, on)[1:]} and {cost}"
        if binding and binding.stopped_days:
            return f"{reason}, so {moves}, and the first task held on that path is {binding.name}."
    elif block and cause:
        reason = f"{stopped(block, on)}; it{reason.removeprefix(cause.name)}"
    if binding is None or binding is cause:
        return f"{reason}, so {moves}."
    return f"{reason}, so {moves}, and the first open task on that path is {binding.name}."


def _absorbed(calculation: Calculation) -> str:
    late = [each for each in calculation.positions if each.has_lost_days]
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
    culprit = cause.name if cause else "the stoppage" if calculation.cause == SITE else "the plan"
    return f"{moved}, and {culprit} overruns that by {count_days(calculation.overrun_days)}."
