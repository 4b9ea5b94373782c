"""The weekly review. Any part of it may run twice, at once, or die halfway."""

import logging
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from programmes.access import Action, Actor, AnyUser, require, writable_by_user
from programmes.models import Programme
from programmes.refusals import Refused
from reviews.actions.notes import read_note, unclaimed_notes
from reviews.actions.odds import learn_odds
from reviews.actions.readings import publish
from reviews.actions.releasing import release_as_of_today
from reviews.caveats import caveat
from reviews.models import Note, Reading, ReviewRun, RunEntry
from reviews.queries.snapshots import snapshots_of
from reviews.queries.summaries import locked
from reviews.readers import reading_is_quick
from reviews.timetable import Slot, scheduled, slots_of
from reviews.wording import CaveatKind

logger = logging.getLogger(__name__)

BATCH_SIZE = 100


@dataclass(frozen=True)
class RunResult:
    """This week's reading of each programme, worst first, and why any has none."""

    readings: list[Reading]
    missing: dict[Programme, str]


def run_review(
    *,
    on: date | None = None,
    programmes: QuerySet[Programme] | None = None,
    actor: AnyUser | None = None,
) -> RunResult:
    """Read now each scheduled programme that has no reading in the week of `on`, or this week.

    An actor's review leaves out the programmes that they may not change.
    """
    require(actor, Action.MANAGE)
    now = timezone.now()
    if on and settings.PRODUCTION and (on - now.date()).days > 1:
        raise Refused(f"{on} is still to come, and reading it would skip the weeks before it.")
    programmes = Programme.objects.all() if programmes is None else programmes
    if actor:
        programmes = programmes.filter(pk__in=writable_by_user(actor))
    live = slots_of(scheduled(programmes))
    # One that completed in this very week has left the schedule, but belongs in its result.
    complete = slots_of(programmes.filter(status=Programme.Status.COMPLETE, on_schedule=True))
    dates = {slot.programme_id: on or slot.today(now) for slot in (*live, *complete)}
    unread = [slot for slot in live if slot.is_unread(dates[slot.programme_id])]
    settle_notes([slot.programme_id for slot in unread])
    if unread:
        learn_odds(on)
    for review_date, ids in open_runs((slot, dates[slot.programme_id]) for slot in unread):
        review_batch(programme_ids=ids, review_date=review_date)
    # A quiet extract may have been this week's reading.
    release_as_of_today({slot.programme_id for slot in live} - {s.programme_id for s in unread})
    return _result([*live, *complete], dates, on or now.date())


def review_programme(*, programme: Programme, actor: Actor = None) -> Reading:
    """Read one live programme today, even if it has been read earlier this week."""
    require(actor, Action.CHANGE, programme)
    if programme.status != Programme.Status.LIVE:
        raise Refused(f"{programme.reference} is not live, so it is not reviewed.")
    today = programme.today()
    settle_notes([programme.pk])
    with transaction.atomic():
        programmes = _locked(Programme.objects.filter(pk=programme.pk))
        if reading := programme.readings.filter(review_date__gte=today).first():
            if reading.review_date > today:
                raise Refused(f"{programme.reference} has been read for {reading.review_date}.")
            release_as_of_today([programme.pk])
            return reading
        return _read(programmes, slots_of(Programme.objects.filter(pk=programme.pk)), today)[0]


def open_runs(due: Iterable[tuple[Slot, date]]) -> Iterator[tuple[date, list[int]]]:
    """Record that each programme is due on its date, and give the batches that will read them."""
    by_date = defaultdict(list)
    for slot, review_date in due:
        by_date[review_date].append(slot.programme_id)
    for review_date, ids in sorted(by_date.items()):
        RunEntry.objects.bulk_create(
            _entries(review_date, ids, RunEntry.Status.DUE), ignore_conflicts=True
        )
        for start in range(0, len(ids), BATCH_SIZE):
            yield review_date, ids[start : start + BATCH_SIZE]


def review_batch(*, programme_ids: Sequence[int], review_date: date) -> None:
    """Read those still unread this week. One that fails is recorded and holds up no other."""
    try:
        with transaction.atomic():
            wanted = scheduled().filter(pk__in=programme_ids)
            programmes = _locked(wanted)
            # Looked at again under the lock: another worker may have got here first.
            unread = [slot for slot in slots_of(wanted) if slot.is_unread(review_date)]
            _read(programmes, unread, review_date)
            entries = RunEntry.objects.filter(programme__in=programme_ids)
            # Whatever is still marked due was read on another date, or has been put on hold.
            entries.filter(status=RunEntry.Status.DUE, run__review_date__lte=review_date).delete()
    except Exception as error:
        if len(programme_ids) == 1:
            _record_failure(programme_ids[0], review_date, error)
            return
        for programme_id in programme_ids:
            review_batch(programme_ids=[programme_id], review_date=review_date)


def settle_notes(programme_ids: Collection[int]) -> None:
    """Give unread notes a brief chance to count. The reading lists any that remain."""
    deadline = time.monotonic() + settings.NOTE_WAIT_SECONDS
    wanted = set(programme_ids)
    if reading_is_quick():
        for note_id, programme_id in list(unclaimed_notes().values_list("pk", "programme")):
            if programme_id in wanted:
                read_note(note_id=note_id)
    unread = Note.objects.filter(status=Note.Status.UNREAD).values_list("programme", flat=True)
    while time.monotonic() < deadline and not wanted.isdisjoint(unread.all()):
        time.sleep(0.2)


def _locked(programmes: QuerySet[Programme]) -> dict[int, Programme]:
    return {programme.pk: programme for programme in locked(programmes)}


def _read(programmes: dict[int, Programme], slots: list[Slot], review_date: date) -> list[Reading]:
    slots = [slot for slot in slots if slot.programme_id in programmes]
    if not slots:
        return []
    missed = {slot.programme_id: slot.missed_dates(review_date) for slot in slots}
    readings = publish(
        snapshots_of([programmes[slot.programme_id] for slot in slots], review_date),
        more_caveats={
            pk: [caveat(CaveatKind.MISSED_REVIEW, _missed_text(dates))]
            for pk, dates in missed.items()
            if dates
        },
    )
    for missed_date in sorted({day for dates in missed.values() for day in dates}):
        ids = [pk for pk, dates in missed.items() if missed_date in dates]
        _enter(missed_date, ids, RunEntry.Status.MISSED)
    _enter(review_date, list(missed), RunEntry.Status.READ)
    for reading in readings:
        context = {"programme": reading.programme.reference, "run": review_date.isoformat()}
        logger.info("Read as %s", reading.verdict, extra=context)
    return readings


def _missed_text(dates: list[date]) -> str:
    which = (
        f"The review of {dates[0]} was"
        if len(dates) == 1
        else f"The {len(dates)} reviews from {dates[0]} to {dates[-1]} were"
    )
    return f"{which} missed; this reading covers everything since the last."


def _entries(review_date: date, programme_ids: Iterable[int], status: str) -> list[RunEntry]:
    run, _ = ReviewRun.objects.get_or_create(review_date=review_date)
    return [RunEntry(run=run, programme_id=pk, status=status) for pk in programme_ids]


def _enter(review_date: date, programme_ids: Iterable[int], status: str) -> None:
    RunEntry.objects.bulk_create(
        _entries(review_date, programme_ids, status),
        update_conflicts=True,
        unique_fields=["run", "programme"],
        update_fields=["status"],
    )


def _record_failure(programme_id: int, review_date: date, error: Exception) -> None:
    reference = Programme.objects.get(pk=programme_id).reference
    context = {"programme": reference, "run": review_date.isoformat()}
    logger.error("The review of %s failed", reference, exc_info=error, extra=context)
    entry = RunEntry.objects.filter(programme=programme_id, run__review_date=review_date)
    entry.exclude(status=RunEntry.Status.READ).update(
        status=RunEntry.Status.FAILED, error=f"{type(error).__name__}: {error}"
    )


def _result(slots: list[Slot], dates: dict[int, date], around: date) -> RunResult:
    """Find each programme's reading for its week, whoever made it."""
    weeks = {slot.programme_id: slot.week_start(dates[slot.programme_id]) for slot in slots}
    nearby = Reading.objects.filter(
        review_date__range=(around - timedelta(8), around + timedelta(8))
    ).select_related("programme")
    found = {}
    for reading in nearby.order_by("review_date"):
        start = weeks.get(reading.programme_id)
        if start and 0 <= (reading.review_date - start).days < 7:
            found[reading.programme_id] = reading
    readings = sorted(found.values(), key=lambda r: (r.rank, -r.impact_days, r.programme.reference))
    lacking = [slot for slot in slots if slot.programme_id not in found]
    programmes = Programme.objects.in_bulk([slot.programme_id for slot in lacking])
    causes = {
        programmes[slot.programme_id]: _why_missing(slot, dates[slot.programme_id])
        for slot in lacking
    }
    return RunResult(readings, {programme: why for programme, why in causes.items() if why})


def _why_missing(slot: Slot, on: date) -> str:
    """The cause, or "" if it was not being watched in that week or has just left the schedule."""
    if slot.is_unread(on):
        entry = RunEntry.objects.filter(programme=slot.programme_id, run__review_date=on).first()
        return (entry.error or "It was not read.") if entry else ""
    if slot.watched_since_date and slot.watched_since_date > on:
        return ""
    return f"It has been read for {slot.last_read_date}, and weeks are read strictly in order."
