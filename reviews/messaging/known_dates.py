"""Comparing each programme's dates with those that its owners were given."""

import logging
from datetime import date

from django.db import transaction
from django.db.models import F, Q, QuerySet

from programmes.models import Programme
from reviews.messaging import moved_starts, new_targets
from reviews.models import KnownDates, MovedStart
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import BATCH_SIZE, locked, snapshots_now

logger = logging.getLogger(__name__)

# A review touches every programme, and what it leaves over is taken in the minutes that follow.
MOST_PER_PASS = 500


def compare() -> None:
    ids = list(_changed().order_by("-updated_at").values_list("pk", flat=True)[:MOST_PER_PASS])
    for start in range(0, len(ids), BATCH_SIZE):
        _compare(ids[start : start + BATCH_SIZE])


def _changed() -> QuerySet[Programme]:
    """While a block is open, dates move each day with no change at all."""
    drifts = Q(summary__blocks__0__isnull=False)
    return Programme.objects.filter(
        Q(known_dates__seen_at=None)
        | ~Q(known_dates__seen_at=F("updated_at"))
        | Q(pk__in=MovedStart.objects.withdrawn().values("programme"))
        | drifts & Q(known_dates__seen_date__lt=F("summary__worked_out_date")),
        status=Programme.Status.LIVE,
    )


def _compare(ids: list[int]) -> None:
    """A programme whose plan cannot be worked out holds up no other. Its review reports it."""
    try:
        with transaction.atomic():
            programmes = locked(Programme.objects.filter(pk__in=ids, status=Programme.Status.LIVE))
            known = KnownDates.objects.in_bulk(ids)
            for snapshot in snapshots_now(programmes):
                _compare_one(snapshot, known.get(snapshot.programme.pk))
    except (ArithmeticError, LookupError, TypeError, ValueError):
        if len(ids) == 1:
            logger.exception("The dates of the programme with id %s were not compared", *ids)
            return
        for pk in ids:
            _compare([pk])


def _compare_one(snapshot: Snapshot, known: KnownDates | None) -> None:
    programme, target_date = snapshot.programme, snapshot.outcome.target_date
    known = known or KnownDates(programme=programme, target_date=_first_target(programme))
    if known.starts is None:
        known.starts, known.target_date = moved_starts.starts_of(snapshot), target_date
    moved_starts.notice(snapshot, known.starts)
    if target_date and known.target_date and target_date != known.target_date:
        known.target_count += 1
        new_targets.tell(snapshot, known.target_date, known.target_count)
    known.target_date = target_date
    known.seen_at, known.seen_date = programme.updated_at, snapshot.on
    known.save()


def _first_target(programme: Programme) -> date | None:
    return programme.baselines.values_list("target_date", flat=True).first()
