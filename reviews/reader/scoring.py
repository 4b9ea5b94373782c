"""How a reading of a note compares with its labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from reviews.reader.cases import Case, Change
from reviews.reader.interface import ReadNote
from reviews.rules.facts import Fact, Kind


class Grade(StrEnum):
    EXACT = "exact"
    # Inexact, but it asks a question and holds no change that the note does not.
    ASKED = "asked"
    # Inexact, and it asks nothing or holds a change that the note does not.
    WRONG = "wrong_without_asking"


@dataclass(frozen=True, slots=True)
class Score:
    exact: int
    asked: int
    wrong: int

    @property
    def notes(self) -> int:
        return self.exact + self.asked + self.wrong

    def figures(self) -> dict[str, float]:
        """The number of notes, and each grade as a percentage of them."""
        counts = {Grade.EXACT: self.exact, Grade.ASKED: self.asked, Grade.WRONG: self.wrong}
        shares = {f"{g}_percent": round(100 * n / (self.notes or 1), 1) for g, n in counts.items()}
        return {"notes": self.notes, **shares}

    def __str__(self) -> str:
        total = self.notes or 1
        return (
            f"{self.notes} notes: {self.exact / total:.1%} exact, {self.asked / total:.1%} asked, "
            f"{self.wrong / total:.1%} wrong without asking"
        )


def as_change(fact: Fact) -> Change:
    """The fields of a fact that labels speak of."""
    date = fact.date if fact.kind in {Kind.FORECAST, Kind.DATE_MOVED} else None
    return Change(
        kind=fact.kind,
        task=fact.task or None,
        days=None if date else fact.days,
        date=date,
        name=fact.name or None,
    )


def grade(case: Case, read: ReadNote) -> Grade:
    if case.changes is None:
        raise ValueError(f"Case {case.id} has no labels.")
    changes = {as_change(fact) for fact in read.facts}
    if changes == case.changes and bool(read.asks) == case.ask:
        return Grade.EXACT
    return Grade.ASKED if read.asks and changes <= case.changes else Grade.WRONG


def score(grades: Iterable[Grade]) -> Score:
    counts = Counter(grades)
    return Score(counts[Grade.EXACT], counts[Grade.ASKED], counts[Grade.WRONG])
