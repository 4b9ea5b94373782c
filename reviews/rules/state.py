"""What one reading hands the next."""

from dataclasses import dataclass, field
from datetime import date

from programmes.scheduling.amendments import Amendment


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
