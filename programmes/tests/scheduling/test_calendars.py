from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from programmes.scheduling.calendars import WorkCalendar
from programmes.tests.scheduling.plans import CALENDARS, march, plan
from programmes.tests.scheduling.reference import counts


@pytest.mark.parametrize(
    ("day", "days", "expected"),
    [(5, 1, 8), (6, 1, 8), (6, 0, 6), (7, -1, 5), (8, -1, 5), (1, 10, 15)],
)
def test_adding_working_days_steps_over_the_weekend(day, days, expected):
    assert WorkCalendar().add_working_days(march(day), days) == march(expected)


def test_holidays_follow_the_region_in_any_case():
    second_of_january = date(2026, 1, 2)

    assert WorkCalendar(country="GB", region="ENG").is_working(second_of_january)
    assert not WorkCalendar(country="gb", region="sct").is_working(second_of_january)


def test_a_holiday_observed_in_the_year_before_is_kept():
    assert not WorkCalendar(country="US").is_working(date(2027, 12, 31))


def test_an_extra_day_overrides_a_holiday():
    christmas = date(2026, 12, 25)

    assert WorkCalendar(country="US", extra_dates=frozenset({christmas})).is_working(christmas)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"weekdays": frozenset()}, "at least one working weekday"),
        ({"weekdays": frozenset({7})}, "0 .Monday. to 6"),
        ({"country": "Narnia"}, "No public holidays are known for 'Narnia'"),
        ({"country": "GB", "region": "XX"}, "GB has no region 'XX'. Use one of ENG, NIR, SCT, WLS"),
        ({"region": "ENG"}, "needs a country"),
    ],
)
def test_a_calendar_that_cannot_be_used_says_why(fields, message):
    with pytest.raises(ValueError, match=message):
        WorkCalendar(**fields)


@given(
    st.sampled_from(CALENDARS), st.dates(date(2020, 1, 1), date(2035, 1, 1)), st.integers(1, 400)
)
def test_the_index_agrees_with_counting_day_by_day(calendar, first, span):
    days = [first + timedelta(step + 1) for step in range(span)]
    worked = [day for day in days if counts(plan(calendar=calendar), day, False)]

    assert calendar.working_days_between(first, days[-1]) == len(worked)
    assert calendar.working_days_between(days[-1], first) == -len(worked)
    assert calendar.add_working_days(first, len(worked)) == max(worked, default=first)
