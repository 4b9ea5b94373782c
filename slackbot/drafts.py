"""Asking a draft's writer which programme it is about, until they say or discard it."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from programmes.models import Person
from reviews.actions.changes import ENDED
from reviews.messaging import hours, outbox, routing
from reviews.models import Delivery, Medium
from slackbot import accounts
from slackbot.layouts.blocks import Message
from slackbot.layouts.drafts import which_programme
from slackbot.models import Draft

FIRST_REMINDER_WORKING_DAYS = 1
LATER_REMINDER_WORKING_DAYS = 5


def question(draft: Draft, *, is_reminder: bool = False) -> Message:
    """It offers only what its writer can still write on."""
    running = accounts.as_sender(draft.author).answerable.exclude(status__in=ENDED)
    found = running.in_bulk(draft.likely)
    likely = [found[pk] for pk in draft.likely if pk in found]
    return which_programme(draft, likely, is_reminder=is_reminder)


def ask(draft: Draft, response_url: str = "") -> None:
    _queue(draft, f"draft:{draft.pk}", response_url=response_url)
    outbox.wake()


def settle(draft: Draft) -> bool:
    """Stop asking. False if it had already been filed or discarded."""
    return bool(Draft.objects.waiting().filter(pk=draft.pk).update(settled_at=timezone.now()))


def remind() -> None:
    """Nobody else can see a draft, so only its writer can be chased for it."""
    now = timezone.now()
    due = Draft.objects.waiting().filter(remind_at__lte=now, author__is_active=True)
    for draft in due.select_related("author"):
        due_at = hours.next_working_moment(draft.author, hours.calendar_of(None), now)
        with transaction.atomic():
            _queue(draft, f"draft:{draft.pk}:{draft.remind_at:%Y%m%d%H%M}", due_at=due_at)
            next_at = _after(draft.author, LATER_REMINDER_WORKING_DAYS)
            Draft.objects.filter(pk=draft.pk).update(remind_at=next_at)


def is_reminder(draft: Draft, delivery: Delivery) -> bool:
    return delivery.key != f"draft:{draft.pk}"


def first_reminder_at(person: Person) -> datetime:
    return _after(person, FIRST_REMINDER_WORKING_DAYS)


def _after(person: Person, working_days: int) -> datetime:
    return hours.working_days_later(person, hours.calendar_of(None), timezone.now(), working_days)


@transaction.atomic
def _queue(draft: Draft, key: str, **fields: Any) -> None:
    if draft.ts and not draft.channel and "due_at" not in fields:
        fields["thread_ts"] = draft.thread_ts
    kind = Delivery.Kind.REMARK
    question = routing.queue(key, kind, person=draft.author, medium=Medium.SLACK, **fields)
    draft.questions.add(question)
