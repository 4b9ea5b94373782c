"""Released names."""

from reviews.messaging.collect import *  # noqa: F403
