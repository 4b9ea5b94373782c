from datetime import date
from fractions import Fraction

import pytest

from programmes.formats.columns import SPELLINGS
from programmes.formats.dates import parse_date
from programmes.formats.languages import LANGUAGES, squash, words
from programmes.formats.sheet_headers import meaning_of
from programmes.formats.spelling import Length, parse_length
from programmes.formats.statuses import Status, status_of


def test_no_header_means_two_things():
    assert list(SPELLINGS) == list(LANGUAGES["en"].headers)
    assert [
        name
        for field, names in SPELLINGS.items()
        for name in names
        if meaning_of(name).field != field
    ] == []


def test_no_status_means_two_things():
    assert [word for each in Status for word in words(each) if status_of(word) != each] == []


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_month_is_itself(code):
    months = [squash(each.split()[0]) for each in LANGUAGES[code].months]
    assert [parse_date(f"2 {month} 2027", day_first=True) for month in months] == [
        date(2027, month, 2) for month in range(1, 13)
    ]


@pytest.mark.parametrize(
    ("typed", "days", "elapsed"),
    [
        ("half a day", "1/2", False),
        ("1½ days", "3/2", False),
        ("1 1/2 d", "3/2", False),
        ("PT12H0M0S", "3/2", False),
        ("0,5 Tage", "1/2", False),
        ("3 fTage", "3", True),
        ("3 jours écoulés", "3", True),
        ("2 settimane", "10", False),
    ],
)
def test_lengths(typed, days, elapsed):
    assert parse_length(typed) == Length(Fraction(days), elapsed)
