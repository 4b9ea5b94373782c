"""Released names."""

from reviews.messaging.collect import *  # noqa: F403
from reviews.queries.summaries import BATCH_SIZE  # noqa: F401
from slackbot.replies import FOLLOWED_FOR as REPLIES_FOLLOWED_FOR  # noqa: F401
