from datetime import date, datetime
from typing import Annotated, Literal

from django.db.models import Q
from ninja import Field, FilterLookup, Schema
from pydantic import BeforeValidator

from openclose_site.api.schemas.base import Body, Day, OfProgrammeFilters, Parameters, listed
from reviews import models
from reviews.models import standings
from reviews.rules import NoticeKind, Reason, Verdict

Given = Annotated[Reason | None, BeforeValidator(lambda reason: reason or None)]


class Unconfirmed(Schema):
    """An open task past its forecast finish or promised start, and the end date if it is late."""

    task: str
    name: str
    owner: str
    finish_date: date
    would_end_date: date | None
    moves_target: bool
    float_days: int | None = Field(description="As of the day judged, not of the day it was due.")
    not_started: bool = Field(description="It is the start that is overdue.")
    start_date: date | None


class Block(Schema):
    """A block that has not been cleared."""

    task: str = Field(description="A task's key, or * for the site.")
    name: str
    owner: str
    since_date: date
    reason: Given
    lost_days: int
    in_working_days: bool
    critical: bool = Field(description="It is on the site or the driving path, or moves the date.")
    moves_from_date: date | None = Field(description="When any other will begin to move the date.")
    held: list[str] = Field(description="The keys of the tasks that it holds.")


class Risk(Schema):
    """An open risk. It moves nothing."""

    task: str
    name: str
    owner: str
    since_date: date
    reason: Given
    float_days: int | None
    in_working_days: bool
    expires_date: date = Field(description="The first day on which it is no longer open.")


class Delay(Schema):
    """A task that has delay of its own, rather than inherited."""

    task: str
    name: str
    owner: str
    days: int
    in_working_days: bool
    done: bool


class Judged(Schema):
    """What the rules say of a programme on one day, in the words of the `review` command."""

    verdict: Verdict
    binding_task: str = Field(description="A task's key, or NONE.")
    binding_task_name: str
    owner: str = Field(validation_alias="owner_name")
    date_impact_days: int = Field(validation_alias="impact_days")
    escalate_now: Literal["YES", "NO"]
    rationale: str = Field(validation_alias="explanation")
    target_date: date | None
    forecast_date: date | None
    late_count: int = Field(description="Tasks behind their baseline, whatever their float.")
    least_float_days: int | None
    driving_path: list[str]
    missing: list[str]
    unconfirmed: list[Unconfirmed] = Field(validation_alias="unconfirmed_tasks")
    flagged: bool = Field(
        description="It is blocked, or an unconfirmed task would move the target."
    )
    blocked: bool = Field(description="A block is on the site or holds the date.")
    no_earlier_than: bool = Field(description="The forecast assumes that work resumes today.")
    blocks: list[Block] = Field(validation_alias="open_blocks")
    risks: list[Risk] = Field(validation_alias="open_risks")
    caveats: list[str] = Field(
        validation_alias="caveat_lines",
        description="What could not be counted, and what was corrected.",
    )
    state: str = Field(
        validation_alias="badge.key",
        description="What is shown: the verdict, `blocked`, `flagged`, `queried` or a status.",
    )
    label: str = Field(validation_alias="badge.label", description="The state, in words.")
    doubts: list[str] = Field(description="Each doubt in a few words. With any, it is not green.")
    cause_name: str = Field(description="The task whose own delay moves the date, or a stoppage.")
    first_target_date: date | None
    delayed_tasks: list[Delay]
    waiting_count: int | None = Field(
        description="Open tasks that are late with no delay of their own. Null if not recorded."
    )
    complete_date: date | None
    days_late: int | None = Field(description="Calendar days from the target to its completion.")
    chance_on_time: float | None = Field(description="From 0 to 1, of meeting the target in force.")
    p80_finish: date | None = Field(
        validation_alias="p80_date", description="The date that is missed one time in five."
    )
    odds: str = Field(
        validation_alias="odds_line", description="Both in a sentence, or why there are none."
    )
    has_own_odds: bool = Field(description="Otherwise any odds are from other firms' projects.")

    @staticmethod
    def resolve_binding_task(standing: standings.Standing) -> str:
        return standing.binding_task or "NONE"

    @staticmethod
    def resolve_escalate_now(standing: standings.Standing) -> str:
        return "YES" if standing.escalate_now else "NO"


class Standing(Judged):
    """How a programme stands now, or would stand, counting what no review has yet seen."""

    news: list[str] = Field(description="What is new since the latest reading.")


class Reading(Judged):
    """One programme judged at one review. It never changes."""

    id: int
    programme: str = Field(validation_alias="programme.reference")
    review_date: date
    rules_version: str
    created_at: datetime


class ReadingFilters(OfProgrammeFilters):
    verdict: Annotated[list[Verdict] | None, FilterLookup("verdict__in")] = None
    from_date: Annotated[Day | None, FilterLookup("review_date__gte")] = None
    to_date: Annotated[Day | None, FilterLookup("review_date__lte")] = None

    def changed(self, since: datetime) -> Q:
        return Q(created_at__gte=since)


class Escalation(Schema):
    """Something that one person should hear once: a slip, a follow-up to one, or a warning."""

    id: int
    programme: str = Field(validation_alias="programme.reference")
    kind: NoticeKind
    task: str | None
    person: str = Field(validation_alias="person.name")
    text: str = Field(validation_alias="notice.text")
    date_impact_days: int = Field(validation_alias="impact_days")
    target_date: date | None
    forecast_date: date | None
    reading_id: int | None = Field(description="Null until a review has taken account of it.")
    released: bool = Field(description="False while it is history that was loaded quietly.")
    answer: Annotated[models.Escalation.Answer, listed(models.Escalation.Answer)] | None
    answered_at: datetime | None
    promise: str
    promise_date: date | None
    created_at: datetime
    updated_at: datetime

    @staticmethod
    def resolve_task(escalation: models.Escalation) -> str | None:
        return escalation.task or None

    @staticmethod
    def resolve_answer(escalation: models.Escalation) -> str | None:
        return escalation.answer or None


class EscalationFilters(OfProgrammeFilters):
    kind: Annotated[list[NoticeKind] | None, FilterLookup("kind__in")] = None
    answered: bool | None = None

    def filter_answered(self, value: bool | None) -> Q:
        return Q() if value is None else Q(answered_at__isnull=not value)

    def changed(self, since: datetime) -> Q:
        return super().changed(since) | Q(reading__created_at__gte=since)


class NewReview(Body):
    model_config = {"json_schema_extra": {"examples": [{}]}}

    date: Day | None = Field(None, description="Today at each store, by default.")
    programmes: list[str] | None = Field(
        None,
        min_length=1,
        max_length=100,
        description="References. By default, every programme that you may change.",
    )


class Unread(Schema):
    programme: str
    cause: str


class Review(Schema):
    complete: bool = Field(description="False if any programme was left without a reading.")
    readings: list[Reading] = Field(description="The week's readings, worst first.")
    missing: list[Unread]


class ExtractOptions(Parameters):
    notify: bool = Field(False, description="Release its escalations for sending.")
    allow_gap: bool = Field(False, description="Read it though its previous review is not on file.")
