from django.db import models

from programmes.models import Baseline, Firm, Person, Programme
from programmes.scheduling.plan import KEY_LENGTH, NAME_LENGTH
from reviews.models.changes import Change
from reviews.rules.delays import Effect
from reviews.rules.kinds import REASONS


class DelayRow(models.Model):
    """A `Move` of the delay log, with its people. Stored only so that an estate can be summed."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="+")
    on = models.DateField()
    effect = models.CharField(max_length=20)
    days = models.IntegerField()
    what = models.TextField()
    task = models.CharField(max_length=KEY_LENGTH, blank=True)
    task_name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # The task's owner at the time. Their firm is read as it is now, so that it can be put right.
    owner = models.ForeignKey(Person, models.SET_NULL, null=True, blank=True, related_name="+")
    reason = models.CharField(max_length=20, blank=True)
    change = models.ForeignKey(Change, models.CASCADE, null=True, blank=True, related_name="+")
    baseline = models.ForeignKey(Baseline, models.CASCADE, null=True, blank=True, related_name="+")
    overlap_days = models.PositiveIntegerField(default=0)
    overlaps_with = models.JSONField(default=list)
    forecast_date = models.DateField()
    late_days = models.IntegerField()

    # What its properties read.
    RELATED = ("owner__firm", "change__author", "change__note", "baseline__author")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.what}: {self.days:+}"

    @property
    def effect_label(self) -> str:
        return Effect(self.effect).label

    @property
    def reason_label(self) -> str:
        return reason_label(self.reason)

    @property
    def firm(self) -> Firm | None:
        return self.owner.firm if self.owner else None

    @property
    def writer(self) -> Person | None:
        source = self.change or self.baseline
        return source.author if source else None

    @property
    def words(self) -> str:
        """The writer's own, if there were any."""
        if change := self.change:
            return change.quote or (change.note.text if change.note else "")
        return self.baseline.reason if self.baseline else ""


class StoredLog(models.Model):
    """How far a programme's stored `DelayRow`s can be trusted. Any of them may be deleted."""

    programme = models.OneToOneField(
        Programme, models.CASCADE, primary_key=True, related_name="stored_log"
    )
    # The days that it covers. It has no end while the programme runs.
    since_date = models.DateField()
    until_date = models.DateField(null=True, blank=True)
    # False if there is no forecast, so that days may have been lost which it cannot show.
    is_whole = models.BooleanField()

    worked_out_date = models.DateField()
    worked_out_at = models.DateTimeField()
    expires_at = models.DateTimeField(null=True, blank=True)
    programme_updated_at = models.DateTimeField()
    # Stands for all that it was worked out from, so that a review alone need not replay it.
    inputs = models.CharField(max_length=200)
    version = models.CharField(max_length=20)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The delay log of {self.programme.reference}"


def reason_label(reason: str) -> str:
    return REASONS.get(reason, reason).partition(":")[0]
