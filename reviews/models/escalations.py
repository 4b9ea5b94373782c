from django.db import models
from pydantic import TypeAdapter

from programmes.models import Baseline, Person, Programme
from programmes.scheduling.plan import KEY_LENGTH
from reviews.models.choices import choices_of
from reviews.models.readings import Reading
from reviews.rules.told import Notice, NoticeKind

NOTICE_JSON = TypeAdapter(Notice)


class Escalation(models.Model):
    """Something that one person should hear once: a slip, a follow-up to one, or a warning."""

    class Answer(models.TextChoices):
        ON_IT = "on_it", "On it"
        NOT_MINE = "not_mine", "Not mine"
        UPDATED = "updated", "Gave an update"

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="escalations")
    baseline = models.ForeignKey(
        Baseline, models.RESTRICT, related_name="escalations", db_index=False
    )
    # One raised between reviews has no reading until the next review takes account of it.
    reading = models.ForeignKey(
        Reading, models.RESTRICT, null=True, blank=True, related_name="escalations"
    )
    between_reviews = models.BooleanField(default=False)

    kind = models.CharField(max_length=20, choices=choices_of(NoticeKind))
    key = models.CharField(max_length=400)
    task = models.CharField(max_length=KEY_LENGTH, blank=True)
    person = models.ForeignKey(Person, models.PROTECT, related_name="escalations")
    impact_days = models.IntegerField()
    target_date = models.DateField(null=True, blank=True)
    forecast_date = models.DateField(null=True, blank=True)
    # The rules' notice in full, which `notice` reads.
    noticed = models.JSONField()
    released = models.BooleanField(help_text="Off while it is history that was loaded quietly.")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    answered_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    answered_at = models.DateTimeField(null=True, blank=True)
    promise = models.TextField("what they will do", blank=True)
    promise_date = models.DateField("by when", null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["baseline", "key"], name="one_escalation_per_notice")
        ]

    def __str__(self) -> str:
        return f"{self.programme.reference}: {self.get_kind_display()} {self.task}".strip()

    @property
    def notice(self) -> Notice:
        return NOTICE_JSON.validate_python(self.noticed)
