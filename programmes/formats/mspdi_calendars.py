"""The calendars in an MS Project XML file, as days that are worked or not."""

import calendar
from collections.abc import Iterator
from datetime import date, time, timedelta
from fractions import Fraction
from xml.etree.ElementTree import Element

from programmes.formats.dates import EARLIEST, LATEST, end_of_day
from programmes.formats.imported import Notes
from programmes.formats.limits import MAX_CALENDAR_DAYS, MAX_DEPTH, check_count
from programmes.formats.outline import with_exceptions
from programmes.formats.shifts import Shift, Shifts, shifts_between
from programmes.formats.text import FormatError
from programmes.scheduling.calendars import MONDAY_TO_FRIDAY, WorkCalendar

YEARLY_BY_DATE, YEARLY_BY_POSITION, MONTHLY_BY_DATE, MONTHLY_BY_POSITION, WEEKLY, DAILY = range(
    2, 8
)
LAST_POSITION = 4


class Calendars:
    """Each is read when it is first asked for, over those that it is based on."""

    def __init__(self, project: Element, stated_minutes: Fraction, notes: Notes) -> None:
        self.elements = {c.findtext("UID"): c for c in project.iterfind("Calendars/Calendar")}
        self.stated_minutes, self.notes = stated_minutes, notes
        self.usual_end = project.findtext("DefaultFinishTime")
        self.problems: list[str] = []
        self.read: dict[str, Shifts] = {}
        self.exceptions: dict[Element, dict[date, bool]] = {}
        self.days_read = 0

    def __getitem__(self, uid: str) -> Shifts:
        if uid not in self.read:
            try:
                self.read[uid] = self._shifts(uid)
            except FormatError:
                raise
            except ValueError as error:
                self.problems.append(f"Calendar {uid}: {error}.")
                self.read[uid] = Shifts()
        return self.read[uid]

    def day_ends(self, uid: str) -> dict[int, time]:
        """When work ends on each weekday, where the file says."""
        usual = dict.fromkeys(range(7), end_of_day([self.usual_end])) if self.usual_end else {}
        return usual | self[uid].day_ends

    def _shifts(self, uid: str) -> Shifts:
        if not (chain := self._chain(uid)):
            return Shifts(stated_minutes=self.stated_minutes)
        # A working day with no shifts has the usual ones, which the file does not give.
        week: dict[int, list[Shift]] = {weekday: [] for weekday in MONDAY_TO_FRIDAY}
        worked: dict[date, bool] = {}
        for element in chain:
            for weekday, day in _weekdays(element):
                week[weekday] = _shifts_of(day)
                if not _is_worked(day):
                    del week[weekday]
            worked |= self._exceptions_of(element)
        if not week:
            raise ValueError("it has no working days")
        return Shifts(with_exceptions(frozenset(week), worked), week, self.stated_minutes)

    def _chain(self, uid: str) -> list[Element]:
        """The calendars that this one is based on, and then itself."""
        chain: list[Element] = []
        while uid in self.elements and self.elements[uid] not in chain:
            chain.insert(0, self.elements[uid])
            check_count(len(chain), MAX_DEPTH, "calendars based on each other")
            uid = self.elements[uid].findtext("BaseCalendarUID", "")
        return chain

    def _exceptions_of(self, element: Element) -> dict[date, bool]:
        if element in self.exceptions:
            self._count(len(self.exceptions[element]))
        else:
            spans = map(_span, element.iterfind("*/*[TimePeriod]"))
            self._count(sum(max(0, (last - first).days) for first, last in spans))
            self.exceptions[element] = dict(_exceptions(element, self.notes))
        return self.exceptions[element]

    def _count(self, days: int) -> None:
        self.days_read += days
        check_count(self.days_read, MAX_CALENDAR_DAYS, "days in its calendars' exceptions")


def _weekdays(element: Element) -> Iterator[tuple[int, Element]]:
    for day in element.iterfind("WeekDays/WeekDay"):
        if kind := _integer(day, "DayType"):
            yield (kind - 2) % 7, day  # Day 1 is Sunday.


def _exceptions(element: Element, notes: Notes) -> Iterator[tuple[date, bool]]:
    """Later ones win. Files list exceptions the old way too, which adds nothing to the new."""
    old = [day for day in element.iterfind("WeekDays/WeekDay") if not _integer(day, "DayType")]
    new = element.findall("Exceptions/Exception")
    recurring = {_span(each) for each in new if _recurs(each)}
    weeks = element.findall("WorkWeeks/WorkWeek")
    for week in weeks:
        worked = {weekday: _is_worked(day) for weekday, day in _weekdays(week)}
        yield from ((d, worked[d.weekday()]) for d in _days(week) if d.weekday() in worked)
    for exception in old:
        if _span(exception) not in recurring:
            yield from ((day, _is_worked(exception)) for day in _days(exception))
    for exception in sorted(new, key=_recurs, reverse=True):
        days = _occurrences(exception) if _recurs(exception) else _days(exception)
        yield from ((day, _is_worked(exception)) for day in days)
    if recurring or weeks:
        notes.approximated("Recurring exceptions and special weeks are kept as single days")


def _recurs(exception: Element) -> bool:
    kind = _integer(exception, "Type")
    return YEARLY_BY_DATE <= kind < DAILY or _integer(exception, "Period") > 1


def _occurrences(exception: Element) -> Iterator[date]:
    kind, period = _integer(exception, "Type"), _integer(exception, "Period") or 1
    first = _span(exception)[0]
    week_start = first - timedelta(first.isoweekday() % 7)
    mask, month = _integer(exception, "DaysOfWeek"), _integer(exception, "Month") + 1
    for day in _days(exception):
        months = (day.year - first.year) * 12 + day.month - first.month
        if kind == WEEKLY:
            falls = mask >> day.isoweekday() % 7 & 1 and (day - week_start).days // 7 % period == 0
        elif kind in (YEARLY_BY_DATE, YEARLY_BY_POSITION):
            falls = day.month == month and day == _day_in_month(exception, kind, day)
        elif kind in (MONTHLY_BY_DATE, MONTHLY_BY_POSITION):
            falls = months % period == 0 and day == _day_in_month(exception, kind, day)
        else:
            falls = (day - first).days % period == 0
        if falls:
            yield day


def _day_in_month(exception: Element, kind: int, day: date) -> date:
    length = calendar.monthrange(day.year, day.month)[1]
    if kind in (YEARLY_BY_DATE, MONTHLY_BY_DATE):
        return day.replace(day=min(_integer(exception, "MonthDay") or 1, length))
    # Items are any day, a weekday, a weekend day, and then Sunday to Saturday.
    item = _integer(exception, "MonthItem")
    weekdays = {0: range(7), 1: range(5), 2: range(5, 7)}.get(item, [(item - 4) % 7])
    days = [d for n in range(length) if (d := day.replace(day=n + 1)).weekday() in weekdays]
    position = _integer(exception, "MonthPosition")
    return days[position if position < LAST_POSITION else -1]


def _span(element: Element) -> tuple[date, date]:
    first, last = (element.findtext(f"TimePeriod/{tag}", "") for tag in ("FromDate", "ToDate"))
    if not first or not last:
        return LATEST, LATEST
    try:
        dates = date.fromisoformat(first[:10]), date.fromisoformat(last[:10])
    except ValueError:
        raise ValueError(f"“{first}” to “{last}” is not a period") from None
    return max(dates[0], EARLIEST), min(dates[1], LATEST)


def _days(element: Element) -> Iterator[date]:
    first, last = _span(element)
    return (first + timedelta(n) for n in range((last - first).days + 1) if first < LATEST)


def _shifts_of(day: Element) -> list[Shift]:
    times = day.iterfind("WorkingTimes/WorkingTime")
    pairs = ((each.findtext("FromTime", ""), each.findtext("ToTime") or "0:00") for each in times)
    return shifts_between(pair for pair in pairs if pair[0])


def _is_worked(day: Element) -> bool:
    return day.findtext("DayWorking") in ("1", "true")


def _integer(element: Element, tag: str) -> int:
    text = element.findtext(tag) or "0"
    if not text.isdecimal():
        raise ValueError(f"{tag} “{text}” is not a number")
    return int(text)


# Released names.
MOST_DAYS_EXAMINED = MAX_CALENDAR_DAYS


def read_calendar(project: Element, uid: str, notes: Notes) -> tuple[WorkCalendar | None, int]:
    shifts = Calendars(project, Fraction(480), notes)._shifts(uid)
    return shifts.calendar, max(shifts.day_lengths, default=0)


def day_ends(project: Element, uid: str) -> dict[int, time]:
    return Calendars(project, Fraction(480), Notes()).day_ends(uid)
