"""The values and filters that several operations share."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any

from django.db.models import Q, TextChoices
from ninja import Field, FilterSchema, Schema
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StringConstraints,
    WithJsonSchema,
)

from programmes.scheduling.plan import KEY_LENGTH
from reviews.rules.objections import FIRST_YEAR, LAST_YEAR, MAX_PLANNED_DAYS


def _written_as_iso(value: Any) -> Any:
    """pydantic would take 20270301 for a number of seconds since 1970."""
    if not (isinstance(value, date) or re.match(r"\d{4}-\d\d-\d\d", str(value))):
        raise ValueError("Write a date as 2027-03-25, and a time as 2027-03-25T09:00:00Z")
    return value


def _likely(value: date) -> date:
    if not FIRST_YEAR <= value.year <= LAST_YEAR:
        raise ValueError("That is not a likely date; check the year")
    return value


def _with_plus_restored(value: Any) -> Any:
    """In a query, the + of an offset arrives as a space unless it was escaped."""
    return re.sub(r"(?<=:\d\d)(\.\d+)? (?=\d\d:?\d\d$)", r"\1+", str(value))


def _utc_unless_told(value: datetime) -> datetime:
    return value if value.tzinfo else value.replace(tzinfo=UTC)


Day = Annotated[date, BeforeValidator(_written_as_iso), AfterValidator(_likely)]
Moment = Annotated[
    datetime,
    BeforeValidator(_with_plus_restored),
    BeforeValidator(_written_as_iso),
    AfterValidator(_likely),
    AfterValidator(_utc_unless_told),
]
Days = Annotated[int, Field(strict=True, ge=-MAX_PLANNED_DAYS, le=MAX_PLANNED_DAYS)]
Duration = Annotated[int, Field(strict=True, ge=0, le=MAX_PLANNED_DAYS)]
TaskKey = Annotated[str, StringConstraints(min_length=1, max_length=KEY_LENGTH)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=200)]
Reason = Annotated[str, StringConstraints(max_length=2000)]


def listed(choices: type[TextChoices]) -> WithJsonSchema:
    """Spell the values out in place. Three models have a `Status`, and OpenAPI has one name."""
    return WithJsonSchema({"type": "string", "enum": choices.values})


class Body(BaseModel):
    # A mistyped field is refused, never ignored.
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class Parameters(Schema):
    """Marks a group of query parameters or form fields, so that any other can be refused."""


class Filters(Parameters, FilterSchema):
    changed_since: Moment | None = Field(
        None, description="Only what was made or changed at or after this time. UTC by default."
    )

    def filter_changed_since(self, value: datetime | None) -> Q:
        return self.changed(value) if value else Q()

    def changed(self, since: datetime) -> Q:
        return Q(updated_at__gte=since)


class OfProgrammeFilters(Filters):
    programme: str | None = Field(None, description="A programme's reference.")

    def filter_programme(self, value: str | None) -> Q:
        return Q()  # `visible_rows` applies it, so that an unknown reference is a 404.
