"""What is unlikely to be meant of a new target, and so is asked about first."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from reviews.rules.facts import Fact
from reviews.rules.phrases import day

# A site may go on telling of a move for weeks after the manager has entered it.
STILL_NEWS = timedelta(weeks=4)


@dataclass(frozen=True, slots=True)
class Move:
    """A change of target that counts, made by a date move or by a new baseline."""

    was: date | None
    now: date
    who: str
    on: date
    counted_at: datetime

    @property
    def days(self) -> int | None:
        return (self.now - self.was).days if self.was else None


def moved_to(target: date | None, fact: Fact) -> date | None:
    return fact.date or (target and target + timedelta(fact.days or 0))


def past_warnings(target: date | None, today: date) -> list[str]:
    if target is None or target >= today:
        return []
    return [f"The target would be {day(target, today)}, which has already passed."]


def repeat_warnings(
    fact: Fact, reported_at: datetime, *, target: date | None, moves: Sequence[Move], today: date
) -> list[str]:
    """Whether a date move has been entered already, or overtaken by another since its report."""
    new = moved_to(target, fact)
    if new is None:
        return []
    if new == target:
        said = f"The target is already {day(new, today)}, so this would move nothing."
        return [f"{_told(moves[-1], today)} {said}" if moves else said]
    for move in reversed(moves):
        if not fact.date and move.days == fact.days and move.on >= fact.on - STILL_NEWS:
            said = f"If this is the same move, it would count twice, and give {day(new, today)}."
            return [f"{_told(move, today)} {said}"]
    if moves and moves[-1].counted_at > reported_at:
        said = f"This was reported before that, and would move it again, to {day(new, today)}."
        return [f"{_told(moves[-1], today)} {said}"]
    return []


def _told(move: Move, today: date) -> str:
    was = f" from {day(move.was, today)}" if move.was else ""
    return f"On {day(move.on, today)}, {move.who} moved the target{was} to {day(move.now, today)}."
