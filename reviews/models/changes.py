from django.db import models
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from programmes.models import Baseline, Person, Programme
from programmes.scheduling.amendments import Amendment
from programmes.scheduling.plan import KEY_LENGTH
from reviews.models.choices import choices_of
from reviews.models.notes import Note, Source
from reviews.models.readings import Reading
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import Reason

AMENDMENT_JSON: TypeAdapter[Amendment] = TypeAdapter(Amendment)

# by date, and then by arrival.
CHANGE_ORDER = ("reported_date", "arrived_at", "pk")


def kind_choices() -> list[tuple[str, str]]:
    """A function, so that a new kind needs no migration."""
    return choices_of(Kind)


class Change(models.Model):
    """One dated fact about a programme. It may be voided, but only its reason is ever edited."""

    class Status(models.TextChoices):
        ACCEPTED = "accepted"
        PROPOSED = "proposed"
        REJECTED = "rejected"
        VOIDED = "voided"

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="changes")
    baseline = models.ForeignKey(Baseline, models.RESTRICT, related_name="changes")

    kind = models.CharField(max_length=20, choices=kind_choices)
    reported_date = models.DateField()
    task = models.CharField(max_length=KEY_LENGTH, blank=True)
    days = models.IntegerField(null=True, blank=True)
    unit = models.CharField(max_length=20, choices=choices_of(Unit), default=Unit.DAYS.value)
    new_date = models.DateField(null=True, blank=True)
    # The new manager, or the task's new owner: as written, and who that is on file.
    name = models.CharField(max_length=200, blank=True)
    person = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    amendment = models.JSONField(null=True, blank=True)
    percent = models.PositiveSmallIntegerField(null=True, blank=True)
    reason = models.CharField(max_length=20, choices=choices_of(Reason), blank=True)
    # The day before which it may put no work. One stored with none replays unguarded.
    guard_date = models.DateField(null=True, blank=True, editable=False)
    caveat = models.TextField(blank=True, help_text="Why it did not count just as it was given.")
    remark = models.TextField(
        blank=True,
        default="",
        db_default="",
        help_text="What whoever entered or decided it said of it.",
    )

    source = models.CharField(max_length=20, choices=Source)
    author = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    note = models.ForeignKey(Note, models.RESTRICT, null=True, blank=True, related_name="changes")
    quote = models.TextField(blank=True)
    task_words = models.TextField(blank=True, editable=False)
    reader = models.CharField(max_length=200, blank=True)
    # When its note arrived, so that the order in which workers read notes changes nothing.
    arrived_at = models.DateTimeField(default=timezone.now)
    # Changes reported together share this, and are applied upstream first.
    report_id = models.BigIntegerField(null=True, blank=True, editable=False)

    status = models.CharField(max_length=10, choices=Status, default=Status.ACCEPTED)
    decided_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    voided_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    voided_at = models.DateTimeField(null=True, blank=True)
    void_reason = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    # The first reading to count it and, once it is voided, the first to leave it out.
    counted_in = models.ForeignKey(
        Reading, models.RESTRICT, null=True, blank=True, related_name="counted_changes"
    )
    corrected_in = models.ForeignKey(
        Reading, models.RESTRICT, null=True, blank=True, related_name="corrected_changes"
    )

    class Meta:
        ordering = list(CHANGE_ORDER)
        constraints = [
            models.CheckConstraint(
                condition=~Q(status="voided") | ~Q(void_reason=""), name="a_void_has_a_reason"
            ),
            models.CheckConstraint(
                condition=Q(counted_in=None) | Q(status__in=["accepted", "voided"]),
                name="proposals_are_never_counted",
            ),
        ]
        # A review finds its news through this, however long the history.
        indexes = [
            models.Index(fields=["programme", "status", "counted_in"], name="changes_to_count")
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.task}".strip()

    def as_fact(self) -> Fact:
        return Fact(
            kind=Kind(self.kind),
            on=self.reported_date,
            task=self.task,
            days=self.days,
            unit=Unit(self.unit),
            date=self.new_date,
            name=self.name,
            person_id=self.person_id,
            amendment=AMENDMENT_JSON.validate_python(self.amendment) if self.amendment else None,
            quote=self.quote,
            note_id=self.report_id,
            caveat=self.caveat,
            percent=self.percent,
            reason=self.reason,
            guard_date=self.guard_date,
            task_words=self.task_words,
        )


class ReasonEdit(models.Model):
    """Who added or changed a change's reason after it was recorded."""

    change = models.ForeignKey(Change, models.CASCADE, related_name="reason_edits")
    was = models.CharField(max_length=20, choices=choices_of(Reason), blank=True)
    reason = models.CharField(max_length=20, choices=choices_of(Reason), blank=True)
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.author} gave the reason as {self.reason or 'none'}"
