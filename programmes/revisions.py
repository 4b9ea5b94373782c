"""A playbook as one revision keeps it, and how two revisions differ."""

from dataclasses import dataclass, replace
from typing import Any

from django.utils.text import capfirst
from pydantic import TypeAdapter

from programmes.formats.spelling import format_duration, format_links
from programmes.models import Playbook, PlaybookRevision
from programmes.plans import playbook_plan
from programmes.scheduling.plan import Plan, Task

# The method, end and chain are the plan's.
SETTINGS = (
    "name",
    "kind",
    "description",
    "same_day_notice",
    "follow_up_days",
    "deadline_warning_days",
)
ADDED = "{key}: added"


@dataclass(frozen=True)
class Content:
    settings: dict[str, Any]
    plan: Plan

    def as_json(self) -> dict[str, Any]:
        return _JSON.dump_python(self, mode="json", exclude_defaults=True)

    def all_settings(self) -> dict[str, object]:
        """By the names that the editor gives them."""
        plan = self.plan
        chain = None if plan.chain is None else list(plan.chain)
        values = {"method": plan.method.value, "end_key": plan.end_key, "chain": chain}
        values |= self.settings
        fields = (field for field in Playbook._meta.fields if field.name in values)
        return {capfirst(str(field.verbose_name)): values[field.name] for field in fields}


_JSON = TypeAdapter(Content)


def content_now(playbook: Playbook) -> Content:
    return Content({name: getattr(playbook, name) for name in SETTINGS}, playbook_plan(playbook))


def content_of(revision: PlaybookRevision) -> Content | None:
    """None for a revision that was kept only as its edits."""
    return None if revision.content is None else _JSON.validate_python(revision.content)


def last_change_of_plan(playbook: Playbook) -> int:
    """The revision since which only aliases and settings have changed, which apply at once."""
    number, latest = playbook.revision, None
    for revision in playbook.revisions.filter(number__lte=number).iterator(chunk_size=5):
        if (content := content_of(revision)) is None:
            break
        tasks = tuple(replace(task, aliases=()) for task in content.plan.tasks)
        plan = replace(content.plan, tasks=tasks)
        if plan != (latest := latest or plan):
            break
        number = revision.number
    return number


def edits_between(before: Content, after: Content) -> list[str]:
    was, now = before.all_settings(), after.all_settings()
    edits = [f"{name}: {_from_to(was[name], now[name])}" for name in now if was[name] != now[name]]
    return edits + _task_edits(before.plan, after.plan)


def cells(task: Task) -> dict[str, object]:
    """A task's values, by column, as they are typed."""
    return {
        "name": task.name,
        "role": task.role,
        "duration": format_duration(task.duration_days, task.elapsed),
        "shortest": format_duration(task.shortest_days, task.elapsed),
        "predecessors": format_links(task.links),
        "soft links": list(task.soft_links),
        "days before target": task.lead_days,
        "float allowance": task.float_days,
        "aliases": list(task.aliases),
        "fixed length": task.fixed_length,
        "off site": task.off_site,
    }


def cell_edits(before: Task, after: Task) -> list[str]:
    was, now = cells(before), cells(after)
    return [f"{name} {_from_to(was[name], now[name])}" for name in now if was[name] != now[name]]


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def _task_edits(before: Plan, after: Plan) -> list[str]:
    old = {task.key: task for task in before.tasks}
    new = {task.key: task for task in after.tasks}
    edits = [ADDED.format(key=key) for key in new if key not in old]
    edits += [f"{key}: {e}" for key in new if key in old for e in cell_edits(old[key], new[key])]
    edits += [f"{key}: removed" for key in old if key not in new]
    if [key for key in old if key in new] != [key for key in new if key in old]:
        edits.append("Tasks reordered")
    return edits


def _from_to(was: object, now: object) -> str:
    return f"from {_shown(was)} to {_shown(now)}"


def _shown(value: object) -> str:
    text = as_text(value)
    return text if isinstance(value, bool) else f"“{text}”" if text else "nothing"
