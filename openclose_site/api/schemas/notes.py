from datetime import date, datetime
from typing import Annotated, Self

from django.db.models import Q
from ninja import Field, FilterLookup, Schema
from pydantic import model_validator

from openclose_site.api.schemas.base import Body, Day, OfProgrammeFilters, listed
from openclose_site.api.schemas.changes import MAX_CHANGES, Change, Step
from reviews import models
from reviews.reader.interface import MAX_NOTE_LENGTH

Status = Annotated[models.Note.Status, listed(models.Note.Status)]


class NewNote(Body):
    text: str = Field(
        min_length=1, max_length=MAX_NOTE_LENGTH, examples=["The permit has slipped 3 days."]
    )
    written_date: Day | None = Field(None, description="Today at the store, by default.")


class Answer(Body):
    """One of the question's options, or else what was meant. No changes means "no change"."""

    option: int | None = Field(None, strict=True, ge=0, le=100, description="Counted from 0.")
    changes: list[Step] | None = Field(None, max_length=MAX_CHANGES)

    @model_validator(mode="after")
    def refuse_both_or_neither(self) -> Self:
        if (self.option is None) == (self.changes is None):
            raise ValueError("Give either an option or changes")
        return self


class Question(Schema):
    """A part of a note that counts only once it is answered."""

    id: int
    text: str = Field(validation_alias="ask.text")
    quote: str = Field(validation_alias="ask.quote")
    options: list[str]
    answer: str
    answered_at: datetime | None
    expired: bool = Field(
        validation_alias="has_expired",
        description="Later news settled it, as `answer` says. It reopens if that news is voided.",
    )
    passed_on_at: datetime | None = Field(description="When it became the manager's to answer.")

    @staticmethod
    def resolve_options(question: models.Question) -> list[str]:
        return [option.label for option in question.ask.options]


class NoteLink(Schema):
    """A photo, a file or a forwarded message in Slack."""

    name: str
    url: str


class Note(Schema):
    id: int
    programme: str = Field(validation_alias="programme.reference")
    text: str
    links: list[NoteLink]
    author: str | None
    source: models.Source
    written_date: date
    status: Status
    reader: str
    remark: str
    changes: list[Change]
    questions: list[Question]
    passed_over: list[Question] = Field(
        description="Sentences that look like news and gave nothing. Each can be answered as a "
        "question is, but none waits for that."
    )
    created_at: datetime
    read_at: datetime | None

    @staticmethod
    def resolve_author(note: models.Note) -> str | None:
        return note.author.name if note.author else None

    @staticmethod
    def resolve_questions(note: models.Note) -> list[models.Question]:
        return [each for each in note.questions.all() if not each.is_passed_over]

    @staticmethod
    def resolve_passed_over(note: models.Note) -> list[models.Question]:
        return [each for each in note.questions.all() if each.is_passed_over]


class NoteFilters(OfProgrammeFilters):
    status: Annotated[list[Status] | None, FilterLookup("status__in")] = None

    def changed(self, since: datetime) -> Q:
        answered = models.Question.objects.filter(
            Q(answered_at__gte=since) | Q(opened_at__gte=since)
        )
        decided = models.Change.objects.filter(updated_at__gte=since)
        return (
            Q(created_at__gte=since)
            | Q(read_at__gte=since)
            | Q(pk__in=answered.values("note"))
            | Q(pk__in=decided.values("note"))
            # A failure has no time on file, so it is given until it is mended.
            | Q(status=models.Note.Status.FAILED)
        )
