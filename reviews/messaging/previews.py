"""A message as staff see it."""

from django.utils.html import escape
from django.utils.safestring import SafeString

from reviews.messaging import channels
from reviews.messaging.briefing import brief_of
from reviews.messaging.freshness import Overtaken
from reviews.models import Delivery


def preview(delivery: Delivery) -> SafeString:
    """What was sent or, if it has not been, what would be sent now."""
    if delivery.sent_at:
        return channels.channel_of(delivery).preview(delivery, None)
    channel = next(iter(channels.routes_for(delivery)), channels.channel_of(delivery))
    try:
        return channel.preview(delivery, brief_of(delivery))
    except Overtaken as news:
        return escape(f"It would not be sent now. {news}")
