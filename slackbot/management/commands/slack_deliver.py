"""Released names."""

from reviews.management.commands.deliver import Command  # noqa: F401
