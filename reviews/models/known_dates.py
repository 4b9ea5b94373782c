from typing import Self

from django.db import models
from django.db.models import Q

from programmes.models import Person, Programme
from programmes.scheduling.plan import KEY_LENGTH
from reviews.models.deliveries import Delivery


class KnownDates(models.Model):
    """The dates that a programme's owners have been given, against which a move is measured."""

    programme = models.OneToOneField(
        Programme, models.CASCADE, primary_key=True, related_name="known_dates"
    )
    # By task. Null for a programme that is older than this record, whose next look tells nobody.
    starts = models.JSONField(null=True, default=dict)
    target_date = models.DateField(null=True, blank=True)
    # How many new targets have been told, so that a date which comes round again is news.
    target_count = models.PositiveIntegerField(default=0)
    # The programme's `updated_at`, and its day, when they were last compared with its forecast.
    seen_at = models.DateTimeField(null=True, blank=True)
    seen_date = models.DateField(null=True, blank=True)

    class Meta:
        default_permissions = ()
        verbose_name_plural = "known dates"

    def __str__(self) -> str:
        return self.programme.reference


class MovedStartQuerySet(models.QuerySet["MovedStart"]):
    def withdrawn(self) -> Self:
        """Their message did not go, so they are compared again before another is queued."""
        return self.filter(delivery__status=Delivery.Status.WITHDRAWN)

    def unqueued(self) -> Self:
        return self.filter(delivery=None)

    def untold(self) -> Self:
        unsent = (Delivery.Status.WAITING, Delivery.Status.WITHDRAWN, Delivery.Status.FAILED)
        return self.filter(
            Q(delivery=None) | Q(delivery__status__in=unsent, delivery__posted_at=None)
        )


class MovedStart(models.Model):
    """A task's start has moved far enough for its owner to hear. It is kept true until they do."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="moved_starts")
    task = models.CharField(max_length=KEY_LENGTH)
    person = models.ForeignKey(Person, models.PROTECT, related_name="moved_starts")
    old_date = models.DateField()
    new_date = models.DateField()
    why = models.TextField()
    # Too near to wait for their check-in.
    is_soon = models.BooleanField()
    delivery = models.ForeignKey(
        Delivery, models.SET_NULL, null=True, blank=True, related_name="moved_starts"
    )
    updated_at = models.DateTimeField(auto_now=True)

    objects = MovedStartQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.programme.reference} {self.task}: {self.old_date} to {self.new_date}"
