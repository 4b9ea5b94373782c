import uuid
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone

from programmes.models import Person, Programme
from reviews.models.changes import Change
from reviews.models.escalations import Escalation
from reviews.models.notes import Note


class Medium(models.TextChoices):
    SLACK = "slack"
    EMAIL = "email"


class Delivery(models.Model):
    """One message to one person or channel. Its words are chosen at the moment it is sent."""

    class Kind(models.TextChoices):
        ESCALATION = "escalation"
        REPLY = "reply", "Reply to a note"
        PROPOSAL = "proposal"
        QUESTIONS = "questions", "Unanswered questions"
        DIGEST = "digest", "Weekly digest"
        TASK_LIST = "task_list", "Check-in"
        HELD_DIGEST = "held_digest"
        MOVED_STARTS = "moved_starts", "Dates moved"
        NEW_DATE = "new_date", "New target date"
        LAPSED = "lapsed", "Lapsed promise"
        BLOCK = "block", "Question about a block"
        RELAY = "relay", "Reply passed on"
        HEAD_DIGEST = "head_digest", "Head's digest"
        HEAD_ALERT = "head_alert", "Head's alert"
        HEAD_CLEAR = "head_clear", "Head's all-clear"
        LINK = "link", "New link"
        TEST = "test", "Test message"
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
    # A Slack channel's id.
    channel = models.CharField(max_length=40, blank=True)
    # Empty until it is first tried. It may change until something has been posted.
    medium = models.CharField("sent by", max_length=10, choices=Medium, blank=True)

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
    # A digest or a check-in covers several programmes. Each task is [programme id, key].
    covers = models.ManyToManyField(Programme, blank=True, related_name="+")
    tasks = models.JSONField(default=list, blank=True)
    # What a check-in said that "All as planned" would record.
    assumed = models.JSONField(default=list, blank=True)
    week_date = models.DateField("week of", null=True, blank=True, db_index=True)
    # The target that its recipient knew, in the news of another.
    old_date = models.DateField(null=True, blank=True)
    passed_because = models.TextField(blank=True)

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    reason = models.TextField(blank=True, default="It is in the queue.")
    # When a worker may next take it. While it is being sent, this is the end of the lease.
    due_at = models.DateTimeField("next try", default=timezone.now)
    claims = models.PositiveIntegerField(default=0)
    # Tries in a row that the server or the network spoilt, and posts that could not be found again.
    setbacks = models.PositiveIntegerField(default=0)
    lost_posts = models.PositiveIntegerField(default=0)
    # Set just before a post, and cleared only when that post is known not to have arrived.
    posted_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # Travels in a post's metadata, or as an email's Message-ID, so that a repeat is known for one.
    marker = models.UUIDField(default=uuid.uuid4, editable=False)
    # The email and Slack id that could not be reached. It is tried again when they change.
    failed_address = models.CharField(max_length=300, blank=True)
    # Set if the mail server refused it, though another channel may then have taken it.
    refused_email = models.EmailField(blank=True)
    # Set if it was withdrawn for a reason that may pass: when its programme had last changed.
    dormant_since_at = models.DateTimeField(null=True, blank=True, db_index=True)
    pass_on_at = models.DateTimeField(
        "passed on, if unanswered, at", null=True, blank=True, db_index=True
    )

    # Slack's own. `message` is what was sent, in the form in which its channel keeps it.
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
        db_table = "slackbot_delivery"
        default_permissions = ()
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
# Those whose recipient has an escalation to answer.
HOLDERS = (Delivery.Role.OWNER, Delivery.Role.DEPUTY, Delivery.Role.MANAGER)
# Someone is watching for these, where they asked.
ANSWERS = (Delivery.Kind.REPLY, Delivery.Kind.REMARK, Delivery.Kind.LINK, Delivery.Kind.TEST)


class Outbox(models.Model):
    """What is true of every message that goes by one medium."""

    medium = models.CharField(max_length=10, choices=Medium, default=Medium.SLACK, unique=True)
    hold_reason = models.TextField(blank=True)
    paused_until_at = models.DateTimeField(null=True, blank=True)
    # The last week for which 0.1.0 drew up its task lists. No check-in is owed for its reviews.
    listed_week_date = models.DateField(null=True, blank=True)

    class Meta:
        db_table = "slackbot_outbox"
        default_permissions = ()

    def __str__(self) -> str:
        return self.hold_reason or "Open"

    @classmethod
    def load(cls, medium: str = Medium.SLACK) -> Self:
        return cls.objects.filter(medium=medium).first() or cls(medium=medium)

    @classmethod
    def record(cls, medium: str = Medium.SLACK, **fields: object) -> None:
        cls.objects.update_or_create(medium=medium, defaults=fields)


class CheckInRound(models.Model):
    """The latest day, of a review or at midweek, for which check-ins have been drawn up."""

    programme = models.OneToOneField(
        Programme, models.CASCADE, primary_key=True, related_name="check_in_round"
    )
    review_date = models.DateField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.programme.reference} for {self.review_date}"
