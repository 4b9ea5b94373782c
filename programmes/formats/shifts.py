"""The hours that a calendar in MS Project or P6 works, which turn its hours and times into days."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from fractions import Fraction
from functools import cached_property

from programmes.formats.dates import CLOCK, first_day, is_mid_day, last_day
from programmes.formats.spelling import Length
from programmes.scheduling.calendars import WorkCalendar

MINUTES_IN_A_DAY = 1440
# When a shift begins and ends, in minutes from midnight.
Shift = tuple[int, int]


def shifts_between(times: Iterable[tuple[str, str]]) -> list[Shift]:
    """From pairs such as `08:00` and `17:00`. A shift may run to midnight, or past it."""
    found = []
    for pair in times:
        clocks = [int(c[1]) * 60 + int(c[2]) for text in pair if (c := CLOCK.match(text))]
        if len(clocks) < len(pair):
            raise ValueError(f"“{pair[0]}” to “{pair[1]}” is not a shift")
        begins, ends = clocks
        found.append((begins, begins + ((ends - begins) % MINUTES_IN_A_DAY or MINUTES_IN_A_DAY)))
    return found


@dataclass(frozen=True)
class Shifts:
    calendar: WorkCalendar | None = None
    by_weekday: Mapping[int, list[Shift]] = field(default_factory=dict)
    # What the file calls a day. It is only a label: both programs schedule by the shifts.
    stated_minutes: Fraction = Fraction(480)

    @cached_property
    def day_lengths(self) -> Counter[int]:
        days = self.by_weekday.values()
        return Counter(sum(ends - begins for begins, ends in day) for day in days if day)

    @property
    def day_ends(self) -> dict[int, time]:
        """Work that ends at midnight ends in the day's last minute."""
        ends = {day: max(end for _, end in each) for day, each in self.by_weekday.items() if each}
        return {day: time(*divmod(min(end, MINUTES_IN_A_DAY - 1), 60)) for day, end in ends.items()}

    def length(self, minutes: Fraction, plan: "Shifts") -> Length:
        """So much work in this calendar's usual days, which are elapsed if it has no weekend."""
        lengths = self.day_lengths
        day = max(lengths, key=lambda each: (lengths[each], each), default=self.stated_minutes)
        if self is ROUND_THE_CLOCK:
            return Length(minutes / day, elapsed=True)
        has_no_weekend = self.calendar is not None and len(self.calendar.weekdays) == 7
        return Length(minutes / day, has_no_weekend and self.calendar != plan.calendar)

    def days(
        self, start: datetime | None, finish: datetime | None
    ) -> tuple[date | None, date | None]:
        """The first and the last day worked. A milestone is on its own day, whatever the time."""
        first, last = start and self._first_day(start), finish and self._last_day(finish)
        if start and finish and first and last and start <= finish:
            return (first, last) if start < finish and first <= last else (start.date(),) * 2
        return first, last

    def is_mid_day(self, moment: datetime) -> bool:
        hours = self._hours(moment)
        return hours[0] < _minute(moment) < hours[1] if hours else is_mid_day(moment)

    def _first_day(self, start: datetime) -> date:
        if not (hours := self._hours(start)):
            return first_day(start)
        assert self.calendar
        return self.calendar.add_working_days(start.date(), int(_minute(start) >= hours[1]))

    def _last_day(self, finish: datetime) -> date:
        if not (hours := self._hours(finish)):
            return last_day(finish)
        assert self.calendar
        return self.calendar.add_working_days(finish.date(), -int(_minute(finish) <= hours[0]))

    def _hours(self, moment: datetime) -> Shift | None:
        """When work begins and ends on that day, unless it never does."""
        day = self.by_weekday.get(moment.weekday())
        if not (day and self.calendar) or sum(b - a for a, b in day) >= MINUTES_IN_A_DAY:
            return None
        return min(begins for begins, _ in day), max(ends for _, ends in day)


# For elapsed time, which runs through nights and days off.
ROUND_THE_CLOCK = Shifts(stated_minutes=Fraction(MINUTES_IN_A_DAY))


def _minute(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute
