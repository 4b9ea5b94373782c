"""Released names."""

from reviews.messaging.claims import LeaseLost, lease  # noqa: F401
from reviews.messaging.sending import *  # noqa: F403
from slackbot.channel import CLOCK_SKEW, RESPONSE_URL_LIFE, SlackChannel  # noqa: F401

MAX_LOST_POSTS = SlackChannel.most_lost_posts
