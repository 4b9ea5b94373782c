"""Whose the days were: worked cases, and properties over random plans and histories."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given

from programmes.scheduling.amendments import AddTask, DropTask, Rename, SetDuration, SetOwner
from programmes.tests.scheduling.plans import march, random_plan, randoms
from programmes.tests.seeds import on_seeds
from reviews import rules
from reviews.rules import SITE
from reviews.rules.delays import Entry, Stage, log_of
from reviews.tests.rules import allowances
from reviews.tests.rules.progress import (
    SERIES,
    after,
    amended,
    feb,
    jan,
    june,
    may,
    opening,
    plan_of,
    said,
    task,
)
from reviews.tests.rules.test_progress_properties import history, last_of

# A and B side by side, both ending on Friday 15 January. OPEN is on Monday the 18th.
PAIR = plan_of(task("A", 10), task("B", 10), task("OPEN", 1, "A", "B"))


def stage(plan, facts, reviews=(), since=None, first_id=0):
    entries = [
        Entry(at, fact, min((day for day in reviews if day >= fact.on), default=None))
        for at, fact in enumerate(facts, first_id)
    ]
    return Stage(plan, rules.opening_state(plan, manager="Mia"), since or jan(4), entries, reviews)


def log(plan, *reports, on=None, reviews=()):
    trial = after(plan, *reports, on=on)
    return log_of([stage(plan, trial.facts, reviews)], max(trial.on, jan(4)))


def rows(found):
    return [
        (move.effect, move.task, move.days, *([move.overlap_days] if move.overlaps_with else []))
        for move in found.moves
    ]


def slip(key, days, on=4, **more):
    return said(jan(on), "slip", key, days, **more)


NETWORK_CASES = {
    "nothing has happened": (SERIES, [], []),
    "a plan with days in hand": (
        replace(SERIES, target_date=jan(29)),
        [],
        [("first_plan", "", -4)],
    ),
    "a plan that was never on time": (
        replace(SERIES, target_date=jan(22)),
        [],
        [("first_plan", "", 3)],
    ),
    "a weekend is counted": (SERIES, [slip("A", 5)], [("lost", "A", 7)]),
    "delays in series add, and a weekend is no overlap": (
        SERIES,
        [slip("A", 4), slip("B", 1), slip("OPEN", 4), slip("A", 1), slip("B", 1)],
        [
            ("lost", "A", 4),
            ("lost", "B", 3),
            ("lost", "OPEN", 4),
            ("lost", "A", 3),
            ("lost", "B", 1),
        ],
    ),
    "a recovery": (
        SERIES,
        [slip("A", 3), said(jan(5), "recovery", "A", 2)],
        [("lost", "A", 3), ("won", "A", -2)],
    ),
    "a follower that restates what it inherited": (
        SERIES,
        [slip("A", 2), said(jan(5), "behind", "B", 2), said(jan(5), "forecast", "B", date=jan(27))],
        [("lost", "A", 2), ("lost", "B", 1)],
    ),
    "one note whose follower includes the knock-on": (
        SERIES,
        [[slip("B", 3), slip("A", 2)]],
        [("lost", "A", 2), ("lost", "B", 1)],
    ),
    "the shorter of two that overlap comes second": (
        PAIR,
        [slip("A", 4), slip("B", 3, on=5)],
        [("lost", "A", 4, 0), ("lost", "B", 0, 3)],
    ),
    "the longer of two that overlap comes second": (
        PAIR,
        [slip("B", 3), slip("A", 5, on=5)],
        [("lost", "B", 3, 0), ("lost", "A", 4, 3)],
    ),
    "a delay that was put right overlaps nothing": (
        PAIR,
        [slip("A", 3), said(jan(5), "recovery", "A", 3), slip("B", 2, on=6)],
        [("lost", "A", 3), ("won", "A", -3), ("lost", "B", 2)],
    ),
    "a longer duration, and a shorter": (
        SERIES,
        [amended(jan(4), SetDuration("A", 13)), amended(jan(5), SetDuration("B", 4))],
        [("edit", "A", 3), ("edit", "B", -1)],
    ),
    "a task added and dropped": (
        SERIES,
        [amended(jan(4), AddTask(task("X", 2, "B"), ("OPEN",))), amended(jan(5), DropTask("X"))],
        [("edit", "X", 2), ("edit", "X", -2)],
    ),
    "a new target moves no forecast": (
        replace(SERIES, target_date=jan(25)),
        [slip("A", 2), said(jan(5), "date_moved", days=14)],
        [("lost", "A", 2)],
    ),
    "a slip of the whole site": (SERIES, [slip(SITE, 2, on=7)], [("lost", SITE, 2)]),
    "a block is one row, whatever breaks in": (
        SERIES,
        [said(jan(5), "blocked", "A"), said(jan(6), "risk", "B"), said(jan(8), "unblocked", "A")],
        [("lost", "A", 3)],
    ),
    "two blocks that overlap": (
        PAIR,
        [said(jan(5), "blocked", "A"), said(jan(6), "blocked", "B"), said(jan(8), "risk", "OPEN")],
        [("lost", "A", 3, 0), ("lost", "B", 0, 2)],
    ),
    "a stoppage bears the days of a task that is blocked too": (
        SERIES,
        [said(jan(5), "blocked", "A"), said(jan(5), "blocked", SITE), said(jan(7), "risk", "B")],
        [("lost", SITE, 2, 0), ("lost", "A", 0, 2)],
    ),
    "finished late, and reported later": (
        SERIES,
        [said(jan(22), "done", "A", date=jan(19))],
        [("lost", "A", 2)],
    ),
    "opened later than forecast": (
        SERIES,
        [slip("A", 1), said(feb(1), "complete", date=jan(30))],
        [("lost", "A", 1), ("lost", "", 4)],
    ),
    "opened earlier than forecast": (SERIES, [said(jan(23), "complete")], [("won", "", -2)]),
}


@pytest.mark.parametrize("case", NETWORK_CASES)
def test_a_networks_days_go_to_their_causes(case):
    plan, reports, expected = NETWORK_CASES[case]

    assert rows(log(plan, *reports)) == expected


@pytest.mark.parametrize(
    ("reports", "on", "expected"),
    [
        ([slip("POS", 5)], None, []),
        ([slip("POS", 5), slip("PAYTEST", 5)], None, [("lost", "PAYTEST", 5)]),
        (
            [slip("PERMIT", 5), slip("FLOOR", 3)],
            None,
            [("lost", "PERMIT", 7), ("lost", "FLOOR", 5)],
        ),
        ([said(may(19), "blocked", SITE)], may(19), []),
        ([said(may(19), "blocked", SITE)], june(2), [("lost", SITE, 14)]),
        ([said(may(19), "will_start", "CEILING", date=june(18))], None, [("lost", "CEILING", 7)]),
        ([said(may(19), "percent", "PARTITION", percent=90)], None, []),
    ],
)
def test_the_rules_worked_examples(reports, on, expected):
    assert rows(log(opening(), *reports, on=on)) == expected


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([allowances.slip("SIGN", 21)], []),
        ([allowances.slip("UTIL", 5)], [("lost", "UTIL", 3)]),
        (
            [allowances.slip("LEASE", 2), allowances.slip("UTIL", 7)],
            [("lost", "LEASE", 2, 0), ("lost", "UTIL", 3, 2)],
        ),
        (
            [allowances.slip("LEASE", 5), allowances.recovery("LEASE", 9)],
            [("lost", "LEASE", 5), ("won", "LEASE", -5)],
        ),
        # Allowances never forecast a day before the target.
        (
            [allowances.slip("LEASE", 5), allowances.moved(by=14)],
            [("lost", "LEASE", 5), ("edit", "", 9)],
        ),
    ],
)
def test_an_allowances_days_go_to_their_causes(facts, expected):
    assert rows(log(allowances.PLAN, *facts)) == expected


def test_a_review_ends_a_window_and_with_it_any_overlap():
    found = log(PAIR, slip("A", 4), slip("B", 6, on=12), on=jan(14), reviews=[jan(11)])

    assert rows(found) == [("lost", "A", 4), ("lost", "B", 4)]
    windows = [found.windows[move.window] for move in found.moves]
    assert [(w.since_date, w.until_date, w.is_reviewed) for w in windows] == [
        (jan(4), jan(11), True),
        (jan(11), jan(14), False),
    ]


def test_only_the_delay_that_hides_another_is_named_by_it():
    plan = plan_of(task("A", 10), task("B", 10), task("C", 1, "A", "B"), task("OPEN", 1, "C"))

    found = log(plan, slip("C", 1), slip("A", 2), slip("B", 1))

    assert [move.overlaps_with for move in found.moves] == [(), ("B",), ("A",)]


def test_a_block_has_a_row_in_each_window_and_the_reason_last_given():
    reports = said(jan(5), "blocked", "A"), said(jan(13), "blocked", "A", reason="landlord")

    found = log(SERIES, *reports, on=jan(14), reviews=[jan(11)])

    assert [(m.on, m.days, m.reason, m.what) for m in found.moves] == [
        (jan(11), 4, "landlord", "A blocked since 5 Jan"),
        (jan(14), 5, "landlord", "A blocked since 5 Jan"),
    ]


def test_a_block_that_had_ended_before_anyone_said_so_wins_nothing_back():
    reports = said(jan(5), "blocked", "A"), said(jan(13), "unblocked", "A", date=jan(7))

    assert rows(log(SERIES, *reports, reviews=[jan(11)])) == [("lost", "A", 2)]


def test_a_change_that_arrives_late_goes_in_the_window_of_its_date():
    entries = [Entry(1, slip("B", 1, on=12)), Entry(2, slip("A", 2, on=6))]
    entries.append(Entry(3, slip("OPEN", 1, on=11)))

    found = log_of([replace(stage(SERIES, [], [jan(11)]), entries=entries)], jan(13))

    assert [(move.window, move.task) for move in found.moves] == [(0, "A"), (1, "OPEN"), (1, "B")]


def test_a_row_has_the_owner_of_its_day_and_the_name_of_today():
    edits = [amended(jan(5), SetOwner("A", "Bea", 7)), amended(jan(5), Rename("A", "Shell"))]

    found = log(SERIES, slip("A", 1, reason="weather"), edits, slip("A", 1, on=6))

    assert [(m.task_name, m.owner, m.reason) for m in found.moves] == [
        ("Shell", "A's owner", "weather"),
        ("Shell", "Bea", ""),
    ]


def test_only_days_past_the_first_target_are_late():
    found = log(replace(SERIES, target_date=jan(28)), slip("A", 2), slip("A", 2))

    assert [(m.days, m.late_days, m.forecast_date) for m in found.moves] == [
        (-3, 0, jan(25)),
        (2, 0, jan(27)),
        (2, 1, jan(29)),
    ]


UNDATED = plan_of(task("A", 10), task("B", None, "A"), task("OPEN", 1, "B"), target=jan(25))


def test_with_no_forecast_the_days_are_unknown_and_not_zero():
    found = log(UNDATED, slip("A", 2))

    assert (found.moves, found.forecast_date) == ((), None)
    assert found.missing == ("the duration of B",)


def test_once_the_plan_is_completed_earlier_delays_get_their_days():
    found = log(UNDATED, slip("A", 2), amended(jan(8), SetDuration("B", 6)))

    assert rows(found) == [("first_plan", "", 1), ("lost", "A", 2)]


def test_a_plan_that_is_never_completed_blames_nobody():
    found = log(UNDATED, slip("A", 2), said(jan(29), "complete"))

    assert rows(found) == [("unexplained", "", 4)]


def test_a_new_baseline_bears_only_its_edits_and_a_block_runs_on_through_it():
    first = replace(SERIES, target_date=jan(25))
    trial = after(first, said(jan(5), "blocked", "A", reason="utility"), on=jan(7))
    plan = rules.rebaselined(first, trial.state, on=jan(7))
    plan = rules.current_plan(plan, rules.State(amendments=(SetDuration("B", 4),)))
    second = Stage(plan, rules.carried_over(trial.state, plan, jan(7)), jan(7))

    found = log_of([stage(first, trial.facts, [jan(7)]), second], jan(8))

    assert [(m.effect, m.task, m.days, m.reason) for m in found.moves] == [
        ("lost", "A", 2, "utility"),
        ("edit", "", -1, ""),
        ("lost", "A", 1, "utility"),
    ]


def test_a_whole_file_of_progress_is_searched_for_what_moved_the_date():
    tasks = [task(f"T{n}", 20 if n == 30 else 5) for n in range(50)]
    plan = plan_of(*tasks, task("OPEN", 1, *(each.key for each in tasks)))

    assert rows(log(plan, [slip(each.key, 2) for each in tasks])) == [("lost", "T30", 2)]


def forecast_of(trial):
    return trial.outcome().forecast_date


@pytest.mark.slow
@on_seeds(range(100), with_rows=230, without=440)
def test_each_reports_rows_are_its_effect_on_the_date_and_the_rest_are_the_blocks(rng):
    steps = list(history(rng))
    trial = replace(last_of(steps), on=march(28))
    plan, reviews = trial.baseline_plan, [march(day) for day in rng.sample(range(1, 28), 3)]

    found = log_of([stage(plan, trial.facts, reviews, march(1))], trial.on)

    assert sum(move.days for move in found.moves) == (forecast_of(trial) - plan.target_date).days
    for at, (before, then) in enumerate(steps):
        fact, own = then.facts[-1], [move for move in found.moves if move.change_id == at]
        assert {move.task for move in own} <= {fact.subject}
        if fact.kind not in ("blocked", "unblocked"):
            assert sum(move.days for move in own) == (forecast_of(then) - forecast_of(before)).days
        yield "with_rows" if own else "without"
    unowned = [(move.effect, move.days) for move in found.moves if move.change_id is None]
    first = (forecast_of(after(plan, on=march(1))) - plan.target_date).days
    assert unowned == ([("first_plan", first)] if first else [])


@on_seeds(range(100), lost=54, absorbed=26)
def test_a_lone_slip_or_block_is_its_effect_on_the_date(rng):
    plan = random_plan(rng)
    key = rng.choice([SITE, *(each.key for each in plan.tasks)])
    fact = rng.choice([said(march(9), "slip", key, 3), said(march(9), "blocked", key)])
    reviews, on = [march(12), march(19)], march(23)

    moves = log(plan, fact, on=on, reviews=reviews).moves

    effect = forecast_of(after(plan, fact, on=on)) - forecast_of(after(plan, on=on))
    own = [move for move in moves if move.effect != "first_plan"]
    assert sum(move.days for move in own) == effect.days
    assert {(m.effect, m.task, m.overlap_days) for m in own} <= {("lost", key, 0)}
    yield "lost" if effect else "absorbed"


@given(randoms)
def test_side_by_side_each_slips_days_and_overlap_are_what_it_would_have_cost_alone(rng):
    tasks = [task(f"T{n}", rng.randint(5, 12)) for n in range(rng.randint(2, 5))]
    plan = plan_of(*tasks, task("OPEN", 1, *(each.key for each in tasks)))
    slips = [slip(each.key, rng.randint(1, 9)) for each in tasks]

    moves = log(plan, *slips).moves

    planned = forecast_of(after(plan, on=jan(4)))
    alone = {each.task: forecast_of(after(plan, each)) - planned for each in slips}
    assert {m.task: timedelta(m.days + m.overlap_days) for m in moves} == {
        key: days for key, days in alone.items() if days
    }
    assert timedelta(sum(move.days for move in moves)) == max(alone.values())


def test_a_task_that_one_report_both_recovers_and_drops_is_only_dropped():
    report = [said(jan(5), "recovery", "B", 1), amended(jan(5), DropTask("B"))]

    assert rows(log(SERIES, report)) == [("edit", "B", -7)]
