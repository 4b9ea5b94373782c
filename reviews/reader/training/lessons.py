"""Labelled cases, turned into the right answer for each place in their text."""

from dataclasses import dataclass, replace
from functools import lru_cache

from reviews.reader.amounts import Amount
from reviews.reader.cases import Case, Change, Part
from reviews.reader.claims import MOVEMENTS, Label, Place, Prose, Quantity
from reviews.reader.dates import NamedDate
from reviews.reader.interface import NoteToRead
from reviews.reader.text import Span, fold
from reviews.reader.wording import cues
from reviews.rules.facts import Kind

_LABELS = {label.name.lower(): label for label in Label} | {"date_moved": Label.TARGET_MOVED}
_UNMEASURED = frozenset({Label.DONE, Label.COMPLETE, Label.MANAGER, Label.VAGUE})
# What a short note's labels leave out, with the cue that it must have to say such a thing.
_UNMARKED = {
    Label.STARTED: "begun",
    Label.STARTED_ON: "begun",
    Label.WILL_START: "begun",
    Label.REMAINING: "left",
    Label.PERCENT: "partial",
    Label.BLOCKED: "stopped",
    Label.UNBLOCKED: "resumed",
    Label.RISK: "doubt",
    Label.DONE_ON: "done",
}
_BESIDE_A_FIGURE = frozenset(_UNMARKED) - {Label.BLOCKED, Label.REMAINING, Label.WILL_START}


class Unteachable(Exception):
    """The grammar does not find the amount or date with which a case is labelled."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A stretch of a note that says something: a quantity, or else a cue or some clauses."""

    span: Span
    label: Label
    is_quantity: bool = False
    task: str | None = None
    subject: Span | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Lesson:
    note: NoteToRead
    marks: tuple[Mark, ...]
    # A message has every kind marked, at its cue, with its reason. A short note has only what
    # moved or finished, in whole clauses.
    is_message: bool = False

    def answers(self, prose: Prose) -> list[list[Mark]]:
        """The marks on each place. Two tasks may share one place."""
        return [[mark for mark in self.marks if _covers(mark, place)] for place in prose.places]

    def accepted(self, marks: list[Mark]) -> frozenset[Label]:
        """The labels that are no mistake where these marks stand."""
        given = marks[0].label if marks else Label.NONE
        if self.is_message or given not in {Label.NONE, Label.VAGUE}:
            return frozenset({given})
        unmarked = _cued_in(self.note.text)
        if any(mark.is_quantity for mark in self.marks):
            unmarked &= _BESIDE_A_FIGURE
        return (unmarked & {Label.BLOCKED} if marks else unmarked) | {given}

    def rewritten(self, old: Span, new: str) -> "Lesson":
        """The same lesson with other words in one stretch of its text."""
        growth = len(new) - (old.end - old.start)

        def moved(span: Span) -> Span:
            start = span.start + growth if span.start >= old.end else min(span.start, old.start)
            end = max(span.end, old.end) + growth if span.end > old.start else span.end
            return Span(start, end)

        text = self.note.text[: old.start] + new + self.note.text[old.end :]
        marks = [
            replace(mark, span=moved(mark.span), subject=mark.subject and moved(mark.subject))
            for mark in self.marks
        ]
        return replace(self, note=replace(self.note, text=text), marks=tuple(marks))


@lru_cache(maxsize=64)
def _cued_in(text: str) -> frozenset[Label]:
    return frozenset(label for label, cue in _UNMARKED.items() if cues()[cue].search(fold(text)))


def lesson_of(case: Case) -> Lesson:
    prose = Prose(case.note)
    marks: list[Mark] = []
    for part in case.parts or _implied_parts(case):
        if part.label != "none":
            marks.append(_mark(part, case, prose, earlier=marks))
    return Lesson(case.note, tuple(marks))


def _implied_parts(case: Case) -> list[Part]:
    """A case with no parts can still teach, if it is clear where each change is stated."""
    changes = case.changes or frozenset()
    is_measured = all(change.days or change.date for change in changes)
    if case.ask or not (is_measured or len(changes) == 1):
        raise Unteachable(f"{case.id} needs its parts labelled.")
    return [Part(text=case.note.text, label=change.kind, task=change.task) for change in changes]


def _mark(part: Part, case: Case, prose: Prose, *, earlier: list[Mark]) -> Mark:
    start = case.note.text.index(part.text)
    span, label = Span(start, start + len(part.text)), _LABELS[part.label]
    mark = Mark(span, label, task=part.task, subject=_subject(part, span, prose))
    if label in _UNMEASURED:
        return mark
    change = next(
        (c for c in case.changes or () if (c.kind, c.task) == (part.label, part.task)), None
    )
    if change and change.days == 0:
        return replace(mark, label=Label.CAUGHT_UP)
    if change and (change.days or 0) < 0:
        mark = replace(mark, label=Label.TARGET_EARLIER)
    fitting = [q.span for q in prose.quantities if _states(q, label, change)]
    unused = [found for found in fitting if all(found != other.span for other in earlier)]
    for candidates in ([s for s in unused if span.holds(s)], [s for s in fitting if span.holds(s)]):
        if candidates:
            return replace(mark, span=candidates[0], is_quantity=True)
    if unused:
        return replace(mark, span=unused[0], is_quantity=True)
    if fitting and label in MOVEMENTS:
        return replace(mark, label=Label.LIKEWISE)
    raise Unteachable(f"{case.id}: the grammar finds no {part.label} in {part.text!r}.")


def _states(quantity: Quantity, label: Label, change: Change | None) -> bool:
    if change is None:
        return isinstance(quantity, NamedDate) == (label is Label.FORECAST)
    if isinstance(quantity, Amount):
        return quantity.days_for(Kind(change.kind)) == abs(change.days or 0) and not change.date
    return isinstance(quantity, NamedDate) and bool(change.date) and quantity.date == change.date


def _subject(part: Part, span: Span, prose: Prose) -> Span | None:
    if not part.words:
        return None
    words = fold(part.words)
    inside, before = (
        prose.text.find(words, span.start, span.end),
        prose.text.rfind(words, 0, span.end),
    )
    start = next((at for at in (inside, before, prose.text.find(words)) if at >= 0), None)
    return None if start is None else Span(start, start + len(words))


def _covers(mark: Mark, place: Place) -> bool:
    if mark.is_quantity != (place.quantity is not None) or mark.label not in place.possible:
        return False
    shared = min(mark.span.end, place.span.end) - max(mark.span.start, place.span.start)
    return 2 * shared >= min(span.end - span.start for span in (mark.span, place.span))
