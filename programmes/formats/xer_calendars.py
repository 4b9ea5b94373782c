"""The calendars in an XER file, whose days and shifts are written as nested brackets."""

import re
from datetime import date, timedelta
from fractions import Fraction

from programmes.formats.dates import EXCEL_EPOCH
from programmes.formats.limits import MAX_CALENDAR_DAYS, check_count
from programmes.formats.outline import with_exceptions
from programmes.formats.shifts import Shift, Shifts, shifts_between
from programmes.formats.xer_tables import Line
from programmes.scheduling.calendars import MONDAY_TO_FRIDAY

WEEKDAY = re.compile(r"\(0\|\|([1-7])\(\)\(((?:\(0\|\|\d+\([^()]*\)\(\)\))*)")
SHIFT = re.compile(r"\(([sf])\|([^|()]*)\|[sf]\|([^|()]*)\)")
# A day, and whether a shift follows it.
EXCEPTION = re.compile(r"\(d\|(\d{1,5})\)\((\(?)")


class Calendars:
    """Each is read when it is first asked for. An unknown one has eight-hour days."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = {line["clndr_id"]: line for line in lines}
        self.read: dict[str, Shifts] = {}
        self.days_read = 0

    def __getitem__(self, calendar_id: str) -> Shifts:
        if calendar_id not in self.read:
            line = self.lines.get(calendar_id)
            self.read[calendar_id] = self._shifts(line) if line else Shifts()
        return self.read[calendar_id]

    def _shifts(self, line: Line) -> Shifts:
        week: dict[int, list[Shift]] = {}
        worked: dict[date, bool] = {}
        for each in filter(None, (self.lines.get(line["base_clndr_id"]), line)):
            data = re.sub(r"[\s\x7f]", "", each["clndr_data"])
            self.days_read += data.count("(d|")
            check_count(self.days_read, MAX_CALENDAR_DAYS, "days in its calendars' exceptions")
            try:
                week = _week(data) or week
            except ValueError as error:
                each.problems.append(f"Line {each.number}, column clndr_data: {error}.")
            for day, shift in EXCEPTION.findall(data):
                worked[EXCEL_EPOCH + timedelta(int(day))] = bool(shift)
        weekdays = frozenset(week) or MONDAY_TO_FRIDAY
        calendar = with_exceptions(weekdays, worked) if week or worked else None
        return Shifts(calendar, week, (line.amount("day_hr_cnt") or Fraction(8)) * 60)


def _week(data: str) -> dict[int, list[Shift]]:
    """The shifts of each working weekday. Day 1 is Sunday, and a finish may be written first."""
    return {
        (int(day) - 2) % 7: shifts_between(
            (a, b) if first == "s" else (b, a) for first, a, b in SHIFT.findall(shifts)
        )
        for day, shifts in WEEKDAY.findall(data.partition("Exceptions")[0])
        if shifts
    }
