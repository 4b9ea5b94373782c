from datetime import UTC, date, datetime

import pytest

from reviews.rules import Fact, Kind
from reviews.rules.targets import Move, past_warnings, repeat_warnings

TARGET = date(2027, 8, 16)
ENTERED = Move(
    date(2027, 8, 2), TARGET, "Mina", date(2027, 3, 10), datetime(2027, 3, 10, 9, tzinfo=UTC)
)
TOLD = "On 10 Mar, Mina moved the target from 2 Aug to 16 Aug."
TWICE = f"{TOLD} If this is the same move, it would count twice, and give 30 Aug."


@pytest.mark.parametrize(
    ("reported", "move", "expected"),
    [
        ((3, 9), {"days": 14}, [TWICE]),
        ((4, 7), {"days": 14}, [TWICE]),
        ((4, 8), {"days": 14}, []),
        ((3, 11), {"days": 7}, []),
        ((3, 11), {"date": date(2027, 8, 2)}, []),
        (
            (6, 1),
            {"date": TARGET},
            [f"{TOLD} The target is already 16 Aug, so this would move nothing."],
        ),
        (
            (3, 9),
            {"date": date(2027, 8, 9)},
            [f"{TOLD} This was reported before that, and would move it again, to 9 Aug."],
        ),
    ],
)
def test_a_move_is_set_against_those_that_count(reported, move, expected):
    at = datetime(2027, *reported, tzinfo=UTC)
    fact = Fact(Kind.DATE_MOVED, at.date(), **move)

    found = repeat_warnings(fact, at, target=TARGET, moves=[ENTERED], today=date(2027, 6, 1))

    assert found == expected


@pytest.mark.parametrize(("target", "count"), [(None, 0), (TARGET, 0), (date(2027, 8, 15), 1)])
def test_today_has_not_passed(target, count):
    assert len(past_warnings(target, TARGET)) == count
