"""Where a programme stands, or would stand, in the forms that the schemas read."""

from dataclasses import asdict
from typing import Any

from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.actions.readings import build_reading
from reviews.caveats import caveats_of
from reviews.models import Reading
from reviews.queries.snapshots import Snapshot
from reviews.rules import Outcome, State


def standing_of(snapshot: Snapshot, outcome: Outcome) -> Reading:
    """An unsaved reading, with everything that it could not count."""
    reading = build_reading(snapshot, outcome)
    reading.caveats = caveats_of([snapshot])[snapshot.programme.pk]
    return reading


def tasks_of(plan: Plan, state: State) -> list[dict[str, Any]]:
    """Each task of the amended plan, with its position."""
    planned = {task.key: task for task in rules.current_plan(plan, state).tasks}
    return [
        asdict(planned[position.key]) | asdict(position) | {"late": position.is_late}
        for position in rules.positions(plan, state)
    ]
