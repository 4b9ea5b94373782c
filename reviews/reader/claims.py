"""The places in a note where a change could be stated, and what each may turn out to say."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from reviews.reader.amounts import Amount, find_amounts
from reviews.reader.dates import NamedDate, find_dates
from reviews.reader.interface import NoteToRead
from reviews.reader.percents import Percent, find_percents
from reviews.reader.text import Clause, Span, fold, split_clauses

Floats = NDArray[np.float32]
Quantity = Amount | NamedDate | Percent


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
    STARTED = 13
    WILL_START = 14
    REMAINING = 15
    PERCENT = 16
    BLOCKED = 17
    UNBLOCKED = 18
    RISK = 19
    # "We can double-shift it": a way to win days back, which is the manager's to decide.
    PLAN = 20
    # The day in "finished Weds", and in "started yesterday".
    DONE_ON = 21
    STARTED_ON = 22


MOVEMENTS = frozenset({Label.SLIP, Label.RECOVERY, Label.BEHIND})
# What may move a date later, or needs the manager: it is never passed over in silence.
TROUBLE = frozenset(
    {Label.SLIP, Label.BEHIND, Label.FORECAST, Label.WILL_START, Label.REMAINING}
    | {Label.BLOCKED, Label.VAGUE, Label.LIKEWISE, Label.PLAN}
)
HAS_A_REASON = TROUBLE - {Label.REMAINING, Label.LIKEWISE, Label.PLAN} | {Label.RISK}
ABOUT_THE_PROGRAMME = frozenset(
    {Label.TARGET_MOVED, Label.TARGET_EARLIER, Label.COMPLETE, Label.MANAGER}
)
_FOR_AN_AMOUNT = MOVEMENTS | {Label.REMAINING, Label.TARGET_MOVED, Label.TARGET_EARLIER}
_FOR_A_DATE = frozenset(
    {Label.FORECAST, Label.WILL_START, Label.DONE_ON, Label.STARTED_ON, Label.TARGET_MOVED}
)
_FOR_A_QUANTITY = {
    Amount: _FOR_AN_AMOUNT | {Label.NONE},
    NamedDate: _FOR_A_DATE | {Label.NONE},
    Percent: frozenset({Label.PERCENT, Label.NONE}),
}
FOR_A_CUE = frozenset(Label) - _FOR_AN_AMOUNT - _FOR_A_DATE - {Label.PERCENT}
RULED_OUT = -1e4
_KEEPS_ITS_MARKS = re.compile(r"^\s*:[a-z_]+:|:[a-z_]+:\s*$")


@dataclass(frozen=True, slots=True)
class Place:
    """An amount, date or share in its clause; or else the clause, or a cue such as "finished"."""

    clause: Clause
    quantity: Quantity | None = None
    cue: Span | None = None

    @property
    def span(self) -> Span:
        return self.quantity.span if self.quantity else self.cue or self.clause.span

    @property
    def possible(self) -> frozenset[Label]:
        return _FOR_A_QUANTITY[type(self.quantity)] if self.quantity else FOR_A_CUE


@dataclass(frozen=True, slots=True)
class Claim:
    place: Place
    label: Label
    # A claim that is not sure is put to the writer instead of being recorded.
    is_sure: bool = True
    chance: float = 1.0
    # The chance that it is bad news of some kind, whichever label is likeliest.
    chance_of_trouble: float = 0.0


class Prose:
    """A note, with what the grammar finds in it. A clause that holds `cues` is a place for each."""

    def __init__(self, note: NoteToRead, cues: Sequence[Span] = ()) -> None:
        self.note = note
        self.text = fold(note.text)
        self.quantities = _quantities(note)
        self.clauses = split_clauses(self.text, keep_whole=[q.span for q in self.quantities])
        self.places: list[Place] = []
        for clause in self.clauses:
            self.places += [Place(clause, found) for found in self.quantities_in(clause.span)]
            cued = [Place(clause, cue=cue) for cue in cues if clause.span.holds(cue)]
            self.places += cued or [Place(clause)]

    def quantities_in(self, span: Span) -> list[Quantity]:
        first, last = (
            bisect_left(self.quantities, at, key=lambda quantity: quantity.span.start)
            for at in (span.start, span.end)
        )
        return self.quantities[first:last]

    def quote(self, span: Span) -> str:
        """The writer's words, up to any blank that stands for a tag or a foreign sentence."""
        words = max(span.of(self.note.text).split("\n\n"), key=len)
        return words.strip(" ,;-\n" if _KEEPS_ITS_MARKS.search(words) else " ,;:-()[]\n")


def label_mask(allowed: list[frozenset[Label]]) -> Floats:
    """Scores to add, a row for each set, that rule out every label not in it."""
    rows = [[0 if label in labels else RULED_OUT for label in Label] for labels in allowed]
    return np.array(rows, dtype=np.float32).reshape(-1, len(Label))


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def _quantities(note: NoteToRead) -> list[Quantity]:
    """Where two claim the same words, as in "3/4 done", a share wins, and then a date."""
    dates = find_dates(note.text, written_date=note.written_date, day_first=note.day_first)
    candidates: list[Quantity] = [*find_percents(note.text), *dates, *find_amounts(note.text)]
    found, taken = [], set[int]()
    for quantity in candidates:
        if quantity.span.start not in taken:
            found.append(quantity)
            taken.update(range(quantity.span.start, quantity.span.end))
    return sorted(found, key=lambda quantity: quantity.span)
