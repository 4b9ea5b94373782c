"""The steps that every note goes through, whichever back end reads its prose."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol, runtime_checkable

from reviews.reader import learning, questions
from reviews.reader.cleaning import clean
from reviews.reader.interface import MAX_NOTE_LENGTH, Ask, NoteToRead, ReadNote
from reviews.reader.language import take_foreign
from reviews.reader.orders import without_orders
from reviews.reader.progress import checked
from reviews.reader.tags import take_tags
from reviews.rules.facts import Fact


@runtime_checkable
class BackEnd(Protocol):
    def read_prose(self, prose: NoteToRead) -> ReadNote:
        """What the words say. All that is not prose has been blanked, perhaps leaving nothing."""


def read(note: NoteToRead, back_end: BackEnd) -> ReadNote:
    if len(note.text) > MAX_NOTE_LENGTH:
        unread = back_end.read_prose(replace(note, text=""))
        return replace(unread, asks=(questions.ask_for_less(note.text),))
    # A tag inside an order, or in quoted history, does not count.
    tagged, prose = take_tags(without_orders(clean(note)))
    foreign, prose = take_foreign(prose)
    prose = replace(learning.with_learnt_names(prose), lessons=())
    reading = _as_typed(back_end.read_prose(prose), prose.text, note.text)
    reading = learning.without_dismissed(checked(learning.as_learnt(reading, note), note), note)
    return _with(tagged, reading, foreign)


def has_prose(note: NoteToRead) -> bool:
    """Whether there are words besides tags, and so perhaps something for a back end to read."""
    return any(map(str.isalpha, take_tags(clean(note))[1].text))


def _with(tagged: Sequence[Fact | Ask], reading: ReadNote, foreign: Sequence[Ask]) -> ReadNote:
    """Tags are taken as typed, so they pass no check here."""
    return replace(
        reading,
        facts=(*(item for item in tagged if isinstance(item, Fact)), *reading.facts),
        asks=(*(item for item in tagged if isinstance(item, Ask)), *reading.asks, *foreign),
    )


def _as_typed(reading: ReadNote, prose: str, typed: str) -> ReadNote:
    """Each quote with whatever was blanked inside it, so that it can be found in the note."""

    def words(quote: str) -> str:
        start = prose.find(quote)
        return quote if start < 0 else typed[start : start + len(quote)]

    def fact(each: Fact) -> Fact:
        return replace(each, quote=words(each.quote))

    def ask(each: Ask) -> Ask:
        options = tuple(replace(o, facts=tuple(map(fact, o.facts))) for o in each.options)
        draft = fact(each.draft) if each.draft else None
        return replace(each, quote=words(each.quote), options=options, draft=draft)

    return replace(
        reading,
        facts=tuple(map(fact, reading.facts)),
        asks=tuple(map(ask, reading.asks)),
        passed_over=tuple(map(ask, reading.passed_over)),
    )
