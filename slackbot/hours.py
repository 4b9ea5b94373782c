"""Released names."""

from reviews.messaging.hours import *  # noqa: F403
