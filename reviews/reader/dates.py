"""Dates as people write them, resolved against the day of the note."""

import calendar
import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from reviews.reader.text import Span, fold

_MONTHS = (
    "jan(?:uary)?", "feb(?:r?uary)?", "mar(?:ch)?", "apr(?:il)?", "may", "june?", "july?",
    "aug(?:ust)?", "sep(?:t|tember)?", "oct(?:ober)?", "nov(?:ember)?", "dec(?:ember)?",
)  # fmt: skip
_WEEKDAYS = (
    "mon(?:day)?", "tue(?:s|sday)?", "wed(?:s|nesday|ensday|nsday)?", "thu(?:r|rs|rsday)?",
    "fri(?:day)?", "sat(?:urday)?", "sun(?:day)?",
)  # fmt: skip
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_DAY_WORDS = {
    **{word: day for day, word in enumerate(_ORDINALS.split(), start=1)},
    **{f"twenty {word}": day for day, word in enumerate(_ORDINALS.split()[:9], start=21)},
    **{"thirtieth": 30, "thirty first": 31},
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})\b"
_DAY_WORD = "|".join(word.replace(" ", "[ -]") for word in reversed(_DAY_WORDS))
_DAY = rf"(?P<day>\d\d?(?!\d)|(?:{_DAY_WORD})\b)(?:st|nd|rd|th)?"
_ORDINAL = rf"(?P<day>\d\d?(?=st|nd|rd|th)|(?<=the )(?:{_DAY_WORD}))(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,?[ -](?P<year>20\d\d)\b)?"
_WEEK_OF = r"(?:(?:w/?c|w/b|(?:week|wk) (?:commencing|beginning|starting|of))\.? ?)"
_LEAD = rf"(?<![\w/.£$]){_WEEK_OF}?(?:{_WEEKDAY}\.?,? )?(?:the )?"
_NO_UNIT = r"(?! ?(?:days?|d|weeks?|wks?|hours?|hrs?|working|business|am|pm|%)(?!\w))"
_NOT_A_RANK = (
    r"(?![ -](?:fix|floor|coat|time|visit|round|attempt|crew|shift|party|delivery|drop|load|one"
    r"|week|day|phase|gang|team|interview|batch|fill|lot|half|draft|slip|delay|go|try)s?\b)"
)
# The fullest forms come first, and a later form never takes words from an earlier one.
_FORMS = tuple(
    re.compile(form)
    for form in (
        r"\b(?P<ago>\d|a|one|two|three|four|five|six) days? ago\b",
        rf"{_LEAD}(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
        rf"{_LEAD}(?P<first>\d\d?)[/.-](?P<second>\d\d?)[/.-](?P<year>(?:20)?\d\d)\b",
        rf"{_LEAD}{_DAY}(?: of |[ -])?{_MONTH}(?! (?:be|have|not|need|slip)\b){_YEAR}",
        rf"{_LEAD}{_MONTH}\.? ?(?:the )?{_DAY}(?![\w:]){_NO_UNIT}{_YEAR}",
        rf"{_LEAD}(?P<first>\d\d?)/(?P<second>\d\d?)(?![\w/]){_NO_UNIT}",
        rf"{_LEAD}(?P<first>[0-3]\d)\.(?P<second>0[1-9]|1[0-2])(?!\w|\.\d){_NO_UNIT}",
        rf"{_LEAD}(?:end|last day) of (?:the (?P<month_end>month)|{_MONTH})",
        rf"{_LEAD}{_ORDINAL}{_NOT_A_RANK}",
        rf"\b{_WEEKDAY} (?P<day>\d\d?)(?![\w:./-]){_NO_UNIT}",
        rf"\b(?P<week_on>a week (?:on|from) )?(?:(?P<which>(?:next|this|last)(?: week)?),? )?"
        rf"{_WEEKDAY}"
        r"(?!'s)(?: (?P<week_after>(?:of )?(?:next|last) week|week\b|last(?! \w)))?",
        r"\b(?P<week_on>(?:a|one) week (?:from )?(?=to))?(?P<near>(?:the )?day after tomorrow"
        r"|(?:the )?day before yesterday|tomm?orr?ow|tmrw?|tomoz|tomo|2moro|today|tonight"
        r"|yesterday|yesty?|y'?day|last ni(?:ght|te))\b(?!'s)",
        r"(?:(?<=\bto )|(?<=\bnow )|(?<=\buntil ))"
        r"(?P<inexact>(?:early |mid[ -]|late |sometime in )?"
        rf"(?:next (?:week|month|year)|the new year|(?!may|mar){_MONTH}))",
    )
)
# "sat" and "sun" are ordinary words too.
_PLAIN_WORD = re.compile(
    r"sat (?:on|in|at|there|with|around|down|idle|waiting|about)\b|sun (?:is|was)"
)
_RANKS = frozenset(_ORDINALS.split()[:5])
_RANK_FOLLOWS = re.compile(r" (?!(?:now|at|and|so|but|as|instead|not|per|for|in|because)\b)[a-z]")
# A day and month this far back is a recent day, and not next year's.
_RECENT = timedelta(days=60)
_TODAY = frozenset({"today", "tonight"})
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}


@dataclass(frozen=True, slots=True)
class NamedDate:
    span: Span
    # None for a day that does not exist, such as 31 February, or is not exact, such as mid June.
    date: datetime.date | None
    # The same words read backwards, for what has happened: "finished Weds", "began on the 3rd".
    # None if they can only mean a day to come.
    past: datetime.date | None = None


def find_dates(text: str, *, written_date: date, day_first: bool = True) -> list[NamedDate]:
    """Every date in `text`, in order. A part that is left out takes its next occurrence."""
    text = fold(text)
    found, taken = [], set[int]()
    for form in _FORMS:
        for match in form.finditer(text):
            places = range(*match.span())
            if taken.isdisjoint(places) and _is_date(match, text):
                taken.update(places)
                parts = {name: part for name, part in match.groupdict().items() if part}
                ahead = _resolve(parts, written_date, day_first)
                past = _looking_back(parts, ahead, written_date)
                found.append(NamedDate(Span(*match.span()), ahead, past))
    return sorted(found, key=lambda named: named.span)


def _is_date(match: re.Match[str], text: str) -> bool:
    parts = match.groupdict()
    if match[0] in {"24/7", "50/50"} or _PLAIN_WORD.match(text, match.start()):
        return False
    is_lone_word = parts.get("day") in _RANKS and not parts.get("month")
    return not (is_lone_word and _RANK_FOLLOWS.match(text, match.end()))


def _resolve(parts: dict[str, str], today: date, day_first: bool) -> date | None:
    if "inexact" in parts:
        return None
    if near := parts.get("near"):
        return today + timedelta(days=_days_to(near), weeks="week_on" in parts)
    if ago := parts.get("ago"):
        return today - timedelta(days=_COUNTS.get(ago) or int(ago))
    if "first" in parts:
        return _numeric(parts, today, day_first)
    month = _number_of(parts["month"], _MONTHS) if "month" in parts else None
    if "day" not in parts:
        is_month_end = month or "month_end" in parts
        return _month_end(month or today.month, today) if is_month_end else _weekday(parts, today)
    day = _DAY_WORDS.get(parts["day"].replace("-", " ")) or int(parts["day"])
    if month is None:
        return _day_of_month(day, parts.get("weekday"), today)
    return _on(day, month, parts.get("year"), today)


def _looking_back(parts: dict[str, str], ahead: date | None, today: date) -> date | None:
    if ahead is None or ahead <= today:
        return ahead
    if parts.keys() <= {"weekday", "which"} and not parts.get("which", "").startswith("next"):
        return ahead - timedelta(weeks=1)
    if parts.keys() <= {"weekday", "day"}:
        days = (today - timedelta(days=step) for step in range(_RECENT.days))
        found = next((day for day in days if day.day == ahead.day), None)
        weekday = _number_of(parts["weekday"], _WEEKDAYS) if "weekday" in parts else None
        return found if found and weekday in {None, found.isoweekday()} else None
    return None


def _days_to(near: str) -> int:
    if near.startswith(("y", "last")):
        return -1
    return 2 if "after" in near else -2 if "before" in near else int(near not in _TODAY)


def _numeric(parts: dict[str, str], today: date, day_first: bool) -> date | None:
    first, second = int(parts["first"]), int(parts["second"])
    day, month = (first, second) if day_first else (second, first)
    if month > 12:  # Only the other order makes a date.
        day, month = month, day
    return _on(day, month, parts.get("year"), today)


def _on(day: int, month: int, year: str | None, today: date) -> date | None:
    if year:
        return _existing(2000 + int(year) % 100, month, day)
    candidates = (_existing(today.year + step, month, day) for step in (-1, 0, 1))
    return next((found for found in candidates if found and found >= today - _RECENT), None)


def _day_of_month(day: int, weekday: str | None, today: date) -> date | None:
    candidates = [found for found in _days_after(today, 93) if found.day == day]
    if weekday:
        number = _number_of(weekday, _WEEKDAYS)
        candidates.sort(key=lambda found: found.isoweekday() != number)
    return candidates[0] if candidates else None


def _weekday(parts: dict[str, str], today: date) -> date:
    number = _number_of(parts["weekday"], _WEEKDAYS)
    which = parts.get("week_after", "").removeprefix("of ") or parts.get("which", "")
    if which == "last":
        return today - timedelta(days=(today.isoweekday() - number - 1) % 7 + 1)
    if weeks := {"next week": 1, "last week": -1}.get(which):
        return today + timedelta(days=number - today.isoweekday(), weeks=weeks)
    coming = today + timedelta(days=(number - today.isoweekday() - 1) % 7 + 1)
    return coming + timedelta(weeks="week_on" in parts or "week_after" in parts)


def _month_end(month: int, today: date) -> date:
    year = today.year + (month < today.month)
    return date(year, month, calendar.monthrange(year, month)[1])


def _days_after(today: date, count: int) -> Iterator[date]:
    return (today + timedelta(days=step) for step in range(1, count + 1))


def _number_of(name: str, names: tuple[str, ...]) -> int:
    if name.isdigit():
        return int(name)
    return next(n for n, pattern in enumerate(names, start=1) if re.fullmatch(pattern, name))


def _existing(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None
