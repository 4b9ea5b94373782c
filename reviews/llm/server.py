"""Released names."""

from reviews.reader.llm.server import *  # noqa: F403
