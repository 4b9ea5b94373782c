"""The word pieces that the sentence model reads, each with its place in the note."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reviews.reader.text import Span

_TOKEN = re.compile(r"[^\W_]+|\n+|\S")
_LONGEST_WORD = 30


@dataclass(frozen=True, slots=True)
class Pieces:
    ids: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def inside(self, spans: list[Span]) -> NDArray[np.bool_]:
        """A row for each span, true for the pieces that it covers."""
        bounds = np.array([(span.start, span.end) for span in spans]).reshape(-1, 2)
        return (self.starts < bounds[:, 1:]) & (self.ends > bounds[:, :1])


class Vocabulary:
    """BERT's WordPiece, but for a line break, which reads as a semicolon and not as a space."""

    def __init__(self, listing: bytes) -> None:
        self._ids = {piece: number for number, piece in enumerate(listing.decode().split("\n"))}
        self.opening, self.closing = self._ids["[CLS]"], self._ids["[SEP]"]
        self.unknown = self._ids["[UNK]"]

    def split(self, folded: str) -> Pieces:
        rows = [
            (number, match.start() + start, match.start() + end)
            for match in _TOKEN.finditer(folded)
            for number, start, end in self._split_word(";" if "\n" in match[0] else match[0])
        ]
        return Pieces(*np.array(rows, dtype=np.int64).reshape(-1, 3).T)

    def _split_word(self, word: str) -> list[tuple[int, int, int]]:
        found, start = [], 0
        while start < len(word) <= _LONGEST_WORD:
            prefix = "##" if start else ""
            ends = range(len(word), start, -1)
            end = next((end for end in ends if prefix + word[start:end] in self._ids), None)
            if end is None:
                break
            found.append((self._ids[prefix + word[start:end]], start, end))
            start = end
        return found if start == len(word) else [(self.unknown, 0, len(word))]
