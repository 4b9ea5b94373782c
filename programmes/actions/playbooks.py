from dataclasses import fields

from django.db import transaction

from programmes.models import Person, Playbook, PlaybookRevision
from programmes.plans import playbook_plan, refuse_unusable, store_playbook_plan
from programmes.refusals import Refused, validate
from programmes.scheduling.plan import Plan, Task


class EditedMeanwhile(Refused):
    """Someone else saved the playbook after this copy of it was opened."""


@transaction.atomic
def save_playbook(*, playbook: Playbook, plan: Plan, author: Person | None) -> Playbook:
    """Save a new or edited playbook with these tasks. Its `revision` is the one that was opened."""
    before = Plan(())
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
    edits = _edits(before, playbook_plan(playbook))
    PlaybookRevision.objects.create(
        playbook=playbook, number=playbook.revision, author=author, edits=edits
    )
    return playbook


def _edits(before: Plan, after: Plan) -> list[str]:
    if not before.tasks:
        return [f"Created with {len(after.tasks)} tasks"]
    old = {task.key: task for task in before.tasks}
    edits = []
    for task in after.tasks:
        if (was := old.pop(task.key, None)) is None:
            edits.append(f"{task.key}: added")
        elif changed := [
            f.name for f in fields(Task) if getattr(was, f.name) != getattr(task, f.name)
        ]:
            edits.append(f"{task.key}: changed {', '.join(changed).replace('_', ' ')}")
    edits += [f"{key}: removed" for key in old]
    if before.end_key != after.end_key:
        edits.append(f"End task: {after.end_key or 'the last to finish'}")
    return edits
