"""A change, as the rules see it."""

import datetime
from dataclasses import dataclass, replace
from enum import StrEnum

from programmes.scheduling.amendments import Amendment


class Kind(StrEnum):
    SLIP = "slip"
    RECOVERY = "recovery"
    BEHIND = "behind"
    FORECAST = "forecast"
    DONE = "done"
    DATE_MOVED = "date_moved"
    COMPLETE = "complete"
    MANAGER = "manager"
    PLAN_AMENDED = "plan_amended"


# These silence or redirect the watch, so from a site note they are only proposals.
NEEDS_AUTHORITY = frozenset({Kind.DATE_MOVED, Kind.COMPLETE, Kind.MANAGER})

ABOUT_A_TASK = frozenset({Kind.SLIP, Kind.RECOVERY, Kind.BEHIND, Kind.FORECAST, Kind.DONE})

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
    """One thing that happened to a programme, reported `on` a day.

    | kind                    | carries                                        |
    | slip, recovery, behind  | task, days, unit                               |
    | forecast                | task, date                                     |
    | done                    | task, and date if the actual finish is known   |
    | date_moved              | date, or else signed days                      |
    | complete                | nothing                                        |
    | manager                 | name, and person_id once matched               |
    | plan_amended            | amendment                                      |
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

    @property
    def report_id(self) -> int | None:
        """Facts that were reported together share this, and are applied upstream first."""
        return self.note_id

    def in_report(self, report_id: int | None) -> "Fact":
        return replace(self, note_id=report_id)
