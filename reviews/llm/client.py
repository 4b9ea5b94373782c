"""Released names."""

from reviews.reader.llm.client import *  # noqa: F403
