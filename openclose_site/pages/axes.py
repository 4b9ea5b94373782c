"""Scales for the charts. Places are percentages, so a chart fits any width."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count

from django.utils.dateformat import format as format_date


@dataclass(frozen=True, slots=True)
class Tick:
    at: float
    label: str


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float

    def at(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)


def round_step(span: int, most: int) -> int:
    """The smallest of 1, 2, 5, 10, 20... that cuts `span` into at most `most` parts."""
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return next(step for step in steps if span <= step * most)


def date_ticks(scale: Scale, most: int, weekday: int = 0) -> list[Tick]:
    """One day of the week, or firsts of the month, on a scale of day ordinals."""
    first, last = date.fromordinal(int(scale.low) + 1), date.fromordinal(int(scale.high))
    span = (last - first).days
    if span <= 14 * most:
        start = first + timedelta((weekday - first.weekday()) % 7)
        step = 7 if span <= 7 * most else 14
        days = [start + timedelta(n) for n in range(0, (last - start).days + 1, step)]
        return [Tick(scale.at(day.toordinal()), format_date(day, "j M")) for day in days]

    years = round_step(span // 365 + 1, most)
    step = next((n for n in (1, 2, 3, 6) if span <= 31 * n * most), 12 * years)
    months = range(12 * first.year + first.month - 1, 12 * last.year + last.month)
    days = [date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0]
    return [
        Tick(scale.at(day.toordinal()), format_date(day, "Y" if day.month == 1 else "M"))
        for day in days
        if day >= first
    ]
