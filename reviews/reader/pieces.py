"""The word pieces that the sentence model reads, each with its place in the note."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from reviews.reader.text import Span

# The model has no pieces for line breaks or emoji, so it is given words that mean the same.
_SPELT_OUT = {
    r"\n+": ";",
    r"[✅✔✓☑]|:(?:white|heavy)_check_mark:|:ballot_box_with_check:|\[x\]": "completed",
    r"[❌✖✗✘⛔🚫🛑]|:(?:x|no_entry|no_entry_sign|octagonal_sign):": "blocked",
    r"[⚠]|:warning:": "warning",
    r"🔴|:red_circle:": "red",
    r"[🟠🟡]|:large_(?:orange|yellow)_circle:": "amber",
    r"🟢|:large_green_circle:": "green",
    r"[➡➜➔⇒]|[-=]+>|:arrow_right:": "→",
    r":[a-z][a-z_-]+:|\x{fe0f}": "",
}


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
    def __init__(self, listing: bytes) -> None:
        ids = {piece: number for number, piece in enumerate(listing.decode().split("\n"))}
        ends = ("<s>", "</s>") if "<s>" in ids else ("[CLS]", "[SEP]")
        self.opening, self.closing, self.unknown = (ids[piece] for piece in (*ends, "[UNK]"))
        self._tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self._tokenizer.normalizer = normalizers.Sequence(
            [normalizers.Replace(Regex(sign), f" {word} ") for sign, word in _SPELT_OUT.items()]
        )

    def split(self, folded: str) -> Pieces:
        encoded = self._tokenizer.encode(folded)
        rows = [(n, *offset) for n, offset in zip(encoded.ids, encoded.offsets, strict=True)]
        return Pieces(*np.array(rows, dtype=np.int64).reshape(-1, 3).T)
