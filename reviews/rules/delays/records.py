"""What the delay log is made from, and what it gives. All its days are calendar days."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from programmes.scheduling.plan import Plan
from reviews.rules.facts import Fact
from reviews.rules.state import State


@dataclass(frozen=True, slots=True)
class Entry:
    """A change that stands, with the date of the first review to count it."""

    change_id: int
    fact: Fact
    counted_date: date | None = None


@dataclass(frozen=True, slots=True)
class Stage:
    """One baseline, with the changes on it in order of arrival, and the dates of its reviews."""

    plan: Plan
    opening: State
    since_date: date
    entries: Sequence[Entry] = ()
    review_dates: Sequence[date] = ()
    baseline_id: int | None = None


class Effect(StrEnum):
    FIRST_PLAN = "first_plan"
    LOST = "lost"
    WON = "won"
    EDIT = "edit"
    # The forecast came back in another place after a time in which there was none.
    UNEXPLAINED = "unexplained"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Effect.FIRST_PLAN: "First plan",
    Effect.LOST: "Lost",
    Effect.WON: "Won back",
    Effect.EDIT: "Plan edit",
    Effect.UNEXPLAINED: "Unexplained",
}


@dataclass(frozen=True, slots=True)
class Window:
    """From one review to the next. The first begins with the programme."""

    since_date: date
    until_date: date
    # False for the last, while no review has closed it.
    is_reviewed: bool


@dataclass(frozen=True, slots=True)
class Move:
    """One row of the log. Positive days are later."""

    # Its window's place in `Log.windows`.
    window: int
    # For a block, the last day of the window on which it moved the forecast.
    on: date
    effect: Effect
    days: int
    what: str
    # A task's key, `SITE` for a stoppage, or "" if it is no task's.
    task: str = ""
    task_name: str = ""
    owner: str = ""
    owner_id: int | None = None
    reason: str = ""
    change_id: int | None = None
    baseline_id: int | None = None
    # The further days that it would have cost alone, which are counted in the rows that it names.
    # Those rows name it in turn.
    overlap_days: int = 0
    overlaps_with: tuple[str, ...] = ()
    # The first target plus the days so far, and how many of its own are past that target.
    forecast_date: date | None = None
    late_days: int = 0


@dataclass(frozen=True, slots=True)
class Log:
    """The moves add up to the days from `first_target_date` to the last forecast that was known."""

    moves: tuple[Move, ...]
    windows: tuple[Window, ...]
    first_target_date: date | None
    target_date: date | None
    # The day on which it was completed, if it has been. `None` while anything is `missing`.
    forecast_date: date | None
    is_complete: bool
    missing: tuple[str, ...]
    # A block is open, so tomorrow's log may differ with nothing recorded.
    is_moving: bool
