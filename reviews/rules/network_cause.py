"""Released names."""

from reviews.rules.network.cause import Blame, blame, hindsight  # noqa: F401
