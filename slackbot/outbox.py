"""Released names."""

from programmes.models import Person
from reviews.messaging.outbox import *  # noqa: F403
from reviews.messaging.outbox import _claim_next  # noqa: F401
from slackbot import replies
from slackbot.layouts.blocks import Message

queue_reply = replies.queue_reply


def queue_remark(key: str, person: Person, message: Message) -> None:
    replies.queue_remark(key, person, message)
