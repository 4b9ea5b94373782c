"""What a block on the whole site holds."""

from itertools import takewhile

from programmes.scheduling.plan import Task
from reviews.models import Change
from reviews.queries.snapshots import Snapshot
from reviews.rules import SITE, Kind
from reviews.rules.state import Block


def held_tasks(snapshot: Snapshot) -> list[Task]:
    keys = {key for block in snapshot.outcome.blocks if block.task == SITE for key in block.held}
    return [task for task in snapshot.current_plan.tasks if task.key in keys]


def block_told_again(change: Change, snapshot: Snapshot) -> Block | None:
    """The block that was already open when this change reported it, if it still is."""
    block = snapshot.state.open_block(change.task) if change.kind == Kind.BLOCKED else None
    if block is None:
        return None
    earlier = takewhile(lambda each: each != change, snapshot.counted_changes)
    was = snapshot.state_after(earlier).open_block(change.task)
    return block if was and was.since_date == block.since_date else None


def is_open_stoppage(change: Change, snapshot: Snapshot) -> bool:
    """Whether a change reported the block that is on the site now, and not an earlier one."""
    if (change.kind, change.task) != (Kind.BLOCKED, SITE) or not snapshot.state.open_block(SITE):
        return False
    news = snapshot.programme.changes.filter(status=Change.Status.ACCEPTED, task=SITE)
    return change in takewhile(lambda each: each.kind != Kind.UNBLOCKED, news.reverse())
