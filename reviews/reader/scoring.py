"""How a reading of a note compares with its labels."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from reviews.reader.cases import Case, Change
from reviews.reader.interface import ReadNote
from reviews.rules.facts import Fact, Kind
from reviews.rules.kinds import Reason

_ALWAYS_DATED = frozenset({Kind.FORECAST, Kind.WILL_START, Kind.DATE_MOVED})
_FIRMER_THAN_PERCENT = frozenset({Kind.REMAINING, Kind.FORECAST, Kind.SLIP, Kind.BEHIND})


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


def labelled(fact: Fact) -> Change:
    """The fields of a fact that labels speak of."""
    is_earlier = fact.kind in {Kind.DONE, Kind.STARTED} and (fact.date or fact.on) < fact.on
    date = fact.date if is_earlier or fact.kind in _ALWAYS_DATED else None
    return Change(
        kind=fact.kind,
        task=fact.task or None,
        days=None if date else fact.days,
        date=date,
        name=fact.name or None,
        percent=fact.percent,
        reason=Reason(fact.reason) if fact.reason else None,
    )


def compared(case: Case, read: ReadNote) -> tuple[set[Change], set[Change]]:
    """The facts that are scored, without reasons or risks: the key's, and those recorded."""
    if case.changes is None:
        raise ValueError(f"Case {case.id} has no labels.")
    key, found = (
        {as_scored(change, case) for change in changes if change.kind is not Kind.RISK}
        for changes in (case.changes, map(labelled, read.facts))
    )
    wanted = key - _unscored(key)
    return wanted, (found - key - _unscored(found)) | (found & wanted)


def as_scored(change: Change, case: Case) -> Change:
    date = None if change.kind is Kind.DONE and not case.has_state else change.date
    return change.model_copy(update={"date": date, "reason": None})


def _unscored(changes: set[Change]) -> set[Change]:
    """What adds little to the other news of its task."""
    return {
        change
        for change in changes
        for other in changes - {change}
        if other.task == change.task
        and (
            (change.kind is Kind.PERCENT and other.kind in _FIRMER_THAN_PERCENT)
            or (change.kind is Kind.STARTED and not change.date)
        )
    }


def grade(case: Case, read: ReadNote) -> Grade:
    key, found = compared(case, read)
    if found == key and bool(read.asks) == case.ask:
        return Grade.EXACT
    return Grade.ASKED if read.asks and found <= key else Grade.WRONG


def score(grades: Iterable[Grade]) -> Score:
    counts = Counter(grades)
    return Score(counts[Grade.EXACT], counts[Grade.ASKED], counts[Grade.WRONG])


# Released names.
def as_change(fact: Fact) -> Change:
    """A fact as a short note labels it: with no reason, and no day for what is done."""
    change = labelled(fact)
    date = None if fact.kind is Kind.DONE else change.date
    return change.model_copy(update={"date": date, "reason": None})
