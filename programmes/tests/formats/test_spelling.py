from datetime import date

import pytest

from programmes.formats.dates import parse_date
from programmes.formats.spelling import format_links, parse_duration, parse_links

KEYS = ["3", "4", "14", "24", "1.2", "A", "A-1", "STA", "STAFF", "Fit, out"]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("5", (5, False)),
        ("5.0", (5, False)),
        ("1 day?", (1, False)),
        ("10 Days", (10, False)),
        ("8 wks", (40, False)),
        ("1w 2d", (7, False)),
        ("1 mon", (20, False)),
        ("16 hrs", (2, False)),
        ("2,5 d", (3, False)),
        ("1,200 days", (1200, False)),
        ("3 Tage", (3, False)),
        ("3 working days", (3, False)),
        ("~0", (0, False)),
        ("2 edays", (2, True)),
        ("e3d", (3, True)),
        ("2 ewks", (14, True)),
        ("30 calendar days", (30, True)),
    ],
)
def test_durations(typed, expected):
    assert parse_duration(typed) == expected


@pytest.mark.parametrize(
    "typed", ["", "soon", "-3d", "3-5 days", "3 4", "5 bananas", "9" * 30, "nan"]
)
def test_what_is_no_duration_is_refused_by_name(typed):
    with pytest.raises(ValueError, match=f"“{typed}”"):
        parse_duration(typed)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("14FS+3d", "14 FS+3d"),
        ("24FS +1d", "24 FS+1d"),
        ("3fs;4", "3, 4"),
        ("3FS+2,4", "3 FS+2d, 4"),
        ("3FS+0,5 days;4", "3 FS+1d, 4"),
        ("3SS-1 wk", "3 SS-5d"),
        ("3FF+2 edays", "3 FF+2ed"),
        ("3EA+1 Tag", "3 FS+1d"),
        ("1.2SF", "1.2 SF"),
        ("a-1 ss-2ed, a", "A-1 SS-2ed, A"),
        ("A: FS 5", "A FS+5d"),
        ("A (SS)", "A SS"),
        ("Fit, out, STAFF", "Fit, out, STAFF"),
        ("3 4", "3, 4"),
        ("3 and 4", "3, 4"),
        ("none", ""),
    ],
)
def test_predecessors(typed, expected):
    assert format_links(parse_links(typed, KEYS)) == expected


@pytest.mark.parametrize("typed", ["9", "3XX", "3-4", "AFF", "3FS+soon"])
def test_what_is_no_link_is_refused_by_name(typed):
    with pytest.raises(ValueError, match="is not a task in this plan"):
        parse_links(typed, KEYS)


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-25",
        "2027/3/25",
        "20270325",
        "25/03/2027",
        "3/25/27",
        "25.03.2027 17:00",
        "Thu 25/03/27",
        "25-Mar-27 A",
        "Thursday, March 25th, 2027 5:00 PM",
        "25. März 2027",
        "2027-03-25T17:00:00Z",
        "46471",
    ],
)
def test_dates(typed):
    assert parse_date(typed, day_first=True) == date(2027, 3, 25)


def test_a_weekday_settles_the_order():
    assert parse_date("Thu 3/4/27", day_first=True) == date(2027, 3, 4)


@pytest.mark.parametrize("typed", ["31/02/2027", "3 March", "0001-01-01", "12", "next week"])
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(ValueError, match="is not a date"):
        parse_date(typed, day_first=True)
