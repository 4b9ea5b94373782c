"""A worker's hold on one delivery, and the writes that it may make while it has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.utils import timezone

from reviews.messaging import channels
from reviews.messaging.troubles import NoClearAnswer, Trouble
from reviews.models import Delivery


class LeaseLost(Exception):
    """Another worker has taken the delivery over."""


def lease() -> timedelta:
    """Long enough for a post to arrive or time out, and then to be found."""
    return 3 * max(each.timeout() for each in channels.set_up() or channels.installed())


def save(delivery: Delivery, **fields: object) -> None:
    """Write to the row only while this worker's claim on it is the latest."""
    if not Delivery.objects.filter(pk=delivery.pk, claims=delivery.claims).update(**fields):
        raise LeaseLost
    for name, value in fields.items():
        setattr(delivery, name, value)


@contextmanager
def posting(delivery: Delivery, **fields: object) -> Iterator[None]:
    """Record a post before it is made, and forget it only if it is known not to have arrived."""
    now = timezone.now()
    save(delivery, posted_at=now, due_at=now + lease(), **fields)
    try:
        yield
    except Trouble as trouble:
        if not isinstance(trouble, NoClearAnswer):
            save(delivery, posted_at=None)
        raise
