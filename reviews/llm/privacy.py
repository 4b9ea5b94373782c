"""Released names."""

from reviews.reader.llm.privacy import *  # noqa: F403
