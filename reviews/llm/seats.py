"""A limit on the workers that may wait for a model at once, which leaves the others free."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from reviews.models import ModelSeat


@contextmanager
def model_seat() -> Iterator[bool]:
    """Whether a seat was free. It is held to the end of the block, or of a dead worker's lease."""
    lease_end = timezone.now() + timedelta(seconds=settings.JOB_TIMEOUT_SECONDS)
    seat = _take(lease_end)
    try:
        yield seat is not None
    finally:
        if seat is not None:
            seat.filter(held_until_at=lease_end).update(held_until_at=None)


def _take(lease_end: datetime) -> QuerySet[ModelSeat] | None:
    numbers = range(1, settings.LLM_WORKERS + 1)
    taken = ModelSeat.objects.filter(number__in=numbers, held_until_at__gte=timezone.now())
    if taken.count() == len(numbers):
        return None  # Without a write, which on SQLite would queue with the notes coming in.
    ModelSeat.objects.bulk_create([ModelSeat(number=n) for n in numbers], ignore_conflicts=True)
    is_free = Q(held_until_at=None) | Q(held_until_at__lt=timezone.now())
    for number in numbers:
        seat = ModelSeat.objects.filter(number=number)
        if seat.filter(is_free).update(held_until_at=lease_end):
            return seat
    return None
