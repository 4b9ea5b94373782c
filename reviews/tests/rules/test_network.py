from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest

from programmes.formats.read import read_plans
from programmes.scheduling.amendments import AddTask, CutLink, SetDuration, SetLink
from programmes.scheduling.network import schedule
from programmes.tests.scheduling.plans import link, march, plan, task
from reviews.rules import network
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.outcome import PLAN, Verdict
from reviews.rules.plans import rebaselined
from reviews.tests.rules.networks import (
    amend,
    behind,
    done,
    forecast,
    own_delays,
    read,
    recovery,
    slip,
    stands,
    state_after,
)

# A runs 1 to 5 March, B 8 to 12, and END is on the 15th. SIDE has 7 days of float.
CHAIN = plan(
    task("A", 5),
    task("B", 5, "A"),
    task("SIDE", 3),
    task("END", 1, "B", "SIDE"),
    task("AFTER", 9, "END"),
    end_key="END",
    target_date=march(15),
)


@pytest.fixture(scope="module")
def opening():
    path = Path(__file__).parents[3] / "fixtures/playbooks/opening.csv"
    (imported,) = read_plans(path.read_bytes(), path.name, day_first=True)
    dates = {"start_date": date(2027, 1, 4), "target_date": date(2027, 8, 12)}
    return replace(imported.plan, end_key="OPEN", **dates)


def test_tasks_in_series_share_their_float(opening):
    assert [stands(opening)[key].float_days for key in ("POS", "PAYTEST")] == [7, 7]

    outcome = read(opening, slip("POS", 5), slip("PAYTEST", 5))

    assert (outcome.forecast_date, outcome.binding_task) == (date(2027, 8, 17), "POS")


def test_the_delay_that_costs_most_binds(opening):
    outcome = read(opening, slip("PERMIT", 5), slip("FLOOR", 3))

    assert (outcome.forecast_date, outcome.impact_days) == (date(2027, 8, 24), 12)
    assert (outcome.binding_task, outcome.next_task) == ("PERMIT", "FLOOR")
    assert "had no float and has spent 5 working days" in outcome.rationale


@pytest.mark.parametrize(
    ("facts", "verdict", "binding", "impact"),
    [
        ([], Verdict.ON_TRACK, "", 0),
        ([slip("SIDE", 6)], Verdict.SLIP_ABSORBED, "", 0),
        ([slip("AFTER", 60)], Verdict.SLIP_ABSORBED, "", 0),
        ([slip("SIDE", 7)], Verdict.FLOAT_EXHAUSTED, "SIDE", 0),
        ([slip("A", 2), recovery("B", 2)], Verdict.FLOAT_EXHAUSTED, "A", 0),
        ([slip("A", 5)], Verdict.CRITICAL_PATH_SLIP, "A", 7),
        ([slip("A", 1), slip("B", 2)], Verdict.CRITICAL_PATH_SLIP, "B", 3),
        ([slip("B", 2), slip("A", 2)], Verdict.CRITICAL_PATH_SLIP, "A", 4),
        ([slip("SIDE", 8), slip("B", 1)], Verdict.CRITICAL_PATH_SLIP, "B", 1),
        ([slip("SIDE", 9), slip("B", 1)], Verdict.CRITICAL_PATH_SLIP, "SIDE", 2),
        ([amend(SetDuration("B", 7))], Verdict.CRITICAL_PATH_SLIP, "B", 2),
        ([slip("A", 2), amend(CutLink("B", "A"))], Verdict.SLIP_ABSORBED, "", 0),
    ],
)
def test_verdicts(facts, verdict, binding, impact):
    outcome = read(CHAIN, *facts)

    assert (outcome.verdict, outcome.binding_task, outcome.impact_days) == (
        verdict,
        binding,
        impact,
    )


@pytest.mark.parametrize(
    ("facts", "own"),
    [
        ([slip("A", 2), recovery("A", 9), slip("A", 1)], {"A": 1}),
        ([slip("A", 2), recovery("B", 9)], {"A": 2, "B": -2}),
        ([slip("A", 9), recovery("B", 9)], {"A": 9, "B": -5}),
        ([slip("A", 2), behind("B", 5)], {"A": 2, "B": 3}),
        ([slip("A", 2), behind("B", 0)], {"A": 2, "B": -2}),
        ([behind("B", 5), slip("A", 2)], {"A": 2, "B": 5}),
        ([slip("A", 2), forecast("B", 17)], {"A": 2, "B": 1}),
        ([forecast("B", 9)], {}),
        ([behind("B", 5, note=1), slip("A", 2, note=1)], {"A": 2, "B": 3}),
        ([slip("B", 5, note=1), slip("A", 2, note=1)], {"A": 2, "B": 3}),
        ([slip("B", 1, note=1), slip("A", 2, note=1)], {"A": 2}),
        ([slip("A", 3, note=1), recovery("B", 2, note=1)], {"A": 3, "B": -2}),
        ([slip("A", 3), recovery("A", 2, note=1), recovery("B", 2, note=1)], {"A": 1}),
        ([slip("A", 7, Unit.CALENDAR_DAYS)], {"A": 5}),
        ([slip("A", 2, Unit.CALENDAR_DAYS)], {"A": 1}),
        ([slip("A", 9), recovery("A", 7, Unit.CALENDAR_DAYS)], {"A": 4}),
        ([behind("B", 14, Unit.CALENDAR_DAYS)], {"B": 10}),
        ([forecast("A", 13)], {"A": 5}),
        ([amend(CutLink("B", "A")), slip("B", 3), recovery("B", 9)], {}),
    ],
)
def test_own_delay(facts, own):
    assert own_delays(CHAIN, *facts) == own


@pytest.mark.parametrize(
    ("unit", "finish"), [(Unit.DAYS, 7), (Unit.CALENDAR_DAYS, 7), (Unit.WORKING_DAYS, 9)]
)
def test_a_day_on_an_elapsed_task_is_a_calendar_day(unit, finish):
    waiting = plan(task("WAIT", 5, elapsed=True))

    assert read(waiting, slip("WAIT", 2, unit)).forecast_date == march(finish)


def test_a_weekend_forecast_does_not_hide_a_missed_target():
    assert read(plan(task("A", 5), target_date=march(5)), forecast("A", 6)).impact_days == 3


def test_a_slip_moves_a_task_that_is_held_by_its_finish():
    held = plan(task("A", 10), task("B", 2, link("A", "FF")))

    b = stands(held, slip("B", 3))["B"]

    assert (b.start_date, b.finish_date) == (march(11), march(17))


def test_delay_is_not_blamed_on_a_task_whose_start_alone_drives():
    tasks = task("A", 2), task("B", 5, link("A", "SS"))

    assert read(plan(*tasks, target_date=march(4)), slip("A", 1)).cause == PLAN


def test_a_fixed_length_task_cannot_be_recovered_by_any_name():
    notice = plan(task("A", 5), task("NOTICE", 5, "A", fixed_length=True))
    facts = slip("A", 2), recovery("NOTICE", 2), behind("NOTICE", 0), forecast("NOTICE", 12)

    assert own_delays(notice, *facts) == {"A": 2}


def test_a_finished_cause_hands_on_with_no_new_escalation():
    facts = [slip("A", 2), done("A", on=9)]

    first, second = (read(CHAIN, *facts, *more, escalated="A") for more in ([], [done("B", on=16)]))

    assert (first.cause, first.binding_task, first.owner) == ("A", "B", "B's owner")
    assert (second.cause, second.binding_task, second.escalate_now) == ("A", "END", False)


def test_with_no_own_delay_the_cause_is_the_plan():
    outcome = read(CHAIN, done("A", on=5), amend(AddTask(task("X", 2, "B"), ("END",)), on=5))

    assert (outcome.cause, outcome.binding_task, outcome.impact_days) == (PLAN, "B", 2)
    assert outcome.driving_path == ("A", "B", "X", "END")


@pytest.mark.parametrize(
    ("facts", "finish", "own", "end"),
    [
        ([done("A", on=19)], 5, 0, 15),
        ([slip("A", 3), done("A", on=8)], 8, 1, 16),
        ([slip("A", 3), done("A", on=3)], 3, 0, 15),
        ([done("A", on=3), slip("B", 1, on=3)], 3, 0, 16),
        ([done("A", on=19, day=9)], 9, 2, 17),
        ([done("A", on=19), forecast("A", 10, on=19)], 10, 3, 18),
        ([done("A", on=19, day=9), forecast("A", 2, on=19)], 2, 0, 15),
    ],
)
def test_done_freezes_a_task_and_gives_back_delay_and_no_more(facts, finish, own, end):
    a = stands(CHAIN, *facts)["A"]

    assert (a.finish_date, a.spent_days, a.done) == (march(finish), own, True)
    assert read(CHAIN, *facts).forecast_date == march(end)


def test_a_slip_does_not_pass_through_a_finished_task():
    outcome = read(CHAIN, done("B", on=12), slip("A", 20, on=12))

    assert (outcome.verdict, outcome.forecast_date) == (Verdict.SLIP_ABSORBED, march(15))


def test_an_overdue_task_is_flagged_only_where_float_does_not_cover_it():
    listed = [(x.task, x.would_end_date, x.moves_target) for x in read(CHAIN, on=9).unconfirmed]

    assert listed == [("A", march(17), True), ("SIDE", march(15), False)]


def test_a_forecast_waits_for_a_missing_duration():
    lacking = plan(task("A", None), task("B", 5, "A"), target_date=march(12))
    facts = [slip("A", 1), forecast("B", 17)]

    assert read(lacking, *facts).missing == ("the duration of A",)
    assert own_delays(lacking, *facts, amend(SetDuration("A", 5))) == {"A": 1, "B": 2}


def test_a_loop_left_by_a_voided_change_is_missing_context():
    state = replace(state_after(CHAIN, slip("A", 2)), amendments=(SetLink("A", link("B")),))

    later = network.apply(CHAIN, state, [slip("A", 7, Unit.CALENDAR_DAYS)])

    assert later.spent == {"A": 7}
    assert network.calculate(CHAIN, later).missing == (
        "a dependency map with no loop and no unknown task",
    )


def test_delay_added_to_a_late_forecast_is_counted_to_its_own_task():
    before = state_after(CHAIN, slip("A", 3))
    after = state_after(CHAIN, slip("A", 3), slip("B", 2), slip("SIDE", 1))
    calculation = network.calculate(CHAIN, after)

    assert network.added_delay(CHAIN, before, after, calculation) == {"B": 4}
    assert network.added_delay(CHAIN, state_after(CHAIN), after, calculation) == {}


def test_a_new_baseline_starts_from_the_forecast():
    moved = Fact(Kind.DATE_MOVED, march(3), date=march(19))
    state = state_after(CHAIN, done("A", on=3), slip("B", 2, on=3), moved)

    fresh = rebaselined(CHAIN, state, on=march(4))

    assert (fresh.target_date, schedule(fresh).finish_date) == (march(19), march(17))
    assert (fresh.task("A").done_date, read(fresh).verdict) == (march(3), Verdict.ON_TRACK)
