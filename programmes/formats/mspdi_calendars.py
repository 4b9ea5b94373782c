"""The calendars in an MS Project XML file, as days that are worked or not."""

import calendar
from collections.abc import Iterator
from datetime import date, time, timedelta
from xml.etree.ElementTree import Element

from programmes.formats.dates import EARLIEST, LATEST, end_of_day
from programmes.formats.imported import Notes
from programmes.formats.outline import with_exceptions
from programmes.scheduling.calendars import MONDAY_TO_FRIDAY, WorkCalendar

YEARLY_BY_DATE, YEARLY_BY_POSITION, MONTHLY_BY_DATE, MONTHLY_BY_POSITION, WEEKLY, DAILY = range(
    2, 8
)
LAST_POSITION = 4
MOST_DAYS_EXAMINED = 2_000_000


def read_calendar(project: Element, uid: str, notes: Notes) -> tuple[WorkCalendar | None, int]:
    """The calendar with this UID, over those it is based on, and its longest day in minutes."""
    if not (chain := _chain(project, uid)):
        return None, 0
    weekdays, hours = set(MONDAY_TO_FRIDAY), {}
    exceptions: dict[date, bool] = {}
    for element in chain:
        for weekday, day in _weekdays(element):
            (weekdays.add if _is_worked(day) else weekdays.discard)(weekday)
            hours[weekday] = _minutes_worked(day)
        exceptions.update(_exceptions(element, notes))
    lengths = {hours[weekday] for weekday in weekdays if hours.get(weekday)}
    if len(lengths) > 1:
        notes.approximated("Short and long working days each count as one day")
    if not weekdays:
        raise ValueError("it has no working days")
    return with_exceptions(frozenset(weekdays), exceptions), max(lengths, default=0)


def day_ends(project: Element, uid: str) -> dict[int, time]:
    """When work ends on each weekday, where the file says."""
    usual = project.findtext("DefaultFinishTime")
    ends = dict.fromkeys(range(7), end_of_day([usual])) if usual else {}
    for element in _chain(project, uid):
        for weekday, day in _weekdays(element):
            if times := [each.text for each in day.iterfind(".//ToTime") if each.text]:
                ends[weekday] = end_of_day(times)
    return ends


def _chain(project: Element, uid: str) -> list[Element]:
    """The calendars that this one is based on, and then itself."""
    calendars = {each.findtext("UID"): each for each in project.iterfind("Calendars/Calendar")}
    chain: list[Element] = []
    while uid in calendars and calendars[uid] not in chain:
        chain.insert(0, calendars[uid])
        uid = calendars[uid].findtext("BaseCalendarUID", "")
    return chain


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
    spans = [_span(each) for each in (*weeks, *old, *new)]
    if sum((last - first).days for first, last in spans) > MOST_DAYS_EXAMINED:
        raise ValueError("its exceptions cover too many days")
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


def _minutes_worked(day: Element) -> int:
    """Zero where the file leaves them to a default."""

    def minutes(shift: Element, tag: str) -> int:
        hour, minute = (int(part) for part in (shift.findtext(tag) or "0:0").split(":")[:2])
        return hour * 60 + minute

    shifts = day.iterfind("WorkingTimes/WorkingTime[FromTime]")
    return sum((minutes(s, "ToTime") - minutes(s, "FromTime")) % 1440 or 1440 for s in shifts)


def _is_worked(day: Element) -> bool:
    return day.findtext("DayWorking") in ("1", "true")


def _integer(element: Element, tag: str) -> int:
    text = element.findtext(tag) or "0"
    if not text.isdecimal():
        raise ValueError(f"{tag} “{text}” is not a number")
    return int(text)
