from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models import Q


class ApiKey(models.Model):
    """Acts with whatever rights its user has at the time. The key itself is never stored."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_keys", verbose_name="acts as"
    )
    name = models.CharField(max_length=100)
    prefix = models.CharField("begins with", max_length=12, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        null=True,
        related_name="+",
        verbose_name="made by",
    )
    created_at = models.DateTimeField("made", auto_now_add=True)
    last_used_at = models.DateTimeField("last used", null=True, editable=False)
    revoked_at = models.DateTimeField("revoked", null=True, editable=False)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "API key"
        constraints = [
            models.UniqueConstraint(
                fields=["user", "name"], condition=Q(revoked_at=None), name="one_live_key_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name


class IdempotencyRecord(models.Model):
    """A write that came with an Idempotency-Key, and the answer that it was given."""

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False
    )
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    # Null while the write is under way.
    status = models.PositiveSmallIntegerField(null=True)
    body = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_write_per_key")]

    def __str__(self) -> str:
        return self.key


class RequestCount(models.Model):
    """One caller's requests in one minute. It is a row so that every process sees the same."""

    caller = models.CharField(max_length=100)
    minute_at = models.DateTimeField()
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["caller", "minute_at"], name="one_count_per_minute")
        ]

    def __str__(self) -> str:
        return f"{self.caller}: {self.count}"


class Pulse(models.Model):
    """When a worker last ran a scheduled job. There is one row."""

    beat_at = models.DateTimeField()

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_pulse")]

    def __str__(self) -> str:
        return f"Last beat at {self.beat_at}"


class UnsavedForm(models.Model):
    """A form that was sent after its login had ended. Only that login gets it back."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Where it was sent, and the page that it was on.
    address = models.TextField()
    page = models.TextField()
    # URL-encoded, with no password or file.
    data = models.TextField()
    file_names = models.TextField(blank=True)
    sent_at = models.DateTimeField()
    was_shown = models.BooleanField(default=False)

    class Meta:
        ordering = ["sent_at"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Sent at {self.sent_at}"


class AppliedStep(models.Model):
    """Which step of a what-if a change came from, so that its address cannot apply it twice."""

    change = models.OneToOneField("reviews.Change", models.CASCADE, related_name="+")
    code = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.code


class FirstRun(models.Model):
    """Its one row says that the installation is established, so the checklist is not offered."""

    ended_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        default_permissions = ()
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_first_run")]

    def __str__(self) -> str:
        return f"Ended at {self.ended_at}"
