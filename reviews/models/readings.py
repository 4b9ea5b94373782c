from collections.abc import Mapping
from typing import Any, Self

from django.db import models
from django.db.models import OuterRef, Q, Subquery
from pydantic import TypeAdapter

from programmes.models import Baseline, Person, Programme
from programmes.scheduling.plan import KEY_LENGTH, NAME_LENGTH
from reviews.rules.outcome import Unconfirmed, Verdict
from reviews.rules.state import State
from reviews.rules.told import Told

STATE_JSON = TypeAdapter(State)
TOLD_JSON = TypeAdapter(Told)
UNCONFIRMED_JSON = TypeAdapter(tuple[Unconfirmed, ...])

# Worst first.
VERDICT_LABELS: Mapping[str, str] = {
    Verdict.CRITICAL_PATH_SLIP.value: "Date is slipping",
    Verdict.FLOAT_EXHAUSTED.value: "Out of float",
    Verdict.CONTEXT_INCOMPLETE.value: "Cannot be judged",
    Verdict.DATE_MOVED.value: "Date moved",
    Verdict.SLIP_ABSORBED.value: "Slip absorbed",
    Verdict.ON_TRACK.value: "On track",
    Verdict.COMPLETE.value: "Complete",
}


class ReadingQuerySet(models.QuerySet["Reading"]):
    def latest_of(self, programmes: models.QuerySet[Programme], **only: Any) -> Self:
        """Each programme's newest reading that matches `only`, by one index look-up apiece."""
        newest = Reading.objects.filter(programme=OuterRef("pk"), **only).order_by("-review_date")
        ids = programmes.order_by().annotate(reading=Subquery(newest.values("pk")[:1]))
        return self.filter(pk__in=ids.values("reading"))

    def worst_first(self) -> Self:
        return self.order_by("rank", "-impact_days", "programme__reference")


class Reading(models.Model):
    """One programme judged at one review. Never edited.

    The plan that it judged is its baseline with the amendments in its carried state.
    """

    programme = models.ForeignKey(
        Programme, models.CASCADE, related_name="readings", db_index=False
    )
    baseline = models.ForeignKey(Baseline, models.RESTRICT, related_name="readings")
    review_date = models.DateField(db_index=True)

    verdict = models.CharField(max_length=20, choices=list(VERDICT_LABELS.items()))
    binding_task = models.CharField(max_length=KEY_LENGTH, blank=True)
    binding_task_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    owner = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    owner_name = models.CharField(max_length=200)
    impact_days = models.IntegerField()
    escalate_now = models.BooleanField()
    rationale = models.TextField()

    target_date = models.DateField(null=True, blank=True)
    forecast_date = models.DateField(null=True, blank=True)
    cause = models.CharField(max_length=KEY_LENGTH, blank=True)
    late_count = models.PositiveIntegerField("late tasks")
    least_float_days = models.IntegerField(null=True, blank=True)
    driving_path = models.JSONField(default=list)
    next_task = models.CharField(max_length=KEY_LENGTH, blank=True)
    missing = models.JSONField(default=list)
    unconfirmed = models.JSONField(default=list)
    # An unconfirmed task would move the target, so the programme is ranked with the slips.
    flagged = models.BooleanField(default=False)
    rank = models.PositiveSmallIntegerField(help_text="0 is the worst.")
    # What it could not count or has corrected, as {"kind": ..., "text": ...}.
    caveats = models.JSONField(default=list)

    rules_version = models.CharField(max_length=20)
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
    def unconfirmed_tasks(self) -> tuple[Unconfirmed, ...]:
        return UNCONFIRMED_JSON.validate_python(self.unconfirmed)


class CarriedState(models.Model):
    """What one reading hands the next. Replaying the changes gives the same."""

    reading = models.OneToOneField(
        Reading, models.CASCADE, primary_key=True, related_name="carried"
    )
    state = models.JSONField()
    told = models.JSONField()

    def __str__(self) -> str:
        return f"Carried from {self.reading}"
