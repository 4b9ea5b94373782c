"""Keeping a programme's status in step with the completion that a person has recorded."""

from programmes.actions.programmes import record_status
from programmes.models import Programme
from reviews.queries.snapshots import Snapshot

Status = Programme.Status

# No review will come to take these off the schedule.
UNREVIEWED = (Status.DRAFT, Status.ON_HOLD)


def keep_status_in_step(snapshot: Snapshot, *, is_reviewed: bool = False) -> None:
    """A live programme waits for the review that publishes its completion. A void undoes it all.

    The caller holds the programme's lock.
    """
    programme, complete_date = snapshot.programme, snapshot.state.complete_date
    may_end = programme.status in UNREVIEWED or (is_reviewed and programme.status == Status.LIVE)
    if complete_date and may_end:
        reason = f"Reported complete on {complete_date}."
        record_status(programme=programme, status=Status.COMPLETE, author=None, reason=reason)
    elif not complete_date and programme.status == Status.COMPLETE:
        before = programme.status_changes.exclude(status=Status.COMPLETE).last()
        status, reason = before.status if before else Status.LIVE, "Its completion was voided."
        record_status(programme=programme, status=status, author=None, reason=reason)
