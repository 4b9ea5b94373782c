"""Emailing a new link to someone whose own has expired."""

from datetime import timedelta

from django.utils import timezone

from programmes.models import Person
from programmes.refusals import Refused
from reviews.messaging import channels, outbox, routing
from reviews.models import Delivery, Medium

MOST_A_DAY = 3
LEAST_GAP = timedelta(minutes=15)


def why_not(person: Person) -> str:
    """Why no new link can be emailed to them, or ""."""
    if (email := channels.for_links()) is None:
        return "Email is not set up here, so a new one cannot be sent. Ask the programme's manager."
    if email.problem_with(person):
        return "A new one cannot be emailed to you. Ask the programme's manager."
    return ""


def email_new_link(person: Person) -> None:
    """Anyone who has an old link can ask, so it must not be a way to flood a mailbox."""
    if cause := why_not(person):
        raise Refused(cause)
    now, asked = timezone.now(), person.deliveries.filter(kind=Delivery.Kind.LINK)
    # Counted first, so that two requests at once either share a key or see each other.
    key = f"link:{person.pk}:{asked.count() + 1}"
    if asked.filter(created_at__gt=now - LEAST_GAP).exists():
        return
    if asked.filter(created_at__gt=now - timedelta(days=1)).count() >= MOST_A_DAY:
        raise Refused(
            f"A new one has been asked for {MOST_A_DAY} times in the past day, so no more are "
            "sent for now. Look in your junk folder, or ask the programme's manager."
        )
    routing.queue(key, Delivery.Kind.LINK, person=person, medium=Medium.EMAIL)
    outbox.wake()
