from django.db import transaction
from django.utils.text import capfirst

from programmes.access import Action, Actor, require
from programmes.formats.spelling import format_duration, format_links
from programmes.models import Person, Playbook, PlaybookRevision
from programmes.plans import playbook_plan, refuse_unusable, store_playbook_plan
from programmes.refusals import Refused, validate
from programmes.scheduling.plan import Plan, Task


class EditedMeanwhile(Refused):
    """Someone else saved the playbook after this copy of it was opened."""


@transaction.atomic
def save_playbook(
    *, playbook: Playbook, plan: Plan, author: Person | None, actor: Actor = None
) -> Playbook:
    """Save a new or edited playbook with these tasks. Its `revision` is the one that was opened."""
    require(actor, Action.EDIT_PLAYBOOK if playbook.pk else Action.ADD_PLAYBOOK)
    stored, before = None, Plan(())
    if playbook.pk:
        stored = Playbook.objects.select_for_update().get(pk=playbook.pk)
        if stored.revision != playbook.revision:
            latest = stored.revisions.first()
            who = latest.author if latest and latest.author else "Someone else"
            raise EditedMeanwhile(f"{who} saved this playbook after you opened it.")
        before = playbook_plan(stored)

    refuse_unusable(plan)
    playbook.method, playbook.end_key = plan.method.value, plan.end_key
    playbook.chain = None if plan.chain is None else list(plan.chain)
    playbook.revision += 1
    validate(playbook)
    playbook.save()
    store_playbook_plan(playbook, plan)
    edits = [f"Created with {len(plan.tasks)} tasks"]
    if stored:
        edits = _setting_edits(stored, playbook) + _task_edits(before, playbook_plan(playbook))
    PlaybookRevision.objects.create(
        playbook=playbook, number=playbook.revision, author=author, edits=edits
    )
    return playbook


def _setting_edits(before: Playbook, after: Playbook) -> list[str]:
    return [
        f"{capfirst(field.verbose_name)}: {_from_to(was, now)}"
        for field in Playbook._meta.fields
        if field.editable
        and (was := getattr(before, field.name)) != (now := getattr(after, field.name))
    ]


def _task_edits(before: Plan, after: Plan) -> list[str]:
    old = {task.key: _cells(task) for task in before.tasks}
    new = {task.key: _cells(task) for task in after.tasks}
    edits = [f"{key}: added" for key in new if key not in old]
    edits += [
        f"{key}: {column} {_from_to(old[key][column], value)}"
        for key, cells in new.items()
        for column, value in cells.items()
        if key in old and old[key][column] != value
    ]
    edits += [f"{key}: removed" for key in old if key not in new]
    if [key for key in old if key in new] != [key for key in new if key in old]:
        edits.append("Tasks reordered")
    return edits


def _cells(task: Task) -> dict[str, object]:
    return {
        "name": task.name,
        "role": task.role,
        "duration": format_duration(task.duration_days, task.elapsed),
        "predecessors": format_links(task.links),
        "days before target": task.lead_days,
        "float allowance": task.float_days,
        "aliases": list(task.aliases),
        "fixed length": task.fixed_length,
        "off site": task.off_site,
    }


def _from_to(was: object, now: object) -> str:
    return f"from {_shown(was)} to {_shown(now)}"


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    return f"“{text}”" if text else "nothing"
