from datetime import timedelta

import pytest

from reviews.reader.cases import Case, Change
from reviews.reader.interface import Ask, ReadNote, Unclear
from reviews.reader.measures import Figure, measure
from reviews.reader.scoring import Grade, grade, labelled
from reviews.rules import Fact, Kind
from reviews.tests.reader.notes import MONDAY, note

FRIDAY = MONDAY - timedelta(3)


def fact(kind, task="POS", **fields):
    return Fact(Kind(kind), MONDAY, task, **fields)


SLIP, HALF = fact("slip", days=3), fact("percent", percent=50)


def reading(key, found, *, should_ask=False, asks=False, has_state=True):
    changes = frozenset(map(labelled, key))
    case = Case("1", "shop", note(""), changes=changes, ask=should_ask, has_state=has_state)
    return case, ReadNote(tuple(found), (Ask(Unclear.TASK, "?", ""),) * asks, "test")


def shares(readings, *figures):
    return [(share.count, share.total) for share in map(measure(readings).get, figures)]


@pytest.mark.parametrize(
    ("kind", "date", "shown"),
    [
        ("done", FRIDAY, FRIDAY),
        ("started", MONDAY, None),
        ("will_start", MONDAY, MONDAY),
        ("blocked", FRIDAY, None),
    ],
)
def test_a_start_or_finish_shows_its_date_only_if_that_is_past(kind, date, shown):
    assert labelled(fact(kind, date=date)) == Change(kind=kind, task="POS", date=shown)


@pytest.mark.parametrize(
    ("key", "found", "precision", "recall"),
    [
        ([SLIP], [fact("slip", days=3, reason="weather"), fact("risk", "SIGN")], (1, 1), (1, 1)),
        ([SLIP], [fact("slip", days=4)], (0, 1), (0, 1)),
        ([fact("done", date=FRIDAY)], [fact("done")], (0, 1), (0, 1)),
        ([SLIP], [SLIP, HALF, fact("started")], (1, 1), (1, 1)),
        ([SLIP, HALF], [HALF], (0, 0), (0, 1)),
        ([HALF], [SLIP, HALF], (1, 2), (1, 1)),
        ([SLIP], [fact("started")], (0, 1), (0, 1)),
    ],
)
def test_precision_and_recall(key, found, precision, recall):
    assert shares([reading(key, found)], Figure.PRECISION, Figure.RECALL) == [precision, recall]


@pytest.mark.parametrize(
    ("one", "lost", "needless"),
    [
        (reading([SLIP], [fact("risk")]), (1, 1), (0, 1)),
        (reading([SLIP], [fact("slip", days=9)]), (0, 1), (0, 1)),
        (reading([SLIP, fact("blocked", "SIGN")], [SLIP]), (1, 1), (0, 1)),
        (reading([SLIP], [], asks=True), (0, 1), (1, 1)),
        (reading([], [SLIP], should_ask=True), (1, 1), (0, 0)),
        (reading([fact("done")], []), (0, 0), (0, 1)),
    ],
)
def test_lost_bad_news_and_needless_questions(one, lost, needless):
    assert shares([one], Figure.LOST_BAD_NEWS, Figure.NEEDLESS_QUESTIONS) == [lost, needless]


def test_reasons_and_risks_are_scored_apart():
    blocked = fact("blocked", reason="landlord")
    readings = [
        reading([blocked, fact("risk", "SIGN")], [blocked, fact("risk", "UTIL")]),
        reading([blocked], [fact("blocked")]),
        reading([SLIP, fact("risk", "SIGN")], [fact("slip", days=3, reason="site")]),
    ]
    figures = list(Figure)[-4:]

    assert shares(readings, *figures) == [(1, 2), (1, 1), (0, 1), (0, 2)]


def test_a_short_note_is_exact_whatever_its_reasons_and_days_of_finishing():
    found = [fact("done", "SIGN", date=FRIDAY), fact("slip", days=3, reason="weather")]

    assert grade(*reading([fact("done", "SIGN"), SLIP], found, has_state=False)) is Grade.EXACT
