"""The writer's name for a task, picked out of the words that reported a change."""

import re
from datetime import date
from itertools import groupby

from reviews.llm.privacy import contact_details
from reviews.reader.amounts import find_amounts
from reviews.reader.dates import find_dates
from reviews.reader.lexicon import word_list
from reviews.reader.text import Span, fold, split_clauses, stem, stems, words

_MOST_WORDS = 4
_MOVEMENT = """
slip slid push delay postpone drift shunt bump defer lose lost overrun overran extend held put
knock move gone went add cost need stall stuck run late later longer behind adrift overdue
early earlier sooner ahead forward recover gain save claw pull made make brought caught catch
won done finish complete sorted wrapped due expect forecast eta rebook reschedule arrive land
"""
_FILLER = """
afraid actually almost already approx approximately around baseline basically bit bloody
confirmed couple currently definitely extra few finally further fyi hello hey hi hope ill isnt
least like likely look looking looks managed month months morning nearly ok okay overall plan
please probably programme quick really reckon reckons right roughly sadly schedule seems several
slightly sorry take taken takes taking tell tells thanks theres think till time told total track
unfortunately until update whole
"""
_MOVEMENT_STEMS = frozenset([*stems(_MOVEMENT), *_MOVEMENT.split()])
_COMPOUND = re.compile(r"[^\W\d_]{2,}(?:-[^\W\d_]{2,})+")
_CAUSES = ("because", "cos", "coz", "due to", "thanks to", "owing to")


def task_words(quote: str) -> str:
    """The phrase nearest the movement that is no amount, date, movement word or filler."""
    text = fold(quote)
    # Only where the dates stand is wanted, so any day will do to resolve them.
    quantities = [each.span for each in find_amounts(text)]
    quantities += [each.span for each in find_dates(text, written_date=date(2000, 1, 1))]
    moves = sorted(
        quantities + [span for word, span in _words(text) if stem(word) in _MOVEMENT_STEMS]
    )
    taken = moves + [span for _, span in contact_details(quote)]
    anchor = min(quantities or moves, default=Span(len(text), len(text)))
    phrases = [
        (not clause.span.holds(anchor), phrase)
        for clause in split_clauses(text, keep_whole=quantities)
        if not text.startswith(_CAUSES, clause.span.start)
        for phrase in _phrases(text, clause.span, taken)
    ]

    def remoteness(pair: tuple[bool, Span]) -> tuple[bool, bool, int]:
        in_other_clause, phrase = pair
        # "Lost 3 days on the roof" names the task afterwards; otherwise the subject does.
        is_object = text[anchor.end : phrase.start].split()[:1] == ["on"]
        follows = phrase.start > anchor.start and not is_object
        return in_other_clause, follows, 0 if is_object else abs(phrase.start - anchor.start)

    return min(phrases, key=remoteness)[1].of(quote) if phrases else ""


def _phrases(text: str, clause: Span, taken: list[Span]) -> list[Span]:
    plain = word_list("common-words.txt").union(_FILLER.split())

    def may_name(pair: tuple[str, Span]) -> bool:
        word, span = pair
        return not (word in plain or word.isdigit() or any(map(span.overlaps, taken)))

    within = [pair for pair in _words(text) if clause.holds(pair[1])]
    runs = [list(run)[-_MOST_WORDS:] for is_name, run in groupby(within, may_name) if is_name]
    return [Span(run[0][1].start, _end_of(text, run[-1][1])) for run in runs]


def _words(text: str) -> list[tuple[str, Span]]:
    """As `words`, but "sign-off" and "run-through" stay whole."""
    return words(_COMPOUND.sub(lambda match: match[0].replace("-", "x"), text))


def _end_of(text: str, word: Span) -> int:
    """Where a word ends without its possessive."""
    return word.start + len(word.of(text).removesuffix("'s"))
