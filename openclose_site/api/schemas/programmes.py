from datetime import date, datetime
from typing import Annotated, Any, Literal

from ninja import Field, FilterLookup, Schema
from pydantic import ConfigDict, StrictBool

from openclose_site.api.schemas.base import Body, Day, Filters, Name, Reason, TaskKey, listed
from openclose_site.api.schemas.changes import EXAMPLE, MAX_CHANGES, NewChange
from openclose_site.api.schemas.plans import Task
from openclose_site.api.schemas.readings import Reading, Standing
from openclose_site.api.schemas.ways import Advice, WayBack
from programmes import models
from programmes.scheduling.plan import Method
from programmes.stores import twin_warnings
from reviews import models as review_models
from reviews.queries.summaries import summary_of
from reviews.rules import Verdict
from reviews.rules.targets import past_warnings

Status = Annotated[models.Programme.Status, listed(models.Programme.Status)]
MAX_PEOPLE = 200


class NewProgramme(Body):
    """People are given by name or email. Someone who is not on file is added."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"playbook_id": 1, "store": "Leeds", "target_date": "2027-09-02"}]
        }
    )

    playbook_id: int = Field(strict=True, ge=1, le=2**53)
    store: str = Field(min_length=1, max_length=300)
    target_date: Day | None = None
    start_date: Day | None = Field(None, description="By default, planned back from the target.")
    reference: str = Field("", max_length=40, description="The next free number, by default.")
    region: str = Field("", max_length=100)
    manager: Name | None = Field(None, description="You. Only an administrator may name another.")
    owners: dict[str, Name] = Field({}, max_length=MAX_PEOPLE, description="A person by role.")
    left_out: list[TaskKey] = Field([], max_length=1000, description="Tasks that do not apply.")
    confidential: StrictBool | None = Field(None, description="By default, only a closure is.")
    members: list[Name] = Field([], max_length=MAX_PEOPLE)
    calendar: Name | None = Field(None, description="By default, Monday to Friday, no holidays.")
    time_zone: str | None = Field(None, max_length=64, description="The site's own, by default.")
    review_weekday: int = Field(0, strict=True, ge=0, le=6, description="0 is Monday.")
    status: Literal["live", "draft"] = "live"


class NewStatus(Body):
    status: Literal["live", "on_hold", "cancelled"]
    reason: Reason = ""


class NewBaseline(Body):
    reason: Reason = Field(min_length=1)
    target_date: Day | None = None


class Programme(Schema):
    reference: str
    kind: models.ProgrammeKind
    store: str
    region: str
    status: Status
    manager: str = Field(validation_alias="manager.name")
    confidential: bool
    playbook_id: int | None
    playbook_revision: int | None = Field(
        description="The one that it started from, or last took. Null if that is not known."
    )
    time_zone: str
    review_weekday: int = Field(description="0 is Monday.")
    on_schedule: bool = Field(description="Otherwise it is read only when an extract arrives.")
    latest_reading: Reading | None
    now: Standing = Field(description="What a review would say now, counting the latest changes.")
    created_at: datetime
    updated_at: datetime

    @staticmethod
    def resolve_now(programme: models.Programme) -> review_models.Summary:
        # One that was started while the list was being made has no summary yet.
        return programme.summary if hasattr(programme, "summary") else summary_of(programme)

    @staticmethod
    def resolve_latest_reading(programme: models.Programme) -> review_models.Reading | None:
        if reading := Programme.resolve_now(programme).last_reading:
            reading.programme = programme
        return reading


class Baseline(Schema):
    number: int
    method: Method
    start_date: date | None
    target_date: date | None
    reason: str
    created_at: datetime


class ProgrammeInFull(Programme):
    members: list[str]
    baseline: Baseline = Field(validation_alias="summary.baseline")

    @staticmethod
    def resolve_members(programme: models.Programme) -> list[str]:
        return [person.name for person in programme.members.all()]


class StartedProgramme(ProgrammeInFull):
    warnings: list[str] = Field(description="Such as that the store has a programme already.")

    @staticmethod
    def resolve_warnings(programme: models.Programme, context: dict[str, Any]) -> list[str]:
        return twin_warnings(programme, context["request"].user)


class RebaselinedProgramme(ProgrammeInFull):
    warnings: list[str] = Field(description="Such as that the new target has already passed.")

    @staticmethod
    def resolve_warnings(programme: models.Programme) -> list[str]:
        current = programme.baselines.get(is_current=True)
        return past_warnings(current.target_date, programme.today())


class ProgrammeFilters(Filters):
    kind: models.ProgrammeKind | None = None
    status: Annotated[list[Status] | None, FilterLookup("status__in")] = None
    verdict: Annotated[list[Verdict] | None, FilterLookup("latest_verdict__in")] = Field(
        None, description="Of the latest reading."
    )
    region: Annotated[str | None, FilterLookup("region__iexact")] = None
    manager: Annotated[
        str | None, FilterLookup(["manager__name__iexact", "manager__email__iexact"])
    ] = Field(None, description="A name or an email.")
    search: Annotated[str | None, FilterLookup(["reference__icontains", "store__icontains"])] = None


class Supposition(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    changes: list[NewChange] = Field([], max_length=MAX_CHANGES)


class WhatIf(Schema):
    now: Standing
    then: Standing
    caveats: list[str] = Field(description="What would not count just as it was given, and why.")
    moved_tasks: list[Task] = Field(description="Those whose dates or float would differ.")
    ways_back: list[WayBack] = Field(description="Further changes, each of which wins days back.")
    advice: Advice | None = Field(description="Null unless the programme would be late.")


class Caller(Schema):
    username: str
    roles: list[str]
    administrator: bool
