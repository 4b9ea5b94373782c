"""Labels from wording alone: a linear model over a place's words and the cues in data/cues.txt.

It is the network's second opinion, and the only one where the pretrained model is absent.
"""

import re
import zlib
from bisect import bisect_left
from functools import cache
from itertools import pairwise, product
from pathlib import Path

import numpy as np

from reviews.reader.amounts import Amount
from reviews.reader.claims import Floats, Label, Place, Prose, Quantity
from reviews.reader.dates import NamedDate
from reviews.reader.lexicon import phrases
from reviews.reader.percents import Percent
from reviews.reader.text import Span, stem

WEIGHTS_FILE = "wording.npz"
BUCKETS = 1 << 17
_TOKEN = re.compile(r"[^\W_]+(?:'[a-z]+)?|[?+%@:✅✔✓☑❌→>-]")
# These are hashed into the weights, so they are spelt here and not taken from the classes' names.
_SORTS = {Amount: "amount", NamedDate: "date", Percent: "share"}
_NEAR = 25
_MOST_WORDS = 30
_HEDGES = frozenset(
    {"doubt", "request", "denial", "refused", "reminder", "elsewhere", "instruction", "question"}
)
_TELLING = ("cue ", "left", "right", "just", "before", "after", "word")


def cues() -> dict[str, re.Pattern[str]]:
    return phrases("cues.txt")


class Wording:
    """The features of each place in a note."""

    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._cues = {
            name: starts
            for name, pattern in cues().items()
            if (starts := [match.start() for match in pattern.finditer(prose.text)])
        }
        tokens = self._tokens()
        self._starts = [start for start, _ in tokens]
        self._words = [word for _, word in tokens]

    def buckets(self, place: Place) -> list[int]:
        kind = _SORTS[type(place.quantity)] if place.quantity else "clause"
        features = self._around_clause(place)
        if place.quantity:
            features += self._around_quantity(place, place.quantity)
        # A linear model cannot learn "slipped, unless the sentence hedges" without being told.
        if _HEDGES.isdisjoint(self._cues_in(place.clause.sentence)):
            features += [f"plain {name}" for name in features if name.startswith(_TELLING)]
        return sorted({zlib.crc32(f"{kind} {name}".encode()) % BUCKETS for name in features})

    def _tokens(self) -> list[tuple[int, str]]:
        quantities = self._prose.quantities
        taken = {at for q in quantities for at in range(q.span.start, q.span.end)}
        plain = [
            (match.start(), "0" if match[0].isdigit() else stem(match[0].replace("'", "")))
            for match in _TOKEN.finditer(self._prose.text)
            if match.start() not in taken
        ]
        return sorted(plain + [(q.span.start, self._describe(q)) for q in quantities])

    def _describe(self, quantity: Quantity) -> str:
        if isinstance(quantity, Amount):
            return "<bare>" if quantity.is_bare else "<days>" if quantity.is_whole else "<hours>"
        if isinstance(quantity, Percent):
            return "<share>"
        is_ahead = quantity.date is None or quantity.date > self._prose.note.written_date
        return "<date>" if is_ahead else "<past>"

    def _around_clause(self, place: Place) -> list[str]:
        clause, sentence = place.clause.span, place.clause.sentence
        own, words = self._cues_in(clause), self._words_in(clause)
        zones = {
            "earlier": Span(sentence.start, clause.start),
            "later": Span(clause.end, sentence.end),
            "above": Span(0, sentence.start),
            "below": Span(sentence.end, len(self._prose.text)),
        }
        nearby = [f"{zone} {cue}" for zone, span in zones.items() for cue in self._cues_in(span)]
        return [
            f"ends {self._prose.text[sentence.end - 1] == '?'}",
            *(f"word {word}" for word in words),
            *(f"pair {pair}" for pair in pairwise(["^", *words, "$"])),
            *(f"cues {pair}" for pair in product(own, [*own, *nearby])),
            *(f"sentence {word}" for word in self._words_in(sentence) if own or place.quantity),
            *(f"cue {cue}" for cue in own),
            *nearby,
        ]

    def _around_quantity(self, place: Place, quantity: Quantity) -> list[str]:
        clause, span = place.clause.span, quantity.span
        before = ["^", "^", *self._words_in(Span(max(clause.start, span.start - 80), span.start))]
        after = [*self._words_in(Span(span.end, clause.end)), "$", "$"]
        zones = {
            "before": Span(clause.start, span.start),
            "just before": Span(max(clause.start, span.start - _NEAR), span.start),
            "within": span,
            "just after": Span(span.end, min(clause.end, span.end + 3)),
            "after": Span(span.end, clause.end),
        }
        return [
            self._describe(quantity),
            *(f"in {word}" for word in re.findall("[a-z]+", span.of(self._prose.text))),
            *(f"left {before[-size:]}" for size in (1, 2, 3)),
            *(f"right {after[:size]}" for size in (1, 2)),
            f"between {before[-1]} {after[0]}",
            *(f"leftish {word}" for word in before[-4:]),
            *(f"rightish {word}" for word in after[:3]),
            *(f"{zone} {cue}" for zone, near in zones.items() for cue in self._cues_in(near)),
        ]

    def _cues_in(self, span: Span) -> list[str]:
        return [
            name
            for name, starts in self._cues.items()
            if bisect_left(starts, span.start) < bisect_left(starts, span.end)
        ]

    def _words_in(self, span: Span) -> list[str]:
        first, last = bisect_left(self._starts, span.start), bisect_left(self._starts, span.end)
        return self._words[first : min(last, first + _MOST_WORDS)]


def label_scores(prose: Prose, weights_dir: Path) -> Floats:
    wording, weights = Wording(prose), _weights(weights_dir)
    rows = [weights[wording.buckets(place)].sum(axis=0) for place in prose.places]
    return np.array(rows, dtype=np.float32).reshape(-1, len(Label))


@cache
def _weights(weights_dir: Path) -> Floats:
    with np.load(weights_dir / WEIGHTS_FILE) as stored:
        return stored["weights"].astype(np.float32)
