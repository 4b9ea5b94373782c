from copy import copy

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.models import Person, Playbook, PlaybookRevision
from programmes.plans import refuse_unusable, store_playbook_plan
from programmes.refusals import Refused, validate
from programmes.revisions import content_now, content_of, edits_between
from programmes.scheduling.plan import Plan


class EditedMeanwhile(Refused):
    """Someone else saved the playbook after this copy of it was opened."""


@transaction.atomic
def save_playbook(
    *, playbook: Playbook, plan: Plan, author: Person | None, actor: Actor = None
) -> Playbook:
    """Save a new or edited playbook with these tasks. Its `revision` is the one that was opened."""
    require(actor, Action.EDIT_PLAYBOOK if playbook.pk else Action.ADD_PLAYBOOK)
    before = None
    if playbook.pk:
        stored = Playbook.objects.select_for_update().get(pk=playbook.pk)
        if stored.revision != playbook.revision:
            latest = stored.revisions.first()
            who = latest.author if latest and latest.author else "Someone else"
            raise EditedMeanwhile(f"{who} saved this playbook after you opened it.")
        before = content_now(stored)

    refuse_unusable(plan)
    playbook.method, playbook.end_key = plan.method.value, plan.end_key
    playbook.chain = None if plan.chain is None else list(plan.chain)
    playbook.revision += 1
    validate(playbook)
    playbook.save()
    store_playbook_plan(playbook, plan)
    after = content_now(playbook)
    PlaybookRevision.objects.create(
        playbook=playbook,
        number=playbook.revision,
        author=author,
        edits=edits_between(before, after) if before else [f"Created with {len(plan.tasks)} tasks"],
        content=after.as_json(),
    )
    return playbook


@transaction.atomic
def restore_revision(
    *, revision: PlaybookRevision, over: int, author: Person | None, actor: Actor = None
) -> Playbook:
    """Save an earlier revision as the next. `over` is the latest of which its restorer knew."""
    require(actor, Action.EDIT_PLAYBOOK)
    if (content := content_of(revision)) is None:
        raise Refused(f"Only the edits of revision {revision.number} were kept, not its tasks.")
    playbook = copy(revision.playbook)
    playbook.revision = over
    for name, value in content.settings.items():
        setattr(playbook, name, value)
    save_playbook(playbook=playbook, plan=content.plan, author=author, actor=actor)
    saved = playbook.revisions.get(number=playbook.revision)
    saved.edits.insert(0, f"Restored revision {revision.number}")
    saved.save(update_fields=["edits"])
    return playbook
