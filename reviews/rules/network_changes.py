"""Released names."""

from reviews.rules.network.changes import apply, without_dates  # noqa: F401
