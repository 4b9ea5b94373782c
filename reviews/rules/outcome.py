"""What the rules answer."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum


class Verdict(StrEnum):
    CONTEXT_INCOMPLETE = "CONTEXT_INCOMPLETE"
    COMPLETE = "COMPLETE"
    DATE_MOVED = "DATE_MOVED"
    CRITICAL_PATH_SLIP = "CRITICAL_PATH_SLIP"
    FLOAT_EXHAUSTED = "FLOAT_EXHAUSTED"
    SLIP_ABSORBED = "SLIP_ABSORBED"
    ON_TRACK = "ON_TRACK"


@dataclass(frozen=True, slots=True)
class TaskPosition:
    """Where one task of the amended plan stands."""

    key: str
    name: str
    owner: str
    owner_id: int | None
    baseline_start_date: date | None
    baseline_finish_date: date | None
    start_date: date | None
    finish_date: date | None
    # Float on the baseline, the days that this task itself has spent, and the float left now.
    # Float is `None` when it is not on file, or the task does not lead to the end.
    baseline_float_days: int | None
    spent_days: int
    float_days: int | None
    done: bool
    deadline_date: date | None = None
    # Whether float and days spent are working days, where impact is always calendar days.
    in_working_days: bool = False

    @property
    def is_late(self) -> bool:
        """What a tracker would call late, whoever's fault it is and whatever float is left."""
        if self.finish_date and self.baseline_finish_date:
            return self.finish_date > self.baseline_finish_date
        return self.spent_days > 0


@dataclass(frozen=True, slots=True)
class Unconfirmed:
    """An open task past its forecast finish, and the end date if it is really still open."""

    task: str
    name: str
    owner: str
    owner_id: int | None
    finish_date: date
    would_end_date: date | None
    moves_target: bool


@dataclass(frozen=True, slots=True)
class Outcome:
    """One programme judged on one day. A task key of "" means none."""

    verdict: Verdict
    binding_task: str
    binding_task_name: str
    owner: str
    owner_id: int | None
    impact_days: int
    escalate_now: bool
    rationale: str
    target_date: date | None
    forecast_date: date | None
    # What R-9 compares: the task whose delay moves the date, or PLAN.
    cause: str = ""
    # What a tracker would report: how many tasks finish after their baseline.
    late_count: int = 0
    least_float_days: int | None = None
    driving_path: tuple[str, ...] = ()
    next_task: str = ""
    missing: tuple[str, ...] = ()
    unconfirmed: tuple[Unconfirmed, ...] = ()
    # The working behind it, so that nobody need schedule the plan again.
    positions: tuple[TaskPosition, ...] = field(default=(), compare=False, repr=False)


# The cause of a slip for which no task has own delay. No task key can hold a bracket.
PLAN = "(plan)"
