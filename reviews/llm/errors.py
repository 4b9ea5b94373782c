"""Released names."""

from reviews.reader.llm.errors import *  # noqa: F403
