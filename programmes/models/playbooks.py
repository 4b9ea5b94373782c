from django.db import models
from django.db.models.functions import Lower

from programmes.models.people import Person
from programmes.models.rows import LinkRow, PlanHead, ProgrammeKind, TaskRow


class Playbook(PlanHead):
    """A template with roles, not names. Editing one never alters a running programme's plan."""

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=ProgrammeKind, default=ProgrammeKind.OPENING)
    description = models.TextField(blank=True)
    same_day_notice = models.BooleanField(
        default=True, help_text="Escalate a critical-path slip at once, not at the next review."
    )
    follow_up_days = models.PositiveSmallIntegerField(
        default=5,
        help_text="Tell an owner when a slip grows, or their start moves, by this many days.",
    )
    deadline_warning_days = models.PositiveSmallIntegerField(
        default=14, help_text="Warn this many days ahead of a hard deadline."
    )
    revision = models.PositiveIntegerField(default=0, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"),
                name="one_playbook_per_name",
                violation_error_message="There is already a playbook with this name.",
            )
        ]

    def __str__(self) -> str:
        return self.name


class PlaybookTask(TaskRow):
    playbook = models.ForeignKey(Playbook, models.CASCADE, related_name="tasks")
    lead_days = models.IntegerField(
        "days before target", null=True, blank=True, help_text="For the allowance method."
    )
    aliases = models.JSONField(default=list, blank=True, help_text="What site teams call it.")

    class Meta(TaskRow.Meta):
        constraints = [
            models.UniqueConstraint(fields=["playbook", "key"], name="one_playbook_task_per_key")
        ]


class PlaybookLink(LinkRow):
    successor = models.ForeignKey(PlaybookTask, models.CASCADE, related_name="links")
    predecessor = models.ForeignKey(PlaybookTask, models.CASCADE, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["successor", "predecessor", "kind", "lag_days", "elapsed"],
                name="no_repeated_playbook_link",
            )
        ]

    def __str__(self) -> str:
        return f"{self.predecessor.key} {self.kind} {self.successor.key}"


class PlaybookRevision(models.Model):
    """One saved edit: who, when and what."""

    playbook = models.ForeignKey(Playbook, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField()
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    edits = models.JSONField(default=list)
    # The whole playbook as it was saved. Null for a revision that was kept only as its edits.
    content = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["playbook", "number"], name="one_revision_per_number")
        ]

    def __str__(self) -> str:
        return f"{self.playbook}, revision {self.number}"
