"""Released names."""

from reviews.reader.llm.prompt import *  # noqa: F403
