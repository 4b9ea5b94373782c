"""What django-q2 runs. Jobs take ids, and any of them may be delivered twice."""

from datetime import date, timedelta

from django.utils import timezone
from django_q.tasks import async_task

from reviews.actions import notes, weekly
from reviews.timetable import due_slots


def queue_due_reviews() -> int:
    """Queue a batch for every hundred programmes whose review hour has come."""
    now = timezone.now()
    due = due_slots()
    for review_date, ids in weekly.open_runs((slot, slot.today(now)) for slot in due):
        async_task("reviews.jobs.review_batch", ids, review_date)
    return len(due)


def review_batch(programme_ids: list[int], review_date: date) -> None:
    weekly.settle_notes(programme_ids)
    weekly.review_batch(programme_ids=programme_ids, review_date=review_date)


def read_note(note_id: int) -> None:
    notes.read_note(note_id=note_id)


def read_waiting_notes() -> int:
    """Queue again the notes whose job was lost, or whose worker died."""
    stale = notes.unclaimed_notes().filter(created_at__lt=timezone.now() - timedelta(minutes=1))
    ids = list(stale.values_list("pk", flat=True)[:100])
    for note_id in ids:
        async_task("reviews.jobs.read_note", note_id)
    return len(ids)
