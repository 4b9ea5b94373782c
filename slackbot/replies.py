"""Queueing the answers to what was written in Slack."""

from datetime import timedelta

from django.utils import timezone

from programmes.models import Person, Programme
from reviews.messaging.outbox import wake
from reviews.messaging.routing import queue
from reviews.models import Delivery, Medium, Note
from slackbot.layouts.blocks import Message
from slackbot.layouts.notes import COULD_NOT_READ

FOLLOWED_FOR = timedelta(days=14)


def queue_reply(
    note: Note, *, response_url: str = "", thread_ts: str = "", channel: str = ""
) -> None:
    """Owe a note's writer the reply, which goes once the note has been read."""
    reply = Delivery(
        key=f"reply:{note.pk}",
        kind=Delivery.Kind.REPLY,
        medium=Medium.SLACK,
        person=None if channel else note.author,
        channel=channel,
        programme=note.programme,
        note=note,
        response_url=response_url,
        thread_ts=thread_ts,
    )
    Delivery.objects.bulk_create([reply], ignore_conflicts=True)
    if note.status != Note.Status.UNREAD:
        wake()


def queue_remark(key: str, to: Person | Programme, message: Message) -> None:
    """Owe a person, or a programme's channel, an answer that is already written."""
    in_channel = isinstance(to, Programme) and {"programme": to, "channel": to.slack_channel}
    defaults = {
        "kind": Delivery.Kind.REMARK,
        "medium": Medium.SLACK,
        **(in_channel or {"person": to}),
        "message": message.as_json(),
        "thread_ts": message.thread_ts,
    }
    if Delivery.objects.get_or_create(key=f"remark:{key}", defaults=defaults)[1]:
        wake()


def reply_again() -> None:
    """A writer who was told that their note could not be read hears when at last it has been."""
    recent = Delivery.objects.filter(posted_at__gt=timezone.now() - FOLLOWED_FOR)
    apologies = recent.filter(message__text__icontains=COULD_NOT_READ)
    for reply in apologies.filter(note__read_at__isnull=False):
        fields = ("person", "channel", "programme", "note", "thread_ts")
        same = {name: getattr(reply, name) for name in fields}
        queue(f"reply:{reply.note_id}:read", Delivery.Kind.REPLY, medium=Medium.SLACK, **same)


def reply_privately() -> None:
    """A reply that cannot go to the channel in which its note was written goes to the writer."""
    unsent = Delivery.objects.filter(
        kind=Delivery.Kind.REPLY,
        status__in=[Delivery.Status.FAILED, Delivery.Status.WITHDRAWN],
        created_at__gt=timezone.now() - FOLLOWED_FOR,
        person=None,
    )
    for key, note, programme, author in unsent.values_list(
        "key", "note", "programme", "note__author"
    ):
        fields = {"person_id": author, "programme_id": programme, "note_id": note}
        queue(f"{key}:privately", Delivery.Kind.REPLY, medium=Medium.SLACK, **fields)
