"""Whose weekly digest is ready, and whose is held because a programme is not accounted for."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.conf import settings
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from programmes.models import Programme
from reviews.messaging.freshness import Overtaken
from reviews.models import Delivery, Reading, ReviewRun, RunEntry
from reviews.timetable import slots_of

# How long a review may take before a programme that it has not read counts as missing.
GRACE = timedelta(hours=1)


@dataclass
class Audience:
    """A manager, or the portfolio channel, and the ids of their programmes in one week."""

    manager_id: int | None
    covered: list[int] = field(default_factory=list)
    read: list[int] = field(default_factory=list)
    still_to_come: list[int] = field(default_factory=list)
    missing: list[int] = field(default_factory=list)

    @property
    def is_ready(self) -> bool:
        return bool(self.read) and not (self.still_to_come or self.missing)


def current_week() -> date:
    """This week's Monday, or that of a later week which someone has reviewed ahead of time."""
    latest = ReviewRun.objects.aggregate(day=Max("review_date"))["day"]
    day = max(timezone.localdate(), latest or date.min)
    return day - timedelta(day.weekday())


def review_is_under_way() -> bool:
    begun = timezone.now() - GRACE
    return RunEntry.objects.filter(status=RunEntry.Status.DUE, run__created_at__gt=begun).exists()


def latest_week_of(digest: Delivery) -> date:
    """Its week. Raises `Overtaken` if its reader is owed a later one."""
    assert digest.week_date
    same_reader = Delivery.objects.filter(kind=digest.kind, person=digest.person_id)
    if same_reader.filter(week_date__gt=digest.week_date).exists():
        raise Overtaken("A later week's digest has taken its place.")
    return digest.week_date


def audiences(week: date) -> list[Audience]:
    """Sort every programme that a digest should account for. It goes after the last review."""
    found: dict[int | None, Audience] = defaultdict(lambda: Audience(None))
    for entry in _entries(Programme.objects.all(), week):
        is_shared = bool(settings.SLACK_DIGEST_CHANNEL) and not entry.confidential
        for reader in (entry.manager_id, None) if is_shared else (entry.manager_id,):
            found[reader].manager_id = reader
            entry.add_to(found[reader])
    return list(found.values())


def audience_of(programmes: QuerySet[Programme], week: date) -> Audience:
    audience = Audience(None)
    for entry in _entries(programmes, week):
        entry.add_to(audience)
    return audience


@dataclass(frozen=True, slots=True)
class _Entry:
    programme_id: int
    manager_id: int
    confidential: bool
    is_read: bool
    is_missing: bool
    is_to_come: bool

    def add_to(self, audience: Audience) -> None:
        audience.covered.append(self.programme_id)
        if self.is_read:
            audience.read.append(self.programme_id)
        elif self.is_missing:
            audience.missing.append(self.programme_id)
        elif self.is_to_come:
            audience.still_to_come.append(self.programme_id)


def _entries(programmes: QuerySet[Programme], week: date) -> Iterator[_Entry]:
    read_in_week = Reading.objects.filter(review_date__gte=week).values("programme")
    programmes = programmes.filter(
        Q(status=Programme.Status.LIVE) | Q(status=Programme.Status.COMPLETE, pk__in=read_in_week)
    )
    failures = RunEntry.objects.filter(status=RunEntry.Status.FAILED, run__review_date__gte=week)
    failed = set(failures.values_list("programme", flat=True))
    slots = {slot.programme_id: slot for slot in slots_of(programmes)}
    overdue_at = timezone.now() - GRACE

    fields = ("pk", "manager", "confidential", "on_schedule", "status")
    for pk, manager_id, confidential, on_schedule, status in programmes.values_list(*fields):
        if (slot := slots.get(pk)) is None:
            continue  # It was started a moment ago.
        review_day = week + timedelta(slot.review_weekday)
        is_read = status == Programme.Status.COMPLETE or not slot.is_unread(review_day)
        yield _Entry(
            *(pk, manager_id, confidential),
            is_read=on_schedule and is_read,
            is_missing=on_schedule and not is_read and (pk in failed or slot.is_due(overdue_at)),
            is_to_come=on_schedule and (slot.watched_since_date or date.min) <= review_day,
        )
