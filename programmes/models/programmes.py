from calendar import day_name
from datetime import date
from zoneinfo import ZoneInfo

from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.utils import timezone

from programmes.models.calendars import Calendar
from programmes.models.people import Person
from programmes.models.playbooks import Playbook
from programmes.models.rows import LinkRow, PlanHead, ProgrammeKind, TaskRow
from programmes.time_zones import site_time_zone, validate_time_zone


class Programme(models.Model):
    """One store's opening, closure or refit."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        LIVE = "live"
        ON_HOLD = "on_hold", "On hold"
        CANCELLED = "cancelled"
        COMPLETE = "complete"

    reference = models.CharField(
        max_length=40,
        db_index=True,
        validators=[RegexValidator(r"\A\w[\w.-]*\Z", "Use letters, digits, dots and dashes.")],
    )
    kind = models.CharField(max_length=10, choices=ProgrammeKind)
    store = models.CharField(max_length=300)
    region = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    playbook = models.ForeignKey(
        Playbook, models.PROTECT, null=True, blank=True, related_name="programmes"
    )
    # The revision that it was started from, or that was last rolled out to it. Null if unknown.
    playbook_revision = models.PositiveIntegerField(null=True, blank=True, editable=False)
    manager = models.ForeignKey(Person, models.PROTECT, related_name="managed_programmes")
    confidential = models.BooleanField(
        default=False, help_text="Exists only for its manager, its members and administrators."
    )
    members = models.ManyToManyField(Person, blank=True, related_name="programmes")
    calendar = models.ForeignKey(
        Calendar, models.PROTECT, null=True, blank=True, related_name="programmes"
    )
    time_zone = models.CharField(
        max_length=64, default=site_time_zone, validators=[validate_time_zone]
    )
    review_weekday = models.PositiveSmallIntegerField(
        "review day", choices=list(enumerate(day_name)), default=0
    )
    on_schedule = models.BooleanField(
        "on the weekly schedule",
        default=True,
        help_text="Otherwise it is read only when its next review extract arrives.",
    )
    # Read it through `has_same_day_notice`: a playbook's own setting comes first.
    same_day_notice = models.BooleanField(
        default=False, help_text="Escalate a critical-path slip at once, not at the next review."
    )
    # No review is owed, or missed, before this day.
    watched_since_date = models.DateField(null=True, blank=True, editable=False)
    slack_channel = models.CharField(
        "Slack channel id", max_length=40, blank=True, help_text="Such as C0123456789."
    )
    # Read it through `programmes.money`, which knows who may see it.
    daily_cost = models.PositiveIntegerField(
        "cost of a day late",
        null=True,
        blank=True,
        help_text="Lost trade and dead rent for each calendar day past the target.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["reference"]
        permissions = [
            ("administer_programme", "Can see and change every programme"),
            ("see_costs", "Can see what a day late costs"),
        ]
        constraints = [
            models.UniqueConstraint(
                Lower("reference"),
                name="one_programme_per_reference",
                violation_error_message="There is already a programme with this reference.",
            ),
            models.UniqueConstraint(
                fields=["slack_channel"],
                condition=~Q(slack_channel=""),
                name="one_programme_per_channel",
                violation_error_message="Another programme already uses this channel.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.reference} {self.store}"

    @property
    def has_same_day_notice(self) -> bool:
        return (self.playbook or self).same_day_notice

    def today(self) -> date:
        """The date at the store."""
        return timezone.localdate(timezone=ZoneInfo(self.time_zone))


class StatusChange(models.Model):
    programme = models.ForeignKey(Programme, models.CASCADE, related_name="status_changes")
    status = models.CharField(max_length=10, choices=Programme.Status)
    reason = models.TextField(blank=True)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.programme.reference}: {self.get_status_display()}"


class Baseline(PlanHead):
    """A programme's own copy of the plan. Replaced by re-baselining, never overwritten."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="baselines")
    number = models.PositiveIntegerField()
    is_current = models.BooleanField(default=True)
    start_date = models.DateField(null=True, blank=True)
    target_date = models.DateField(null=True, blank=True)
    # The calendar and the manager as they then stood, so that any reading can be replayed.
    calendar = models.JSONField()
    manager = models.ForeignKey(Person, models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["programme_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["programme", "number"], name="one_baseline_per_number"),
            models.UniqueConstraint(
                fields=["programme"], condition=Q(is_current=True), name="one_current_baseline"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.programme.reference} baseline {self.number}"


class Task(TaskRow):
    """A task as baselined. Amendments and progress are changes, and never touch this row."""

    baseline = models.ForeignKey(Baseline, models.CASCADE, related_name="tasks", db_index=False)
    owner = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="tasks")
    baseline_finish_date = models.DateField(null=True, blank=True)
    not_before_date = models.DateField("start no earlier than", null=True, blank=True)
    deadline_date = models.DateField("hard deadline", null=True, blank=True)
    started_date = models.DateField(null=True, blank=True)
    done_date = models.DateField(null=True, blank=True)

    class Meta(TaskRow.Meta):
        constraints = [models.UniqueConstraint(fields=["baseline", "key"], name="one_task_per_key")]


class Link(LinkRow):
    successor = models.ForeignKey(Task, models.CASCADE, related_name="links", db_index=False)
    predecessor = models.ForeignKey(Task, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["successor", "predecessor", "kind", "lag_days", "elapsed"],
                name="no_repeated_link",
            )
        ]

    def __str__(self) -> str:
        return f"{self.predecessor.key} {self.kind} {self.successor.key}"
