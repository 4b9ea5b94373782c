"""Lengths of time as people write them: "3d", "a wk", "two to three working days", "48 hrs"."""

import math
import re
from bisect import bisect_right
from dataclasses import dataclass

from reviews.reader.text import Span, fold
from reviews.rules.facts import Kind, Unit

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES: dict[str, float] = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), start=2)},
    **{"couple": 2, "coupla": 2, "cpl": 2, "dozen": 12, "single": 1, "half": 0.5},
}
_NUMBER = (
    r"(?:\d{1,4}(?:\.\d{1,2}|½| 1/2)?(?!\d)"
    rf"|(?:{_TENS.replace(' ', '|')})(?:[ -](?:{'|'.join(_SMALL.split()[1:10])})\b)?"
    rf"|(?:{_SMALL.replace(' ', '|')})\b"
    r"|(?:half )?(?:a )?dozen|(?:a )?(?:couple?a?|cpl)(?: of| o)?)"
)
_FILLER = (
    r"(?:more|extra|further|additional|full|whole|clear|good|solid|straight|entire|lost|other"
    r"|long|bloody|bleeding|flipping|damn|effing|last|f\w{1,5}ing|single)"
)
_WORKING = r"(?:working|work|wkg|wrkg|wking|business|biz|bus\.?|week(?=[ -]?day))"
_UNITS = {
    "day": r"days?|dys?|dyas|dasy|dayz|dais|daus|dats|nights|d"
    r"|(?<!a )night(?! ?(?:shift|work|crew))",
    "workday": r"wds?|bds?|w/d|shifts?",
    "week": r"weeks?|wks?|weks?|weeeks?|weekz|wekes|w",
    "fortnight": r"fou?r?th?nights?|fortnite|fortnigt",
    "hour": r"hours?|hrs?|h",
    "month": r"months?|mths?|mnths?|mos?",
}
_DAYS_IN = {"day": 1, "workday": 1, "week": 7, "fortnight": 14, "hour": 1 / 24, "month": 30}
_AMOUNT = re.compile(
    rf"(?<![\w£$€/.])(?<!\w=)(?:(?:between (?P<least>{_NUMBER}) and "
    rf"|(?P<low>{_NUMBER})(?!(?<=ty)-[a-z]),? ?"
    rf"(?:-|to|or|/|maybe|or maybe) ?)?(?P<number>{_NUMBER})(?: \(\d+\))?(?P<half> and a half)?"
    r"(?:\+|[ -]?ish|[ -]odd| or so)?"
    rf"|(?P<article>half an?|half|an?|another|anohter|extra|additional|further)(?=[ -])"
    rf"|(?=fou?rt?h?ni)|(?:^|(?<=[,.;:] )|(?<=\n))(?=(?:day|week) (?:lost|saved|gained)\b))"
    rf"(?:[ -]{{1,3}}{_FILLER}){{0,2}}[ -]{{0,3}}"
    rf"(?:(?P<working>{_WORKING})|(?P<calendar>calendar|cal|elapsed))?[ -]?"
    rf"(?:{'|'.join(f'(?P<{name}>{pattern})' for name, pattern in _UNITS.items())})(?![\w/])"
    rf"(?:(?P<and_half> and a half)| or (?P<or_more>two|three|2|3)\b(?! ?(?:d|w))"
    rf"|(?:,| and| &)? (?P<odd_days>{_NUMBER}|a) ?(?:days?|d)\b)?"
)
# "The water has gone back 5": a number that counts nothing named may count days.
_BARE = re.compile(
    rf"(?<![\w/.:£$€#])(?<!\d[-,])(?<!\bat )(?<!\btil )(?<!\btill )(?<!\buntil )"
    rf"(?P<number>(?!a |\d{{3}}|[6-9]\d){_NUMBER})"
    r"(?= ?(?:$|\n|[.,;!)](?!\d))| (?:behind|late|adrift|back"
    r"|more(?! (?!on|for|to|than|and|but|so)\w)|in total|in all|total"
    r"|overall|all in|as well|too|also|cos|because|on|and|but|so|now|down|over|later|earlier|sooner"
    r"|of (?:them|those|(?:the|our) \w+ (?:days|weeks))|each|extra(?! \w)|early)\b)"
)
# With no earlier amount to lean on, such a number needs a word of movement beside it.
_MOVED = re.compile(
    r"\+|\b(?:by|back|another|plus|los[et]|slip|push|delay|gain|mov|forward|made up|recover|behind"
    r"|late|adrift|earl|sooner|out|add)"
)
_LIST_NUMBER = re.compile(r"(?:^|[\n.:] ?)$")
_VAGUE_BEFORE = re.compile(r"\b(?:few|several|some|many|number of) (?:\w+ )?$")


@dataclass(frozen=True, slots=True)
class Amount:
    """A length of time in whole days. `low` and `high` differ only for a range."""

    span: Span
    low: int
    high: int
    unit: Unit = Unit.DAYS
    # False for "3 hours" or "half a day", which are rounded up.
    is_whole: bool = True
    # True for a number with no unit of its own.
    is_bare: bool = False

    def days_for(self, kind: Kind) -> int:
        """The cautious end of a range: the larger for a delay, the smaller for a recovery."""
        return self.low if kind is Kind.RECOVERY else self.high


def find_amounts(text: str) -> list[Amount]:
    """Every length of time in `text`, in order, whether or not it is a movement."""
    text = fold(text)
    stated = [
        (_stated(match), _unit_name(match))
        for match in _AMOUNT.finditer(text)
        if _is_amount(match, text)
    ]
    amounts = [amount for amount, _ in stated]
    taken = {at for amount in amounts for at in range(amount.span.start, amount.span.end)}
    ends = [amount.span.end for amount in amounts]
    for match in _BARE.finditer(text):
        span = Span(*match.span())
        if span.start not in taken and not _is_list_number(span, text):
            count = bisect_right(ends, span.start)
            earlier = stated[count - 1] if count else None
            if earlier or _MOVED.search(text, max(0, span.start - 25), span.end + 12):
                amounts.append(_bare(span, text, earlier))
    return sorted(amounts, key=lambda amount: amount.span)


def _is_list_number(span: Span, text: str) -> bool:
    before = text[max(0, span.start - 2) : span.start]
    return text.startswith((". ", ") "), span.end) and bool(_LIST_NUMBER.search(before))


def _unit_name(match: re.Match[str]) -> str:
    return next(name for name in _UNITS if match[name])


def _is_amount(match: re.Match[str], text: str) -> bool:
    unit = match[_unit_name(match)]
    if match["article"] and unit in {"d", "w", "h", "mo", "shift", "wd", "bd"}:
        return False
    return not _VAGUE_BEFORE.search(text[max(0, match.start() - 20) : match.start()]) or bool(
        match["number"]
    )


def _stated(match: re.Match[str]) -> Amount:
    name = _unit_name(match)
    count = _value(match["number"] or match["article"] or "a")
    count += 0.5 if match["half"] or match["and_half"] else 0
    other = match["least"] or match["low"] or match["or_more"]
    size, unit = _DAYS_IN[name], Unit.CALENDAR_DAYS
    if name == "workday" or (match["working"] and name in {"day", "week"}):
        size, unit = (5 if name == "week" else 1), Unit.WORKING_DAYS
    elif name == "day" and not match["calendar"]:
        unit = Unit.DAYS
    odd_days, end = 0.0, match.end()
    if match["odd_days"] and name == "week":
        odd_days = _value(match["odd_days"])
    elif match["odd_days"]:
        end = match.end(name)
    low, high = sorted(
        round(n * size + odd_days, 6) for n in (count, _value(other) if other else count)
    )
    return Amount(Span(match.start(), end), math.ceil(low), math.ceil(high), unit, not 0 < high < 1)


def _bare(span: Span, text: str, earlier: tuple[Amount, str] | None) -> Amount:
    in_weeks = earlier is not None and earlier[1] == "week" and _value(span.of(text)) < 5
    days = math.ceil(_value(span.of(text)) * (7 if in_weeks else 1))
    unit = earlier[0].unit if earlier and (in_weeks or earlier[1] != "week") else Unit.DAYS
    return Amount(span, days, days, unit, is_bare=True)


def _value(number: str) -> float:
    if digits := re.match(r"\d+(?:\.\d+)?", number):
        return float(digits[0]) + (0.5 if number.endswith(("½", "1/2")) else 0)
    values = [_VALUES[word] for word in re.split(r"[ -]", number) if word in _VALUES]
    if "dozen" in number:
        return math.prod(values)
    return sum(values) if values else 2 if "coupl" in number else 1
