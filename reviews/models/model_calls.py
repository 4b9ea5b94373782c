from django.db import models
from django.utils import timezone


class ModelCall(models.Model):
    """The trace of one request to a language model. It is written before the request is sent."""

    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    address = models.TextField()
    model = models.TextField()
    prompt_version = models.CharField(max_length=100, blank=True)
    request = models.TextField()
    response = models.TextField(blank=True)
    error = models.TextField(blank=True)
    checks = models.JSONField(default=list, blank=True)
    input_tokens = models.PositiveIntegerField(null=True, blank=True)
    output_tokens = models.PositiveIntegerField(null=True, blank=True)
    # Empty while the call is under way, and for good if its worker died.
    seconds = models.FloatField(null=True, blank=True)
    # Set on a failure that was not retried: no worker calls this server again until then.
    paused_until_at = models.DateTimeField("paused until", null=True, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Call {self.pk} to {self.model}"


class ModelDay(models.Model):
    """The calls made on one day by all workers, against the daily cap."""

    date = models.DateField(unique=True)
    calls = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.calls} calls on {self.date}"


class ModelSeat(models.Model):
    """One of the places that a worker must hold while it waits for the model."""

    number = models.PositiveSmallIntegerField(unique=True)
    held_until_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Seat {self.number}"
