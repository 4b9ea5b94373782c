"""A programme's open blocks, each with what its buttons need."""

from dataclasses import dataclass

from reviews.models import Change, Summary
from reviews.queries.snapshots import Snapshot
from reviews.queries.stoppages import held_tasks
from reviews.rules import SITE, Kind, OpenBlock


@dataclass(frozen=True)
class ShownBlock:
    block: OpenBlock
    # The latest report of it, whose reason is the one that counts.
    change_id: int | None
    # For the whole site, the names of the tasks that it holds today.
    held: list[str]
    # Its earlier days are part of the plan now, and so are not counted as lost.
    predates_baseline: bool


def blocks_of(summary: Summary, snapshot: Snapshot) -> list[ShownBlock]:
    if not summary.blocks:
        return []
    reports = snapshot.programme.changes.filter(status=Change.Status.ACCEPTED, kind=Kind.BLOCKED)
    latest = dict(reports.values_list("task", "pk"))
    kept = {
        each.task for each in snapshot.state.open_blocks if each.first_lost_date > each.since_date
    }
    return [
        ShownBlock(
            block,
            latest.get(block.task),
            [task.name or task.key for task in held_tasks(snapshot)] if block.task == SITE else [],
            block.task in kept,
        )
        for block in summary.open_blocks
    ]
