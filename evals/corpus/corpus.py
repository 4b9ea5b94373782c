"""A corpus in memory."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from typing import Annotated

from pydantic import BaseModel, ConfigDict, field_validator

from evals.answers import IN_CAPITALS, TIDIED, Answer
from evals.corpus.typed import is_typed
from reviews.extracts import Entry, Extract
from reviews.extracts.dates import leading_date
from reviews.extracts.sections import Fault
from reviews.reader.cases import Change

# Today's report raises the alarm at this many late tasks.
ALARMING_COUNT = 3
_PROBLEMS_SHOWN = 30


class CorpusError(Exception):
    """A corpus cannot be used. Each argument is one problem, with its place and cause."""

    def __str__(self) -> str:
        more = len(self.args) - _PROBLEMS_SHOWN
        return "\n".join(
            [*self.args[:_PROBLEMS_SHOWN], *([f"And {more} more."] if more > 0 else [])]
        )


class Label(BaseModel):
    """What one prose entry says."""

    model_config = ConfigDict(frozen=True)

    text: Annotated[str, TIDIED]
    changes: tuple[Change, ...]
    ask: bool = False


class Key(Answer):
    """One line of gold.jsonl. The last three fields may be left out."""

    programme: Annotated[str, IN_CAPITALS]
    review_date: date
    # Whether this week's extract alone would give another verdict.
    needs_memory: bool | None = None
    late_tasks: int | None = None
    notes: tuple[Label, ...] = ()

    @field_validator("review_date", mode="before")
    @classmethod
    def _as_an_extract_spells_it(cls, value: object) -> object:
        try:
            return leading_date(value.strip(), 0, "It") if isinstance(value, str) else value
        except Fault as fault:
            raise ValueError(fault.cause.rstrip(".")) from None

    @property
    def count_misleads(self) -> bool | None:
        """Whether even a true count of late tasks gives the wrong call on the date."""
        if self.late_tasks is None:
            return None
        return (self.late_tasks >= ALARMING_COUNT) != self.is_moving


@dataclass(frozen=True, slots=True)
class KeyedExtract:
    extract: Extract
    key: Key

    def __str__(self) -> str:
        return f"{self.key.programme} {self.key.review_date}"

    @property
    def prose(self) -> list[Entry]:
        return [entry for entry in self.extract.entries if entry.fact is None]


@dataclass(frozen=True)
class Corpus:
    name: str
    # By programme, and then by review date.
    readings: tuple[KeyedExtract, ...]

    def programmes(self) -> Iterator[list[KeyedExtract]]:
        return (list(weeks) for _, weeks in groupby(self.readings, lambda r: r.key.programme))

    @cached_property
    def typed(self) -> list[Entry]:
        return [e for each in self.readings for e in each.extract.entries if is_typed(e)]

    @cached_property
    def digest(self) -> str:
        """Of what the extracts and the key mean, however their files were saved."""
        parts = [each.extract.digest + each.key.model_dump_json() for each in self.readings]
        parts += (entry.text for entry in self.typed)
        return sha256("".join(parts).encode()).hexdigest()[:12]

    def composition(self) -> dict[str, object]:
        """What the corpus holds. `None` is something that its key does not say."""
        keys = [each.key for each in self.readings]
        labels = [label for key in keys for label in key.notes]
        prose = sum(len(each.prose) for each in self.readings)
        return {
            "corpus": self.digest,
            "programmes": len({key.programme for key in keys}),
            "readings": len(keys),
            "tags": sum(len(each.extract.entries) for each in self.readings)
            - prose
            - len(self.typed),
            **({"typed_changes": len(self.typed)} if self.typed else {}),
            "notes": prose,
            "prose_changes": sum(len(label.changes) for label in labels) if labels else None,
            "no_change_notes": sum(not label.changes for label in labels) if labels else None,
            "escalations_due": sum(key.escalates for key in keys),
            "need_memory": _count([key.needs_memory for key in keys]),
            "count_misleads": _count([key.count_misleads for key in keys]),
            "verdicts": dict(Counter(key.verdict.value for key in keys).most_common()),
        }


def _count(flags: list[bool | None]) -> int | None:
    return None if None in flags else flags.count(True)
