from datetime import date, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from django.db import models
from django.utils import timezone

from programmes.models import Baseline, Programme
from reviews.badges import BADGES, UNREAD, Badge
from reviews.models.readings import Reading
from reviews.models.standings import Standing
from reviews.rules.phrases import day

# A reading that is older than this is in doubt, even where no other is owed.
READING_LASTS = timedelta(days=7)


class SummaryQuerySet(models.QuerySet["Summary"]):
    def worst_first(self) -> Self:
        return self.order_by("rank", "-impact_days", "programme__reference")


class Summary(Standing):
    """How a programme stands now. Read it through `reviews.queries.summaries`, never directly.

    It holds nothing that cannot be worked out again, so any row may be deleted.
    """

    programme = models.OneToOneField(
        Programme, models.CASCADE, primary_key=True, related_name="summary"
    )
    baseline = models.ForeignKey(Baseline, models.CASCADE, related_name="+")
    # The store's day for which it was worked out, or that of a reading made ahead of time.
    worked_out_date = models.DateField()
    time_zone = models.CharField(max_length=64)
    # Complete as soon as that is recorded, though the programme's own status awaits the review.
    status = models.CharField(max_length=10, choices=Programme.Status)
    complete_date = models.DateField(null=True, blank=True)
    badge_key = models.CharField(max_length=20)

    last_reading = models.ForeignKey(
        Reading, models.CASCADE, null=True, blank=True, related_name="+"
    )
    last_read_date = models.DateField(null=True, blank=True)
    review_due_at = models.DateTimeField(null=True, blank=True)
    # What is new since the last reading, in a few words each.
    news = models.JSONField(default=list)
    # A block may have brought news since the daily job last looked. Only that job clears this.
    awaits_notices = models.BooleanField(default=False)

    # It is true between these two times, while the programme's `updated_at` is still this.
    worked_out_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    programme_updated_at = models.DateTimeField()
    # A note arrives without the programme's lock, so only a count shows that one was missed.
    unread_count = models.PositiveIntegerField(default=0)

    objects = SummaryQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        verbose_name_plural = "summaries"

    def __str__(self) -> str:
        return f"{self.programme.reference} as of {self.as_of_date}"

    @property
    def as_of_date(self) -> date:
        """Until it expires, it is as true of each later day as of its first."""
        return max(self.worked_out_date, timezone.localdate(timezone=ZoneInfo(self.time_zone)))

    @property
    def plain_badge(self) -> Badge:
        return BADGES[self.badge_key]

    @property
    def is_review_overdue(self) -> bool:
        return self.review_due_at is not None and self.review_due_at <= timezone.now()

    @property
    def doubts(self) -> list[str]:
        if self.status == Programme.Status.CANCELLED:
            return []
        return [*self._doubts_of_age(), *super().doubts]

    def _doubts_of_age(self) -> list[str]:
        if self.is_review_overdue:
            return ["Review overdue"]
        if self.last_read_date is None:
            return [UNREAD.label] if self.status == Programme.Status.LIVE else []
        # One that is on hold, just resumed or waiting for an extract is owed nothing, but ages.
        if not self.complete_date and self.as_of_date - self.last_read_date > READING_LASTS:
            return [f"Last read on {day(self.last_read_date, self.as_of_date)}"]
        return []
