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
    # Its own delay, and the days that it has lost with the whole site, which are nobody's.
    # `spent_days` is the first on a network. An allowance is spent by both.
    own_days: int = 0
    stopped_days: int = 0
    # Its actual start, or else the day on which it is said to be going to start.
    started_date: date | None = None
    will_start_date: date | None = None
    # Set while a block holds it, by name or with the site.
    blocked_since_date: date | None = None
    # The days that it has lost to blocks: each from one day up to, but not including, another.
    blocked_spans: tuple[tuple[date, date], ...] = ()
    off_site: bool = False

    @property
    def day_kind(self) -> str:
        """What to call its days in a sentence that may also give an impact."""
        return "working" if self.in_working_days else ""

    @property
    def has_lost_days(self) -> bool:
        return self.spent_days > 0 or self.own_days + self.stopped_days > 0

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
    # Its float as of the day judged, rather than as of the day that it was due.
    float_days: int | None = None
    # Set where it is the start that is overdue. The end date is then that if it starts today.
    start_date: date | None = None

    @property
    def not_started(self) -> bool:
        return self.start_date is not None


@dataclass(frozen=True, slots=True)
class OpenBlock:
    """A block that has not been cleared, on a task or on `SITE`."""

    task: str
    name: str
    owner: str
    owner_id: int | None
    since_date: date
    reason: str
    lost_days: int
    in_working_days: bool
    # It is on the site or the driving path, or it has begun to move the date.
    critical: bool
    # For any other: the day on which it will begin to, if it ever can.
    moves_from_date: date | None
    # The tasks that it holds today.
    held: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class OpenRisk:
    task: str
    name: str
    owner: str
    since_date: date
    reason: str
    float_days: int | None
    in_working_days: bool
    # The first day on which it is no longer open.
    expires_date: date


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
    # What R-9 compares: the task whose delay moves the date, or PLAN, or SITE for a stoppage.
    cause: str = ""
    # What a tracker would report: how many tasks finish after their baseline.
    late_count: int = 0
    least_float_days: int | None = None
    driving_path: tuple[str, ...] = ()
    next_task: str = ""
    missing: tuple[str, ...] = ()
    unconfirmed: tuple[Unconfirmed, ...] = ()
    # The site's first, and then those that hold the date.
    blocks: tuple[OpenBlock, ...] = ()
    risks: tuple[OpenRisk, ...] = ()

    @property
    def blocked(self) -> bool:
        """Whether a block holds the date, so that the forecast is only the earliest it can be."""
        return any(each.critical for each in self.blocks)

    @property
    def is_complete(self) -> bool:
        return self.verdict == Verdict.COMPLETE

    @property
    def flagged(self) -> bool:
        """Whether it is ranked with the slips, whatever its verdict."""
        return self.blocked or any(each.moves_target for each in self.unconfirmed)

    # The working behind it, so that nobody need schedule the plan again.
    positions: tuple[TaskPosition, ...] = field(default=(), compare=False, repr=False)


# The cause of a slip for which no task has own delay. No task key can hold a bracket.
PLAN = "(plan)"
