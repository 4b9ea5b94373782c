"""Released names."""

from reviews.messaging.routing import *  # noqa: F403
