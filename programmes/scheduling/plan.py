"""What was planned, as values."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from programmes.scheduling.calendars import WorkCalendar

KEY_LENGTH = 100
NAME_LENGTH = 500
ROLE_LENGTH = 200
# In place of a task: the whole site. No task's id can be this.
SITE = "*"


class Method(StrEnum):
    """Where a plan's float comes from."""

    ALLOWANCE = "allowance"
    NETWORK = "network"


class LinkKind(StrEnum):
    FS = "FS"
    SS = "SS"
    FF = "FF"
    SF = "SF"


@dataclass(frozen=True, slots=True)
class Link:
    """What a task waits for. The lag is signed, and in working days unless `elapsed`."""

    predecessor: str
    kind: LinkKind = LinkKind.FS
    lag_days: int = 0
    elapsed: bool = False


@dataclass(frozen=True, slots=True)
class Task:
    """One row of a plan. `None` means not on file, never zero."""

    key: str
    name: str = ""
    role: str = ""
    owner: str = ""
    owner_id: int | None = None
    aliases: tuple[str, ...] = ()

    # The network method. A duration of zero is a milestone.
    duration_days: int | None = None
    elapsed: bool = False
    links: tuple[Link, ...] = ()
    not_before_date: date | None = None

    # The allowance method. A playbook has no dates, so it gives `lead_days` before the target.
    baseline_finish_date: date | None = None
    lead_days: int | None = None
    float_days: int | None = None

    deadline_date: date | None = None
    fixed_length: bool = False
    # Set when the task was already finished as the baseline was taken.
    done_date: date | None = None
    # Its work goes on elsewhere, so a stoppage of the whole site does not hold it.
    off_site: bool = False
    # Set when the task had begun as the baseline was taken.
    started_date: date | None = None
    # What a way back may ask: the fewest days in which it can be done, and the predecessors for
    # which it waits only by preference. Neither moves a date.
    shortest_days: int | None = None
    soft_links: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Plan:
    """Tasks in playbook order. A playbook is a plan with no dates."""

    tasks: tuple[Task, ...]
    method: Method = Method.NETWORK
    start_date: date | None = None
    target_date: date | None = None
    calendar: WorkCalendar = field(default_factory=WorkCalendar)
    # The network method: the task that is the programme's end, or "" for the latest finish of all.
    end_key: str = ""
    # The allowance method: keys, upstream first, that may include untracked tasks.
    # `None` means that the dependency map is not on file.
    chain: tuple[str, ...] | None = ()

    def __hash__(self) -> int:
        """Plans key the caches of their dates, and hashing every link took a tenth of a review."""
        owners = (task.owner_id for task in self.tasks)
        return hash((self.start_date, self.target_date, self.end_key, *owners))

    def task(self, key: str) -> Task | None:
        return next((task for task in self.tasks if task.key == key), None)
