from dataclasses import replace
from datetime import date

import pytest

from programmes.scheduling.amendments import AddTask, DropTask, SetDuration, SetFloat, SetLink
from programmes.scheduling.plan import Link, Plan, Task
from reviews import rules
from reviews.rules import Fact, Kind, Unit
from reviews.tests.rules.allowances import (
    COMPLETE,
    PLAN,
    TODAY,
    amend,
    behind,
    done,
    forecast,
    moved,
    recovery,
    slip,
    state_after,
)

NETWORK = Plan(
    tasks=(
        Task("A", duration_days=2, fixed_length=True),
        Task("B", duration_days=2, links=(Link("A"),)),
        Task("C", duration_days=2, links=(Link("B"),)),
    ),
    start_date=TODAY,
    end_key="C",
)


@pytest.mark.parametrize(
    ("fact", "words"),
    [
        (slip("UTIL", 3), "Utility connection +3 days"),
        (replace(slip("SIGN", 1), unit=Unit.WORKING_DAYS), "Signage +1 working day"),
        (recovery("SIGN", 2), "Signage -2 days"),
        (behind("SIGN", 6), "Signage 6 days behind"),
        (behind("SIGN", 0), "Signage back on its baseline"),
        (forecast("SIGN", date(2028, 1, 4)), "Signage finishes on 4 Jan 2028"),
        (done("SIGN"), "Signage done"),
        (moved(by=-7), "Target date moved 7 days earlier"),
        (moved(to=date(2027, 7, 1)), "Target date moved to 1 Jul"),
        (Fact(Kind.MANAGER, TODAY, name="Noor"), "Programme manager is now Noor"),
    ],
)
def test_a_fact_is_described(fact, words):
    assert rules.describe(fact, PLAN) == words


@pytest.mark.parametrize(
    ("earlier", "new", "words"),
    [
        ([], [slip("UTIL", 3)], "it had 2 days of float, so the date moves to 15 Jun"),
        ([], [slip("STOCK", 3)], "5 days of float left; the date holds"),
        ([], [slip("UTIL", 2)], "no float left; the date holds"),
        (
            [],
            [slip("STOCK", 3), slip("FITOUT", 3)],
            "Fit-out has 1 day of float left; the date holds",
        ),
        ([slip("LEASE", 3)], [slip("SIGN", 1)], "the date stays at 17 Jun, 3 days late"),
        ([slip("LEASE", 3)], [recovery("LEASE", 2)], "the date comes back to 15 Jun, 1 day late"),
        (
            [slip("UTIL", 3)],
            [behind("UTIL", 0)],
            "2 days of float left; the date is back on target",
        ),
        ([], [moved(by=7)], "the target is now 21 Jun"),
        ([], [COMPLETE], "the programme is complete"),
        (
            [amend(SetFloat("SIGN", None))],
            [slip("UTIL", 1)],
            "the effect on the date is unknown without the float of Signage",
        ),
    ],
)
def test_the_consequence_of_a_change_is_put_in_words(earlier, new, words):
    before, after = state_after(*earlier), state_after(*earlier, *new)

    assert rules.consequence(PLAN, before, after, TODAY) == words


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        (slip("UTIL", 999), None),
        (slip("UTIL", 1000), "One change can be at most 999 days."),
        (slip("UTIL", -1), "The number of days cannot be negative."),
        (slip("UTIL", None), "Say by how many days."),
        (slip("", 1), "Say which task it is."),
        (slip("ROOF", 1), "ROOF is not a task in the plan."),
        (slip("LEASE", 1), "Lease is already done, on 1 Mar."),
        (done("LEASE"), "Lease is already done, on 1 Mar."),
        (forecast("LEASE", date(2027, 2, 26)), None),
        (forecast("UTIL", None), "Give the new finish date."),
        (
            forecast("UTIL", date(2207, 3, 1)),
            "2207-03-01 is more than 10 years away; check the year.",
        ),
        (
            done("UTIL", finish=date(2027, 3, 2)),
            "It cannot have finished on 2 Mar, which is after the report.",
        ),
        (moved(), "Give the new target date, or the days by which it moves."),
        (Fact(Kind.MANAGER, TODAY, name=" "), "Name the new programme manager."),
        (amend(SetFloat("ROOF", 1)), "ROOF is not a task in the plan."),
        (amend(AddTask(Task("UTIL"))), "The plan already has a task UTIL."),
    ],
)
def test_a_fact_that_cannot_count_gets_its_reason_and_changes_nothing(fact, reason):
    state = state_after(done("LEASE"))

    assert rules.objection(PLAN, state, fact) == reason
    assert (rules.advance(PLAN, state, [fact]) == state) is (reason is not None)


@pytest.mark.parametrize(
    ("amendment", "reason"),
    [
        (SetLink("A", Link("C")), "A -> B -> C -> A"),
        (DropTask("C"), "C is the programme's end, so it cannot be dropped."),
        (SetDuration("A", 1), "A has a fixed length"),
        (SetDuration("B", -1), "B has a negative duration."),
        (SetDuration("B", 10**9), "A duration can be at most 3,660 days."),
    ],
)
def test_an_amendment_that_breaks_the_plan_is_refused_and_never_replayed(amendment, reason):
    assert reason in rules.objection(NETWORK, state_after(plan=NETWORK), amend(amendment))
    assert state_after(amend(amendment), plan=NETWORK).amendments == ()
