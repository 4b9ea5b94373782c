"""The status, the Home tab and the digest all say what the summary says."""

from datetime import date, timedelta

import pytest

from programmes.actions.programmes import set_status
from programmes.tests.factories import MONDAY, ProgrammeFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.weekly import review_programme, run_review
from reviews.messaging import collect
from reviews.tests.recording import record
from slackbot import jobs
from slackbot.tests.running import work
from slackbot.tests.slack_user import lines_of, text_of


@pytest.fixture
def store(maya):
    """The network plan, reviewed with nothing wrong. Its digest is queued, and has not gone."""
    programme = ProgrammeFactory(
        reference="PRG-1", store="York", manager=maya.person, plan=network_plan()
    )
    run_review()
    collect.collect()
    return programme


def status(user):
    lines = lines_of(user.command("status PRG-1"))
    return [line for line in lines if line != "The site has stopped"]


def listed(shown):
    [line] = [line for line in lines_of(shown) if line.startswith("• ")]
    return line.partition(": ")[2]


def in_brief(user):
    """The programme's line, which is the same in their overview, Home tab and digest."""
    jobs.deliver()
    digest = next(each for each in reversed(user.inbox) if each["text"].startswith("Week of"))
    [line] = {listed(each) for each in (user.command("status"), user.open_home(), digest)}
    return line


def test_slip_since_the_review_shows_at_once_as_new(store, maya):
    record(store, "slip", "PERMIT", 5)
    news = "New since the review: 7 days later, Was on track, 1 newer change"
    assert in_brief(maya) == (
        f"*Date is slipping*, *+7 days*, caused by Building permit (Tom Vasquez) · {news}"
    )
    assert status(maya)[2:] == [
        *("*Target*", "26 Apr", "*Forecast*", "3 May"),
        *("*Task*", "Building permit", "*Owner*", "Tom Vasquez"),
        *("*Late tasks*", "1 task with its own delay, 3 waiting on it"),
        news,
    ]


def test_voided_recovery_is_late_at_once(store, maya):
    record(store, "slip", "PERMIT", 4)
    recovery = record(store, "recovery", "PERMIT", 4)
    assert status(maya)[1].startswith("*On track.*")
    void_change(change=recovery, person=maya.person, reason="Wrong store")
    assert in_brief(maya).startswith("*Date is slipping*, *+4 days*")


def test_voided_slip_is_counted_nowhere(store, maya):
    void_change(change=record(store, "slip", "PERMIT", 4), person=maya.person, reason="Wrong")
    jobs.deliver()
    assert maya.inbox[0]["text"] == "Week of 1 Mar 2027. 1 programme: 1 quiet."
    assert status(maya)[-2:] == ["*Late tasks*", "No late tasks"]
    assert listed(maya.open_home()) == "*On track*"


def test_new_baseline_gives_its_date(store, maya):
    record(store, "slip", "PERMIT", 5)
    record(store, "date_moved", date=date(2027, 5, 3))
    rebaseline(programme=store, author=maya.person, reason="Agreed")
    assert status(maya)[2:6] == ["*Target*", "3 May (first 26 Apr)", "*Forecast*", "3 May"]
    assert listed(maya.open_home()).startswith("*On track* · New since the review: Re-baselined")


@pytest.mark.slow
@pytest.mark.parametrize(("before", "label"), [("live", "On track"), ("on_hold", "On hold")])
def test_opened_store_says_how_late_until_that_is_voided(store, maya, clock, before, label):
    set_status(programme=store, status=before, author=None)
    clock.shift(timedelta(days=61))
    for task in ("PERMIT", "FITOUT", "SIGN", "OPEN"):
        record(store, "done", task)
    opened = record(store, "complete")
    assert status(maya)[1].startswith("*Complete.* Opened on 1 May, 5 days late.")
    void_change(change=opened, person=maya.person, reason="Not yet")
    assert status(maya)[1].startswith(f"*{label}.*")


def test_unconfirmed_task_is_a_doubt_whatever_else_is_recorded(store, maya, clock):
    clock.shift(timedelta(weeks=4))
    run_review()
    record(store, "slip", "SIGN", 1)
    assert in_brief(maya).startswith(
        "*Unconfirmed*, the date moves if still open: Building permit · 1 unconfirmed task · "
        "Slip absorbed on paper"
    )
    assert status(maya)[1].endswith("In doubt: 1 unconfirmed task, Slip absorbed on paper.")
    assert status(maya)[-1] == (
        "Unconfirmed: Building permit was due on 26 Mar; "
        "if it is still open, the date moves to 27 Apr."
    )


def test_programme_in_doubt_is_not_counted_as_quiet(store, maya, clock):
    maya.command("note PRG-1 nobody has read this")
    jobs.deliver()
    assert maya.inbox[0]["text"] == "Week of 1 Mar 2027. 1 programme: 1 in doubt."
    assert in_brief(maya) == "*On track* · 1 unread note"
    clock.shift(timedelta(days=8))
    assert listed(maya.command("status")) == "*On track* · Review overdue · 1 unread note"


@pytest.mark.slow
def test_cause_is_named_beside_whoever_must_act(store, maya, clock):
    record(store, "slip", "PERMIT", 5)
    clock.shift(timedelta(weeks=5))
    record(store, "done", "PERMIT")
    run_review()
    assert in_brief(maya) == (
        "*Date is slipping*, *+7 days*, now with Fit-out construction (Callum Reid). "
        "Cause: Building permit"
    )
    assert "*Cause*\nBuilding permit" in text_of(maya.command("status PRG-1"))


def test_finished_task_is_not_listed_as_out_of_float(programme, maya, ingrid, clock):
    record(programme, "slip", "UTIL", 2)
    record(programme, "done", "LEASE")
    clock.shift(date(2027, 6, 21) - MONDAY)
    record(programme, "done", "UTIL")
    run_review()
    assert in_brief(maya).startswith("*Out of float*, spent by a task that is now done")
    assert "*Task*" not in lines_of(maya.command("status PRG-0042"))
    assert ingrid.command("mine")["text"] == "You have no open tasks."


def test_confidential_programme_is_marked(maya):
    review_programme(programme=ProgrammeFactory(manager=maya.person, confidential=True))
    assert listed(maya.open_home()) == "*On track* · Confidential"


def test_own_delay_is_told_from_waiting_in_working_days(join, store):
    tom, callum = join("Tom Vasquez"), join("Callum Reid")
    record(store, "slip", "PERMIT", 5)
    assert [lines_of(each.command("mine"))[1] for each in (tom, callum)] == [
        "*Building permit*, due on 2 Apr; 5 working days past its float, "
        "with 5 working days of its own delay",
        "*Fit-out construction*, due on 30 Apr; 5 working days past its float, "
        "waiting on earlier work",
    ]


def test_overdue_tasks_float_is_as_of_today(programme, ingrid, clock):
    clock.shift(date(2027, 6, 21) - MONDAY)
    assert lines_of(ingrid.command("mine"))[1] == (
        "*Utility connection*, was due on 15 Jun and is not reported done; 4 days past its float"
    )


def test_capped_recovery_says_why(store, maya):
    record(store, "slip", "PERMIT", 2)
    maya.command("note PRG-1 TAG: RECOVERED PERMIT 5d")
    work()
    assert (
        "Building permit recovers only 2 of the 5 working days: no task is brought ahead of its "
        "baseline finish, so it finishes on 26 Mar."
    ) in lines_of(maya.responses[-1])


def test_slip_of_a_finished_task_is_refused_and_not_dropped(store, slack, maya):
    record(store, "done", "PERMIT")
    maya.command("PRG-1")
    errors = maya.submit(slack.views[-1], kind="slip", task="PERMIT", days=3)
    assert errors["kind"].startswith("Building permit is already done")
    maya.command("note PRG-1 TAG: SLIP PERMIT 3d")
    work()
    assert "“Building permit +3 days” was not recorded." in maya.responses[-1]["text"]
    assert [change.kind for change in store.changes.all()] == ["done"]


def test_form_refuses_a_complete_programme(store, slack, maya, clock):
    maya.command("PRG-1")
    clock.shift(timedelta(weeks=1))
    record(store, "complete")
    run_review()
    assert maya.submit(slack.views[-1], kind="slip", task="SIGN", days=1) == {
        "kind": "PRG-1 is complete, so nothing more is recorded on it."
    }
