"""A change, as the rules see it."""

import datetime
from dataclasses import dataclass, field, replace
from enum import StrEnum

from programmes.scheduling.amendments import Amendment
from reviews.rules.kinds import SPECS, About, Field, Kind, KindSpec

# Past these, an amount or a date is a typing mistake.
MAX_DAYS = 999
MAX_YEARS_AWAY = 10


class Unit(StrEnum):
    """How an amount was given. Weeks, fortnights and hours are calendar days."""

    DAYS = "days"
    WORKING_DAYS = "working_days"
    CALENDAR_DAYS = "calendar_days"


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that happened to a programme, reported `on` a day. Its spec names its fields.

    From a file, `remaining` also has a `date`: the first day of the work left.
    """

    kind: Kind
    on: datetime.date
    task: str = ""
    days: int | None = None
    unit: Unit = Unit.DAYS
    date: datetime.date | None = None
    name: str = ""
    person_id: int | None = None
    amendment: Amendment | None = None
    # The writer's words behind it.
    quote: str = ""
    # The released name of `report_id`.
    note_id: int | None = None
    # Set by the trial: why it did not count just as it was given.
    caveat: str = ""
    percent: int | None = None
    reason: str = ""
    # Set by the trial, or by a file's status date: the day before which it may put no work.
    guard_date: datetime.date | None = None
    # The writer's name for its task, which a correction may teach to mean another.
    task_words: str = field(default="", compare=False)

    @property
    def spec(self) -> KindSpec:
        return SPECS[self.kind]

    @property
    def subject(self) -> str:
        """The task that it is about, or that its amendment is."""
        return self.task or getattr(self.amendment, "task", "")

    @property
    def is_firm(self) -> bool:
        """Whether it gives days or a finish, which a per cent beside it gives way to."""
        return self.days is not None or self.kind == Kind.FORECAST

    def lacks(self, field: Field) -> bool:
        value = getattr(self, field)
        return value is None or (isinstance(value, str) and not value.strip())

    @property
    def report_id(self) -> int | None:
        """Facts that were reported together share this, and are applied upstream first."""
        return self.note_id

    def in_report(self, report_id: int | None) -> "Fact":
        return replace(self, note_id=report_id)


# Released names.
NEEDS_AUTHORITY = frozenset(kind for kind, spec in SPECS.items() if spec.needs_authority)
ABOUT_A_TASK = frozenset(kind for kind, spec in SPECS.items() if spec.about is About.TASK)
