"""How programmes stand now. A summary that is stale or missing is worked out before it is given."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet
from django.utils import timezone

from programmes.models import Programme
from reviews import rules
from reviews.models import Note, Summary
from reviews.models.notes import NOT_READ
from reviews.models.summaries import SummaryQuerySet
from reviews.queries.expiry import expire_before_later_news
from reviews.queries.snapshots import Snapshot, snapshot_of, snapshots_of
from reviews.queries.summarising import summarise, summary_of_fault
from reviews.rules import Outcome, State

logger = logging.getLogger(__name__)

BATCH_SIZE = 100
COLUMNS = [field.name for field in Summary._meta.fields if not field.primary_key]


def summary_of(programme: Programme) -> Summary:
    alone = Programme.objects.filter(pk=programme.pk)
    return summaries_of(alone).select_related("programme").get()


def summaries_of(programmes: QuerySet[Programme]) -> SummaryQuerySet:
    """One for each of these programmes, at the cost of one query more when all are fresh."""
    refresh_stale(programmes)
    return Summary.objects.filter(programme__in=programmes.order_by().values("pk"))


def summary_if(snapshot: Snapshot, outcome: Outcome, state: State) -> Summary:
    """How a programme would stand after a trial that ends in this outcome and state. Unsaved."""
    return summarise([replace(snapshot, state=state)], [outcome])[0]


def overdue(summaries: SummaryQuerySet) -> SummaryQuerySet:
    """Those whose weekly reading is owed now."""
    return summaries.filter(review_due_at__lte=timezone.now())


def snapshot_now(programme: Programme) -> Snapshot:
    return snapshots_now([programme])[0]


def snapshots_now(programmes: Collection[Programme]) -> list[Snapshot]:
    """Each on its store's own day, or on that of its last reading if that was made ahead."""
    return [
        snapshot_of(each.programme, each.last_reading.review_date)
        if each.last_reading and each.last_reading.review_date > each.on
        else each
        for each in snapshots_of(programmes)
    ]


def stale(programmes: QuerySet[Programme]) -> QuerySet[Programme]:
    """Those whose summary is missing, has expired, or is older than a write."""
    now = timezone.now()
    unread = Note.objects.filter(status__in=NOT_READ).order_by().values("programme")
    count = unread.filter(programme=OuterRef("pk")).annotate(count=Count("pk")).values("count")
    return programmes.filter(
        Q(summary=None)
        | Q(pk__in=unread.filter(status=Note.Status.UNREAD), summary__unread_count__lt=count)
        | Q(summary__expires_at__lte=now)
        | Q(summary__worked_out_at__gt=now)
        | ~Q(summary__programme_updated_at=F("updated_at"))
        | ~Q(summary__time_zone=F("time_zone"))
        | ~Q(summary__rules_version=rules.VERSION)
        | ~Q(summary__manager_name=F("manager__name"))
        | Q(summary__owner__isnull=False) & ~Q(summary__owner_name=F("summary__owner__name"))
    )


def refresh_stale(programmes: QuerySet[Programme]) -> None:
    for ids in batches(stale(programmes)):
        batch = Programme.objects.filter(pk__in=ids)
        with transaction.atomic():
            held = locked(batch)
            # Looked at again under the locks: another reader may have got here first.
            wanted = set(stale(batch).values_list("pk", flat=True))
            store(_worked_out([each for each in held if each.pk in wanted]))


@transaction.atomic(savepoint=False)
def refresh_summary(programme: Programme) -> None:
    """Call it last in any write that leaves `Programme.updated_at` alone, or that readers await."""
    store(_worked_out(locked(Programme.objects.filter(pk=programme.pk))))


def store(summaries: Sequence[Summary]) -> None:
    """The caller holds the programmes' locks, so no write can fall between the sum and this."""
    expire_before_later_news(summaries)
    Summary.objects.bulk_create(
        summaries, update_conflicts=True, unique_fields=["programme"], update_fields=COLUMNS
    )


def batches(programmes: QuerySet[Programme]) -> Iterator[list[int]]:
    ids = sorted(programmes.order_by().values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH_SIZE):
        yield ids[start : start + BATCH_SIZE]


def locked(programmes: QuerySet[Programme]) -> list[Programme]:
    # In id order, so that two overlapping batches cannot deadlock.
    rows = programmes.select_related("playbook").order_by("pk")
    return list(rows.select_for_update(of=["self"], no_key=True))


def _worked_out(programmes: list[Programme]) -> list[Summary]:
    try:
        snapshots = snapshots_now(programmes)
        return summarise(snapshots, [snapshot.outcome for snapshot in snapshots])
    except (InterfaceError, OperationalError):
        raise  # The database's fault, not a programme's.
    except Exception as error:
        if len(programmes) != 1:
            return [_worked_out([programme])[0] for programme in programmes]
        logger.exception("No summary", extra={"programme": programmes[0].reference})
        return [summary_of_fault(programmes[0], error)]
