"""The figures for real messages, as the Scoring section of fixtures/messages/README.md has them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from reviews.reader.cases import Case
from reviews.reader.interface import ReadNote
from reviews.reader.scoring import as_scored, compared, labelled
from reviews.rules.facts import Kind

_BAD_NEWS = frozenset(
    {Kind.SLIP, Kind.BEHIND, Kind.FORECAST, Kind.WILL_START, Kind.REMAINING, Kind.BLOCKED}
)


class Figure(StrEnum):
    PRECISION = "Precision"
    RECALL = "Recall"
    LOST_BAD_NEWS = "Lost bad news"
    NEEDLESS_QUESTIONS = "Needless questions"
    # Of the facts and risks that were read right, and have a reason in the key.
    REASONS_RIGHT = "Reasons right"
    # Of those that were read right, and have none.
    REASONS_INVENTED = "Reasons invented"
    RISK_PRECISION = "Risks right"
    RISK_RECALL = "Risks found"


@dataclass(frozen=True, slots=True)
class Share:
    count: int
    total: int

    @property
    def percent(self) -> float | None:
        return round(100 * self.count / self.total, 1) if self.total else None

    def __str__(self) -> str:
        return f"{self.percent}% ({self.count} of {self.total})" if self.total else "none to count"


def measure(readings: Iterable[tuple[Case, ReadNote]]) -> dict[Figure, Share]:
    """Every figure, over labelled cases and what was read from each."""
    marks: dict[Figure, list[bool]] = defaultdict(list)
    for case, read in readings:
        for figure, counts in (*_facts(case, read), *_news(case, read), *_apart(case, read)):
            marks[figure].append(counts)
    return {figure: Share(sum(marks[figure]), len(marks[figure])) for figure in Figure}


def _facts(case: Case, read: ReadNote) -> Iterator[tuple[Figure, bool]]:
    key, found = compared(case, read)
    yield from ((Figure.PRECISION, change in key) for change in found)
    yield from ((Figure.RECALL, change in found) for change in key)


def _news(case: Case, read: ReadNote) -> Iterator[tuple[Figure, bool]]:
    troubled = {change.task for change in case.changes or () if change.kind in _BAD_NEWS}
    heard_of = {fact.task for fact in read.facts if fact.kind is not Kind.RISK}
    if troubled or case.ask:
        yield Figure.LOST_BAD_NEWS, not read.asks and (case.ask or not troubled <= heard_of)
    if not case.ask:
        yield Figure.NEEDLESS_QUESTIONS, bool(read.asks)


def _apart(case: Case, read: ReadNote) -> Iterator[tuple[Figure, bool]]:
    """Reasons and risks, which move no date and which a short note's key leaves out."""
    if not case.has_state:
        return
    key, found = (
        {as_scored(change, case): change.reason for change in changes}
        for changes in (case.changes or (), map(labelled, read.facts))
    )
    for change in key.keys() & found.keys():
        if key[change]:
            yield Figure.REASONS_RIGHT, found[change] == key[change]
        elif change.kind in _BAD_NEWS or change.kind is Kind.RISK:
            yield Figure.REASONS_INVENTED, bool(found[change])
    yield from ((Figure.RISK_PRECISION, each in key) for each in found if each.kind is Kind.RISK)
    yield from ((Figure.RISK_RECALL, each in found) for each in key if each.kind is Kind.RISK)
