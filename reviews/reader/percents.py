"""How much of a task is done, as people write it: "60%", "half way", "two thirds"."""

import re
from dataclasses import dataclass

from reviews.reader.text import Span, fold

_TENS = "ten twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {word: 10 * value for value, word in enumerate(_TENS.split(), start=1)}
_NUMBER = rf"\d{{1,3}}(?:\.\d)?|(?:{'|'.join(_SPELT)})(?:[ -]five)?"
_SIGN = r" ?(?:%|per ?cent\b|pct\b|pc\b)"
_FIGURE = re.compile(
    rf"(?<![\w.])(?P<number>{_NUMBER})(?:%? ?(?:-|to|or) ?(?:{_NUMBER}))?(?:ish)?{_SIGN}"
)
_DONE = (
    r"(?=[ -](?:way|done|complete|finished|thr(?:u|ough)|there|built|laid|installed|fitted"
    r"|of the way))"
)
_NO_LENGTH = r"(?![ -](?:of )?(?:an? )?(?:day|week|month|hour|term|past|price|\d))"
_FRACTIONS = {
    re.compile(rf"(?<![\w/])(?:{words}){_NO_LENGTH}(?![\w/])"): value
    for words, value in {
        rf"(?:three|3)[ -]quarters?|3/4{_DONE}": 75,
        rf"(?:two|2)[ -]thirds|2/3rds|2/3{_DONE}": 67,
        rf"(?<!and a )(?<!first )(?<!second )half(?:[ -]?way)?|mid-?way|1/2{_DONE}": 50,
        rf"(?:a|one)[ -]third|1/3{_DONE}": 33,
        rf"(?:a|one)[ -]quarter|1/4{_DONE}": 25,
    }.items()
}
_UNDONE = re.compile(r"(?: of (?:it|the \w+))? (?:still )?(?:left|to go|to do|remain|outstanding)")


@dataclass(frozen=True, slots=True)
class Percent:
    span: Span
    # The share that is done: the lower end of a range, and 70 for "30% to go".
    value: int


def find_percents(text: str) -> list[Percent]:
    """Every share in `text`, in order, whether or not it is a task's progress."""
    text = fold(text)
    found = [(match, _value(match["number"])) for match in _FIGURE.finditer(text)]
    found += [(m, value) for form, value in _FRACTIONS.items() for m in form.finditer(text)]
    percents = [
        Percent(Span(*match.span()), 100 - value if _UNDONE.match(text, match.end()) else value)
        for match, value in found
        if value <= 100
    ]
    return sorted(percents, key=lambda percent: percent.span)


def _value(number: str) -> int:
    if number[0].isdigit():
        return int(float(number))
    return _SPELT[re.split("[ -]", number)[0]] + 5 * number.endswith("five")
