"""A message that goes the way that an escalation would, to show that one could."""

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.models import Person
from programmes.refusals import Refused
from reviews.messaging import channels, outbox, routing
from reviews.models import Delivery
from reviews.models.deliveries import UNFINISHED


@transaction.atomic
def send_test_message(*, person: Person, medium: str, actor: Actor = None) -> Delivery:
    """By that medium alone, at any hour. One that is still on its way is tried again instead."""
    require(actor, Action.SEND_TEST)
    if medium not in {channel.medium for channel in channels.set_up()}:
        raise Refused(f"{medium.capitalize()} is not set up, so nothing can be sent by it.")
    if not person.is_active:
        raise Refused(f"{person} has left.")
    earlier = person.deliveries.filter(kind=Delivery.Kind.TEST, medium=medium)
    # Counted first, so that two requests at once either share a key or see each other.
    key = f"test:{person.pk}:{medium}:{earlier.count() + 1}"
    if waiting := earlier.filter(status__in=UNFINISHED).first():
        outbox.retry(delivery=waiting, actor=actor)
        return waiting
    delivery = routing.queue(key, Delivery.Kind.TEST, person=person, medium=medium)
    outbox.wake()
    return delivery
