"""Programmes as `reviews.splitting` takes them."""

from django.db.models import Q, QuerySet

from programmes.models import Person, PlaybookTask, Programme, Task
from reviews.actions.changes import ENDED
from reviews.models import Change
from reviews.rules import Kind
from reviews.splitting.names import Store
from reviews.splitting.words import words_of

FIELDS = ("pk", "reference", "store", "confidential", "status")


def stores_of(programmes: QuerySet[Programme]) -> list[Store]:
    return [_store(*row) for row in programmes.values_list(*FIELDS)]


def secrets_known_to(person: Person) -> QuerySet[Programme]:
    """The confidential programmes on which they own a task. They know of them, member or not."""
    planned = Task.objects.filter(owner=person, baseline__is_current=True)
    handed_over = Change.objects.filter(
        person=person, kind=Kind.PLAN_AMENDED, status=Change.Status.ACCEPTED
    )
    return Programme.objects.filter(
        Q(pk__in=planned.values("baseline__programme")) | Q(pk__in=handed_over.values("programme")),
        confidential=True,
    )


def store_of(programme: Programme) -> Store:
    return _store(*(getattr(programme, field) for field in FIELDS))


def plan_words(store: Store) -> set[str]:
    """The words of its tasks' ids, names, aliases and owners."""
    tasks = Task.objects.filter(baseline__programme=store.id, baseline__is_current=True)
    aliases = PlaybookTask.objects.filter(playbook__programmes=store.id).values_list("aliases")
    texts = [text for row in tasks.values_list("key", "name", "owner__name") for text in row]
    texts += [alias for (row,) in aliases for alias in row]
    return set(words_of(" ".join(set(filter(None, texts)))))


def _store(pk: int, reference: str, name: str, confidential: bool, status: str) -> Store:
    return Store(pk, reference, name, confidential, status not in ENDED)
