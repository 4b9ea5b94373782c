"""A programme's open blocks, each with what its buttons need."""

from dataclasses import dataclass

from reviews.models import Change, Summary
from reviews.queries.snapshots import Snapshot
from reviews.rules import SITE, Kind, OpenBlock


@dataclass(frozen=True)
class ShownBlock:
    block: OpenBlock
    # The latest report of it, whose reason is the one that counts.
    change_id: int | None
    # For the whole site, the names of the tasks that it holds today.
    held: list[str]


def blocks_of(summary: Summary, snapshot: Snapshot) -> list[ShownBlock]:
    if not summary.blocks:
        return []
    reports = snapshot.programme.changes.filter(status=Change.Status.ACCEPTED, kind=Kind.BLOCKED)
    latest = dict(reports.values_list("task", "pk"))
    return [
        ShownBlock(
            block,
            latest.get(block.task),
            [
                each.name
                for each in snapshot.positions
                if block.task == SITE and each.key in block.held
            ],
        )
        for block in summary.open_blocks
    ]
