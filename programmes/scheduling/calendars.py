"""Which days are worked."""

from dataclasses import dataclass
from datetime import date

MONDAY_TO_FRIDAY = frozenset(range(5))


@dataclass(frozen=True, slots=True)
class WorkCalendar:
    """Working weekdays (Monday is 0), less public holidays and closed days, plus extra days."""

    weekdays: frozenset[int] = MONDAY_TO_FRIDAY
    country: str = ""
    region: str = ""
    closed_dates: frozenset[date] = frozenset()
    extra_dates: frozenset[date] = frozenset()
