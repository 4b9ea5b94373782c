"""One programme at one review, as read from a file."""

from dataclasses import dataclass
from datetime import date
from hashlib import sha256

from programmes.scheduling.plan import Plan
from reviews.rules.facts import Fact


class ExtractError(ValueError):
    """An extract is refused. `line` counts from 1; a fault of the whole file is on line 1."""

    def __init__(self, source: str, line: int, cause: str) -> None:
        super().__init__(source, line, cause)
        self.source, self.line, self.cause = source, line, cause

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}: {self.cause}"


@dataclass(frozen=True, slots=True)
class Entry:
    """One dated change: a tag, which has its `fact`, or prose for a reader."""

    on: date
    line: int
    text: str
    fact: Fact | None = None


@dataclass(frozen=True, slots=True)
class Extract:
    reference: str
    # "opening", "closure" or "refit".
    kind: str
    store: str
    region: str
    playbook: str
    manager: str
    # The target as the header prints it. `plan` has the target before this week's tags moved it.
    target_date: date
    plan: Plan
    review_date: date
    previous_review_date: date | None
    entries: tuple[Entry, ...]
    site_notes: str
    # Where the two review dates stand, for a caller that has to refuse one of them.
    review_date_line: int = 1
    previous_review_line: int = 1

    @property
    def digest(self) -> str:
        """A hash of what the extract means, whatever its encoding, spacing or letter case."""
        header = (self.reference, self.kind, self.store, self.region, self.playbook, self.manager)
        dates = (self.target_date, self.review_date, self.previous_review_date)
        tasks = [
            (task.key, task.name, task.owner, task.baseline_finish_date, task.float_days)
            for task in self.plan.tasks
        ]
        entries = [(entry.on, _meaning(entry)) for entry in self.entries]
        meaning = repr((header, dates, tasks, self.plan.chain, entries, self.site_notes))
        return sha256(meaning.casefold().encode()).hexdigest()


def _meaning(entry: Entry) -> object:
    if fact := entry.fact:
        return fact.kind.value, fact.task, fact.days, fact.date
    return entry.text
