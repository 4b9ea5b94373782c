"""What one reading hands the next."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Annotated

from pydantic import Field

from programmes.scheduling.amendments import Amendment
from programmes.scheduling.plan import Task

# A reason can be changed after its reading, so it is read from its change and never carried.
Uncarried = Annotated[str, Field(exclude=True)]


@dataclass(frozen=True, slots=True)
class Block:
    """Days on which no work is done on a task, or on the site. It is open until it has an end."""

    task: str
    since_date: date
    # The day on which work went on.
    until_date: date | None = None
    reason: Uncarried = field(default="", compare=False)
    # A new baseline already holds the days that were lost before it.
    rebaselined_date: date | None = None

    @property
    def first_lost_date(self) -> date:
        return max(self.since_date, self.rebaselined_date or date.min)


@dataclass(frozen=True, slots=True)
class Risk:
    since_date: date
    reason: Uncarried = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class State:
    """The sum of every change on one baseline. Its size does not grow with slips or weeks."""

    manager: str = ""
    manager_id: int | None = None
    # Days spent (allowance method) or own delay (network method), by task.
    spent: dict[str, int] = field(default_factory=dict)
    # The day on which each finished task is frozen.
    done: dict[str, date] = field(default_factory=dict)
    # The network method: where a task finished ahead of its baseline, the later day to which its
    # followers are still held, since finishing early gives back delay and no more.
    held_to: dict[str, date] = field(default_factory=dict)
    # Finish dates given for tasks whose baseline finish is not yet on file.
    forecasts: dict[str, date] = field(default_factory=dict)
    amendments: tuple[Amendment, ...] = ()
    # The target as formally moved, or `None` while it stands.
    moved_to_date: date | None = None
    complete_date: date | None = None
    # The date of the latest change counted. A change dated on or before it forces a replay.
    through_date: date | None = None
    # Actual starts, and the days on which tasks are said to be going to start.
    started: dict[str, date] = field(default_factory=dict)
    will_start: dict[str, date] = field(default_factory=dict)
    # The days that blocks have cost are never carried: they follow from these and `judged_date`.
    blocks: tuple[Block, ...] = ()
    risks: dict[str, Risk] = field(default_factory=dict)
    # The network method, where no work may be put in the past: the earliest start that this gave
    # a task, and the days of `spent` that it added to one whose duration was cut.
    not_before: dict[str, date] = field(default_factory=dict)
    kept_days: dict[str, int] = field(default_factory=dict)
    # The network method, for telling whose delay it is: the days of `spent` that only cover what a
    # task under way had inherited, and those that stoppages had cost one before its `will_start`.
    inherited_days: dict[str, int] = field(default_factory=dict)
    stopped_days: dict[str, int] = field(default_factory=dict)
    # The allowance method: the day from which a task that has met a block counts as under way.
    under_way: dict[str, date] = field(default_factory=dict)
    # Set by `as_of`.
    judged_date: Annotated[date | None, Field(exclude=True)] = field(default=None, compare=False)

    @property
    def today(self) -> date:
        """The day on which an open block is taken to end, so that work resumes."""
        today = self.judged_date or self.through_date or date.min
        return min(today, self.complete_date or today)

    @property
    def open_blocks(self) -> list[Block]:
        return [each for each in self.blocks if each.until_date is None]

    def open_block(self, task: str) -> Block | None:
        return next((each for each in self.open_blocks if each.task == task), None)

    def start_of(self, task: Task) -> date | None:
        return self.started.get(task.key, task.started_date)


def as_of(state: State, day: date) -> State:
    """The state as it is to be judged on a day."""
    return state if state.judged_date == day else replace(state, judged_date=day)
