"""What django-q2 runs. Jobs take ids, and any of them may be delivered twice."""

from datetime import date, timedelta

from django.conf import settings
from django.utils import timezone
from django_q.tasks import async_task

from programmes.models import Programme
from reviews.actions import daily, notes, odds, weekly
from reviews.heartbeat import ping_if_complete
from reviews.llm.seats import model_seat
from reviews.messaging import collect, outbox
from reviews.models import Note
from reviews.queries.stored_delays import refresh_logs
from reviews.reader.interface import NoteToRead
from reviews.reader.llm.reader import StandIn
from reviews.reader.pipeline import has_prose
from reviews.readers import builtin_reader, reading_is_quick
from reviews.timetable import due_slots

LONGEST_WAIT_FOR_MODEL = timedelta(minutes=5)


def queue_due_reviews() -> int:
    """Queue a batch for every hundred programmes whose review hour has come."""
    now = timezone.now()
    due = due_slots()
    if due:
        odds.learn_odds()
    for review_date, ids in weekly.open_runs((slot, slot.today(now)) for slot in due):
        async_task("reviews.jobs.review_batch", ids, review_date)
    ping_if_complete()
    return len(due)


def review_batch(programme_ids: list[int], review_date: date) -> None:
    weekly.settle_notes(programme_ids)
    weekly.review_batch(programme_ids=programme_ids, review_date=review_date)
    ping_if_complete()


def turn_days() -> None:
    daily.turn_days()


def refresh_delay_logs() -> int:
    """Returns how many are left for the next run."""
    started = Programme.objects.exclude(status=Programme.Status.DRAFT)
    return refresh_logs(started, seconds=min(45, settings.JOB_TIMEOUT_SECONDS / 4))


def deliver() -> int:
    try:
        collect.collect()
    finally:  # What is already queued goes, whatever went wrong with the rest.
        tried = _drain()
    return tried


def deliver_news() -> int:
    """The quick pass that follows a note or a click."""
    collect.collect_news()
    return _drain()


def read_note(note_id: int) -> None:
    """Read a note now or, if it needs the model and every seat is taken, leave it in line."""
    note = notes.unclaimed_notes().filter(pk=note_id).first()
    if note is None:
        return
    if reading_is_quick() or not _needs_model(note):
        notes.read_note(note_id=note_id)
        return
    with model_seat() as is_seated:
        if is_seated:
            notes.read_note(note_id=note_id)
    if is_seated:
        # Only once the seat is free, so that no note that was turned away can be missed.
        _queue_next_for_model()
    elif note.created_at < timezone.now() - LONGEST_WAIT_FOR_MODEL:
        notes.read_note(note_id=note_id, reader=StandIn(builtin_reader(), "was busy"))


def read_waiting_notes() -> int:
    """Queue again the notes whose job was lost, or whose worker died."""
    stale = notes.unclaimed_notes().filter(created_at__lt=timezone.now() - timedelta(minutes=1))
    ids = list(stale.values_list("pk", flat=True)[:100])
    for note_id in ids:
        async_task("reviews.jobs.read_note", note_id)
    return len(ids)


def _drain() -> int:
    done = outbox.deliver(seconds=settings.JOB_TIMEOUT_SECONDS / 4)
    if done.ran_out_of_time:
        outbox.wake()
    return len(done.tried)


def _needs_model(note: Note) -> bool:
    return has_prose(NoteToRead(note.text, note.written_date, tasks=()))


def _queue_next_for_model() -> None:
    if note := next(filter(_needs_model, notes.unclaimed_notes()[:100]), None):
        async_task("reviews.jobs.read_note", note.pk)
