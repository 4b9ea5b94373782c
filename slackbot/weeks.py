"""Released names."""

from reviews.messaging.weeks import *  # noqa: F403
