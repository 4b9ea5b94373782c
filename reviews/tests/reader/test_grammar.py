from datetime import date
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviews.reader.amounts import find_amounts
from reviews.reader.claims import Prose
from reviews.reader.dates import find_dates
from reviews.reader.names import new_manager
from reviews.reader.percents import find_percents
from reviews.reader.pieces import Vocabulary
from reviews.reader.text import fold
from reviews.reader.wording import Wording
from reviews.rules.facts import Kind, Unit
from reviews.tests.reader.notes import MONDAY, note


@pytest.mark.parametrize(
    ("text", "days", "unit"),
    [
        ("3d", 3, Unit.DAYS),
        ("a couple more days", 2, Unit.DAYS),
        ("twenty-one days", 21, Unit.DAYS),
        ("twelve (12) days", 12, Unit.DAYS),
        ("half a dozen days", 6, Unit.DAYS),
        ("three-ish days", 3, Unit.DAYS),
        ("a day or two", 2, Unit.DAYS),
        ("8 working days", 8, Unit.WORKING_DAYS),
        ("a working week", 5, Unit.WORKING_DAYS),
        ("10 calendar days", 10, Unit.CALENDAR_DAYS),
        ("another wk", 7, Unit.CALENDAR_DAYS),
        ("a three-week delay", 21, Unit.CALENDAR_DAYS),
        ("a week and a half", 11, Unit.CALENDAR_DAYS),
        ("2 weeks and 3 days", 17, Unit.CALENDAR_DAYS),
        ("a fortnight", 14, Unit.CALENDAR_DAYS),
        ("48 hrs", 2, Unit.CALENDAR_DAYS),
    ],
)
def test_an_amount_keeps_its_unit(text, days, unit):
    assert [(amount.high, amount.unit) for amount in find_amounts(text)] == [(days, unit)]


@pytest.mark.parametrize("text", ["3-5 days", "three to five days", "between 3 and 5 days"])
def test_a_range_takes_its_cautious_end(text):
    (amount,) = find_amounts(text)

    assert (amount.days_for(Kind.SLIP), amount.days_for(Kind.RECOVERY)) == (5, 3)


def test_a_bare_number_takes_the_unit_before_it():
    amounts = find_amounts("tills slip 3 weeks and signs by 2")

    assert [(amount.high, amount.is_bare) for amount in amounts] == [(21, False), (14, True)]


@pytest.mark.parametrize("text", ["a few days", "12 pallets", "£3 a go", "1. Floor\n2. Roof"])
def test_other_numbers_are_not_amounts(text):
    assert find_amounts(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thurs", date(2026, 9, 17)),
        ("Monday", date(2026, 9, 21)),
        ("tomorrow", date(2026, 9, 15)),
        ("a week from today", date(2026, 9, 21)),
        ("a week on Friday", date(2026, 9, 25)),
        ("Tuesday next week", date(2026, 9, 22)),
        ("the 3rd", date(2026, 10, 3)),
        ("fri 27 nov", date(2026, 11, 27)),
        ("January 8th", date(2027, 1, 8)),
        ("the twenty-first of October", date(2026, 10, 21)),
        ("06/10", date(2026, 10, 6)),
        ("10/23", date(2026, 10, 23)),
        ("2027-02-01", date(2027, 2, 1)),
        ("the end of the month", date(2026, 9, 30)),
        ("31 February", None),
        ("moved to mid October", None),
        ("w/c 5 Oct", date(2026, 10, 5)),
    ],
)
def test_a_date_resolves_against_the_day_of_the_note(text, expected):
    assert [found.date for found in find_dates(text, written_date=MONDAY)] == [expected]


def test_numeric_dates_can_be_month_first():
    (found,) = find_dates("11/12", written_date=MONDAY, day_first=False)

    assert found.date == date(2026, 11, 12)


@pytest.mark.parametrize(
    "text", ["2nd fix", "the first coat", "sat on it", "2 may be late", "24/7"]
)
def test_lookalikes_are_not_dates(text):
    assert find_dates(text, written_date=MONDAY) == []


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Priya Nair takes over from Dean Whitlock as programme manager", "Priya Nair"),
        ("Dean Whitlock has left and the programme is now run by Anneke de Wit", "Anneke de Wit"),
        ("new pm is sam o'neill", "Sam O'Neill"),
        ("We have a new programme manager", ""),
    ],
)
def test_the_incoming_manager_is_named(text, name):
    assert new_manager(text) == name


@given(st.text())
def test_folding_keeps_every_position(text):
    assert len(fold(text)) == len(text)


def test_word_pieces_know_their_places():
    vocabulary = Vocabulary(b"[CLS]\n[SEP]\n[UNK]\ntill\n##s\n;")

    pieces = vocabulary.split("tills\nxyz")

    assert pieces.ids.tolist() == [3, 4, 5, 2]
    assert pieces.starts.tolist() == [0, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Weds", date(2026, 9, 9)),
        ("Monday", MONDAY),
        ("last night", date(2026, 9, 13)),
        ("2 days ago", date(2026, 9, 12)),
        ("the 3rd", date(2026, 9, 3)),
        ("the 28th", date(2026, 8, 28)),
        ("Tuesday last week", date(2026, 9, 8)),
        ("10/9", date(2026, 9, 10)),
        ("next Friday", None),
        ("Friday 18th", None),
        ("20 October", None),
    ],
)
def test_a_date_is_also_read_backwards(text, expected):
    assert [found.past for found in find_dates(text, written_date=MONDAY)] == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("about 60%", [60]),
        ("sixty five per cent", [65]),
        ("70-80% there", [70]),
        ("30% to go", [70]),
        ("half way", [50]),
        ("3/4 done", [75]),
        ("two thirds", [67]),
        ("half a day", []),
        ("a week and a half", []),
        ("due 3/4", []),
        ("150%", []),
    ],
)
def test_a_share_is_how_much_is_done(text, expected):
    assert [found.value for found in find_percents(text)] == expected


def test_a_feature_s_hash_does_not_depend_on_a_class_s_name(request):
    prose = Prose(note("tills 50% done, slipped 3 days to Friday"))
    before = list(map(Wording(prose).buckets, prose.places))

    for sort in {type(quantity) for quantity in prose.quantities}:
        request.addfinalizer(partial(setattr, sort, "__name__", sort.__name__))
        sort.__name__ = "Renamed"

    assert len(prose.quantities) == 3
    assert list(map(Wording(prose).buckets, prose.places)) == before
