"""Released names."""

from reviews.rules.network.silence import overdue  # noqa: F401
