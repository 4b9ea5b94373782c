"""What a note is found to say, before anyone has worked out which task it means."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from reviews.reader.amounts import Amount, find_amounts
from reviews.reader.dates import NamedDate, find_dates
from reviews.reader.interface import NoteToRead
from reviews.reader.text import Clause, Span, fold, split_clauses

Quantity = Amount | NamedDate


class Label(StrEnum):
    """A kind of change, a movement of no stated size, or nothing."""

    NONE = "none"
    SLIP = "slip"
    RECOVERY = "recovery"
    BEHIND = "behind"
    FORECAST = "forecast"
    DONE = "done"
    DATE_MOVED = "date_moved"
    COMPLETE = "complete"
    MANAGER = "manager"
    VAGUE = "vague"


MOVEMENTS = frozenset({Label.SLIP, Label.RECOVERY, Label.BEHIND})
ABOUT_A_TASK = MOVEMENTS | {Label.FORECAST, Label.DONE, Label.VAGUE}


@dataclass(frozen=True, slots=True)
class Claim:
    label: Label
    clause: Clause
    quantity: Quantity | None = None
    # A claim that is not sure is put to the writer instead of being recorded.
    is_sure: bool = True

    @property
    def anchor(self) -> Span:
        return self.quantity.span if self.quantity else self.clause.span


class Prose:
    """A note, with what the grammar finds in it."""

    def __init__(self, note: NoteToRead) -> None:
        self.note = note
        self.text = fold(note.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        amounts = find_amounts(self.text)
        dates = find_dates(
            self.text, written_date=self.note.written_date, day_first=self.note.day_first
        )
        dated = {at for named in dates for at in range(named.span.start, named.span.end)}
        apart = [amount for amount in amounts if amount.span.start not in dated]
        found: list[Quantity] = [*apart, *dates]
        return sorted(found, key=lambda quantity: quantity.span)

    @cached_property
    def clauses(self) -> list[Clause]:
        return split_clauses(self.text, keep_whole=[q.span for q in self.quantities])

    def quantities_in(self, span: Span) -> list[Quantity]:
        return [quantity for quantity in self.quantities if span.holds(quantity.span)]

    def quote(self, span: Span) -> str:
        return span.of(self.note.text).strip(" ,;:-()[]\n")
