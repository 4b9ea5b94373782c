from dataclasses import replace

import pytest
from hypothesis import assume, given

from programmes.scheduling import amendments as op
from programmes.scheduling.amend import amended, describe, differences, leave_out
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Method
from programmes.tests.scheduling.plans import link, march, plan, random_plan, randoms, task


@pytest.mark.parametrize(
    ("inward", "outward", "bridge"),
    [
        (link("A"), link("X"), link("A")),
        (link("A", "FS", 2), link("X", "FS", 1), link("A", "FS", 3)),
        (link("A", "SS", 2), link("X"), link("A", "SS", 2)),
        (link("A"), link("X", "FF"), link("A", "FF")),
        (link("A", "FF"), link("X", "SS"), link("A", "FS", -4)),
        (link("A", "FS", 7, True), link("X"), link("A", "FS", 7, True)),
        (link("A", "FS", 7, True), link("X", "FS", 1), link("A", "FS", 6)),
    ],
)
def test_leaving_a_task_out_bridges_its_links(inward, outward, bridge):
    whole = plan(task("A", 5), task("X", 4, inward), task("B", 1, outward))

    assert leave_out(whole, ["X"]).tasks == (task("A", 5), task("B", 1, bridge))


def test_a_run_of_tasks_left_out_leaves_one_link():
    whole = plan(task("Y", 1, "X"), task("A", 1), task("X", 1, "A"), task("B", 1, "Y", "A"))

    assert leave_out(whole, ["X", "Y"]).task("B").links == (link("A"),)


@given(randoms)
def test_leaving_a_task_out_never_makes_the_plan_longer(rng):
    whole = replace(random_plan(rng), end_key="")
    assume(not any(each.elapsed for t in whole.tasks for each in (t, *t.links)))
    whole = replace(whole, tasks=(*whole.tasks, task("KEPT", 1)))
    bridged = leave_out(whole, [rng.choice(whole.tasks[:-1]).key])

    days = whole.calendar.working_days_between
    # A milestone may move from an evening to the next morning.
    assert days(schedule(whole).finish_date, schedule(bridged).finish_date) <= (
        any(each.duration_days == 0 for each in whole.tasks)
    )


def test_an_added_task_holds_its_followers():
    after = amended(plan(task("A", 1), task("B", 1, "A")), [op.AddTask(task("X", 3, "A"), ("B",))])

    assert schedule(after).finish_date == march(5)


def test_an_allowance_chain_follows_added_and_dropped_tasks():
    before = plan(task("A", 1), task("B", 1), method=Method.ALLOWANCE, chain=("A", "B", "OPEN"))

    after = amended(before, [op.AddTask(task("X", 1), ("OPEN",)), op.DropTask("A")])

    assert after.chain == ("B", "X", "OPEN")


def test_an_amendment_to_a_task_that_has_gone_does_nothing():
    assert amended(plan(task("A", 1)), [op.SetDuration("GONE", 3)]) == plan(task("A", 1))


def test_differences_are_as_small_as_the_edit():
    old = plan(task("A", 1), task("B", 1, "A"))
    new = plan(task("A", 2, "B"), task("B", 1, name="Fit", float_days=2, deadline_date=march(9)))

    assert differences(old, new) == [
        op.CutLink("B", "A"),
        op.SetDuration("A", 2),
        op.SetLink("A", link("B")),
        op.Rename("B", "Fit"),
        op.SetFloat("B", 2),
        op.SetDate("B", "deadline_date", march(9)),
    ]


@given(randoms)
def test_differences_turn_any_plan_into_any_other(rng):
    old, new = random_plan(rng), random_plan(rng)

    def content(of):
        return of.end_key, of.calendar, {replace(t, links=frozenset(t.links)) for t in of.tasks}

    assert content(amended(old, differences(old, new))) == content(new)
    assert differences(new, new) == []


@pytest.mark.parametrize(
    ("amendment", "words"),
    [
        (op.SetDuration("A", 1), "Make A take 1 day"),
        (op.SetLink("B", link("A")), "Make B start once A finishes"),
        (
            op.SetLink("B", link("A", "SF", -2, True)),
            "Make B finish 2 calendar days before A starts",
        ),
        (op.CutLink("B", "A"), "Stop B waiting for A"),
        (op.SetFloat("A", 0), "Give A 0 days of float"),
        (op.SetFloat("A", None), "Mark A's float as not on file"),
        (op.SetDate("A", "deadline_date", march(9)), "Set A's hard deadline to 2027-03-09"),
        (op.SetOwner("A", "Jo"), "Give A to Jo"),
        (op.Rename("A", "Lease"), "Rename A to “Lease”"),
        (op.AddTask(task("X", 3, "A"), ("B",)), "Add X, taking 3 days, after A, before B"),
        (op.DropTask("A"), "Drop A"),
        (op.ReplaceTask(task("A", 1)), "Update the details of A"),
        (op.SetEnd("OPEN"), "End the programme at OPEN"),
        (op.SetChain(("A", "B")), "Set the dependency chain to A -> B"),
        (op.SetCalendar(WorkCalendar(frozenset(range(6)))), "Work Monday to Saturday"),
    ],
)
def test_amendments_in_plain_words(amendment, words):
    assert describe(amendment) == words


def test_amendments_call_tasks_by_name_when_given_the_plan():
    named = plan(replace(task("A", 5), name="Permit"), replace(task("B", 1), name="Floor"))

    assert describe(op.CutLink("B", "A"), named) == "Stop Floor waiting for Permit"
    assert describe(op.SetOffSite("A", True), named) == "Mark Permit as off site"
    assert describe(op.Rename("A", "Permit"), named) == "Rename A to “Permit”"
    assert describe(op.DropTask("GONE"), named) == "Drop GONE"


def test_off_site_is_a_difference_of_its_own():
    old, new = plan(task("A", 5)), plan(task("A", 5, off_site=True))

    assert differences(old, new) == [op.SetOffSite("A", True)]
    assert amended(old, differences(old, new)) == new


def test_an_actual_start_is_no_difference_and_outlives_a_new_copy():
    old = plan(task("A", 5, started_date=march(1)))
    new = plan(task("A", 5, fixed_length=True))

    assert differences(old, plan(task("A", 5))) == []
    assert amended(old, differences(old, new)) == plan(
        task("A", 5, fixed_length=True, started_date=march(1))
    )
