"""Which days are worked."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from threading import Lock

MONDAY_TO_FRIDAY = frozenset(range(5))
DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FIRST_YEAR, LAST_YEAR = 1900, 2999


class OutOfRange(ValueError):
    def __init__(self) -> None:
        super().__init__(f"Dates must fall in the years {FIRST_YEAR} to {LAST_YEAR}.")


@dataclass(frozen=True, slots=True)
class WorkCalendar:
    """Working weekdays (Monday is 0), less public holidays and closed days, plus extra days."""

    weekdays: frozenset[int] = MONDAY_TO_FRIDAY
    country: str = ""
    region: str = ""
    closed_dates: frozenset[date] = frozenset()
    extra_dates: frozenset[date] = frozenset()

    def __post_init__(self) -> None:
        if not self.weekdays:
            raise ValueError("A calendar needs at least one working weekday.")
        if not all(0 <= weekday <= 6 for weekday in self.weekdays):
            raise ValueError("Weekdays run from 0 (Monday) to 6 (Sunday).")
        if self.country or self.region:
            _check_place(self.country, self.region)

    def __str__(self) -> str:
        names = [DAY_NAMES[weekday] for weekday in sorted(self.weekdays)]
        unbroken = len(names) > 2 and max(self.weekdays) - min(self.weekdays) < len(names)
        text = f"{names[0]} to {names[-1]}" if unbroken else ", ".join(names)
        if self.country:
            text += f", less public holidays in {self.country} {self.region}".rstrip()
        for word, dates in (("less", self.closed_dates), ("plus", self.extra_dates)):
            if dates:
                text += f", {word} {len(dates)} other {'day' if len(dates) == 1 else 'days'}"
        return text

    def is_working(self, day: date) -> bool:
        before = day_index(self).before
        return before[day.toordinal()] < before[day.toordinal() + 1]

    def add_working_days(self, day: date, days: int) -> date:
        """The working day that many after `day`, or before it if negative. Zero gives `day`."""
        if days == 0:
            return day
        index = day_index(self)
        if days > 0:
            return date.fromordinal(index.nth[index.before[day.toordinal() + 1] + days - 1])
        return date.fromordinal(index.nth[index.before[day.toordinal()] + days])

    def working_days_between(self, first: date, last: date) -> int:
        """Working days after `first`, up to and including `last`. Negative if `last` is earlier."""
        before = day_index(self).before
        return before[last.toordinal() + 1] - before[first.toordinal() + 1]


@lru_cache(maxsize=1024)
def _check_place(country: str, region: str) -> None:
    if not country:
        raise ValueError(f"The region {region!r} needs a country.")
    import holidays  # Slow to import, and many calendars name no country.

    try:
        regions = holidays.country_holidays(country.upper()).subdivisions
    except (NotImplementedError, TypeError):
        raise ValueError(
            f"No public holidays are known for {country!r}. Use a country code such as GB or US."
        ) from None
    try:
        holidays.country_holidays(country.upper(), subdiv=_spelt(region, regions))
    except NotImplementedError:
        known = f"Use one of {', '.join(regions)}." if regions else "Leave the region empty."
        raise ValueError(f"{country} has no region {region!r}. {known}") from None


def _spelt(region: str, regions: tuple[str, ...]) -> str | None:
    return region.upper() if region.upper() in regions else region or None


@lru_cache(maxsize=4096)
def _public_holidays(country: str, region: str, year: int) -> frozenset[date]:
    if not country:
        return frozenset()
    import holidays

    subdivision = _spelt(region, holidays.country_holidays(country.upper()).subdivisions)
    return frozenset(holidays.country_holidays(country.upper(), subdiv=subdivision, years=year))


class _Table(dict[int, int]):
    """A lookup that is filled on a miss, so that a hit costs no function call."""

    def __init__(self, fill: Callable[[int], None]) -> None:
        self._fill = fill

    def __missing__(self, key: int) -> int:
        self._fill(key)
        return self[key]


class DayIndex:
    """Working days, numbered in order, so that calendar arithmetic is two lookups.

    `before[ordinal]` is the number of the first working day on or after that date, and
    `nth[number]` is that day's ordinal. Only differences between numbers mean anything.
    """

    def __init__(self, calendar: WorkCalendar) -> None:
        self.before = _Table(self._reach_day)
        self.nth = _Table(self._reach_number)
        self._calendar = calendar
        self._years = range(0)
        self._numbers = range(0)
        self._lock = Lock()

    def _reach_day(self, ordinal: int) -> None:
        year = date_of(ordinal).year
        with self._lock:
            if not self._years:
                self._years = range(year, year)
            while year not in self._years:
                self._add_year(later=year >= self._years.stop)

    def _reach_number(self, number: int) -> None:
        if abs(number) > (LAST_YEAR - FIRST_YEAR + 1) * 366:
            raise OutOfRange
        with self._lock:
            while number not in self._numbers:
                self._add_year(later=number >= self._numbers.stop)

    def _add_year(self, *, later: bool) -> None:
        years, numbers = self._years, self._numbers
        year = years.stop if later else years.start - 1
        if not FIRST_YEAR <= year <= LAST_YEAR:
            raise OutOfRange
        days = range(date(year, 1, 1).toordinal(), date(year + 1, 1, 1).toordinal())
        worked = self._worked(year, days)
        number = first = numbers.stop if later else numbers.start - len(worked)
        for day in days:
            self.before[day] = number
            if day in worked:
                self.nth[number] = day
                number += 1
        self._years = range(min(years.start, year), max(years.stop, year + 1))
        self._numbers = range(min(numbers.start, first), max(numbers.stop, number))

    def _worked(self, year: int, days: range) -> set[int]:
        calendar = self._calendar
        closed = calendar.closed_dates | _public_holidays(calendar.country, calendar.region, year)
        worked = {day for day in days if (day - 1) % 7 in calendar.weekdays}
        worked -= {day.toordinal() for day in closed}
        return worked | {day.toordinal() for day in calendar.extra_dates if day.year == year}


@lru_cache(maxsize=256)
def day_index(calendar: WorkCalendar) -> DayIndex:
    return DayIndex(calendar)


_ORDINALS = range(date(FIRST_YEAR, 1, 1).toordinal(), date(LAST_YEAR + 1, 1, 1).toordinal())


def date_of(ordinal: int) -> date:
    if ordinal not in _ORDINALS:
        raise OutOfRange
    return date.fromordinal(ordinal)
