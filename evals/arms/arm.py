"""What an arm takes and gives, and what it spends."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from evals.answers import Answer
from reviews.extracts import Entry, Extract
from reviews.reader.interface import NoteToRead, Reader, ReadNote


class Interrupted(Exception):
    """The model could not be asked. Not a `ModelError`, so no other reader stands in for it."""


@dataclass(frozen=True, slots=True)
class Reply:
    """An arm's reading of one extract. With no `answer`, `remark` says why."""

    answer: Answer | None
    # Each prose entry as it was read, if the arm reads notes one by one.
    notes: Sequence[tuple[Entry, ReadNote]] = ()
    remark: str = ""


# One programme's extracts, in order, to a reply for each.
Arm = Callable[[Sequence[Extract]], Iterator[Reply]]


@dataclass(slots=True)
class Meter:
    """Running totals. Work that is remembered and not redone counts as it did the first time."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    remembered_seconds: float = 0

    def clock(self) -> float:
        return perf_counter() + self.remembered_seconds


@dataclass(slots=True)
class RememberingReader:
    """Reads each note once, however many arms and probes ask."""

    reader: Reader
    meter: Meter
    _read: dict[NoteToRead, tuple[ReadNote, float]] = field(default_factory=dict)

    def read(self, note: NoteToRead) -> ReadNote:
        if note in self._read:
            self.meter.remembered_seconds += self._read[note][1]
        else:
            started = self.meter.clock()
            self._read[note] = self.reader.read(note), self.meter.clock() - started
        return self._read[note][0]
