"""Released names."""

from reviews.reader.llm.checks import *  # noqa: F403
