import datetime
from dataclasses import replace
from typing import Annotated, Any, Self

from django.db.models import Q
from ninja import Field, FilterLookup, Schema
from pydantic import ConfigDict, model_validator

from openclose_site.api.schemas.amendments import NewAmendment
from openclose_site.api.schemas.base import (
    Body,
    Day,
    Name,
    OfProgrammeFilters,
    Reason,
    TaskKey,
    listed,
)
from openclose_site.api.schemas.readings import Standing
from programmes.scheduling.plan import Plan
from reviews import models, rules
from reviews.models.changes import AMENDMENT_JSON
from reviews.rules import SPECS, Fact, Kind, Unit
from reviews.rules.facts import MAX_DAYS

Status = Annotated[models.Change.Status, listed(models.Change.Status)]

MAX_CHANGES = 100
EXAMPLE: Any = {"changes": [{"kind": "slip", "task": "PERMIT", "days": 3}]}


def _fields_by_kind() -> str:
    return " ".join(f"`{kind}`: {', '.join(spec.fields)}." for kind, spec in SPECS.items())


class Step(Body):
    """One thing that happens to a programme. Give only the fields that its kind takes."""

    kind: Kind = Field(description=_fields_by_kind())
    task: TaskKey | None = Field(None, description="A task's key, or * for the whole site.")
    days: Annotated[int, Field(strict=True, ge=-MAX_DAYS, le=MAX_DAYS)] | None = None
    unit: Unit = Unit.DAYS
    date: Day | None = None
    percent: Annotated[int, Field(strict=True, ge=1, le=99)] | None = None
    reason: rules.Reason | None = None
    name: Name | None = Field(None, description="The new manager's name or email.")
    amendment: NewAmendment | None = None

    @model_validator(mode="after")
    def refuse_fields_of_other_kinds(self) -> Self:
        given = Step.model_fields.keys() & self.model_dump(exclude_defaults=True).keys()
        if stray := sorted(given - {"kind", *SPECS[self.kind].fields}):
            raise ValueError(f"A change of kind {self.kind} takes no {' or '.join(stray)}")
        if SPECS[self.kind].days_for_date and {"date", "days"} <= given:
            raise ValueError("Give the new date or the days, not both")
        return self

    @classmethod
    def of(cls, fact: Fact) -> Self:
        amendment = fact.amendment and AMENDMENT_JSON.dump_python(fact.amendment, mode="json")
        values = {
            **{
                name: getattr(fact, name)
                for name in map(str, fact.spec.fields)
                if getattr(fact, name) != ""
            },
            "kind": fact.kind,
        }
        return cls.model_validate(values | {"amendment": amendment})

    def as_sent(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def fact(self, today: datetime.date) -> Fact:
        return Fact(
            kind=self.kind,
            on=today,
            task=self.task or "",
            days=self.days,
            unit=self.unit,
            date=self.date,
            percent=self.percent,
            reason=self.reason or "",
            name=self.name or "",
            amendment=(
                AMENDMENT_JSON.validate_python(self.amendment.model_dump())
                if self.amendment
                else None
            ),
        )


class NewChange(Step):
    reported_date: Day | None = Field(None, description="Today at the store, by default.")
    quote: Reason = Field("", description="The words or the reference behind it.")

    def fact(self, today: datetime.date) -> Fact:
        return replace(super().fact(self.reported_date or today), quote=self.quote)


class NewChanges(Body):
    """Each change counts on top of the one before it. All are recorded, or none."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    changes: list[NewChange] = Field(min_length=1, max_length=MAX_CHANGES)


class Voiding(Body):
    reason: Reason = Field(min_length=1)
    instead: Step | None = Field(
        None, description="What was meant. It takes the change's place, with no all-clear between."
    )


class NewReason(Body):
    reason: rules.Reason | None = Field(description="Null takes the reason away.")


MOVE_WARNINGS = "That a date move had been entered already, or is to a day that has passed."


class Change(Schema):
    id: int
    programme: str = Field(validation_alias="programme.reference")
    kind: Kind
    description: str
    task: str | None
    days: int | None
    unit: Unit
    date: datetime.date | None = Field(validation_alias="new_date")
    percent: int | None
    reason: rules.Reason | None
    name: str | None
    amendment: dict[str, Any] | None
    reported_date: datetime.date
    status: Status
    source: models.Source
    author: str | None
    quote: str
    caveat: str = Field(description="Why it did not count just as it was given, if it did not.")
    remark: str = Field(description="What whoever entered or decided it said, as why a date moved.")
    note_id: int | None
    void_reason: str
    reading_id: int | None = Field(
        validation_alias="counted_in_id", description="The first reading to count it."
    )
    updated_at: datetime.datetime

    @staticmethod
    def resolve_description(change: models.Change) -> str:
        return rules.describe(change.as_fact(), Plan(()))

    @staticmethod
    def resolve_task(change: models.Change) -> str | None:
        return change.task or None

    @staticmethod
    def resolve_reason(change: models.Change) -> str | None:
        return change.reason or None

    @staticmethod
    def resolve_name(change: models.Change) -> str | None:
        return change.name or None

    @staticmethod
    def resolve_author(change: models.Change) -> str | None:
        return change.author.name if change.author else None


class ConfirmedChange(Change):
    warnings: list[str] = Field(description=MOVE_WARNINGS)


class Recorded(Schema):
    changes: list[Change]
    warnings: list[str] = Field(description=MOVE_WARNINGS)
    now: Standing = Field(description="What a review would say now.")
    done_as_planned: list[dict[str, Any]] = Field(
        description="Overdue tasks before those just started or done, as changes ready to record."
    )

    @staticmethod
    def resolve_done_as_planned(recorded: dict[str, Any]) -> list[dict[str, Any]]:
        return [Step.of(fact).as_sent() for fact in recorded["done_as_planned"]]


class ChangeFilters(OfProgrammeFilters):
    kind: Annotated[list[Kind] | None, FilterLookup("kind__in")] = None
    status: Annotated[list[Status] | None, FilterLookup("status__in")] = None
    task: str | None = None

    def changed(self, since: datetime.datetime) -> Q:
        return super().changed(since) | Q(counted_in__created_at__gte=since)
