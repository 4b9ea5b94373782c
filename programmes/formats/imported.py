"""What comes of reading a plan file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from programmes.scheduling.plan import Plan

MOST_LISTED = 30


class NoteKind(StrEnum):
    ASSUMED = "Assumed"
    APPROXIMATED = "Approximated"
    MISSING = "Not on file"
    IGNORED = "Ignored"


@dataclass(frozen=True, slots=True)
class ImportNote:
    kind: NoteKind
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


@dataclass(frozen=True, slots=True)
class Progress:
    """What a file says of one task."""

    key: str
    done: bool = False
    # The actual finish if it is done, or else the expected one.
    finish_date: date | None = None
    started_date: date | None = None
    expected_start_date: date | None = None
    # For an open task that has begun: its own days left from the status date, and how much is done.
    remaining_days: int | None = None
    percent: float | None = None


@dataclass(frozen=True, slots=True)
class ColumnUse:
    """What became of one column of a sheet."""

    # No two are alike: an empty or repeated header is given with its letter, as `column D`.
    header: str
    # One of `mapping.FIELDS`, or "" if the column was not used.
    field: str
    samples: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class FileDates:
    """A task's first and last day as its file shows them, and any known cause of a difference."""

    start_date: date | None
    finish_date: date | None
    cause: str = ""


@dataclass(frozen=True, slots=True)
class ImportedPlan:
    """`plan` has a start, a target and an end only where the file or the user gave them."""

    plan: Plan
    name: str
    progress: tuple[Progress, ...] = ()
    notes: tuple[ImportNote, ...] = ()
    # The fields of `Plan` and `Task` that the file has no place for. Their emptiness is no news.
    silent_on: frozenset[str] = frozenset()
    # Owners' email addresses by name, and where each task is in the file by key.
    emails: Mapping[str, str] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    # The first day on which any work is left to do, if the file reports everything as of one day.
    status_date: date | None = None
    confidential: bool = False
    # "opening", "closure" or "refit", if the file says.
    kind: str = ""
    # Only a sheet has these.
    columns: tuple[ColumnUse, ...] = ()
    file_dates: Mapping[str, FileDates] = field(default_factory=dict)
    # The keys of the open tasks that the file says are stopped, and late or at risk.
    stopped: tuple[str, ...] = ()
    at_risk: tuple[str, ...] = ()

    def at(self, key: str, message: str) -> str:
        """A message about a task, begun with where it is in the file."""
        return f"{self.places[key]}: {message}" if key in self.places else message


class Notes:
    """Collects notes, so that one that holds for many tasks is said once."""

    def __init__(self) -> None:
        self._subjects: dict[tuple[NoteKind, str], dict[str, None]] = {}

    def assumed(self, text: str, *subjects: str) -> None:
        self._add(NoteKind.ASSUMED, text, subjects)

    def approximated(self, text: str, *subjects: str) -> None:
        self._add(NoteKind.APPROXIMATED, text, subjects)

    def missing(self, text: str, *subjects: str) -> None:
        self._add(NoteKind.MISSING, text, subjects)

    def ignored(self, text: str, *subjects: str) -> None:
        self._add(NoteKind.IGNORED, text, subjects)

    def all(self, plan: Plan | None = None) -> tuple[ImportNote, ...]:
        """A subject that is the id of one of the plan's tasks is given with that task's name."""
        names = {task.key: task.name for task in plan.tasks} if plan else {}
        return tuple(
            ImportNote(kind, f"{text}: {_named(subjects, names)}." if subjects else f"{text}.")
            for wanted in NoteKind
            for (kind, text), subjects in self._subjects.items()
            if kind == wanted
        )

    def _add(self, kind: NoteKind, text: str, subjects: Sequence[str]) -> None:
        self._subjects.setdefault((kind, text), {}).update(dict.fromkeys(subjects))


def _named(subjects: Iterable[str], names: Mapping[str, str]) -> str:
    def named(subject: str) -> str:
        key, _, detail = subject.partition(" (")
        if names.get(key, key) in ("", key):
            return subject
        return f"{names[key]} ({key}, {detail}" if detail else f"{names[key]} ({key})"

    return listed(list(map(named, subjects)))


def listed(subjects: Sequence[str]) -> str:
    more = len(subjects) - MOST_LISTED
    return ", ".join(subjects[:MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")
