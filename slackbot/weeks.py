"""Whose weekly digest is ready, and whose is held because a programme is not accounted for."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta

from django.conf import settings
from django.db.models import Max, Q
from django.utils import timezone

from programmes.models import Programme
from reviews.models import Reading, ReviewRun, RunEntry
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


def audiences(week: date) -> list[Audience]:
    """Sort every programme that a digest should account for. It goes after the last review."""
    read_in_week = Reading.objects.filter(review_date__gte=week).values("programme")
    programmes = Programme.objects.filter(
        Q(status=Programme.Status.LIVE) | Q(status=Programme.Status.COMPLETE, pk__in=read_in_week)
    )
    failures = RunEntry.objects.filter(status=RunEntry.Status.FAILED, run__review_date__gte=week)
    failed = set(failures.values_list("programme", flat=True))
    slots = {slot.programme_id: slot for slot in slots_of(programmes)}
    overdue_at = timezone.now() - GRACE

    found: dict[int | None, Audience] = defaultdict(lambda: Audience(None))
    fields = ("pk", "manager", "confidential", "on_schedule", "status")
    for pk, manager_id, confidential, on_schedule, status in programmes.values_list(*fields):
        if (slot := slots.get(pk)) is None:
            continue  # It was started a moment ago.
        review_day = week + timedelta(slot.review_weekday)
        is_shared = bool(settings.SLACK_DIGEST_CHANNEL) and not confidential
        for reader in (manager_id, None) if is_shared else (manager_id,):
            audience = found[reader]
            audience.manager_id = reader
            audience.covered.append(pk)
            if not on_schedule:
                continue
            if status == Programme.Status.COMPLETE or not slot.is_unread(review_day):
                audience.read.append(pk)
            elif pk in failed or slot.is_due(overdue_at):
                audience.missing.append(pk)
            elif (slot.watched_since_date or date.min) <= review_day:
                audience.still_to_come.append(pk)
    return list(found.values())
