"""Dates as people type them. Day or month first is settled for a column, never cell by cell."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from programmes.formats.imported import Notes
from programmes.formats.languages import LANGUAGES, squash, words, words_in
from programmes.formats.spelling import NOTHING, parse_length
from programmes.formats.tables import Record, Table

EARLIEST, LATEST = date(1970, 1, 1), date(2199, 12, 31)
EXCEL_EPOCH = date(1899, 12, 30)
UNDECIDED = re.compile(r"t\.?b\.?[acd]\.?|\?+|unknown|pending|not (set|known)|to be \w+", re.I)
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# How each month begins, in all the languages.
MONTHS = tuple(map(" ".join, zip(*(each.months for each in LANGUAGES.values()), strict=True)))
TIME = re.compile(
    r"(?:t|,? (?:at |à |às |um |om |kl\.? )?)\d{1,2}[:h]\d\d(?::\d\d(?:[.,]\d+)?)? ?"
    r"(?:[ap]\.? ?m\.?)? ?(?:[a-z]{1,4} ?)?(?:[+-]\d\d?(?::?\d\d)?)?$"
)
CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m)?")
# P6 marks an actual date with A and a constrained one with a star.
P6_MARK = re.compile(r"(?: a|(?<=\d)a)?\s?\*?$")
YEAR_FIRST = re.compile(r"(\d{4})[-/. ]?(\d\d)[-/. ]?(\d\d)|(\d{4})[-/. ](\d\d?)[-/. ](\d\d?)")
YEAR_LAST = re.compile(r"(?:([^\W\d]+)[.,]* )?(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?'?(\d{4}|\d\d)")
SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
# Seconds or milliseconds since 1970, as ClickUp writes them.
EPOCH = re.compile(r"([12]\d{9})(?:\d{3})?")
# What programs write for an empty date: an end of their own calendar, or just its midnight.
ZERO = re.compile(
    r"0?|0?0:00(?::00)?(?:\.0+)?z?|12:00(?::00)? ?am"
    r"|(?:000[01]|1753|1900|1904|1970|4501).0?[01].0?[01]|(?:1899|1969|9999).12.3[01]"
    r"|(?:0?[01][-/. ](?:0?[01]|jan)|jan 0?[01],?)[-/. ](?:000[01]|1753|1900|1904|(?:19)?70|4501)"
    r"|(?:3[01].(?:12|dec)|12.3[01]).(?:1899|1969|9999)|(?:30.(?:12|dec)|12.30).99"
    r"|(?:0?0[-/.](?:0?1|jan)|0?1/0?0)[-/.](?:19)?00"
)
RANGE = re.compile(r" (?:-|–|—|→|->|to|bis|au|al|até|t/m) ")
WORKING_DAY_BEGINS = time(9, 30)
WORKING_DAY_ENDS = time(15)
USUAL_END_OF_DAY = time(17)


def readings(text: str) -> dict[bool, date]:
    """The date that the text gives when read day first (True) and month first (False)."""
    bare = TIME.sub("", P6_MARK.sub("", " ".join(text[:80].lower().split()).lstrip("'"), count=1))
    if numbers := YEAR_LAST.fullmatch(bare):
        weekday, first, second, year = numbers.groups()
        both = {True: _date(year, second, first), False: _date(year, first, second)}
        found = {order: day for order, day in both.items() if day}
        named = {
            o: day for o, day in found.items() if WEEKDAYS[day.weekday()] == (weekday or "")[:3]
        }
        return named or found
    if numbers := YEAR_FIRST.fullmatch(bare):
        day = _date(*filter(None, numbers.groups()))
    elif serial := SERIAL.fullmatch(bare):
        day = EXCEL_EPOCH + timedelta(int(serial[1]))
    elif epoch := EPOCH.fullmatch(bare):
        day = EARLIEST + timedelta(seconds=int(epoch[1]))
    else:
        day = _with_month_name(bare)
    return {True: day, False: day} if day and EARLIEST <= day <= LATEST else {}


def is_no_date(text: str) -> bool:
    """Whether it is how some program writes an empty date."""
    return bool(ZERO.fullmatch(TIME.sub("", text[:80].lower()))) or squash(text[:20]) in words(
        "no_date"
    )


def ends_of(text: str) -> list[str]:
    """The start and the finish in `1 March 2027 - 5 March 2027`, or the one date."""
    return RANGE.split(text)


def parse_date(text: str, *, day_first: bool) -> date:
    """One date on its own. `day_first` counts only if it could be read either way."""
    found = readings(text)
    if not found:
        raise ValueError(
            f"“{text}” is not a date such as 2027-03-25, from {EARLIEST.year} to {LATEST.year}"
        )
    return found.get(day_first) or found[not day_first]


def with_time(day: date, text: str) -> date:
    """The day that was read from `text`, as a datetime if that also gives a time."""
    if not (clock := CLOCK.search(text.lower())):
        return day
    hour, minute = int(clock[1]), int(clock[2])
    if clock[3]:
        hour = hour % 12 + (12 if clock[3] == "p" else 0)
    return datetime.combine(day, time(hour, minute) if hour < 24 and minute < 60 else time.max)


def parse_moment(text: str) -> datetime:
    """A date and time from an XML or XER file, on the plan's own clock."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip()).replace(tzinfo=None)
        if EARLIEST <= moment.date() <= LATEST:
            return moment
    raise ValueError(f"“{text}” is not a date and time from {EARLIEST.year} to {LATEST.year}")


def first_day(start: datetime) -> date:
    """The first day worked after a moment: 17:00 on Monday gives Tuesday."""
    return start.date() + timedelta(start.time() >= WORKING_DAY_ENDS)


def last_day(finish: datetime) -> date:
    """The last day worked before a moment: 00:00 or 08:00 on Tuesday gives Monday."""
    return finish.date() - timedelta(finish.time() <= WORKING_DAY_BEGINS)


def end_of_day(shift_ends: Iterable[str]) -> time:
    """The latest of times such as `17:00`. One at midnight is the day's last minute."""
    clocks = [clock for text in shift_ends if (clock := CLOCK.match(text))]
    minutes = [(int(clock[1]) * 60 + int(clock[2])) % 1440 or 1439 for clock in clocks]
    return time(*divmod(max(minutes), 60)) if minutes else USUAL_END_OF_DAY


def is_mid_day(moment: datetime) -> bool:
    return WORKING_DAY_BEGINS < moment.time() < WORKING_DAY_ENDS


class DateColumns:
    """Reads a table's date columns, each in one order throughout.

    A column that proves no order follows the other columns, or else the site's.
    """

    def __init__(self, table: Table, fields: Iterable[str], *, day_first: bool, notes: Notes):
        self.table, self.notes = table, notes
        self.proofs = {field: self._proofs(field) for field in fields if field in table.columns}
        proven = {order for proofs in self.proofs.values() for order in proofs}
        proven = proven or self._orders_that_fit()
        self.assumed = len(proven) != 1
        self.day_first = day_first if self.assumed else proven.pop()

    def read(self, record: Record, field: str) -> date | None:
        text = record[field]
        if is_blank(record, field, self.table, self.notes) or is_no_date(text):
            return None
        proofs = self.proofs[field]
        day_first = next(iter(proofs), self.day_first)
        found = readings(text)
        if found and day_first not in found:
            proof = proofs[day_first]
            raise ValueError(
                f"“{text}” is {_order(not day_first)}, but “{proof[field]}” in row "
                f"{proof.row.number} is {_order(day_first)}"
            )
        if len(set(found.values())) > 1 and not proofs and self.assumed:
            self.notes.assumed(
                f"Dates that could be in either order are read {_order(day_first)}, "
                "the site's order",
                self.table.title(field),
            )
        return parse_date(text, day_first=day_first)

    def _orders_that_fit(self) -> set[bool]:
        """With no date to prove it, the order that the timeline or the durations bear out."""
        ranges = [ends_of(record["timeline"]) for record in self.table.records]
        if orders := {o for ends in ranges for e in ends if len(x := readings(e)) == 1 for o in x}:
            return orders
        fitting, backward = {True: 0, False: 0}, set()
        for record in self.table.records:
            starts, finishes = readings(record["start"]), readings(record["finish"])
            for order in starts.keys() & finishes.keys():
                fitting[order] += _spans(record["duration"], starts[order], finishes[order])
                if finishes[order] < starts[order]:
                    backward.add(order)
        best = {order for order in fitting if fitting[order] == max(fitting.values())}
        return best if len(best) == 1 else best - backward

    def _proofs(self, field: str) -> dict[bool, Record]:
        proofs: dict[bool, Record] = {}
        for record in self.table.records:
            if len(found := readings(record[field])) == 1:
                proofs.setdefault(next(iter(found)), record)
        return proofs


def is_blank(record: Record, field: str, table: Table, notes: Notes) -> bool:
    """Whether a cell holds no value. One that says TBC or the like is noted as not on file."""
    if UNDECIDED.fullmatch(record[field]):
        notes.missing(f"{table.title(field)} says “{record[field]}”", f"row {record.row.number}")
        return True
    return record[field].lower() in NOTHING


def _spans(duration: str, start: date, finish: date) -> bool:
    """Whether a duration is the working days or the calendar days from one date to another."""
    try:
        days = parse_length(duration).whole_days
    except ValueError:
        return False
    span = (finish - start).days + 1
    working = span // 7 * 5 + sum((start.weekday() + n) % 7 < 5 for n in range(span % 7))
    return span > 1 and days in (span, working)


def _order(day_first: bool) -> str:
    return "day first" if day_first else "month first"


def _date(year: str, month: str | int, day: str) -> date | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number < EARLIEST.year % 100 else 1900
    if EARLIEST.year <= number <= LATEST.year and 1 <= int(month) <= 12:
        last = calendar.monthrange(number, int(month))[1]
        return date(number, int(month), int(day)) if 1 <= int(day) <= last else None
    return None


def _with_month_name(text: str) -> date | None:
    """`1 March 2027`, `Mon Mar 1st, '27` or `01-Mar-27`."""
    numbers = re.findall(r"\d+", text)
    said = words_in(text)
    months = [
        month
        for word in said
        for month, beginnings in enumerate(MONTHS, start=1)
        if word.startswith(tuple(beginnings.split()))
    ]
    if len(numbers) != 2 or not months or len(said) > 5:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    return _date(year, months[-1], day) if len(year) in (2, 4) else None


# Released names.
def actual_days(start: datetime | None, finish: datetime | None) -> tuple[date | None, date | None]:
    """The first and the last day worked. A milestone is on its own day, whatever the time."""
    if start and start == finish:
        return start.date(), start.date()
    first, last = start and first_day(start), finish and last_day(finish)
    if start and finish and first and last and start < finish:
        return (first, last) if first <= last else (start.date(), start.date())
    return first, last
