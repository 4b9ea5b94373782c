from datetime import date

import pytest

from programmes.scheduling.amendments import SetDate, SetFloat, SetOwner
from programmes.scheduling.plan import Link, Plan, Task
from reviews import rules
from reviews.rules import Policy, Told
from reviews.tests.rules.allowances import (
    COMPLETE,
    PLAN,
    TODAY,
    amend,
    behind,
    done,
    moved,
    recovery,
    reviews_of,
    slip,
    state_after,
    with_task,
)

# Three working weeks in a row, from Monday 1 March, with no float.
SERIES = Plan(
    tasks=(
        Task("A", owner="Ana", duration_days=5),
        Task("B", owner="Ben", duration_days=5, links=(Link("A"),)),
        Task("C", owner="Cy", duration_days=5, links=(Link("B"),)),
    ),
    start_date=TODAY,
    target_date=date(2027, 3, 19),
)


def heard(*weeks, **options):
    return [
        ", ".join(f"{notice.kind} {notice.person}" for notice in judgement.notices)
        for judgement in reviews_of(*weeks, **options)
    ]


def test_a_then_b_then_a_escalates_three_times_under_three_keys():
    weeks = reviews_of([slip("UTIL", 3)], [slip("LEASE", 2)], [slip("UTIL", 2)])

    assert [week.outcome.escalate_now for week in weeks] == [True, True, True]
    assert [week.notices[0].person for week in weeks] == ["Ben", "Ana", "Ben"]
    assert len({week.notices[0].key for week in weeks}) == 3


def test_a_slip_that_clears_and_returns_escalates_once_and_is_followed_up():
    weeks = [slip("UTIL", 3)], [recovery("UTIL", 2)], [], [slip("UTIL", 2)], [behind("UTIL", 0)]

    assert heard(*weeks) == ["slip Ben", "cleared Ben", "", "returned Ben", "cleared Ben"]
    assert [week.outcome.escalate_now for week in reviews_of(*weeks)] == [True] + [False] * 4


@pytest.mark.parametrize(("growth", "expected"), [(4, ""), (5, "grown Ben"), (6, "grown Ben")])
def test_growth_is_told_from_the_threshold(growth, expected):
    assert heard([slip("UTIL", 3)], [slip("UTIL", growth)]) == ["slip Ben", expected]


def test_growth_is_measured_from_what_was_last_told():
    weeks = [[slip("UTIL", 3)]] * 5

    assert heard(*weeks) == ["slip Ben", "", "grown Ben", "", "grown Ben"]


def test_a_new_owner_hears_of_the_slip_once():
    weeks = [slip("UTIL", 3)], [amend(SetOwner("UTIL", "Zed"))], []

    assert heard(*weeks) == ["slip Ben", "new_owner Zed", ""]


def test_an_owner_who_makes_a_late_forecast_later_is_told_once():
    weeks = [slip("A", 8)], [slip("C", 1)], [slip("C", 1)]

    assert heard(*weeks, plan=SERIES, first=date(2027, 2, 22)) == ["slip Ana", "added_delay Cy", ""]


def test_a_slip_is_handed_on_without_a_new_escalation_when_its_cause_is_done():
    _, second = reviews_of([slip("A", 1)], [done("A", date(2027, 3, 8))], plan=SERIES)

    assert (second.outcome.binding_task, second.outcome.escalate_now) == ("B", False)
    assert [notice.text for notice in second.notices] == [
        "This slip has passed from Ana to Ben. A had no float and has spent 1 working day, "
        "leaving -1, so the date moves by 3 calendar days to 22 Mar, "
        "and the first open task on that path is B."
    ]


def test_a_slip_told_between_reviews_is_not_told_again():
    before, after = state_after(), state_after(slip("UTIL", 3))
    (notice,) = rules.review(PLAN, before, after, Told(), TODAY, Policy()).notices
    later = date(2027, 3, 5)

    again = rules.review(PLAN, before, after, Told(), later, Policy())
    folded = rules.review(PLAN, before, after, Told().after(notice), later, Policy())

    assert [each.key for each in again.notices] == [notice.key]
    assert (folded.notices, folded.outcome.escalate_now) == ((), False)


def test_a_moved_date_reminds_the_manager_weekly_and_tells_an_overrun_once():
    weeks = [moved(by=7), slip("LEASE", 7)], [slip("LEASE", 1)], [slip("LEASE", 1)], [COMPLETE]

    assert heard(*weeks) == [
        "rebaseline_due Mia",
        "moved_date_overrun Ana, rebaseline_due Mia",
        "rebaseline_due Mia",
        "",
    ]


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (date(2027, 3, 22), ["", "deadline_near Ben"]),
        (date(2027, 3, 23), ["deadline_near Ben", ""]),
    ],
)
def test_a_hard_deadline_is_warned_of_once_from_a_fortnight_ahead(first, expected):
    plan = with_task("UTIL", deadline_date=date(2027, 4, 6), baseline_finish_date=date(2027, 4, 5))

    assert heard([], [], plan=plan, first=first) == expected


def test_passing_a_hard_deadline_is_told_once_whatever_the_verdict():
    plan = with_task("SIGN", deadline_date=date(2027, 5, 20))
    brought_forward = amend(SetDate("SIGN", "deadline_date", date(2027, 5, 19)))
    weeks = [slip("SIGN", 3)], [slip("SIGN", 1)], [slip("SIGN", 1)], [brought_forward]

    assert heard(*weeks, plan=plan) == ["", "deadline_passed Dev", "", "deadline_passed Dev"]
    assert reviews_of(*weeks, plan=plan)[1].notices[0].text == (
        "Signage is forecast to finish on 21 May, 1 day after its hard deadline of 20 May."
    )


def test_an_overdue_task_is_chased_once_and_only_when_its_float_has_run_out():
    weeks = [done("LEASE")], [], []

    assert heard(*weeks, first=date(2027, 4, 21)) == ["", "unconfirmed Ben", ""]


def test_the_manager_hears_what_is_missing_and_again_when_that_changes():
    weeks = [], [], [amend(SetFloat("UTIL", None))], [amend(SetFloat("UTIL", 2))]
    told = "context_incomplete Mia"

    assert heard(*weeks, plan=with_task("SIGN", float_days=None)) == [told, "", told, told]
