"""The messages to a person that still stand, with only as much of each as they may see."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, replace

from django.utils import timezone

from openclose_site.personal.links import LIFETIME
from openclose_site.personal.scope import Scope, subject_in
from programmes.models import Programme
from reviews.messaging import routing
from reviews.messaging.briefing import brief_of
from reviews.messaging.briefs import Letter
from reviews.messaging.escalations import NEEDS_NO_ANSWER
from reviews.messaging.freshness import Overtaken, block_on
from reviews.models import Delivery
from reviews.rules import NoticeKind
from reviews.rules.told import ABOUT_THE_SLIP

Kind = Delivery.Kind

ENDS_WITH_ITS_TASK = (NoticeKind.UNCONFIRMED, NoticeKind.DEADLINE_NEAR, NoticeKind.BLOCKED)


@dataclass(frozen=True)
class Message:
    delivery: Delivery
    programme: Programme
    letter: Letter
    is_answered: bool

    @property
    def is_reply(self) -> bool:
        return self.delivery.kind == Kind.RELAY


def standing(scope: Scope, programme_id: int | None = None) -> list[Message]:
    """The newest on each subject, on one programme or on all."""
    return _newest([e for e in scope.messages if programme_id in (None, e.programme_id)], scope)


def standing_copies(
    scope: Scope, own: Sequence[Message], programme_id: int | None = None
) -> list[Message]:
    """A manager's copies, on the subjects of which none of their `own` messages stands."""
    sent = [each for each in scope.copies if programme_id in (None, each.programme_id)]
    taken, current = {_subject(each.delivery) for each in own}, []
    for delivery in sent:
        if (subject := _subject(delivery)) not in taken:
            taken.add(subject)
            current.append(_brought_up_to_date(delivery))
    return _newest(current, scope)


def thread_of(message: Message, messages: Sequence[Message]) -> list[Message]:
    """Those that one reply answers together, as it would in Slack."""
    about = message.delivery.escalation_id
    return [each for each in messages if about and each.delivery.escalation_id == about]


def _brought_up_to_date(delivery: Delivery) -> Delivery:
    """A manager gets no copy when a slip grows, so the first one stands for what has followed."""
    first = delivery.escalation
    assert first
    later = first.programme.escalations.filter(pk__gt=first.pk, kind__in=ABOUT_THE_SLIP)
    latest = later.last()
    if latest is None or first not in routing.followed_by(latest):
        return delivery
    current = copy(delivery)
    current.escalation = latest
    return current


def _newest(sent: Sequence[Delivery], scope: Scope) -> list[Message]:
    scope.load(each.programme_id for each in sent if each.programme_id)
    found: dict[Hashable, Message] = {}
    tried = set()
    for delivery in sent:
        subject = _subject(delivery)
        if subject not in found and (subject, delivery.kind) not in tried:
            tried.add((subject, delivery.kind))
            if _may_stand(delivery, scope) and (message := _as_it_stands(delivery, scope)):
                found[subject] = message
    return list(found.values())


def _subject(delivery: Delivery) -> Hashable:
    escalation = delivery.escalation
    if delivery.kind == Kind.RELAY:
        return delivery.pk
    if delivery.kind == Kind.BLOCK or escalation is None:
        return delivery.programme_id, Kind.BLOCK, subject_in(delivery)
    if escalation.kind in ABOUT_THE_SLIP:
        return delivery.programme_id, NoticeKind.SLIP
    return delivery.programme_id, escalation.kind, escalation.task


def _may_stand(delivery: Delivery, scope: Scope) -> bool:
    """A quick look, which spares wording a year's worth of messages only to find them overtaken."""
    assert delivery.programme_id
    snapshot, escalation = scope.snapshot(delivery.programme_id), delivery.escalation
    if snapshot.programme.status != Programme.Status.LIVE:
        return False
    if delivery.kind == Kind.RELAY:
        return delivery.created_at > timezone.now() - LIFETIME
    if delivery.kind == Kind.BLOCK or escalation is None:
        return block_on(subject_in(delivery), snapshot) is not None
    is_over = escalation.kind in ENDS_WITH_ITS_TASK and escalation.task in snapshot.state.done
    return not (is_over or escalation.kind in NEEDS_NO_ANSWER)


def _as_it_stands(delivery: Delivery, scope: Scope) -> Message | None:
    try:
        letter = brief_of(delivery)
    except Overtaken:
        return None
    assert isinstance(letter, Letter)
    assert delivery.programme
    if delivery.kind != Kind.RELAY:
        promise = delivery.escalation.promise if delivery.escalation else ""
        veil = scope.veil(delivery.programme.pk).knowing(promise)
        # Its parts are other people's notes, and the tasks that wait on it.
        letter = replace(letter, text=veil.over(letter.text), parts=())
    return Message(delivery, delivery.programme, letter, _is_answered(delivery))


def _is_answered(delivery: Delivery) -> bool:
    escalation = delivery.escalation
    if delivery.kind == Kind.BLOCK or escalation is None:
        return False  # It stands until the block has a date.
    if delivery.kind == Kind.RELAY:
        replies = escalation.deliveries.filter(kind=Kind.RELAY, note__author=delivery.person_id)
        return replies.filter(pk__gt=delivery.pk).exists()
    return routing.is_answered(delivery)
