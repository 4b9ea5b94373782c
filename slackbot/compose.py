"""Released names."""

from reviews.messaging.briefing import brief_of
from reviews.messaging.freshness import ChangedHands, NotAMember, Overtaken  # noqa: F401
from reviews.models import Delivery
from slackbot.layouts.blocks import Message
from slackbot.wording import message_for


def compose(delivery: Delivery) -> Message:
    return message_for(delivery, brief_of(delivery))
