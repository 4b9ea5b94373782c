"""Released names."""

from reviews.reader.llm.providers import *  # noqa: F403
