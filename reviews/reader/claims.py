"""The places in a note where a change could be stated, and what each may turn out to say."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from reviews.reader.amounts import Amount, find_amounts
from reviews.reader.dates import NamedDate, find_dates
from reviews.reader.interface import NoteToRead
from reviews.reader.text import Clause, Span, fold, split_clauses

Floats = NDArray[np.float32]
Quantity = Amount | NamedDate


class Label(IntEnum):
    """What a place says. Each is a column of the models' scores."""

    NONE = 0
    SLIP = 1
    RECOVERY = 2
    BEHIND = 3
    FORECAST = 4
    TARGET_MOVED = 5
    TARGET_EARLIER = 6
    DONE = 7
    COMPLETE = 8
    MANAGER = 9
    # A real movement, of no stated size.
    VAGUE = 10
    # "Back on its baseline date".
    CAUGHT_UP = 11
    # "And the tills go with it": the movement last stated, for another task.
    LIKEWISE = 12


MOVEMENTS = frozenset({Label.SLIP, Label.RECOVERY, Label.BEHIND})
ABOUT_THE_PROGRAMME = frozenset(
    {Label.TARGET_MOVED, Label.TARGET_EARLIER, Label.COMPLETE, Label.MANAGER}
)
_FOR_AN_AMOUNT = MOVEMENTS | {Label.TARGET_MOVED, Label.TARGET_EARLIER}
_FOR_A_DATE = frozenset({Label.FORECAST, Label.TARGET_MOVED})
_FOR_A_CLAUSE = frozenset(Label) - _FOR_AN_AMOUNT - _FOR_A_DATE
RULED_OUT = -1e4


@dataclass(frozen=True, slots=True)
class Place:
    """An amount or a date in its clause, or else the clause itself."""

    clause: Clause
    quantity: Quantity | None = None

    @property
    def span(self) -> Span:
        return self.quantity.span if self.quantity else self.clause.span

    @property
    def possible(self) -> frozenset[Label]:
        if self.quantity is None:
            return _FOR_A_CLAUSE
        return (_FOR_AN_AMOUNT if isinstance(self.quantity, Amount) else _FOR_A_DATE) | {Label.NONE}


@dataclass(frozen=True, slots=True)
class Claim:
    place: Place
    label: Label
    # A claim that is not sure is put to the writer instead of being recorded.
    is_sure: bool = True


class Prose:
    """A note, with what the grammar finds in it."""

    def __init__(self, note: NoteToRead) -> None:
        self.note = note
        self.text = fold(note.text)
        self.quantities = _quantities(note)
        self.clauses = split_clauses(self.text, keep_whole=[q.span for q in self.quantities])
        self.places = [
            Place(clause, quantity)
            for clause in self.clauses
            for quantity in (*self.quantities_in(clause.span), None)
        ]

    def quantities_in(self, span: Span) -> list[Quantity]:
        first, last = (
            bisect_left(self.quantities, at, key=lambda quantity: quantity.span.start)
            for at in (span.start, span.end)
        )
        return self.quantities[first:last]

    def quote(self, span: Span) -> str:
        """The writer's words, up to any blank that stands for a tag or a foreign sentence."""
        return max(span.of(self.note.text).split("\n\n"), key=len).strip(" ,;:-()[]\n")


def label_mask(allowed: list[frozenset[Label]]) -> Floats:
    """Scores to add, a row for each set, that rule out every label not in it."""
    rows = [[0 if label in labels else RULED_OUT for label in Label] for labels in allowed]
    return np.array(rows, dtype=np.float32).reshape(-1, len(Label))


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _quantities(note: NoteToRead) -> list[Quantity]:
    dates = find_dates(note.text, written_date=note.written_date, day_first=note.day_first)
    dated = {at for named in dates for at in range(named.span.start, named.span.end)}
    amounts = [amount for amount in find_amounts(note.text) if amount.span.start not in dated]
    found: list[Quantity] = [*amounts, *dates]
    return sorted(found, key=lambda quantity: quantity.span)
