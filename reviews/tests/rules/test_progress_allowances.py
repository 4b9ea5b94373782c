"""UTIL is due on 19 April with 2 days of float, so it is under way from 5 April."""

from datetime import date

import pytest

from reviews.rules import SITE, Objection
from reviews.tests.rules.allowances import PLAN, with_task
from reviews.tests.rules.progress import after, answer, position, said


def april(day):
    return date(2027, 4, day)


@pytest.mark.parametrize(
    ("facts", "on", "spent"),
    [
        ([said(april(1), "blocked", "UTIL")], april(5), 0),
        ([said(april(1), "blocked", "UTIL")], april(12), 7),
        ([said(april(9), "blocked", "UTIL"), said(april(12), "unblocked", "UTIL")], april(20), 3),
        ([said(april(9), "blocked", "UTIL"), said(april(10), "blocked", SITE)], april(12), 3),
        ([said(april(22), "blocked", "UTIL")], april(23), 4),
        ([said(april(22), "blocked", SITE)], april(30), 0),
        ([said(april(9), "slip", SITE, 3)], april(12), 3),
        # It was not overdue after all, so the stoppage has held it.
        ([said(april(22), "blocked", SITE), said(april(27), "slip", "UTIL", 3)], april(27), 8),
        # What a block has cost stays spent, whatever comes after.
        (
            [
                said(april(6), "blocked", "UTIL"),
                said(april(9), "unblocked", "UTIL"),
                said(april(9), "slip", "UTIL", 30),
            ],
            april(12),
            33,
        ),
        (
            [
                said(april(6), "blocked", "UTIL"),
                said(april(9), "unblocked", "UTIL"),
                said(april(9), "recovery", "UTIL", 2),
            ],
            april(12),
            1,
        ),
        (
            [
                said(april(6), "blocked", "UTIL"),
                said(april(9), "unblocked", "UTIL"),
                said(april(9), "recovery", "UTIL", 9),
            ],
            april(12),
            0,
        ),
        (
            [said(april(6), "blocked", "UTIL"), said(april(9), "forecast", "UTIL", date=april(25))],
            april(20),
            6,
        ),
        (
            [said(april(6), "blocked", "UTIL"), said(april(9), "remaining", "UTIL", 14)],
            april(11),
            6,
        ),
        ([said(april(6), "blocked", "UTIL"), said(april(24), "done", "UTIL")], april(30), 5),
        (
            [said(april(20), "blocked", SITE), said(april(26), "forecast", "UTIL", date=april(28))],
            april(26),
            9,
        ),
        ([said(april(15), "remaining", "UTIL", 6)], april(15), 2),
        (
            [said(april(15), "started", "UTIL"), said(april(18), "percent", "UTIL", percent=5)],
            april(18),
            0,
        ),
    ],
)
def test_days_spent(facts, on, spent):
    assert position(after(PLAN, *facts, on=on), "UTIL").spent_days == spent


def test_a_stoppage_is_the_cause_and_no_tasks_own_delay():
    plan = with_task("LEASE", off_site=True)
    trial = after(plan, said(april(5), "blocked", SITE), on=april(12))
    assert answer(trial) == ("CRITICAL_PATH_SLIP", SITE, "UTIL", 5)
    assert (position(trial, "UTIL").own_days, trial.outcome().blocks[0].held) == (0, ("UTIL",))


@pytest.mark.parametrize(
    ("task", "on", "critical", "moves_from"),
    [
        ("LEASE", april(1), True, None),
        ("UTIL", april(1), False, april(8)),
        ("UTIL", april(7), False, april(8)),
        ("UTIL", april(8), True, None),
    ],
)
def test_a_block_holds_the_date_once_no_float_covers_it(task, on, critical, moves_from):
    [block] = after(PLAN, said(april(1), "blocked", task), on=on).outcome().blocks
    assert (block.critical, block.moves_from_date) == (critical, moves_from)


def test_finishing_an_overdue_task_does_not_change_whose_days_it_lost():
    facts = said(april(26), "slip", SITE, 3), said(april(28), "blocked", "UTIL")
    trial = after(PLAN, *facts, on=date(2027, 5, 10))
    done = trial.tried([said(trial.on, "done", "UTIL")])
    assert position(done, "UTIL").own_days == position(trial, "UTIL").own_days


def test_a_block_stops_costing_days_once_the_store_has_opened():
    facts = said(april(6), "blocked", "UTIL"), said(april(9), "complete")
    assert position(after(PLAN, *facts, on=april(30)), "UTIL").spent_days == 3


def test_a_will_start_asks_for_the_finish():
    with pytest.raises(Objection, match="say when Utility connection will finish"):
        after(PLAN, said(april(1), "will_start", "UTIL", date=april(9)))
