from typing import Self

from django.db import models
from django.utils import timezone

from programmes.models import Person
from reviews.models import deliveries


class Delivery(deliveries.Delivery):
    """The name under which messages are in the admin, and by which the roles may view them."""

    class Meta:
        proxy = True
        verbose_name_plural = "deliveries"


class Account(models.Model):
    """What Slack last said about a person."""

    person = models.OneToOneField(
        Person, models.CASCADE, primary_key=True, related_name="slack_account"
    )
    # The email and Slack id that it was said of. It no longer holds once they are edited.
    address = models.CharField(max_length=300)
    is_guest = models.BooleanField(null=True)
    conversation = models.CharField(max_length=40, blank=True)
    problem = models.TextField(blank=True)
    checked_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.person.name


class UnreachablePerson(Person):
    class Meta:
        proxy = True
        default_permissions = ("view",)
        verbose_name = "person who cannot be reached"
        verbose_name_plural = "people who cannot be reached"


class DraftQuerySet(models.QuerySet["Draft"]):
    def waiting(self) -> Self:
        return self.filter(settled_at=None)

    def forget(self) -> None:
        """Delete them, with the questions that quote them."""
        deliveries.Delivery.objects.filter(drafts__in=self).delete()
        self.delete()


class Draft(models.Model):
    """A note that is kept while its writer is asked which programme it is about."""

    author = models.ForeignKey(Person, models.CASCADE, related_name="+")
    text = models.TextField()
    links = models.JSONField(default=list)
    written_at = models.DateTimeField(default=timezone.now)
    # Why it was not filed, and the ids of the programmes to offer.
    doubt = models.TextField(blank=True)
    likely = models.JSONField(default=list)
    # These four are its `Origin`.
    request_key = models.CharField(max_length=255, unique=True)
    channel = models.CharField(max_length=40, blank=True)
    ts = models.CharField(max_length=40, blank=True)
    thread_ts = models.CharField(max_length=40, blank=True)
    # Whether, once filed, it may count as the answer to an escalation.
    may_answer = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)
    remind_at = models.DateTimeField(default=timezone.now)
    # When it was filed or discarded. Until then it is never deleted.
    settled_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # Asking about a draft quotes it, so none of these is shown to staff.
    questions = models.ManyToManyField(deliveries.Delivery, related_name="drafts")

    objects = DraftQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Draft {self.pk}"


class Receipt(models.Model):
    """A click or a form that has been acted on, so that a replay of it does nothing."""

    digest = models.CharField(max_length=64, primary_key=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.digest


class SocketPulse(models.Model):
    """When one `slack_socket` process last found itself connected to Slack."""

    process = models.UUIDField(primary_key=True)
    beat_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Last connected at {self.beat_at}"


# Released names.
UNFINISHED = deliveries.UNFINISHED


class Outbox(deliveries.Outbox):
    class Meta:
        proxy = True
        default_permissions = ()
