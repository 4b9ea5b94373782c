"""One try at one claimed delivery. No transaction is open while a server is being called.

Neither Slack nor SMTP has an idempotency key. So `posted_at` is written before each post, and a
delivery that has one is looked for, where its channel can look, before it is ever posted again.
"""

import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from reviews.messaging import channels, hours, routing
from reviews.messaging.briefing import brief_of
from reviews.messaging.briefs import ASSUMED_JSON, Brief, CheckIn
from reviews.messaging.channels import Channel
from reviews.messaging.claims import LeaseLost, save
from reviews.messaging.freshness import ChangedHands, NotAMember, Overtaken
from reviews.messaging.queries import address_of
from reviews.messaging.troubles import (
    BadRecipient,
    Denied,
    NeedsOperator,
    RateLimited,
    Rejected,
    Trouble,
)
from reviews.models import Delivery, Medium, Outbox
from reviews.models.deliveries import ANSWERS, HOLDERS

logger = logging.getLogger(__name__)

Status = Delivery.Status

FIRST_BACK_OFF, LONGEST_BACK_OFF = timedelta(seconds=5), timedelta(minutes=15)
MAX_CRASHES = 5


def attempt(delivery: Delivery, closed: Collection[str] = ()) -> Trouble | None:
    """Send, settle, postpone or withdraw a claimed delivery, and give any trouble that it met.

    One that turns out to need a medium which is `closed` goes back in the queue.
    """
    try:
        try:
            _advance(delivery, closed)
        except Overtaken as news:
            _withdraw(delivery, news)
        except Trouble as trouble:
            _suffer(delivery, trouble)
            return trouble
    except LeaseLost:
        logger.warning("Delivery %s was taken over by another worker", delivery.pk)
    except Exception as error:  # One message that cannot be written must hold up no other.
        logger.exception("Delivery %s failed", delivery.pk)
        _survive(delivery, error)
    return None


def _advance(delivery: Delivery, closed: Collection[str]) -> None:
    if not (routes := channels.routes_for(delivery)):
        cause = f"{channels.channel_of(delivery).medium.label} is not set up"
        raise Rejected(cause) if delivery.posted_at else Overtaken(f"{cause}.")
    if delivery.posted_at and not _is_known_lost(delivery, routes[0], delivery.posted_at):
        return
    brief, now = brief_of(delivery), timezone.now()
    if delivery.person and not delivery.person.is_active:
        if delivery.role in HOLDERS:
            raise BadRecipient("they have left")  # So that it is passed on.
        raise Overtaken(f"{delivery.person} has left.")
    if delivery.person and delivery.kind not in ANSWERS:
        calendar = hours.calendar_of(delivery.programme)
        start_at = hours.next_working_moment(delivery.person, calendar, now)
        if start_at > now:
            reason = f"It is outside the working hours of {delivery.person}."
            save(delivery, status=Status.WAITING, reason=reason, due_at=start_at, setbacks=0)
            return
    if isinstance(brief, CheckIn):
        shown = [row.assumption for row in brief.rows]
        save(delivery, assumed=ASSUMED_JSON.dump_python(shown, mode="json"))
    _send(delivery, brief, routes, closed)


def _send(
    delivery: Delivery, brief: Brief, routes: Sequence[Channel], closed: Collection[str]
) -> None:
    """By the first channel that can reach the recipient."""
    refusals = []
    for channel in routes:
        save(delivery, medium=channel.medium)
        if channel.medium in closed:
            reason = f"It is waiting for {channel.medium.label}."
            save(delivery, status=Status.WAITING, reason=reason, due_at=timezone.now())
            return
        try:
            ts = channel.send(delivery, brief)
        except (BadRecipient, Denied) as trouble:
            if isinstance(trouble, Denied) and not _others_get_through(delivery):
                raise
            refusals.append(str(trouble))
        else:
            _mark_sent(delivery, ts, delivery.posted_at or timezone.now())
            return
    raise BadRecipient(", and ".join(dict.fromkeys(refusals)))


def _others_get_through(delivery: Delivery) -> bool:
    """Whether its channel, which has denied it before, has been taking other messages."""
    others = Delivery.objects.filter(medium=delivery.medium, status=Status.SENT)
    return delivery.setbacks > 0 and others.filter(posted_at__gte=delivery.created_at).exists()


def _is_known_lost(delivery: Delivery, channel: Channel, posted_at: datetime) -> bool:
    """Settle a post that may have arrived. False if it did, or if it is too soon to say."""
    shown_at = posted_at + channel.time_to_show()
    # Taken before the look: only a look that begins after the wait shows that the post is lost.
    has_waited = timezone.now() >= shown_at
    if ts := channel.find(delivery, posted_at):
        _mark_sent(delivery, ts, posted_at)
        return False
    if not has_waited:
        reason = "It may have been posted, but does not show in the conversation yet."
        save(delivery, status=Status.UNCERTAIN, reason=reason, due_at=shown_at)
        return False
    if (posts := delivery.lost_posts + 1) >= channel.most_lost_posts:
        raise Rejected(f"it was sent {posts} times, and never confirmed")
    save(delivery, posted_at=None, lost_posts=posts)
    return True


def _mark_sent(delivery: Delivery, ts: str, sent_at: datetime) -> None:
    save(
        delivery,
        status=Status.SENT,
        reason="",
        ts=ts,
        posted_at=sent_at,
        sent_at=sent_at,
        setbacks=0,
        pass_on_at=routing.answer_due_at(delivery, sent_at),
    )


@transaction.atomic
def _withdraw(delivery: Delivery, news: Overtaken) -> None:
    programme, escalation, person = delivery.programme, delivery.escalation, delivery.person
    dormant_since_at = programme.updated_at if programme and news.for_now else None
    save(delivery, status=Status.WITHDRAWN, reason=str(news), dormant_since_at=dormant_since_at)
    if isinstance(news, NotAMember) and delivery.kind == Delivery.Kind.LAPSED:
        routing.go_to_the_next(delivery, str(news))
    if not (escalation and person and delivery.role in HOLDERS):
        return
    if isinstance(news, ChangedHands):
        routing.hand_to(escalation, delivery.role, news.successor, delivery.passed_because)
    elif isinstance(news, NotAMember):
        why = f"{person} is not a member of this confidential programme, and has not been told."
        routing.pass_on(escalation, person, why, to_deputy=False)


def _suffer(delivery: Delivery, trouble: Trouble) -> None:
    now, channel = timezone.now(), channels.channel_of(delivery)
    is_unreadable = isinstance(trouble, Denied) and delivery.posted_at
    if isinstance(trouble, BadRecipient | Rejected) or (
        is_unreadable and _others_get_through(delivery)
    ):
        _fail(delivery, trouble)
    elif isinstance(trouble, NeedsOperator):
        reason = f"{channel.medium.label} messages are held because {trouble}. {channel.remedy}"
        Outbox.record(channel.medium, hold_reason=reason)
        _postpone(delivery, f"It is held because {trouble}.", now)
    elif isinstance(trouble, RateLimited):
        until_at = now + timedelta(seconds=trouble.seconds)
        Outbox.record(channel.medium, paused_until_at=until_at)
        _postpone(delivery, f"{trouble}.", until_at)
    elif delivery.posted_at:
        # The first look for it is made at once, and usually settles it.
        wait = _back_off(delivery) if delivery.setbacks else timedelta()
        _postpone(delivery, f"It may have been posted: {trouble}.", now + wait)
    else:
        _postpone(delivery, f"It will be tried again: {trouble}.", now + _back_off(delivery))


def _survive(delivery: Delivery, error: Exception) -> None:
    with suppress(LeaseLost):
        cause = f"it could not be prepared ({type(error).__name__})"
        if delivery.setbacks + 1 >= MAX_CRASHES:
            _fail(delivery, Rejected(cause))
        else:
            due_at = timezone.now() + _back_off(delivery)
            _postpone(delivery, f"It will be tried again: {cause}.", due_at)


@transaction.atomic
def _fail(delivery: Delivery, trouble: Trouble) -> None:
    person = delivery.person
    reason, address = f"It did not reach {delivery.recipient}: {trouble}.", ""
    if delivery.posted_at or (delivery.lost_posts and delivery.medium == Medium.EMAIL):
        reason = f"Whether it reached {delivery.recipient} cannot be told: {trouble}."
    if person and person.is_active and isinstance(trouble, BadRecipient) and not delivery.posted_at:
        address = address_of(person)
    save(delivery, status=Status.FAILED, reason=reason, failed_address=address)
    routing.go_to_the_next(delivery, f"{person} could not be reached: {trouble}.")


def _postpone(delivery: Delivery, reason: str, due_at: datetime) -> None:
    status = Status.UNCERTAIN if delivery.posted_at else Status.WAITING
    save(delivery, status=status, reason=reason, due_at=due_at, setbacks=delivery.setbacks + 1)


def _back_off(delivery: Delivery) -> timedelta:
    return min(FIRST_BACK_OFF * 2 ** min(delivery.setbacks, 10), LONGEST_BACK_OFF)
