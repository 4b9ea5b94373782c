import json
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.deadlines import deadline_floats
from programmes.scheduling.network import Timing, latest_start, schedule
from programmes.tests.scheduling import reference
from programmes.tests.scheduling.plans import link, march, plan, random_plan, randoms, task


def floats(of):
    return {key: timing.total_float_days for key, timing in schedule(of).tasks.items()}


def test_lag_is_not_float():
    result = schedule(plan(task("A", 2), task("B", 2, link("A", lag=3))))

    assert result.tasks == {
        "A": Timing(march(1), march(2), 0, 0),
        "B": Timing(march(8), march(9), 0, 0),
    }
    assert result.critical_path == ("A", "B")


def test_a_target_that_is_too_early_gives_negative_float():
    assert floats(plan(task("A", 5), target_date=march(3))) == {"A": -2}


def test_float_to_a_deadline_is_kept_apart_from_float_to_the_target():
    tasks = task("A", 1), task("B", 1, "A", deadline_date=march(3)), task("C", 5)

    assert deadline_floats(plan(*tasks)) == {"A": 1, "B": 1}
    assert floats(plan(*tasks)) == {"A": 3, "B": 3, "C": 0}


def test_a_task_that_leads_nowhere_drives_nothing():
    result = schedule(plan(task("A", 2), task("END", 1, "A"), task("X", 9, "A"), end_key="END"))

    assert (result.finish_date, result.critical_path) == (march(3), ("A", "END"))
    assert result.tasks["X"] == Timing(march(3), march(15), None, None)


@pytest.mark.parametrize(
    ("follower", "start", "finish"),
    [
        (task("B", 2, link("A")), 15, 16),
        (task("B", 2, link("A", "FS", -2)), 11, 12),
        (task("B", 2, link("A", "FS", 3, elapsed=True)), 16, 17),
        (task("B", 2, link("A", "SS", 1)), 9, 10),
        (task("B", 2, link("A", "SS", -30)), 1, 2),
        (task("B", 2, link("A", "FF")), 11, 12),
        (task("B", 2, link("A", "FF", 1)), 12, 15),
        (task("B", 2, link("A", "FF", 1, elapsed=True)), 12, 15),
        (task("B", 2, link("A", "SF")), 4, 5),
        (task("B", 2, link("A", "SF", 1)), 5, 8),
        (task("B", 2, "A", elapsed=True), 13, 14),
        (task("B", 2, "A", not_before_date=march(20)), 22, 23),
        (task("B", 0, "A"), 12, 12),
        (task("B", 0, link("A", "SS")), 8, 8),
        (task("B", 2, "A", done_date=march(9)), 8, 9),
    ],
)
def test_where_a_follower_of_the_second_week_falls(follower, start, finish):
    timing = schedule(plan(task("A", 5, not_before_date=march(8)), follower)).tasks["B"]

    assert (timing.start_date, timing.finish_date) == (march(start), march(finish))


def test_a_task_with_only_a_start_link_may_not_finish_after_the_programme():
    assert floats(plan(task("A", 5), task("B", 1, link("A", "SS")))) == {"A": 0, "B": 4}


def test_an_elapsed_task_has_its_float_in_calendar_days():
    tasks = task("WAIT", 2, elapsed=True), task("A", 6), task("END", 1, "WAIT", "A")

    assert floats(plan(*tasks))["WAIT"] == 6


def test_free_float_is_what_no_follower_shares():
    tasks = task("A", 1), task("B", 1, "A"), task("C", 5), task("END", 0, "B", "C")
    timings = schedule(plan(*tasks)).tasks

    assert [(timings[key].total_float_days, timings[key].free_float_days) for key in "AB"] == [
        (3, 0),
        (3, 3),
    ]


def test_public_holidays_are_skipped():
    easter = plan(
        task("A", 3), start_date=march(25), calendar=WorkCalendar(country="GB", region="ENG")
    )

    assert schedule(easter).finish_date == march(31)


def test_a_task_finished_out_of_sequence_frees_its_followers():
    tasks = task("A", 10), task("B", 1, "A", done_date=march(2)), task("END", 1, "B")
    result = schedule(plan(*tasks, end_key="END"))

    assert (result.finish_date, result.tasks["A"].total_float_days) == (march(3), None)


def test_with_only_a_target_the_plan_is_laid_backward_from_it():
    result = schedule(plan(task("A", 3), task("B", 2, "A"), start_date=None, target_date=march(14)))

    assert (result.start_date, result.finish_date) == (march(8), march(12))


def test_a_long_chain_meets_no_recursion_limit():
    chain = [task(str(n), 1, *([str(n - 1)] if n else [])) for n in reversed(range(5000))]

    assert schedule(plan(*chain)).finish_date == date(2046, 4, 27)


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        (plan(), "needs tasks"),
        (plan(task("A", None)), "A has no duration"),
        (plan(task("A", -1)), "negative duration"),
        (plan(task("A", 1, "Z")), "Z is not a task"),
        (plan(task("A", 1, "B"), task("B", 1, "A")), "A -> B -> A"),
        (plan(task("A", 1), start_date=None), "a start date or a target"),
        (plan(task("A", 10**12)), "1900 to 2999"),
        (plan(task("A", 10**12, elapsed=True)), "1900 to 2999"),
        (plan(task("A", 1), start_date=date(1, 1, 1)), "1900 to 2999"),
    ],
)
def test_a_plan_that_can_have_no_dates_says_why(broken, message):
    with pytest.raises(ValueError, match=message):
        schedule(broken)


@given(randoms)
def test_dates_and_float_match_the_brute_force_reference(rng):
    drawn = random_plan(rng)

    result = schedule(drawn)

    assert result.finish_date == reference.end(drawn)
    for key, (start, finish) in reference.run(drawn).items():
        timing = result.tasks[key]
        assert (timing.start_date, timing.finish_date) == (start[0], finish[0])
        assert timing.total_float_days == reference.total_float(drawn, key)


@given(randoms)
def test_the_latest_start_meets_the_target_and_the_next_day_misses_it(rng):
    drawn = random_plan(rng)
    drawn = replace(drawn, tasks=tuple(replace(t, not_before_date=None) for t in drawn.tasks))

    start = latest_start(drawn)

    assert reference.end(replace(drawn, start_date=start)) <= drawn.target_date
    assert reference.end(replace(drawn, start_date=start + reference.DAY)) > drawn.target_date


def read_psplib(text):
    def rows(title, headings):
        lines = text.split(title)[1].split("*")[0].splitlines()[1 + headings :]
        return [line.split() for line in lines]

    followers = {row[0]: row[3:] for row in rows("PRECEDENCE RELATIONS:", 1)}
    return plan(
        *(
            task(job, int(days), *(other for other in followers if job in followers[other]))
            for job, _, days, *_ in rows("REQUESTS/DURATIONS:", 2)
        )
    )


def test_every_psplib_length_matches(shared):
    folder = shared / "schedules"
    files = json.loads((folder / "expected.json").read_text())["files"]
    expected = {name: each["mpm_time"] for name, each in files.items() if "mpm_time" in each}

    finishes = {name: schedule(read_psplib((folder / name).read_text())) for name in expected}

    between = WorkCalendar().working_days_between
    assert {name: between(march(0), s.finish_date) for name, s in finishes.items()} == expected
    assert len(expected) == 30
