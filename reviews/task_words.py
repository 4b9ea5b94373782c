"""The writer's name for a task, picked out of the words that reported a change."""

import re
from collections.abc import Iterator
from datetime import date

from reviews.reader.amounts import find_amounts
from reviews.reader.dates import find_dates
from reviews.reader.lexicon import word_list
from reviews.reader.llm.privacy import contact_details
from reviews.reader.text import Clause, Span, fold, split_clauses, stem, stems, words

_MOST_WORDS = 4
_MOVEMENT = """
slip slid push delay postpone drift shunt bump defer lose lost overrun overran extend held put
knock move gone went add cost need stall stuck run late later longer behind adrift overdue early
earlier sooner ahead forward recover gain save claw pull made make brought caught catch come came
give gave given stay turn lag won done finish complete sorted wrapped due expect forecast eta
rebook reschedule arrive land
"""
_FILLER = """
afraid almost already approx around baseline bit bloody couple extra few further fyi hello hey hi
hope ill isnt least like look looking looks may might month months morning must nothing ok okay
overall plan please probably programme quick reckon reckons right schedule seems several sorry take
taken takes taking tell tells thanks theres think time told total track until update whole
"""
# Alone, these say why or by whom, and will be said of another task next week.
_ANY_TASK = frozenset(
    stems("""
    rain snow ice frost wind storm flood weather sickness holiday strike
    crew gang lads team guys firm contractor subcontractor subbie supplier vendor let
    labour work job hold halt standstill change problem issue
    """)
)
_IDIOM = re.compile(r"\bground to a\b")
_MOVEMENT_STEMS = frozenset([*stems(_MOVEMENT), *_MOVEMENT.split()])
# Past tenses and adverbs, but not "shed", "speed" or "supply".
_NOT_A_NAME = re.compile(r"\d+|\w{3,}(?<!e)ed|\w{3,}(?<![pb])ly|(?:has|have|was|did|are|does)nt")
_COMPOUND = re.compile(r"\b[^\W\d_]{2,}(?:-[^\W\d_]{2,})+")
_CAUSES = ("because", "cos ", "coz ", "due to", "thanks to", "owing to")
_SOURCE = re.compile(r"\b(?:says?|said|reckons?|thinks?|tells?|told|confirms?|advises?)\b")
_OBJECT = re.compile(r" (?:on|off) (?!\w+day)")


def task_words(quote: str) -> str:
    """What a quote's movement is said of: a few words, and no amount, date, verb or filler."""
    text = fold(quote)
    # Only where the dates stand is wanted, so any day will do to resolve them.
    quantities = [each.span for each in find_amounts(text)]
    quantities += [each.span for each in find_dates(text, written_date=date(2000, 1, 1))]
    moves = [span for word, span in _words(text) if stem(word) in _MOVEMENT_STEMS]
    moves += [Span(*match.span()) for match in _IDIOM.finditer(text)]
    movement = min(quantities or moves, default=Span(0, 0))
    phrases = _phrases(text, [*quantities, *moves, *(span for _, span in contact_details(quote))])
    for place in _places(text, movement, split_clauses(text, keep_whole=quantities)):
        if phrase := next(filter(place.holds, phrases), None):
            return phrase.of(quote)
    return ""


def trimmed(name: str) -> str:
    """A name without the common words at its ends: nothing is left of "it" or "the other one"."""
    plain = word_list("common-words.txt")
    spans = [span for word, span in _words(fold(name)) if word not in plain]
    return spans[0].joined(spans[-1]).of(name) if spans else ""


def fits_any_task(name: str) -> bool:
    """As "rain" and "crew" do, but not "rain screen" or "roofing crew"."""
    return _ANY_TASK.issuperset(stems(name))


def _places(text: str, movement: Span, clauses: list[Clause]) -> Iterator[Span]:
    """Where the name may stand, likeliest first."""
    spans = [each.span for each in clauses if not text.startswith(_CAUSES, each.span.start)]
    for own in [span for span in spans if span.overlaps(movement)]:
        if _OBJECT.match(text, movement.end):  # "Dave lost 3 days on the roof"
            yield Span(movement.end, own.end)
        if source := _SOURCE.search(text, own.start, movement.start):  # "Dave says the roof ..."
            yield Span(source.end(), own.end)
        yield own
    yield from spans


def _phrases(text: str, taken: list[Span]) -> list[Span]:
    """Runs of neighbouring words that could be a name."""
    plain = word_list("common-words.txt").union(_FILLER.split())
    taken_at = {at for span in taken for at in range(span.start, span.end)}
    runs: list[list[Span]] = []
    for word, span in _words(text):
        if word in plain or span.start in taken_at or _NOT_A_NAME.fullmatch(word):
            continue
        span = Span(span.start, span.start + len(span.of(text).removesuffix("'s")))
        if runs and text[runs[-1][-1].end : span.start] in (" ", "-", "/", "&"):
            runs[-1].append(span)
        else:
            runs.append([span])
    phrases = [run[0].joined(run[:_MOST_WORDS][-1]) for run in runs]
    return [phrase for phrase in phrases if not fits_any_task(phrase.of(text))]


def _words(text: str) -> list[tuple[str, Span]]:
    """As `words`, but "sign-off" and "run-through" stay whole."""
    return words(_COMPOUND.sub(lambda match: match[0].replace("-", "x"), text))
