"""Learning what a company's site teams call its tasks."""

import re
from dataclasses import replace
from itertools import chain

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.playbooks import save_playbook
from programmes.models import Person, Playbook, Programme
from programmes.plans import playbook_plan
from programmes.refusals import Refused
from reviews.models import AliasSuggestion

MAX_ALIAS_LENGTH = 100


def suggest_alias(*, programme: Programme, task: str, words: str) -> AliasSuggestion | None:
    """Offer staff the writer's words for a task, unless the playbook already knows them."""
    words = " ".join(words.lower().split())
    row = programme.playbook and programme.playbook.tasks.filter(key=task).first()
    if not row or not 0 < len(words) <= MAX_ALIAS_LENGTH:
        return None
    if programme.confidential and _gives_away(programme, words):
        return None
    # Another task's id or name is no alias: the writer picked the wrong task, not a new word.
    titles = chain.from_iterable(row.playbook.tasks.values_list("key", "name"))
    if words in {known.lower() for known in (*titles, *row.aliases)}:
        return None
    return AliasSuggestion.objects.get_or_create(playbook=row.playbook, task=task, words=words)[0]


@transaction.atomic
def accept_alias(*, suggestion: AliasSuggestion, person: Person, actor: Actor = None) -> None:
    require(actor, Action.DECIDE_ALIAS)
    playbook = Playbook.objects.select_for_update().get(pk=suggestion.playbook_id)
    plan = playbook_plan(playbook)
    if (task := plan.task(suggestion.task)) is None:
        raise Refused(f"The playbook no longer has a task {suggestion.task}.")
    if suggestion.words not in task.aliases:
        learnt = replace(task, aliases=(*task.aliases, suggestion.words))
        tasks = tuple(learnt if each is task else each for each in plan.tasks)
        save_playbook(playbook=playbook, plan=replace(plan, tasks=tasks), author=person)
    suggestion.status = AliasSuggestion.Status.ACCEPTED
    suggestion.save(update_fields=["status"])


def dismiss_alias(*, suggestion: AliasSuggestion, actor: Actor = None) -> None:
    require(actor, Action.DECIDE_ALIAS)
    waiting = AliasSuggestion.objects.filter(status=AliasSuggestion.Status.WAITING)
    waiting.filter(pk=suggestion.pk).update(status=AliasSuggestion.Status.DISMISSED)


def _gives_away(programme: Programme, words: str) -> bool:
    """Suggestions and aliases are shown to staff who may not know which stores are closing."""
    names = f"{programme.store} {programme.region} {programme.reference}".lower()
    return not set(re.findall(r"\w{3,}", names)).isdisjoint(re.findall(r"\w+", words))
