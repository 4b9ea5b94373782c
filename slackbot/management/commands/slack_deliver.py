"""Released names."""

from reviews.management.commands.deliver import *  # noqa: F403
