"""Released names."""

from reviews.reader.llm.reader import *  # noqa: F403
