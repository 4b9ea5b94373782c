"""Keeping the stored delay logs in step. It takes no part in a review, or in recording a change."""

import logging
import time
from collections.abc import Collection
from datetime import date, timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Count, F, Max, Q, QuerySet
from django.utils import timezone

from programmes.models import Baseline, Programme
from reviews import rules
from reviews.models import Change, DelayRow, Reading, StoredLog
from reviews.queries.delays import DelayLog, delay_logs
from reviews.queries.expiry import midnight
from reviews.queries.snapshots import ACCEPTED
from reviews.queries.summaries import batches, locked

logger = logging.getLogger(__name__)

# Raise the second part whenever the same history would give other rows.
VERSION = f"{rules.VERSION}.1"
# Few, since time is looked at only between batches.
REPLAYED_TOGETHER = 5
RETRY_AFTER = timedelta(hours=1)
# How long a page works on stale logs, before it says how many it has left to the job.
PAGE_WAIT_SECONDS = 3


def refresh_logs(programmes: QuerySet[Programme], *, seconds: float | None = None) -> int:
    """Work out the stale logs, starting no more after `seconds`. Returns how many are left."""
    deadline = None if seconds is None else time.monotonic() + seconds
    left = 0
    waiting: list[int] = []
    for ids in batches(programmes.exclude(_is_current() & _is_untouched())):
        if deadline is not None and waiting and time.monotonic() >= deadline:
            left += len(ids)
        else:
            waiting += _altered(ids)
    while waiting:
        ids, waiting = waiting[:REPLAYED_TOGETHER], waiting[REPLAYED_TOGETHER:]
        _replay(ids)
        if deadline is not None and time.monotonic() >= deadline:
            break
    return left + len(waiting)


def _is_current() -> Q:
    now = timezone.now()
    lasts = Q(stored_log__expires_at=None) | Q(stored_log__expires_at__gt=now)
    return Q(stored_log__version=VERSION, stored_log__worked_out_at__lte=now) & lasts


def _is_untouched() -> Q:
    return Q(stored_log__programme_updated_at=F("updated_at"))


def _altered(ids: Collection[int]) -> list[int]:
    """Those that must be replayed. A review only closes a window, so the rest are stamped again."""
    back_dated = Reading.objects.filter(
        programme__in=ids,
        created_at__gte=F("programme__stored_log__worked_out_at"),
        review_date__lt=F("programme__stored_log__worked_out_date"),
    )
    lasting = Programme.objects.filter(_is_current(), pk__in=ids, stored_log__expires_at=None)
    kept = lasting.select_related("stored_log")
    programmes = list(kept.exclude(pk__in=back_dated.values("programme")))
    inputs = _inputs_of(programmes)
    same = [each for each in programmes if each.stored_log.inputs == inputs[each.pk]]
    for each in same:
        each.stored_log.programme_updated_at = each.updated_at
    StoredLog.objects.bulk_update([each.stored_log for each in same], ["programme_updated_at"])
    return sorted(set(ids) - {each.pk for each in same})


def _inputs_of(programmes: Collection[Programme]) -> dict[int, str]:
    """Changes and baselines are only ever added, and a void or a reason stamps its change."""
    changes = Change.objects.filter(programme__in=programmes).order_by().values_list("programme")
    marks = changes.annotate(Count("pk"), standing=Count("pk", ACCEPTED), at=Max("updated_at"))
    said = {pk: f"{count} {standing} {at.timestamp()}" for pk, count, standing, at in marks}
    current = Baseline.objects.filter(programme__in=programmes, is_current=True)
    numbers = dict(current.values_list("programme", "number"))
    return {
        each.pk: f"{each.status} {each.time_zone} {numbers.get(each.pk)} {said.get(each.pk)}"
        for each in programmes
    }


def _replay(ids: Collection[int]) -> None:
    """The stamps are read first, so a write that comes meanwhile leaves the log stale."""
    batch, now = Programme.objects.filter(pk__in=ids), timezone.now()
    programmes = list(batch)
    inputs, stored, rows = _inputs_of(programmes), [], []
    for programme, found in zip(programmes, _logs_of(programmes), strict=True):
        log = _head(programme, found) if found else _head_of_fault(programme)
        log.inputs, log.version = inputs[programme.pk], VERSION
        log.worked_out_at, log.programme_updated_at = now, programme.updated_at
        stored.append(log)
        rows += found.rows if found else []
    with transaction.atomic():
        locked(batch)
        for model in (DelayRow, StoredLog):
            model.objects.filter(programme__in=ids).delete()
        DelayRow.objects.bulk_create(rows)
        StoredLog.objects.bulk_create(stored)


def _logs_of(programmes: list[Programme]) -> list[DelayLog | None]:
    """One programme's damaged records must not take the estate's figures down."""
    try:
        return list(delay_logs(programmes))
    except (InterfaceError, OperationalError):
        raise  # The database's fault, not a programme's.
    except Exception:
        if len(programmes) != 1:
            return [_logs_of([programme])[0] for programme in programmes]
        logger.exception("No delay log", extra={"programme": programmes[0].reference})
        return [None]


def _head(programme: Programme, found: DelayLog) -> StoredLog:
    log, is_cancelled = found.log, programme.status == Programme.Status.CANCELLED
    turns: date | None = found.on + timedelta(1) if log.is_moving else found.next_news_date
    return StoredLog(
        programme=programme,
        since_date=log.windows[0].since_date,
        until_date=log.windows[-1].until_date if log.is_complete or is_cancelled else None,
        is_whole=log.forecast_date is not None,
        worked_out_date=found.on,
        expires_at=midnight(turns, programme.time_zone) if turns and not is_cancelled else None,
    )


def _head_of_fault(programme: Programme) -> StoredLog:
    return StoredLog(
        programme=programme,
        since_date=programme.created_at.date(),
        is_whole=False,
        worked_out_date=programme.today(),
        expires_at=timezone.now() + RETRY_AFTER,
    )
