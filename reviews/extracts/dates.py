"""Dates in an extract: ISO, or any other spelling that can mean only one day."""

import re
from contextlib import suppress
from datetime import date

from reviews.extracts.sections import Fault
from reviews.rules.objections import FIRST_YEAR, LAST_YEAR

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
DAY = r"\d{1,2}(?:st|nd|rd|th)?"
DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
    r"(?P<date>\d{1,4}[-–/.]\d{1,2}[-–/.]\d{1,4}"
    rf"|{DAY}[-\s\xa0]+{MONTH},?[-\s\xa0]+\d{{4}}|{MONTH}\s+{DAY},?\s+\d{{4}})"
    r"(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?(?!\w)",
    re.IGNORECASE | re.ASCII,
)
NOT_ON_FILE = re.compile(r"$|[-–—?]|(?:none|not|n/?a|tb[acd]|unknown)\b", re.IGNORECASE)


def leading_date(text: str, line: int, what: str) -> date:
    """The date with which `text` starts."""
    found = DATE.match(text)
    candidates = _candidates(found["date"]) if found else set()
    shown = found["date"] if found else text[:30]
    if len(candidates) == 1:
        return candidates.pop()
    if candidates:
        either = " or ".join(map(str, sorted(candidates)))
        raise Fault(line, f"{what} “{shown}” could be {either}; write it as YYYY-MM-DD.")
    raise Fault(line, f"{what} “{shown}” is not a readable date; write it as YYYY-MM-DD.")


def optional_date(text: str, line: int, what: str) -> date | None:
    """As `leading_date`, but `None` for a dash, "none", "TBC" and the like."""
    return None if NOT_ON_FILE.match(text) else leading_date(text, line, what)


def _candidates(typed: str) -> set[date]:
    numbers = [int(number) for number in re.findall(r"\d+", typed)]
    if name := re.search(MONTH, typed, re.IGNORECASE):
        orders = [(numbers[1], MONTHS.index(name[0][:3].casefold()) + 1, numbers[0])]
    else:
        first, second, third = numbers
        orders = [(first, second, third), (third, second, first), (third, first, second)]
    found = set()
    for year, month, day in orders:
        if FIRST_YEAR <= year <= LAST_YEAR:
            with suppress(ValueError):
                found.add(date(year, month, day))
    return found
