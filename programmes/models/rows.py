"""The fields that a playbook and a programme's own copy of it have in common."""

from django.db import models

from programmes.scheduling.plan import KEY_LENGTH, NAME_LENGTH, ROLE_LENGTH, LinkKind, Method

METHODS = [
    (Method.NETWORK.value, "Network: float computed from durations and links"),
    (Method.ALLOWANCE.value, "Allowance: each task has a float of its own"),
]


class ProgrammeKind(models.TextChoices):
    OPENING = "opening"
    CLOSURE = "closure"
    REFIT = "refit"


class PlanHead(models.Model):
    method = models.CharField(
        "float method", max_length=10, choices=METHODS, default=Method.NETWORK.value
    )
    end_key = models.CharField(
        "end task",
        max_length=KEY_LENGTH,
        blank=True,
        help_text="The id of the task that is the opening or handback. Empty: the last to finish.",
    )
    # For allowances: task ids, upstream first. Null when the dependency map is not on file.
    chain = models.JSONField(null=True, blank=True, default=list)

    class Meta:
        abstract = True


class TaskRow(models.Model):
    position = models.PositiveIntegerField()
    key = models.CharField("id", max_length=KEY_LENGTH)
    name = models.CharField(max_length=NAME_LENGTH)
    role = models.CharField(max_length=ROLE_LENGTH, blank=True)
    duration_days = models.PositiveIntegerField(null=True, blank=True)
    elapsed = models.BooleanField(default=False, help_text="Runs on days that are not worked too.")
    float_days = models.IntegerField("float allowance", null=True, blank=True)
    fixed_length = models.BooleanField(default=False, help_text="Cannot be recovered.")
    off_site = models.BooleanField(default=False, help_text="Goes on while the site is stopped.")
    shortest_days = models.PositiveIntegerField(
        "shortest duration", null=True, blank=True, help_text="The fewest days that it can take."
    )
    soft_links = models.JSONField(
        default=list, blank=True, help_text="The predecessors that are only a preference."
    )

    class Meta:
        abstract = True
        ordering = ["position"]

    def __str__(self) -> str:
        return f"{self.key} {self.name}"


class LinkRow(models.Model):
    kind = models.CharField(max_length=2, choices=[(kind.value, kind.value) for kind in LinkKind])
    lag_days = models.IntegerField(default=0)
    elapsed = models.BooleanField(default=False)

    class Meta:
        abstract = True
