"""Playbooks, and a programme's tasks."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, datetime
from typing import Annotated, Any

from ninja import Field, FilterLookup, Schema

from openclose_site.api.schemas.base import Filters, Parameters
from programmes import models
from programmes.plans import playbook_plan
from programmes.scheduling import plan
from programmes.scheduling.plan import LinkKind, Method
from reviews.rules import Outcome
from reviews.rules.last_days import NO_LAST_DAYS, LastDays


class Link(Schema):
    predecessor: str
    kind: LinkKind
    lag_days: int
    elapsed: bool


class PlannedTask(Schema):
    key: str
    name: str
    role: str
    duration_days: int | None
    elapsed: bool = Field(description="Runs on days that are not worked too.")
    fixed_length: bool
    off_site: bool = Field(description="A block on the whole site does not hold it.")
    links: list[Link]
    shortest_days: int | None = Field(description="The fewest days that a way back may give it.")
    soft_links: list[str] = Field(description="The predecessors that are only a preference.")


class PlaybookTask(PlannedTask):
    lead_days: int | None = Field(description="Allowances: days before the target.")
    float_days: int | None = Field(description="Allowances: the task's own float.")
    aliases: list[str]


class Task(PlannedTask):
    """A task as amended, and where it stands now."""

    owner: str
    baseline_start_date: date | None
    baseline_finish_date: date | None
    start_date: date | None
    finish_date: date | None
    deadline_date: date | None
    baseline_float_days: int | None
    spent_days: int
    float_days: int | None = Field(
        description="What is left. Null if it is not on file, or the task does not lead to the end."
    )
    in_working_days: bool = Field(description="Whether float and days spent are working days.")
    done: bool
    late: bool
    own_days: int = Field(description="Its own delay, without what it inherited or a stoppage.")
    stopped_days: int = Field(description="Days lost with the whole site.")
    float_today_days: int | None = Field(
        description="As `float_days`, less the days by which it is overdue and unconfirmed."
    )
    started_date: date | None
    will_start_date: date | None
    blocked_since_date: date | None = Field(description="While a block holds it.")
    at_risk_since_date: date | None
    last_start_date: date | None = Field(description="As `last_finish_date`, until it has begun.")
    last_finish_date: date | None = Field(
        description="The last day that keeps the target and every hard deadline, or once the "
        "programme is late, that makes its forecast no later. Null if none, or unknown."
    )


def tasks_of(
    current_plan: plan.Plan, outcome: Outcome, last_days: Mapping[str, LastDays] | None = None
) -> list[dict[str, Any]]:
    """Each task of the amended plan with its position, as `Task` reads it."""
    planned = {task.key: task for task in current_plan.tasks}
    overdue = {task.task: task.float_days for task in outcome.unconfirmed}
    at_risk = {risk.task: risk.since_date for risk in outcome.risks}
    last = last_days or {}
    return [
        asdict(planned[position.key])
        | asdict(position)
        | {
            "late": position.is_late,
            "float_today_days": overdue.get(position.key, position.float_days),
            "at_risk_since_date": at_risk.get(position.key),
            "last_start_date": last.get(position.key, NO_LAST_DAYS).start_date,
            "last_finish_date": last.get(position.key, NO_LAST_DAYS).finish_date,
        }
        for position in outcome.positions
    ]


class TaskFilters(Parameters):
    done: bool | None = None
    late: bool | None = None
    owner: str | None = Field(None, description="The owner's name.")


class Playbook(Schema):
    id: int
    name: str
    kind: models.ProgrammeKind
    method: Method
    description: str
    revision: int
    programme_count: int = Field(description="Of the programmes that you may see.")
    updated_at: datetime


class PlaybookInFull(Playbook):
    end_task: str | None
    chain: list[str] | None = Field(description="Allowances: task keys, upstream first.")
    roles: list[str]
    tasks: list[PlaybookTask]

    @staticmethod
    def resolve_end_task(playbook: models.Playbook) -> str | None:
        return playbook.end_key or None

    @staticmethod
    def resolve_roles(playbook: models.Playbook) -> list[str]:
        return sorted(set(playbook.tasks.exclude(role="").values_list("role", flat=True)))

    @staticmethod
    def resolve_tasks(playbook: models.Playbook) -> tuple[plan.Task, ...]:
        return playbook_plan(playbook).tasks


class PlaybookFilters(Filters):
    kind: models.ProgrammeKind | None = None
    search: Annotated[str | None, FilterLookup("name__icontains")] = None
