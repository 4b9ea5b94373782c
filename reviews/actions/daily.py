"""What the turn of a store's day brings. Any part of it may run twice, at once, or die halfway."""

from django.db import transaction

from programmes.models import Programme
from reviews.actions.completion import UNREVIEWED, keep_status_in_step
from reviews.queries import summaries


def turn_days() -> None:
    """Work out the stale summaries, so that no reader has to wait for that."""
    summaries.refresh_stale(Programme.objects.all())
    # Put on hold between its opening and the review that would have taken it off the schedule.
    opened = Programme.objects.filter(status__in=UNREVIEWED, summary__complete_date__isnull=False)
    for batch in summaries.batches(opened):
        with transaction.atomic():
            for snapshot in summaries.snapshots_now(summaries.locked(batch)):
                keep_status_in_step(snapshot)
                summaries.refresh_summary(snapshot.programme)
