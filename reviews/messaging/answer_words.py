"""What a reply to an escalation amounts to: mere assent, or a promise with a day."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from reviews.reader.dates import NamedDate, find_dates
from reviews.splitting.words import is_only_courtesy

LONGEST_PROMISE = timedelta(days=366)

_ASSENT = re.compile(
    r"\b(?:(?:i|we)(?:['’]?(?:m|re)| am| are)? )?"
    r"(?:on (?:it|this|the case)|looking(?: into)?|aware)\b"
    r"|\b(?:(?:i|we)(?:['’]?ll| will)|will) (?:do|check|see|(?:take a |have a )?look(?: into)?)\b"
    r"|\b(?:no (?:problem|probs|worries)|leave it with (?:me|us)|all right|sure thing)\b"
    r"|\b(?:k+|o\.k|okey|oki|yes|yep|yup|yeah|sure|alright|right|fine|ack|acknowledged"
    r"|understood|received|roger|copy|seen|gotcha|now)\b"
    r"|:(?:ok|ok_hand|eyes|saluting_face|raised_hands):",
    re.IGNORECASE,
)
_COMMITMENT = re.compile(
    r"\b(?:on (?:it|this|the case)|leave it with (?:me|us)|chasing|looking into|sorting"
    r"|(?:i|we)(?:['’]ll| will| can| shall)|(?:i|we)(?:['’]m|['’]re| am| are) going to)\b"
    r"|(?:^|[,.;] *)will \w+",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"\?|\b(?:not|never|cannot|unable|no way)\b|n['’]t\b", re.IGNORECASE)
_REQUEST = re.compile(
    r"(?:\w+[,:] *)?(?:(?:please|pls) (?!note)|(?:can|could|will|would) you |i need )",
    re.IGNORECASE,
)
_THE_WORK = re.compile(
    r"\b(?:finish|done|complet|wrap|hand(?:ed)? ?over|sign(?:ed)?[ -]off|(?:re)?start|begin|resum)",
    re.IGNORECASE,
)
# The rest of a sentence, and the next if that gives the day, as in "On it. By Friday."
_SENTENCE = re.compile(r"[^.!\n]*(?:[.!\n] *by [^.!\n]*)?", re.IGNORECASE)
_HEDGE = re.compile(r"\b(?:by|before|hopefully|probably|should be|i think)\b", re.IGNORECASE)
_BY = re.compile(r"\b(?:by|before)(?: (?:the )?(?:end of|eod|cob|close of play|noon))?(?: on)? $")


def is_only_assent(text: str) -> bool:
    """Whether it says that the message was seen, and nothing of what happens next."""
    return is_only_courtesy(_ASSENT.sub(" ", text))


def promised_date(text: str, written_date: date, *, day_first: bool) -> date | None:
    """The day in "on it, by Friday". With any doubt there is none, and the reply is an update."""
    named = _promised(text, written_date, day_first)
    return named.date if named else None


def errand_in(text: str, written_date: date, *, day_first: bool) -> NamedDate | None:
    """The day by which something is promised or asked for, unless it is the work itself."""
    if _REQUEST.match(text):
        named = find_dates(text, written_date=written_date, day_first=day_first)
        return _the_one(_deadlines(named, text), written_date)
    return None if _THE_WORK.search(text) else _promised(text, written_date, day_first)


def _promised(text: str, today: date, day_first: bool) -> NamedDate | None:
    if _REFUSAL.search(text):
        return None
    named = find_dates(text, written_date=today, day_first=day_first)
    if not (commitment := _COMMITMENT.search(text)):
        return _the_one([each for each in named if _is_all_it_says(each, text)], today)
    # A day that comes before the commitment, or in a later sentence, is other news.
    rest = _SENTENCE.match(text, commitment.end())
    within = [each for each in named if rest and rest.start() <= each.span.start < rest.end()]
    return _the_one(_deadlines(within, text) or within, today)


def _is_all_it_says(named: NamedDate, text: str) -> bool:
    return is_only_assent(_HEDGE.sub(" ", f"{text[: named.span.start]} {text[named.span.end :]}"))


def _deadlines(named: Sequence[NamedDate], text: str) -> list[NamedDate]:
    return [each for each in named if _BY.search(text[: each.span.start].lower())]


def _the_one(named: Sequence[NamedDate], today: date) -> NamedDate | None:
    is_clear = len(named) == 1 and today <= (named[0].date or date.min) <= today + LONGEST_PROMISE
    return named[0] if is_clear else None
