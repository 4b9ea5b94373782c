"""Which tasks a programme is asked about, and what "as planned" means for each."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum

from programmes.scheduling.graph import following
from programmes.scheduling.plan import Method, Plan
from reviews.queries.snapshots import Snapshot
from reviews.rules import SITE, Fact, Kind, TaskPosition
from reviews.rules.spending import UNDER_WAY_FOR

LOOK_AHEAD = timedelta(days=7)


class Stage(StrEnum):
    """In the order in which they are listed."""

    BLOCKED = "Blocked"
    OVERDUE = "Overdue"
    NOT_STARTED = "Not reported started"
    HELD = "Held by the stoppage"
    UNDER_WAY = "Under way"
    STARTS_SOON = "Due to start"
    AT_RISK = "At risk"


@dataclass(frozen=True, slots=True)
class DueTask:
    position: TaskPosition
    stage: Stage
    # What "as planned" records. It moves no date and clears no block, so often it is nothing.
    as_planned: Fact | None

    @property
    def is_stopped(self) -> bool:
        return self.stage in (Stage.BLOCKED, Stage.HELD)


def due_tasks(snapshot: Snapshot) -> list[DueTask]:
    """The open tasks that are stopped, overdue, under way, at risk or to start within a week."""
    outcome, on = snapshot.outcome, snapshot.on
    stopped = {key: Stage.HELD for block in outcome.blocks for key in block.held}
    stopped |= {block.task: Stage.BLOCKED for block in outcome.blocks}
    at_risk = {risk.task: Stage.AT_RISK for risk in outcome.risks}
    method = snapshot.current_plan.method
    due = [
        DueTask(task, stage, _as_planned(task, stage, on))
        for task in snapshot.positions
        if not task.done
        and (stage := stopped.get(task.key) or _stage(task, method, on) or at_risk.get(task.key))
    ]
    order = list(Stage)
    return sorted(due, key=lambda each: (order.index(each.stage), each.position.finish_date or on))


def put_in_doubt(plan: Plan, news: Collection[str]) -> set[str]:
    """The tasks that cannot be assumed to be as planned, given other news of these.

    Starting or finishing one that waits on a late task would release it, and so hide the delay.
    """
    keys = [task.key for task in plan.tasks]
    if SITE in news:
        return set(keys)
    places = {key: at for at, key in enumerate(keys)}
    before = [[places[link.predecessor] for link in task.links] for task in plan.tasks]
    return {keys[at] for at in following(before, [places[key] for key in news if key in places])}


def _stage(task: TaskPosition, method: Method, on: date) -> Stage | None:
    if task.finish_date is None:
        return None
    if task.finish_date < on:
        return Stage.OVERDUE
    if method is Method.ALLOWANCE or task.start_date is None:
        return Stage.UNDER_WAY if task.finish_date - UNDER_WAY_FOR <= on else None
    if task.started_date:
        return Stage.UNDER_WAY
    # One that is to start today may not have yet.
    if task.start_date < on:
        return Stage.NOT_STARTED
    return Stage.STARTS_SOON if task.start_date <= on + LOOK_AHEAD else None


def _as_planned(task: TaskPosition, stage: Stage, on: date) -> Fact | None:
    if stage is Stage.OVERDUE:
        return Fact(Kind.DONE, on, task.key, date=task.finish_date)
    if stage is Stage.NOT_STARTED:
        return Fact(Kind.STARTED, on, task.key, date=task.start_date)
    return None
