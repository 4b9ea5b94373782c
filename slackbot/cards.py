"""Keeping a posted card true when its questions are closed somewhere else, or reopen."""

import logging
from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from programmes.models import Person
from reviews.messaging.freshness import Overtaken, check_audience
from reviews.models import Delivery, Note, Outbox, Question
from reviews.queries.summaries import snapshot_now
from slackbot import client
from slackbot.client import NoClearAnswer, NotConnected, RateLimited, SlackTrouble
from slackbot.layouts import notes

logger = logging.getLogger(__name__)

FOLLOWED_FOR = timedelta(days=14)
# Slack allows about fifty updates a minute.
MOST_PER_PASS = 20
CARDS = (Delivery.Kind.REPLY, Delivery.Kind.QUESTIONS)


def redraw_stale() -> None:
    """A stale card misleads but records nothing wrong, so only passing trouble is tried again."""
    outbox, now = Outbox.load(), timezone.now()
    if not settings.SLACK_BOT_TOKEN or outbox.hold_reason or (outbox.paused_until_at or now) > now:
        return
    since = OuterRef("drawn_at")
    moved = Question.objects.filter(
        Q(answered_at__gt=since) | Q(opened_at__gt=since), note=OuterRef("note")
    )
    stale = _cards().alias(drawn_at=Coalesce("redrawn_at", "sent_at")).filter(Exists(moved))
    for card in stale.select_related("note__programme", "person")[:MOST_PER_PASS]:
        try:
            _redraw(card)
        except (RateLimited, NotConnected, NoClearAnswer):
            return
        except (SlackTrouble, Overtaken) as cause:
            logger.warning("The card of delivery %s was left as it is: %s", card.pk, cause)
        Delivery.objects.filter(pk=card.pk).update(redrawn_at=now)


def mark_redrawn(note: Note, person: Person) -> None:
    """Their click has redrawn it, perhaps at a later page, from which it should not jump back."""
    _cards().filter(Q(person=person) | Q(person=None), note=note).update(redrawn_at=timezone.now())


def is_exposed(note: Note) -> bool:
    """Its card went to a channel before the programme became confidential, so gets no news."""
    in_channel = note.deliveries.filter(person=None, posted_at__isnull=False)
    return note.programme.confidential and in_channel.exists()


def _cards() -> QuerySet[Delivery]:
    recent = Delivery.objects.filter(posted_at__gt=timezone.now() - FOLLOWED_FOR)
    return recent.filter(status=Delivery.Status.SENT, kind__in=CARDS).exclude(ts="")


def _redraw(card: Delivery) -> None:
    assert card.note is not None
    check_audience(card, card.note.programme)
    message = notes.reply(card.note, snapshot_now(card.note.programme))
    client.send("chat.update", channel=card.conversation, ts=card.ts, **message.as_json())
