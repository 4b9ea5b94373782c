"""Review extracts: one programme at one review, as text. See docs/extracts.md."""

from reviews.extracts.extract import Entry, Extract, ExtractError
from reviews.extracts.parse import parse_extract
from reviews.extracts.weeks import news, read_entries, replay

__all__ = ["Entry", "Extract", "ExtractError", "news", "parse_extract", "read_entries", "replay"]
