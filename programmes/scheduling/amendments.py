"""The ways in which people change a running plan without replacing its baseline."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Link, Task


@dataclass(frozen=True, slots=True)
class SetDuration:
    task: str
    days: int
    op: Literal["set_duration"] = "set_duration"


@dataclass(frozen=True, slots=True)
class SetLink:
    """Add a link, in place of any that the task has to the same predecessor."""

    task: str
    link: Link
    op: Literal["set_link"] = "set_link"


@dataclass(frozen=True, slots=True)
class CutLink:
    task: str
    predecessor: str
    op: Literal["cut_link"] = "cut_link"


@dataclass(frozen=True, slots=True)
class Overlap:
    """Let a task run alongside a predecessor. Every other order that the link imposed is kept."""

    task: str
    predecessor: str
    op: Literal["overlap"] = "overlap"


@dataclass(frozen=True, slots=True)
class SetShortest:
    task: str
    days: int | None
    op: Literal["set_shortest"] = "set_shortest"


@dataclass(frozen=True, slots=True)
class SetSoftLink:
    """Say whether a task waits for a predecessor only by preference."""

    task: str
    predecessor: str
    soft: bool
    op: Literal["set_soft_link"] = "set_soft_link"


@dataclass(frozen=True, slots=True)
class SetFloat:
    task: str
    days: int | None
    op: Literal["set_float"] = "set_float"


@dataclass(frozen=True, slots=True)
class SetDate:
    task: str
    field: Literal["baseline_finish_date", "not_before_date", "deadline_date"]
    value: date | None
    op: Literal["set_date"] = "set_date"


@dataclass(frozen=True, slots=True)
class SetOwner:
    task: str
    owner: str
    owner_id: int | None = None
    op: Literal["set_owner"] = "set_owner"


@dataclass(frozen=True, slots=True)
class SetOffSite:
    task: str
    off_site: bool
    op: Literal["set_off_site"] = "set_off_site"


@dataclass(frozen=True, slots=True)
class Rename:
    task: str
    name: str
    op: Literal["rename"] = "rename"


@dataclass(frozen=True, slots=True)
class AddTask:
    """Add a task with its own links; each of `followers` then waits for it to finish."""

    added: Task
    followers: tuple[str, ...] = ()
    # The task that it precedes in playbook order, which settles ties. Otherwise it goes last.
    before: str = ""
    op: Literal["add_task"] = "add_task"

    @property
    def task(self) -> str:
        return self.added.key


@dataclass(frozen=True, slots=True)
class DropTask:
    """Leave a task out. What waited for it waits for its predecessors."""

    task: str
    op: Literal["drop_task"] = "drop_task"


@dataclass(frozen=True, slots=True)
class ReplaceTask:
    """Put a new copy in a task's place, for the details that have no amendment of their own."""

    replacement: Task
    op: Literal["replace_task"] = "replace_task"

    @property
    def task(self) -> str:
        return self.replacement.key


@dataclass(frozen=True, slots=True)
class SetEnd:
    end_key: str
    op: Literal["set_end"] = "set_end"


@dataclass(frozen=True, slots=True)
class SetChain:
    chain: tuple[str, ...] | None
    op: Literal["set_chain"] = "set_chain"


@dataclass(frozen=True, slots=True)
class SetCalendar:
    calendar: WorkCalendar
    op: Literal["set_calendar"] = "set_calendar"


Amendment = Annotated[
    SetDuration
    | SetLink
    | CutLink
    | Overlap
    | SetShortest
    | SetSoftLink
    | SetFloat
    | SetDate
    | SetOwner
    | SetOffSite
    | Rename
    | AddTask
    | DropTask
    | ReplaceTask
    | SetEnd
    | SetChain
    | SetCalendar,
    Field(discriminator="op"),
]
