import uuid
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from programmes.models import Person, Programme
from reviews.models import Change, Escalation, Note


class Delivery(models.Model):
    """One message to one person or channel. Its words are chosen at the moment it is sent."""

    class Kind(models.TextChoices):
        ESCALATION = "escalation"
        REPLY = "reply", "Reply to a note"
        PROPOSAL = "proposal"
        QUESTIONS = "questions", "Unanswered questions"
        DIGEST = "digest", "Weekly digest"
        TASK_LIST = "task_list", "Weekly task list"
        HELD_DIGEST = "held_digest"
        # Already written, in `message`.
        REMARK = "remark"

    class Role(models.TextChoices):
        """Why the recipient of an escalation has it."""

        OWNER = "owner"
        COPY = "copy"
        DEPUTY = "deputy"
        MANAGER = "manager", "Passed to the manager"

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENDING = "sending"
        UNCERTAIN = "uncertain"
        SENT = "sent"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"

    key = models.CharField(max_length=255, unique=True)
    kind = models.CharField(max_length=12, choices=Kind)
    role = models.CharField(max_length=10, choices=Role, blank=True)
    person = models.ForeignKey(
        Person, models.PROTECT, null=True, blank=True, related_name="deliveries"
    )
    channel = models.CharField(max_length=40, blank=True)

    programme = models.ForeignKey(
        Programme, models.CASCADE, null=True, blank=True, related_name="deliveries"
    )
    escalation = models.ForeignKey(
        Escalation, models.CASCADE, null=True, blank=True, related_name="deliveries"
    )
    note = models.ForeignKey(Note, models.CASCADE, null=True, blank=True, related_name="deliveries")
    change = models.ForeignKey(
        Change, models.CASCADE, null=True, blank=True, related_name="deliveries"
    )
    # Asking about a draft quotes it, so no such delivery is shown to staff.
    draft = models.ForeignKey(
        "Draft", models.CASCADE, null=True, blank=True, related_name="deliveries"
    )
    # A digest or a task list covers several programmes. A list's tasks are [programme id, key].
    covers = models.ManyToManyField(Programme, blank=True, related_name="+")
    tasks = models.JSONField(default=list, blank=True)
    week_date = models.DateField("week of", null=True, blank=True, db_index=True)
    passed_because = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True, default="It is in the queue.")
    # When a worker may next take it. While it is being sent, this is the end of the lease.
    due_at = models.DateTimeField("next try", default=timezone.now)
    claims = models.PositiveIntegerField(default=0)
    # Tries in a row that Slack or the network spoilt, and posts that could not be found again.
    setbacks = models.PositiveIntegerField(default=0)
    lost_posts = models.PositiveIntegerField(default=0)
    # Set just before a post, and cleared only when that post is known not to have arrived.
    posted_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # Travels in the post's metadata, so that it can be recognised in the conversation's history.
    marker = models.UUIDField(default=uuid.uuid4, editable=False)
    # The email and Slack id that could not be reached. It is tried again when they change.
    failed_address = models.CharField(max_length=300, blank=True)
    # Set if it was withdrawn for a reason that may pass: when its programme had last changed.
    dormant_since_at = models.DateTimeField(null=True, blank=True, db_index=True)
    pass_on_at = models.DateTimeField(
        "passed on, if unanswered, at", null=True, blank=True, db_index=True
    )

    response_url = models.TextField(blank=True)
    conversation = models.CharField(max_length=40, blank=True)
    thread_ts = models.CharField(max_length=40, blank=True)
    ts = models.CharField(max_length=40, blank=True)
    message = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    # When a note's card was last put in place of the one that was sent.
    redrawn_at = models.DateTimeField(null=True, blank=True, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["status", "due_at"], name="deliveries_due"),
            models.Index(fields=["ts"], name="deliveries_by_ts"),
            models.Index(fields=["thread_ts"], name="deliveries_by_thread"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(person__isnull=False, channel="") | Q(person=None) & ~Q(channel=""),
                name="delivery_has_one_recipient",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for {self.recipient}"

    @property
    def recipient(self) -> str:
        return self.person.name if self.person else f"channel {self.channel}"


UNFINISHED = (Delivery.Status.WAITING, Delivery.Status.SENDING, Delivery.Status.UNCERTAIN)


class Outbox(models.Model):
    """What is true of the whole queue. There is one row."""

    hold_reason = models.TextField(blank=True)
    paused_until_at = models.DateTimeField(null=True, blank=True)
    # The Monday of the latest week for which the owners' task lists have been drawn up.
    listed_week_date = models.DateField(null=True, blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.hold_reason or "Open"

    @classmethod
    def load(cls) -> Self:
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @classmethod
    def record(cls, **fields: object) -> None:
        cls.objects.update_or_create(pk=1, defaults=fields)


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
