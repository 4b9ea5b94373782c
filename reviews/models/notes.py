from typing import Self, TypedDict

from django.db import models
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from programmes.models import Person, Playbook, Programme
from programmes.scheduling.plan import KEY_LENGTH
from reviews.reader.interface import Ask

ASK_JSON = TypeAdapter(Ask)


class Source(models.TextChoices):
    SLACK = "slack"
    WEB = "web"
    API = "api", "API"
    IMPORT = "import", "Imported plan"
    EXTRACT = "extract"
    EXTRACT_NOTES = "extract_notes", "Extract's site notes"


# What is read in an extract is history or commentary, and the digest lists it.
WRITTEN_BY_HAND = (Source.SLACK, Source.WEB, Source.API)


class NoteLink(TypedDict):
    """A photo, a file or a forwarded message. Only its address is kept, and it is never fetched."""

    name: str
    url: str


class Note(models.Model):
    """The writer's words, stored before anything reads them."""

    class Status(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        ASKING = "asking"
        FAILED = "failed"

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="notes")
    text = models.TextField()
    # Each is a `NoteLink`. With any, the text may be empty.
    links = models.JSONField(default=list, blank=True)
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="notes")
    source = models.CharField(max_length=20, choices=Source)
    written_date = models.DateField()
    # The sender's own id for the request, so that a repeat of it stores nothing.
    request_key = models.CharField(max_length=255, blank=True)
    # Set when the note answers a message about one task, which "it" then means.
    about_task = models.CharField(max_length=KEY_LENGTH, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.UNREAD)
    reader = models.CharField(max_length=200, blank=True)
    remark = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    claimed_until_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["request_key"], condition=~Q(request_key=""), name="one_note_per_request"
            )
        ]
        indexes = [models.Index(fields=["status", "programme"], name="notes_by_status")]

    def __str__(self) -> str:
        return f"Note {self.pk} of {self.written_date}"


NOT_READ = (Note.Status.UNREAD, Note.Status.FAILED)


class QuestionQuerySet(models.QuerySet["Question"]):
    def waiting(self) -> Self:
        return self.filter(answered_at=None, is_passed_over=False)


class Question(models.Model):
    """The part of a note that counts only once its writer has answered."""

    note = models.ForeignKey(Note, models.CASCADE, related_name="questions")
    asked = models.JSONField()
    answer = models.TextField(blank=True)
    answered_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    answered_at = models.DateTimeField(null=True, blank=True, db_index=True)
    # Later news has settled it. It is closed as an answered one is, and `answer` says why.
    has_expired = models.BooleanField("expired", default=False)
    # A sentence that looked like news and gave nothing. It may be answered, but nothing waits.
    is_passed_over = models.BooleanField("passed over", default=False)
    is_bad_news = models.BooleanField("about bad news", default=False)
    # When it was asked, or when the news that had settled it was voided.
    opened_at = models.DateTimeField(default=timezone.now)
    passed_on_at = models.DateTimeField("passed to the manager at", null=True, blank=True)

    objects = QuestionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.ask.text

    @property
    def ask(self) -> Ask:
        return ASK_JSON.validate_python(self.asked)

    @property
    def offers_no_change(self) -> bool:
        return not all(option.facts for option in self.ask.options)

    @property
    def is_waiting(self) -> bool:
        return self.answered_at is None and not self.is_passed_over

    @property
    def ending(self) -> str:
        """How it was closed, as a sentence, or "" while it is open."""
        if self.has_expired:
            return f"{self.answer}, so it needs no answer."
        return f"{self.answered_by} answered: {self.answer}." if self.answered_at else ""


class AliasSuggestion(models.Model):
    """A writer's name for a task, waiting for staff to accept it.

    It does not point at its note, which may belong to a confidential programme.
    """

    class Status(models.TextChoices):
        WAITING = "waiting"
        ACCEPTED = "accepted"
        DISMISSED = "dismissed"

    playbook = models.ForeignKey(Playbook, models.CASCADE, related_name="alias_suggestions")
    task = models.CharField(max_length=KEY_LENGTH)
    words = models.CharField(max_length=100)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["playbook", "task", "words"], name="one_suggestion_per_alias"
            )
        ]

    def __str__(self) -> str:
        return f"“{self.words}” for {self.task}"
