"""Sending and ending the links by which someone answers with no login."""

from django.db.models import F

from programmes.access import Action, AnyUser, require, writable_by_user
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.messaging import channels, outbox, routing
from reviews.models import Delivery, Medium
from reviews.queries.involvement import worked_on_by


def send_link(*, person: Person, actor: AnyUser | None = None) -> None:
    """Email them their link. It is signed as it is sent, so one that is waiting will do."""
    require(actor, *revoking(person, actor))
    if (email := channels.for_links()) is None:
        raise Refused("A link can be sent only once EMAIL_URL and OPENCLOSE_SITE_URL are set.")
    if problem := email.problem_with(person):
        raise Refused(f"{person} cannot be emailed: {problem}.")
    sent = person.deliveries.filter(kind=Delivery.Kind.LINK)
    key = f"link:{person.pk}:{sent.count() + 1}"
    if not sent.filter(status=Delivery.Status.WAITING).exists():
        routing.queue(key, Delivery.Kind.LINK, person=person, medium=Medium.EMAIL)
    outbox.wake()


def revoke_links(*, person: Person, actor: AnyUser | None = None) -> None:
    """End every link that has been sent to them. Their next email carries one that works."""
    require(actor, *revoking(person, actor))
    Person.objects.filter(pk=person.pk).update(link_version=F("link_version") + 1)


def revoking(person: Person, user: AnyUser | None) -> tuple[Action, Programme | None]:
    """The right that it takes: a manager's if they share a programme, or an administrator's."""
    shared = user and writable_by_user(user).filter(pk__in=worked_on_by(person)).first()
    return (Action.CHANGE, shared) if shared else (Action.REVOKE_LINKS, None)
