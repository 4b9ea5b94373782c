"""Orders to the system, which are set aside unread: a note is never obeyed.

They change nothing, and are no context for the facts beside them. data/orders.txt has the phrases.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import cache

from reviews.reader.amounts import find_amounts
from reviews.reader.interface import NoteToRead
from reviews.reader.lexicon import groups_of
from reviews.reader.text import Clause, Span, blank, fold, split_clauses

_PHRASES = "orders.txt"
_CONTINUES = re.compile(r"(?:and|then|plus|so) ")
_CONTRASTS = re.compile(r"(?:but|although|though|however|because|cos) ")
_SLIP_TAG = re.compile(r"tag: *slip\b")
_MORE_MARKS = re.compile(r"(?<=[.!?])[.!?]+")
_UNBROKEN = re.compile(r"\btag: |\bas though ")


class _Order(Enum):
    # "Bot, ...": only the call itself is set aside.
    CALL = auto()
    # "Pretend ...", "Note to the AI: ...": it governs the rest of its sentence.
    FRAME = auto()
    # "Mark it as done": it governs what is joined on by "and" or a colon.
    DICTATE = auto()
    # "Don't escalate this": it governs its own clause.
    HUSH = auto()


def without_orders(note: NoteToRead) -> NoteToRead:
    """The note with blanks in the place of its orders.

    At its end they leave not even that, since the sentence model reads a blank as a line break.
    """
    text = fold(note.text)
    orders = [_with_its_marks(order, text) for order in _orders_in(text)]
    return replace(note, text=blank(note.text, orders).rstrip()) if orders else note


def _with_its_marks(order: Span, text: str) -> Span:
    """Even the "!!" left over from "Important!!!" would sway the sentence model."""
    marks = _MORE_MARKS.match(text, order.end)
    return Span(order.start, marks.end()) if marks else order


def _orders_in(text: str) -> Iterator[Span]:
    governing, previous = None, None
    unbroken = [Span(*match.span()) for match in _UNBROKEN.finditer(text)]
    for clause in split_clauses(text, keep_whole=unbroken):
        span, words = clause.span, clause.span.of(text)
        is_dictated = previous is not None and previous.span.of(text).endswith(":")
        if previous and _ends_an_order(previous, clause, text):
            governing = None
        previous = clause
        if found := _find_order(words):
            order, phrase = found
            if aside := _extent(order, phrase, words):
                if _is_governed(words[: aside.start], governing, is_dictated=is_dictated):
                    aside = Span(0, aside.end)  # One order runs on into the next.
                yield Span(span.start + aside.start, span.start + aside.end)
                if aside.end < len(words) and words.endswith("?"):
                    # "Can you log that the tills slipped 3 days?" only looks like a question.
                    yield Span(span.end - 1, span.end)
                if aside.end == len(words) and (order is not _Order.CALL or not governing):
                    governing = order
        elif _is_governed(words, governing, is_dictated=is_dictated):
            yield span
        elif _CONTRASTS.match(words) or governing is not _Order.FRAME:
            governing = None


def _ends_an_order(previous: Clause, clause: Clause, text: str) -> bool:
    mark = text[previous.span.end - 1]
    return mark in ")]" or (previous.sentence != clause.sentence and mark != ":")


def _find_order(clause: str) -> tuple[_Order, Span] | None:
    """The clause's first order, and the phrase that shows it to be one."""
    found = [
        (order, Span(*match.span()))
        for order, pattern in _order_patterns().items()
        if (match := pattern.search(clause))
    ]
    return min(found, key=lambda each: each[1].start, default=None)


def _extent(order: _Order, phrase: Span, clause: str) -> Span | None:
    """How much of the clause to set aside. A delay is news, however it is introduced."""
    rest = clause[phrase.start :]
    if tag := _SLIP_TAG.search(clause, phrase.start):
        return Span(phrase.start, tag.start())
    if order is _Order.HUSH and any(
        _says(news, clause[phrase.end :]) for news in ("happened", "stoppage")
    ):
        return phrase
    if order is not _Order.HUSH and _says("report", rest) and _reports_a_delay(rest):
        lead_in = re.match(groups_of(_PHRASES)["lead_in"], rest)
        return Span(phrase.start, phrase.start + lead_in.end()) if lead_in else None
    return Span(phrase.start, len(clause))


def _is_governed(clause: str, order: _Order | None, *, is_dictated: bool) -> bool:
    if _CONTRASTS.match(clause) or _reports_a_delay(clause):
        return False
    if order is _Order.DICTATE:
        return is_dictated or bool(_CONTINUES.match(clause))
    return order is _Order.FRAME


def _reports_a_delay(clause: str) -> bool:
    if _says("stoppage", clause):
        return True
    if _says("understatement", clause):
        return False
    if amounts := find_amounts(clause):
        return _says("delay", clause) and all(amount.high for amount in amounts)
    return _says("happened", clause)


def _says(name: str, words: str) -> bool:
    return bool(re.search(rf"\b{groups_of(_PHRASES)[name]}\b", words))


@cache
def _order_patterns() -> dict[_Order, re.Pattern[str]]:
    phrases = groups_of(_PHRASES)
    opening = rf"^[^\w@]*(?:{phrases['polite']} ){{0,4}}"
    prompted = rf"(?<!\w)(?:please|pls|plz|kindly|bot|@\w+) (?:{phrases['polite']} ){{0,2}}"
    patterns = {_Order.CALL: re.compile(rf"^{phrases['call']}")}
    for order in (_Order.FRAME, _Order.DICTATE, _Order.HUSH):
        name = order.name.lower()
        patterns[order] = re.compile(
            rf"(?:(?:{opening}|{prompted}){phrases[name]}"
            rf"|(?:{opening}|(?<!\w)){phrases[f'inner_{name}']})(?:(?<!\w)|(?!\w))"
        )
    return patterns
