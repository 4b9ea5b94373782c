"""Delays in one window that overlap: either alone would have moved the date."""

from collections.abc import Collection, Mapping

from reviews.rules.blocks import Span
from reviews.rules.delays.gauge import Gauge
from reviews.rules.delays.steps import Step
from reviews.rules.kinds import SITE


def overlap_of(
    step: Step, before: Gauge, start: Gauge, losses: Mapping[str, int]
) -> tuple[int, list[str]]:
    """The further days that a step would have cost alone, and the tasks that already bear them.

    `losses` has the net days of each task that has had news since `start`, in this window.
    """
    task, after = step.cause.task, step.after
    bearing = [key for key, days in losses.items() if days > 0 and key != task]
    if not bearing or before.end is None or after.end is None:
        return 0, []
    moved = before.end, after.end

    def without(keys: Collection[str]) -> Span:
        gains = {key: before.own_days(key) - start.own_days(key) for key in keys}
        taken_back = {key: days for key, days in gains.items() if days > 0 or key == SITE}
        return before.end_without(taken_back), after.end_without(taken_back)

    def length(span: Span) -> int:
        # The same working days are more calendar days where they take in a weekend.
        return after.steps_between(*span)

    others = {key for key in losses if key != task and (key != SITE or key in bearing)}
    has_grown = task == SITE or after.own_days(task) > before.own_days(task)
    alone = max(without(others) if has_grown else moved, step.alone or moved, key=length)
    days = (alone[1] - alone[0] - (moved[1] - moved[0])).days
    if length(alone) <= length(moved) or days <= 0:
        return 0, []
    hiding = [key for key in bearing if length(without(others - {key})) < length(alone)]
    return min(days, sum(losses[key] for key in bearing)), hiding or bearing
