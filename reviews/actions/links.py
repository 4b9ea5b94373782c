"""Ending the links by which someone answers with no login."""

from django.db.models import F

from programmes.access import Action, AnyUser, require, writable_by_user
from programmes.models import Person, Programme
from reviews.queries.involvement import worked_on_by


def revoke_links(*, person: Person, actor: AnyUser | None = None) -> None:
    """End every link that has been sent to them. Their next email carries one that works."""
    require(actor, *revoking(person, actor))
    Person.objects.filter(pk=person.pk).update(link_version=F("link_version") + 1)


def revoking(person: Person, user: AnyUser | None) -> tuple[Action, Programme | None]:
    """The right that it takes: a manager's if they share a programme, or an administrator's."""
    shared = user and writable_by_user(user).filter(pk__in=worked_on_by(person)).first()
    return (Action.CHANGE, shared) if shared else (Action.REVOKE_LINKS, None)
