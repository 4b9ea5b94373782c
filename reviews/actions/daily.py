"""What the turn of a store's day brings. Any part of it may run twice, at once, or die halfway."""

import logging
from collections.abc import Collection

from django.db import transaction
from django.db.models import Q

from programmes.models import Programme
from reviews.actions.completion import UNREVIEWED, keep_status_in_step
from reviews.actions.escalations import escalate_between_reviews
from reviews.models import Summary
from reviews.queries import summaries

logger = logging.getLogger(__name__)

# Put on hold between its opening and the review that would have taken it off the schedule.
OPENED_UNSEEN = Q(status__in=UNREVIEWED, summary__complete_date__isnull=False)


def turn_days() -> None:
    """Work out the stale summaries, so that no reader has to, and act on what they show."""
    summaries.refresh_stale(Programme.objects.all())
    waiting = Programme.objects.filter(Q(summary__awaits_notices=True) | OPENED_UNSEEN)
    for ids in summaries.batches(waiting):
        _follow_up(ids)


def _follow_up(ids: Collection[int]) -> None:
    """One that fails is logged, holds up no other, and is tried again at the next run."""
    try:
        with transaction.atomic():
            programmes = summaries.locked(Programme.objects.filter(pk__in=ids))
            for snapshot in summaries.snapshots_now(programmes):
                keep_status_in_step(snapshot)
                if escalate_between_reviews(snapshot) or snapshot.state.complete_date:
                    summaries.refresh_summary(snapshot.programme)
            Summary.objects.filter(pk__in=ids).update(awaits_notices=False)
    except Exception:
        if len(ids) == 1:
            logger.exception("The day could not be turned for the programme with id %s", *ids)
            return
        for pk in ids:
            _follow_up([pk])
