"""The product's own reader and rules: whole, or with one thing withheld."""

from collections.abc import Iterator, Sequence

from evals.answers import Answer
from evals.arms.arm import Reply
from reviews.extracts import Extract, replay
from reviews.extracts.weeks import replay_weeks
from reviews.reader.interface import NoteToRead, Reader, ReadNote


class BlindToProse:
    def read(self, note: NoteToRead) -> ReadNote:
        return ReadNote((), (), "none")


def product(reader: Reader, extracts: Sequence[Extract]) -> Iterator[Reply]:
    for week in replay_weeks(extracts, reader):
        prose = [(entry, read) for entry, read in week.notes if entry.fact is None]
        yield Reply(Answer.of(week.outcome), prose)


def stateless(reader: Reader, extracts: Sequence[Extract]) -> Iterator[Reply]:
    for extract in extracts:
        yield from product(reader, [extract])


def tags_only(extracts: Sequence[Extract]) -> Iterator[Reply]:
    return (Reply(Answer.of(outcome)) for outcome in replay(extracts, BlindToProse()))
