"""Released names."""

from reviews.messaging.outbox import *  # noqa: F403
from reviews.messaging.outbox import _claim_next  # noqa: F401
from slackbot.replies import queue_remark, queue_reply  # noqa: F401
