from datetime import date
from typing import Any, Self

from django.db import models
from django.db.models import OuterRef, Q, Subquery
from pydantic import TypeAdapter

from programmes.models import Baseline, Programme
from reviews import badges
from reviews.models import standings
from reviews.models.standings import Standing
from reviews.rules.outcome import Verdict
from reviews.rules.state import State
from reviews.rules.told import Told

STATE_JSON = TypeAdapter(State)
TOLD_JSON = TypeAdapter(Told)


class ReadingQuerySet(models.QuerySet["Reading"]):
    def latest_of(self, programmes: models.QuerySet[Programme], **only: Any) -> Self:
        """Each programme's newest reading that matches `only`, by one index look-up apiece."""
        newest = Reading.objects.filter(programme=OuterRef("pk"), **only).order_by("-review_date")
        ids = programmes.order_by().annotate(reading=Subquery(newest.values("pk")[:1]))
        return self.filter(pk__in=ids.values("reading"))

    def worst_first(self) -> Self:
        return self.order_by("rank", "-impact_days", "programme__reference")


class Reading(Standing):
    """One programme judged at one review. Never edited.

    The plan that it judged is its baseline with the amendments in its carried state.
    """

    programme = models.ForeignKey(
        Programme, models.CASCADE, related_name="readings", db_index=False
    )
    baseline = models.ForeignKey(Baseline, models.RESTRICT, related_name="readings")
    review_date = models.DateField(db_index=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    objects = ReadingQuerySet.as_manager()

    class Meta:
        get_latest_by = "review_date"
        constraints = [
            models.UniqueConstraint(
                fields=["programme", "review_date"], name="one_reading_per_review"
            ),
            models.CheckConstraint(
                condition=Q(escalate_now=False) | Q(verdict=Verdict.CRITICAL_PATH_SLIP.value),
                name="only_a_slip_escalates",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.programme.reference} on {self.review_date}"

    @property
    def as_of_date(self) -> date:
        return self.review_date

    @property
    def complete_date(self) -> date | None:
        return self.forecast_date if self.verdict == Verdict.COMPLETE else None

    @property
    def status(self) -> str:
        return Programme.Status.COMPLETE if self.complete_date else Programme.Status.LIVE


class CarriedState(models.Model):
    """What one reading hands the next. Replaying the changes gives the same."""

    reading = models.OneToOneField(
        Reading, models.CASCADE, primary_key=True, related_name="carried"
    )
    state = models.JSONField()
    told = models.JSONField()

    def __str__(self) -> str:
        return f"Carried from {self.reading}"


class OpeningState(models.Model):
    """What a baseline keeps from the one before: open blocks and risks, and `will_start` dates."""

    baseline = models.OneToOneField(
        Baseline, models.CASCADE, primary_key=True, related_name="opening"
    )
    state = models.JSONField()
    told = models.JSONField()

    def __str__(self) -> str:
        return f"Carried into {self.baseline}"


# Released names.
UNCONFIRMED_JSON, VERDICT_LABELS = standings.UNCONFIRMED_JSON, badges.VERDICT_LABELS
