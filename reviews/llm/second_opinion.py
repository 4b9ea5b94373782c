"""Released names."""

from reviews.reader.llm.second_opinion import *  # noqa: F403
