"""The same facts at other cadences: how soon a slip is noticed, for how many readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

from evals.corpus.corpus import Corpus
from evals.rates import Rate, spread
from reviews import rules
from reviews.extracts import Extract
from reviews.extracts.weeks import replay_weeks
from reviews.reader.interface import Reader

CADENCES = {"daily": 1, "weekly": 7, "fortnightly": 14}


@dataclass(frozen=True, slots=True)
class Cadence:
    name: str
    readings: int
    noticed: Rate
    days_to_notice: Sequence[int]

    def figures(self) -> dict[str, object]:
        return {
            "cadence": self.name,
            "readings": self.readings,
            **self.noticed.figures("noticed"),
            **spread("days", self.days_to_notice),
        }


def compare_cadences(corpus: Corpus, reader: Reader) -> Iterator[Cadence]:
    """A slip is a run of days on which one task moves the date. It is noticed at the first review
    in that run, or never if it clears or is overtaken first."""
    diaries = [_diary([week.extract for week in weeks], reader) for weeks in corpus.programmes()]
    for name, gap in CADENCES.items():
        waits = [wait for diary in diaries for wait in _waits(diary, gap)]
        noticed = [wait for wait in waits if wait is not None]
        readings = sum(-(-len(diary) // gap) for diary in diaries)
        yield Cadence(name, readings, Rate(len(noticed), len(waits)), noticed)


def _diary(extracts: Sequence[Extract], reader: Reader) -> list[str]:
    """For each day under review, the task that a review that evening would find moving the date."""
    facts = [fact for week in replay_weeks(extracts, reader) for fact in week.facts]
    plan, first, last = extracts[0].plan, extracts[0].review_date, extracts[-1].review_date
    opening = rules.opening_state(plan, manager=extracts[0].manager)

    def cause_on(day: date) -> str:
        state = rules.advance(plan, opening, [fact for fact in facts if fact.on <= day])
        return rules.judge(plan, state, rules.Told(), day).cause

    return [cause_on(first + timedelta(n)) for n in range(-6, (last - first).days + 1)]


def _waits(diary: Sequence[str], gap: int) -> Iterator[int | None]:
    # The last review may fall after the last fact, and finds things as they were left.
    days = [*diary, *[diary[-1]] * (-len(diary) % gap)]
    for cause, run in groupby(enumerate(days, start=1), key=lambda day: day[1]):
        if cause:
            numbers = [number for number, _ in run]
            yield next((n - numbers[0] for n in numbers if n % gap == 0), None)
