from dataclasses import replace

from programmes.scheduling.plan import Method, Plan, Task
from programmes.tests.scheduling.plans import march, plan, task
from reviews.rules.whatif import ways_back
from reviews.tests.rules.networks import done, slip, state_after

A, B, END = task("A", 5), task("B", 4, "A"), task("END", 1, "A", "B")
CHAIN = plan(A, B, END, end_key="END", target_date=march(12))


def offered(programme, *facts, on=1):
    ways = ways_back(programme, state_after(programme, *facts), march(on))
    return [(way.description, way.days_won, way.forecast_date.day) for way in ways]


def test_a_programme_on_time_needs_no_way_back():
    assert offered(CHAIN) == []


def test_the_ways_that_win_most_come_first():
    assert offered(CHAIN, slip("A", 3)) == [
        ("Recover 3 days on A", 5, 12),
        ("Stop B waiting for A", 5, 11),
        ("Shorten B from 4 to 2 days", 2, 15),
    ]


def test_no_more_is_asked_than_the_target_needs():
    roomy = replace(CHAIN, target_date=march(16))

    assert offered(roomy, slip("A", 3))[0] == ("Recover 1 day on A", 1, 16)


def test_finished_and_fixed_length_tasks_are_left_alone():
    notice = replace(CHAIN, tasks=(A, replace(B, fixed_length=True), END))

    assert offered(notice, slip("A", 3), slip("B", 1), done("A", on=10), on=10) == []


def test_nothing_is_offered_that_would_have_to_happen_in_the_past():
    assert offered(CHAIN, slip("A", 3), on=9) == [
        ("Shorten B from 4 to 2 days", 2, 15),
        ("Recover 1 day on A", 1, 16),
    ]


def test_tasks_late_side_by_side_must_be_recovered_together():
    assert offered(plan(task("A", 1), task("B", 1)), slip("A", 2), slip("B", 2)) == [
        ("Recover 2 days on A, together with the other late tasks", 0, 3),
        ("Recover 2 days on B, together with the other late tasks", 0, 3),
    ]


def test_an_allowance_recovery_wins_days_until_the_next_task_binds():
    tasks = tuple(Task(key, baseline_finish_date=march(10), float_days=2) for key in "AB")
    allowances = Plan(tasks, Method.ALLOWANCE, target_date=march(20))

    assert offered(allowances, slip("A", 7), slip("B", 3)) == [("Recover 5 days on A", 4, 21)]
