"""Amendments as a caller may send them: the plan's own shapes, with limits."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from openclose_site.api.schemas.base import Body, Day, Days, Duration, Name, TaskKey
from programmes.scheduling.plan import NAME_LENGTH, LinkKind

MAX_LINKS = 200
TaskName = Annotated[str, Field(min_length=1, max_length=NAME_LENGTH)]


class NewLink(Body):
    predecessor: TaskKey
    kind: LinkKind = LinkKind.FS
    lag_days: Days = 0
    elapsed: StrictBool = False


class NewTask(Body):
    """Give a network a duration and links; give an allowance a baseline finish and float."""

    key: TaskKey
    name: TaskName
    owner: str = Field("", max_length=200, description="A name or an email.")
    duration_days: Duration | None = None
    elapsed: StrictBool = False
    links: list[NewLink] = Field([], max_length=MAX_LINKS)
    baseline_finish_date: Day | None = None
    float_days: Days | None = None
    deadline_date: Day | None = None
    fixed_length: StrictBool = False
    off_site: StrictBool = False
    shortest_days: Duration | None = None
    soft_links: list[TaskKey] = Field([], max_length=MAX_LINKS)


class SetDuration(Body):
    op: Literal["set_duration"]
    task: TaskKey
    days: Duration


class SetLink(Body):
    op: Literal["set_link"]
    task: TaskKey
    link: NewLink


class CutLink(Body):
    op: Literal["cut_link"]
    task: TaskKey
    predecessor: TaskKey


class Overlap(Body):
    """Let a task run alongside a predecessor. Every other order that the link imposed is kept."""

    op: Literal["overlap"]
    task: TaskKey
    predecessor: TaskKey


class SetShortest(Body):
    op: Literal["set_shortest"]
    task: TaskKey
    days: Duration | None


class SetSoftLink(Body):
    op: Literal["set_soft_link"]
    task: TaskKey
    predecessor: TaskKey
    soft: StrictBool


class SetFloat(Body):
    op: Literal["set_float"]
    task: TaskKey
    days: Days | None


class SetDate(Body):
    op: Literal["set_date"]
    task: TaskKey
    field: Literal["baseline_finish_date", "not_before_date", "deadline_date"]
    value: Day | None


class SetOwner(Body):
    op: Literal["set_owner"]
    task: TaskKey
    owner: Name


class SetOffSite(Body):
    op: Literal["set_off_site"]
    task: TaskKey
    off_site: StrictBool


class Rename(Body):
    op: Literal["rename"]
    task: TaskKey
    name: TaskName


class AddTask(Body):
    op: Literal["add_task"]
    added: NewTask
    followers: list[TaskKey] = Field([], max_length=MAX_LINKS)


class DropTask(Body):
    op: Literal["drop_task"]
    task: TaskKey


NewAmendment = Annotated[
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
    | DropTask,
    Field(discriminator="op"),
]
