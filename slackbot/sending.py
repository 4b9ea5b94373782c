"""One try at one claimed delivery. No transaction is open while Slack is being called.

Slack has no idempotency key. So `posted_at` is written before each post, and a delivery that has
one is looked for in the conversation's history before it is ever posted again.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from slackbot import accounts, client, hours, routing
from slackbot.client import (
    BadRecipient,
    NeedsOperator,
    NoClearAnswer,
    RateLimited,
    Rejected,
    SlackTrouble,
)
from slackbot.compose import ChangedHands, NotAMember, compose
from slackbot.freshness import Overtaken
from slackbot.layouts.blocks import Message
from slackbot.models import Delivery, Outbox

logger = logging.getLogger(__name__)

Status, Role = Delivery.Status, Delivery.Role

FIRST_BACK_OFF, LONGEST_BACK_OFF = timedelta(seconds=5), timedelta(minutes=15)
# With the back-off, this outlasts about six hours in which Slack fails every post.
MAX_LOST_POSTS = 30
MAX_CRASHES = 5
# How far Slack's clock may be behind ours.
CLOCK_SKEW = timedelta(minutes=10)
# Slack honours a response URL for thirty minutes.
RESPONSE_URL_LIFE = timedelta(minutes=29)
ANSWERS = (Delivery.Kind.REPLY, Delivery.Kind.REMARK)


class LeaseLost(Exception):
    """Another worker has taken the delivery over."""


def lease() -> timedelta:
    """Long enough for a post to arrive or time out, and then to show in the history."""
    return timedelta(seconds=3 * settings.SLACK_TIMEOUT_SECONDS)


def attempt(delivery: Delivery) -> SlackTrouble | None:
    """Send, settle, postpone or withdraw a claimed delivery. Gives any trouble with Slack."""
    try:
        try:
            _advance(delivery)
        except Overtaken as news:
            _withdraw(delivery, news)
        except SlackTrouble as trouble:
            _suffer(delivery, trouble)
            return trouble
    except LeaseLost:
        logger.warning("Delivery %s was taken over by another worker", delivery.pk)
    except Exception as error:  # One message that cannot be written must hold up no other.
        logger.exception("Delivery %s failed", delivery.pk)
        _survive(delivery, error)
    return None


def _advance(delivery: Delivery) -> None:
    if delivery.posted_at and not _is_known_lost(delivery, delivery.posted_at):
        return
    message, now = compose(delivery), timezone.now()
    if delivery.person and delivery.kind not in ANSWERS:
        calendar = hours.calendar_of(delivery.programme)
        start_at = hours.next_working_moment(delivery.person, calendar, now)
        if start_at > now:
            reason = f"It is outside the working hours of {delivery.person}."
            _save(delivery, status=Status.WAITING, reason=reason, due_at=start_at, setbacks=0)
            return
    if not (delivery.response_url and _answered_in_place(delivery, message)):
        _post(delivery, message)


def _is_known_lost(delivery: Delivery, posted_at: datetime) -> bool:
    """Settle a post that may have arrived. False if it did, or if it is too soon to say."""
    # Taken before the look: only a look that begins after the wait shows that the post is lost.
    has_waited = timezone.now() >= posted_at + lease()
    ts = client.find_post(
        delivery.conversation,
        str(delivery.marker),
        thread_ts=delivery.thread_ts,
        since=(posted_at - CLOCK_SKEW).timestamp(),
    )
    if ts:
        _mark_sent(delivery, ts, posted_at)
        return False
    if not has_waited:
        reason = "It may have been posted, but does not show in the conversation yet."
        _save(delivery, status=Status.UNCERTAIN, reason=reason, due_at=posted_at + lease())
        return False
    _save(delivery, posted_at=None, lost_posts=delivery.lost_posts + 1)
    if delivery.lost_posts >= MAX_LOST_POSTS:
        raise Rejected(f"it was posted {MAX_LOST_POSTS} times and never arrived")
    return True


def _answered_in_place(delivery: Delivery, message: Message) -> bool:
    """Use the response URL, once. Failing that, a direct message is surer than a second try."""
    url = delivery.response_url
    _save(delivery, response_url="", message=message.as_json(), due_at=timezone.now() + lease())
    if timezone.now() > delivery.created_at + RESPONSE_URL_LIFE:
        return False
    try:
        client.respond(url, message.as_response())
    except SlackTrouble as trouble:
        logger.warning("Delivery %s goes by direct message: %s", delivery.pk, trouble)
        return False
    now = timezone.now()
    _mark_sent(delivery, "", now, posted_at=now)
    return True


def _post(delivery: Delivery, message: Message) -> None:
    person = delivery.person
    conversation = accounts.conversation_with(person) if person else delivery.channel
    now = timezone.now()
    _save(
        delivery,
        posted_at=now,
        due_at=now + lease(),
        conversation=conversation,
        thread_ts=message.thread_ts,
        message=message.as_json(),
    )
    try:
        posted = client.send(
            "chat.postMessage",
            channel=conversation,
            thread_ts=message.thread_ts or None,
            unfurl_links=False,
            unfurl_media=False,
            metadata={"event_type": "openclose", "event_payload": {"marker": str(delivery.marker)}},
            **message.as_json(),
        )
    except SlackTrouble as trouble:
        if isinstance(trouble, NoClearAnswer):
            raise
        _save(delivery, posted_at=None)
        if not (isinstance(trouble, Rejected) and message.blocks):
            raise
        logger.warning("Delivery %s goes as plain text: %s", delivery.pk, trouble)
        _post(delivery, Message(message.text, thread_ts=message.thread_ts))
    else:
        conversation = posted["channel"] or conversation
        _mark_sent(delivery, posted["ts"] or "", now, conversation=conversation)


def _mark_sent(delivery: Delivery, ts: str, sent_at: datetime, **fields: object) -> None:
    escalation, person = delivery.escalation, delivery.person
    is_chased = delivery.role in (Role.OWNER, Role.DEPUTY)
    if is_chased and escalation and person and escalation.kind in routing.CHASED:
        calendar = hours.calendar_of(delivery.programme)
        fields["pass_on_at"] = hours.answer_due_at(person, calendar, sent_at)
    _save(delivery, status=Status.SENT, reason="", ts=ts, sent_at=sent_at, setbacks=0, **fields)


@transaction.atomic
def _withdraw(delivery: Delivery, news: Overtaken) -> None:
    programme, escalation, person = delivery.programme, delivery.escalation, delivery.person
    dormant_since_at = programme.updated_at if programme and news.for_now else None
    _save(delivery, status=Status.WITHDRAWN, reason=str(news), dormant_since_at=dormant_since_at)
    if not (escalation and person and delivery.role != Role.COPY):
        return
    if isinstance(news, ChangedHands):
        routing.hand_to(escalation, delivery.role, news.successor, delivery.passed_because)
    elif isinstance(news, NotAMember):
        why = f"{person} is not a member of this confidential programme, and has not been told."
        routing.pass_on(escalation, person, why, to_deputy=False)


def _suffer(delivery: Delivery, trouble: SlackTrouble) -> None:
    now = timezone.now()
    # Channels are optional, so a scope that only they need holds up nothing else.
    only_channels = delivery.channel and delivery.posted_at and trouble.code == "missing_scope"
    if isinstance(trouble, BadRecipient | Rejected) or only_channels:
        _fail(delivery, trouble)
    elif isinstance(trouble, NeedsOperator):
        Outbox.record(hold_reason=f"Slack messages are held because {trouble}. Run slack_check.")
        _postpone(delivery, f"It is held because {trouble}.", now)
    elif isinstance(trouble, RateLimited):
        Outbox.record(paused_until_at=now + timedelta(seconds=trouble.seconds))
        _postpone(delivery, f"{trouble}.", now + timedelta(seconds=trouble.seconds))
    elif delivery.posted_at:
        # The first look in the history is made at once, and usually settles it.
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
def _fail(delivery: Delivery, trouble: SlackTrouble) -> None:
    escalation, person = delivery.escalation, delivery.person
    reason, address = f"It did not reach {delivery.recipient}: {trouble}.", ""
    if delivery.posted_at:
        reason = f"Whether it reached {delivery.recipient} cannot be told: {trouble}."
    elif person and isinstance(trouble, BadRecipient):
        address = accounts.address_of(person)
        accounts.record_problem(person, str(trouble))
    _save(delivery, status=Status.FAILED, reason=reason, failed_address=address)
    if escalation and person and delivery.role != Role.COPY:
        routing.pass_on(escalation, person, f"{person} could not be reached: {trouble}.")


def _postpone(delivery: Delivery, reason: str, due_at: datetime) -> None:
    status = Status.UNCERTAIN if delivery.posted_at else Status.WAITING
    _save(delivery, status=status, reason=reason, due_at=due_at, setbacks=delivery.setbacks + 1)


def _back_off(delivery: Delivery) -> timedelta:
    return min(FIRST_BACK_OFF * 2 ** min(delivery.setbacks, 10), LONGEST_BACK_OFF)


def _save(delivery: Delivery, **fields: object) -> None:
    """Write to the row only while this worker's claim on it is the latest."""
    if not Delivery.objects.filter(pk=delivery.pk, claims=delivery.claims).update(**fields):
        raise LeaseLost
    for name, value in fields.items():
        setattr(delivery, name, value)
