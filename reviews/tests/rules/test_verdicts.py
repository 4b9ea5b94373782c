from dataclasses import replace
from datetime import date, timedelta

import pytest

from programmes.scheduling.amendments import AddTask, DropTask, SetDate, SetFloat, SetOwner
from programmes.scheduling.plan import Task
from reviews import rules
from reviews.rules import Fact, Kind, Told, Unit
from reviews.tests.rules.allowances import (
    COMPLETE,
    PLAN,
    TARGET,
    TODAY,
    amend,
    answers,
    behind,
    done,
    forecast,
    moved,
    reading,
    recovery,
    slip,
    state_after,
    with_task,
)

ON_TRACK = ("ON_TRACK", "", "Mia", 0)
ABSORBED = ("SLIP_ABSORBED", "", "Mia", 0)
UTIL_DUE = date(2027, 4, 19)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([], ON_TRACK),
        ([slip("UTIL", 1)], ABSORBED),
        ([slip("UTIL", 2)], ("FLOAT_EXHAUSTED", "UTIL", "Ben", 0)),
        ([slip("UTIL", 3)], ("CRITICAL_PATH_SLIP", "UTIL", "Ben", 1)),
        # LEASE has no float, but that is no warning until it slips.
        ([slip("LEASE", 0)], ON_TRACK),
        ([slip("LEASE", 1)], ("CRITICAL_PATH_SLIP", "LEASE", "Ana", 1)),
        ([slip("LEASE", 1), recovery("LEASE", 1)], ON_TRACK),
        ([slip("UTIL", 1), slip("FITOUT", 3), slip("STOCK", 7), slip("SIGN", 20)], ABSORBED),
        ([slip("UTIL", 2), slip("SIGN", 22)], ("CRITICAL_PATH_SLIP", "SIGN", "Dev", 1)),
        # The largest overrun binds; a tie goes up the chain, then by playbook order.
        ([slip("UTIL", 5), slip("FITOUT", 6)], ("CRITICAL_PATH_SLIP", "UTIL", "Ben", 3)),
        ([slip("UTIL", 5), slip("FITOUT", 7)], ("CRITICAL_PATH_SLIP", "UTIL", "Ben", 3)),
        ([slip("UTIL", 5), slip("FITOUT", 8)], ("CRITICAL_PATH_SLIP", "FITOUT", "Cy", 4)),
        ([slip("STOCK", 9), slip("FITOUT", 5)], ("CRITICAL_PATH_SLIP", "FITOUT", "Cy", 1)),
        ([slip("SIGN", 22), slip("STOCK", 9)], ("CRITICAL_PATH_SLIP", "STOCK", "Eve", 1)),
        ([slip("FITOUT", 4), slip("UTIL", 2)], ("FLOAT_EXHAUSTED", "UTIL", "Ben", 0)),
        ([slip("SIGN", 21), slip("STOCK", 8)], ("FLOAT_EXHAUSTED", "STOCK", "Eve", 0)),
        ([slip("LEASE", 30), moved(by=14)], ("DATE_MOVED", "", "Mia", 14)),
        ([moved(by=-7)], ("DATE_MOVED", "", "Mia", -7)),
        ([moved(by=14), moved(by=7)], ("DATE_MOVED", "", "Mia", 21)),
        ([moved(to=date(2027, 6, 28)), moved(by=7)], ("DATE_MOVED", "", "Mia", 21)),
        ([moved(by=14), moved(to=date(2027, 6, 28))], ("DATE_MOVED", "", "Mia", 14)),
        ([moved(by=14), moved(to=TARGET)], ("DATE_MOVED", "", "Mia", 0)),
        ([moved(to=TARGET)], ON_TRACK),
        ([COMPLETE, moved(by=14), slip("LEASE", 9)], ("COMPLETE", "", "Mia", 0)),
        ([Fact(Kind.MANAGER, TODAY, name="Noor")], ("ON_TRACK", "", "Noor", 0)),
        ([slip("UTIL", 3), amend(SetFloat("UTIL", 4))], ABSORBED),
        (
            [slip("UTIL", 3), amend(SetOwner("UTIL", "Zed"))],
            ("CRITICAL_PATH_SLIP", "UTIL", "Zed", 1),
        ),
        ([slip("UTIL", 3), amend(SetOwner("UTIL", ""))], ("CRITICAL_PATH_SLIP", "UTIL", "Mia", 1)),
        ([slip("UTIL", 3), amend(DropTask("UTIL")), slip("UTIL", 9)], ON_TRACK),
        ([amend(AddTask(Task("POS"))), COMPLETE], ("CONTEXT_INCOMPLETE", "", "Mia", 0)),
    ],
)
def test_the_first_verdict_that_applies_is_given(facts, expected):
    assert answers(reading(*facts)) == expected


@pytest.mark.parametrize(
    ("facts", "spent"),
    [
        ([slip("UTIL", 3), recovery("UTIL", 2)], 1),
        ([slip("UTIL", 3), recovery("UTIL", 3)], 0),
        ([slip("UTIL", 3), recovery("UTIL", 4), slip("UTIL", 2)], 2),
        ([slip("UTIL", 3), behind("UTIL", 5)], 5),
        ([slip("UTIL", 3), behind("UTIL", 0)], 0),
        ([slip("UTIL", 3), forecast("UTIL", date(2027, 4, 18))], 0),
        ([slip("UTIL", 3), forecast("UTIL", UTIL_DUE)], 0),
        ([slip("UTIL", 3), forecast("UTIL", date(2027, 4, 20))], 1),
        ([replace(slip("UTIL", 8), unit=Unit.WORKING_DAYS)], 8),
        # by date, and only then by arrival.
        ([slip("UTIL", 3), recovery("UTIL", 2, on=TODAY - timedelta(1))], 3),
        ([recovery("UTIL", 2), slip("UTIL", 3)], 3),
    ],
)
def test_days_spent(facts, spent):
    assert state_after(*facts).spent == ({"UTIL": spent} if spent else {})


@pytest.mark.parametrize(
    ("reported", "frozen", "spent"),
    [
        (date(2027, 4, 15), date(2027, 4, 15), 0),
        (date(2027, 4, 23), date(2027, 4, 23), 4),
        (date(2027, 4, 24), date(2027, 4, 24), 5),
        (date(2027, 4, 30), date(2027, 4, 24), 5),
    ],
)
def test_done_freezes_a_task_no_later_than_its_forecast(reported, frozen, spent):
    state = state_after(slip("UTIL", 5), done("UTIL", reported), slip("UTIL", 9, date(2027, 5, 1)))

    assert (state.done, state.spent.get("UTIL", 0)) == ({"UTIL": frozen}, spent)


def test_a_forecast_after_done_says_when_it_really_finished():
    on = date(2027, 4, 30)
    state = state_after(done("UTIL", on), forecast("UTIL", date(2027, 4, 26), on))

    assert (state.done, state.spent) == ({"UTIL": date(2027, 4, 26)}, {"UTIL": 7})


def test_finished_two_days_late_counts_whichever_is_said_first():
    on = date(2027, 4, 30)
    facts = [replace(fact, note_id=1) for fact in (done("UTIL", on), behind("UTIL", 2, on))]

    assert state_after(*facts).done == {"UTIL": date(2027, 4, 21)}


@pytest.mark.parametrize(
    "undoing", [recovery("UTIL", 2), behind("UTIL", 0), forecast("UTIL", UTIL_DUE)]
)
def test_a_fixed_length_task_cannot_be_recovered(undoing):
    plan = with_task("UTIL", fixed_length=True)

    assert state_after(slip("UTIL", 3), undoing, plan=plan).spent == {"UTIL": 3}
    assert rules.objection(plan, state_after(slip("UTIL", 3), plan=plan), undoing) == (
        "Utility connection has a fixed length, so it cannot be recovered or shortened."
    )


@pytest.mark.parametrize(
    ("plan", "missing"),
    [
        (with_task("SIGN", float_days=None), "the float of SIGN"),
        (with_task("SIGN", baseline_finish_date=None), "the baseline finish of SIGN"),
        (replace(PLAN, chain=None), "the dependency map"),
        (replace(PLAN, tasks=()), "the list of tasks"),
    ],
)
def test_what_is_not_on_file_is_named_and_nothing_is_escalated(plan, missing):
    outcome = reading(slip("LEASE", 9), plan=plan)

    assert answers(outcome) == ("CONTEXT_INCOMPLETE", "", "Mia", 0)
    assert (outcome.missing, outcome.escalate_now) == ((missing,), False)
    named = missing.replace("SIGN", "Signage")
    assert outcome.rationale == f"Float cannot be worked out, because {named} is not on file."


def test_changes_made_while_a_baseline_finish_was_missing_count_once_it_is_filed():
    outcome = reading(
        forecast("UTIL", date(2027, 4, 23)),
        slip("UTIL", 1),
        amend(SetDate("UTIL", "baseline_finish_date", UTIL_DUE)),
        slip("UTIL", 1),
        plan=with_task("UTIL", baseline_finish_date=None),
    )

    assert answers(outcome) == ("CRITICAL_PATH_SLIP", "UTIL", "Ben", 4)


@pytest.mark.parametrize(
    ("facts", "sentence"),
    [
        ([], "No task has spent any of its float, so the date holds."),
        (
            [slip("UTIL", 2), slip("UTIL", 1)],
            "Utility connection had 2 days of float and has spent 3 days, leaving -1, "
            "so the date moves by 1 day to 15 Jun.",
        ),
        (
            [slip("UTIL", 2)],
            "Utility connection had 2 days of float and has spent 2 days, leaving none, "
            "so its next day of slip moves the date.",
        ),
        (
            [slip("SIGN", 9), slip("FITOUT", 1)],
            "2 tasks are late and the date holds: at the tightest, Fit-out had 4 days of float "
            "and has spent 1 day, leaving 3.",
        ),
        (
            [slip("LEASE", 9), moved(by=7)],
            "The target has been formally moved 7 days later, from 14 Jun to 21 Jun, "
            "and Lease overruns that by 2 days.",
        ),
        ([COMPLETE], "The programme was recorded complete on 1 Mar."),
    ],
)
def test_the_rationale_shows_its_arithmetic(facts, sentence):
    assert reading(*facts).rationale == sentence


def test_a_reading_gives_the_forecast_and_the_task_that_would_bind_next():
    outcome = reading(slip("LEASE", 5), slip("FITOUT", 3))

    assert (outcome.forecast_date, outcome.next_task) == (date(2027, 6, 19), "FITOUT")
    assert (outcome.late_count, outcome.least_float_days) == (2, -5)


@pytest.mark.parametrize(
    ("days_overdue", "expected"),
    [(0, []), (1, [(TARGET, False)]), (2, [(TARGET, False)]), (3, [(date(2027, 6, 15), True)])],
)
def test_an_overdue_task_is_unconfirmed_and_leaves_the_verdict_alone(days_overdue, expected):
    outcome = reading(done("LEASE"), on=UTIL_DUE + timedelta(days_overdue))

    assert [(each.would_end_date, each.moves_target) for each in outcome.unconfirmed] == expected
    assert answers(outcome) == ON_TRACK


def test_a_new_baseline_starts_from_the_forecast():
    state = state_after(slip("UTIL", 5), slip("SIGN", 10), done("LEASE"))

    plan = rules.rebaselined(PLAN, state, on=TODAY)

    assert plan.target_date == date(2027, 6, 17)
    assert plan.task("UTIL").baseline_finish_date == date(2027, 4, 24)
    assert [task.float_days for task in plan.tasks] == [8, 4, 0, 0, 14]
    assert plan.task("LEASE").done_date == TODAY
    assert answers(rules.judge(plan, state_after(plan=plan), Told(), TODAY)) == ON_TRACK


def test_a_new_baseline_takes_the_moved_date_and_hides_no_overrun_of_it():
    plan = rules.rebaselined(PLAN, state_after(slip("LEASE", 9), moved(by=7)), on=TODAY)

    assert plan.target_date == date(2027, 6, 21)
    assert answers(reading(plan=plan)) == ("CRITICAL_PATH_SLIP", "LEASE", "Ana", 2)
