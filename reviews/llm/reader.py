"""Released names."""

from reviews.reader.llm.reader import *  # noqa: F403
from reviews.reader.pipeline import has_prose as has_prose
