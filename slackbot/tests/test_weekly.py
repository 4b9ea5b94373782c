from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.core.management import CommandError, call_command

from programmes import roles
from programmes.models import Person, Programme
from programmes.tests.factories import MONDAY, ProgrammeFactory, UserFactory, allowance_plan
from reviews.actions.weekly import review_programme, run_review
from reviews.models import Note, Reading
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record
from slackbot import jobs, queries
from slackbot.layouts.digest import digest
from slackbot.tests.block_limits import message_error
from slackbot.tests.running import headline, work
from slackbot.tests.slack_user import buttons_of, text_of


def plan_with(**util):
    plan = allowance_plan()
    lease, utility, sign = plan.tasks
    return replace(plan, tasks=(lease, replace(utility, **util), sign))


def overdue_plan():
    return plan_with(baseline_finish_date=MONDAY - timedelta(7))


def digests_in(messages):
    return [each for each in messages if each["text"].startswith("Week of")]


def review_and_deliver():
    run_review()
    jobs.deliver()
    jobs.deliver()


@pytest.fixture
def start(maya):
    return lambda store, **fields: ProgrammeFactory(store=store, manager=maya.person, **fields)


@pytest.fixture
def channel(slack, settings):
    settings.SLACK_DIGEST_CHANNEL = slack.add_channel()
    return slack.messages_to(settings.SLACK_DIGEST_CHANNEL)


def test_digest_accounts_for_every_programme_worst_first(start, maya):
    start("Calm")
    record(start("Absorbed"), "slip", "SIGN", 3)
    start("Silent", plan=overdue_plan())
    start("Unknown", plan=plan_with(float_days=None))
    record(start("Tight"), "slip", "UTIL", 2)
    record(start("Late"), "slip", "UTIL", 3)
    record(start("Later"), "slip", "UTIL", 9)
    review_and_deliver()
    [message] = digests_in(maya.inbox)
    lines = text_of(message["blocks"]).splitlines()
    assert [line.split()[2] if line[0] == "•" else line for line in lines] == [
        "*Week of 1 Mar 2027*",
        "7 programmes: 2 moving a date, 1 out of float, 1 cannot be judged, 1 unconfirmed, "
        "2 quiet.",
        *("*Moving a date (2)*", "Later:", "Late:"),
        *("*Out of float (1)*", "Tight:"),
        *("*Cannot be judged (1)*", "Unknown:"),
        *("*Unconfirmed (1)*", "Silent:"),
        "Quiet, on track or within float: 2",
    ]


def test_shared_digest_neither_names_nor_counts_the_confidential(start, maya, channel):
    start("Open")
    record(start("Secret", confidential=True), "slip", "UTIL", 9)
    review_and_deliver()
    assert [each["text"] for each in channel] == ["Week of 1 Mar 2027. 1 programme: 1 quiet."]
    assert "Secret" in text_of(digests_in(maya.inbox))


def test_digest_is_held_while_a_due_programme_is_unread(start, maya, sam, channel, clock):
    administrator = UserFactory(role=roles.ADMINISTRATOR)
    Person.objects.filter(pk=sam.person.pk).update(user=administrator)
    review_programme(programme=start("Read"))
    start("Unread", reference="PRG-0002")
    start("Secret", reference="PRG-0003", confidential=True)
    held = "The weekly digest is held until there is a reading of PRG-0002"
    for _ in range(2):
        with pytest.raises(CommandError, match=f"{held} and PRG-0003"):
            call_command("slack_deliver")
        clock.shift(timedelta(minutes=10))
    assert (maya.inbox, channel, queries.hold_reason()) == ([], [], f"{held}.")
    assert [each["text"] for each in sam.inbox] == [f"{held} and PRG-0003."]

    review_and_deliver()
    assert (len(maya.inbox), len(channel), queries.hold_reason()) == (1, 1, "")


def test_programme_that_cannot_be_worked_out_holds_up_no_other_list(start, ingrid):
    start("Silent", plan=overdue_plan())
    start("Broken", reference="PRG-0002").baselines.update(calendar={"weekdays": "broken"})
    review_and_deliver()
    assert [each["text"] for each in ingrid.inbox] == ["Check-in: is this task as planned?"]
    assert queries.hold_reason().endswith("a reading of PRG-0002.")


def test_digest_follows_the_weeks_last_review(start, maya, clock):
    monday, wednesday = start("Monday's"), start("Wednesday's", review_weekday=2)
    review_programme(programme=monday)
    jobs.deliver()
    assert (maya.inbox, queries.hold_reason()) == ([], "")
    clock.shift(timedelta(days=2))
    review_programme(programme=wednesday)
    jobs.deliver()
    assert len(digests_in(maya.inbox)) == 1


def test_only_the_latest_digest_goes_after_an_outage(start, maya, settings, clock):
    start("Calm")
    token, settings.SLACK_BOT_TOKEN = settings.SLACK_BOT_TOKEN, ""
    review_and_deliver()
    clock.shift(timedelta(weeks=1))
    settings.SLACK_BOT_TOKEN = token
    review_and_deliver()
    assert [each["text"][:13] for each in maya.inbox] == ["Week of 8 Mar"]


def test_digest_of_two_thousand_fits_and_counts_them_all(settings):
    settings.SITE_URL = "https://openclose.example.com"
    verdicts = [
        "CRITICAL_PATH_SLIP",
        "FLOAT_EXHAUSTED",
        "CONTEXT_INCOMPLETE",
        "ON_TRACK",
        "COMPLETE",
    ]
    readings = [
        Reading(
            programme=Programme(reference=f"PRG-{n}", store="&" * 300),
            review_date=MONDAY,
            verdict=verdicts[n % 5],
            binding_task_name="<" * 500,
            owner_name="é" * 200,
            impact_days=3,
            missing=["x" * 100] * 60,
            caveats=[{"kind": "proposal"}],
        )
        for n in range(2000)
    ]
    message = digest(MONDAY, readings, [])
    assert message_error(message.as_json()) is None
    assert len(message.blocks[1:]) == 5
    for group in message.blocks[1:]:
        _, *shown, rest = group["text"]["text"].splitlines()
        assert rest == f"• and {400 - len(shown)} more"


@pytest.mark.slow
class TestOwnersList:
    def test_one_list_a_week_covers_all_their_programmes(self, start, ingrid, clock):
        start("Silent", plan=overdue_plan())
        start("Tight", plan=plan_with(float_days=0, baseline_finish_date=MONDAY + timedelta(3)))
        start("Not begun", plan=plan_with(float_days=0))
        start("Covered", plan=plan_with(float_days=30, baseline_finish_date=MONDAY - timedelta(1)))
        start("Secret", plan=overdue_plan(), confidential=True)
        review_and_deliver()
        [message] = ingrid.inbox
        assert message["text"] == "Check-in: are these 3 tasks as planned?"
        assert buttons_of(message) == [*["Done", "New date"] * 3, "All as planned"]
        clock.shift(timedelta(weeks=1))
        review_and_deliver()
        assert len(ingrid.inbox) == 2

    def test_task_that_is_escalated_is_not_listed_too(self, start, ingrid):
        record(start("Late", plan=overdue_plan()), "slip", "UTIL", 3)
        review_and_deliver()
        assert [headline(each) for each in ingrid.inbox] == [
            "Utility connection moves the date by 1 day"
        ]

    def test_manager_is_asked_for_a_non_member(self, start, ingrid, maya):
        start("Secret", plan=overdue_plan(), confidential=True)
        review_and_deliver()
        assert (ingrid.inbox, headline(maya.inbox[-1])) == ([], "Is Utility connection done?")

    def test_nobody_is_chased_about_an_extracts_tasks(self, start, ingrid, maya):
        review_programme(programme=start("Fed", plan=overdue_plan(), on_schedule=False))
        jobs.deliver()
        assert Reading.objects.get().flagged
        assert (ingrid.inbox, maya.inbox) == ([], [])

    def test_done_asks_when_and_counts_once(self, start, ingrid):
        programme = start("Silent", plan=overdue_plan())
        review_and_deliver()
        for _ in range(2):
            ingrid.click(ingrid.inbox[0], "Done")
            work()
        [reply] = ingrid.responses
        ingrid.click(reply, "On time, 22 Feb")
        assert snapshot_of(programme).state.done == {"UTIL": date(2027, 2, 22)}

    def test_on_track_for_an_overdue_task_asks_for_a_date(self, start, slack, ingrid):
        programme = start("Silent", plan=overdue_plan())
        review_and_deliver()
        ingrid.click(ingrid.open_home(), "On track")
        assert "today or a later day" in ingrid.submit(slack.views[-1], date="2027-02-27")["date"]
        ingrid.submit(slack.views[-1], date="2027-03-04")
        assert snapshot_of(programme).state.spent == {"UTIL": 10}

    def test_on_track_is_a_note_that_changes_nothing(self, programme, ingrid):
        ingrid.click(ingrid.open_home(), "On track")
        assert Note.objects.get().text == "Utility connection is on track."
        assert not programme.changes.exists()


def test_home_shows_their_tasks_least_float_first_within_the_limit(start, ingrid):
    plan = allowance_plan()
    many = tuple(replace(plan.tasks[1], key=f"T{n}", float_days=99 - n) for n in range(90))
    start("Big", plan=replace(plan, tasks=many, chain=()))
    start("Small")
    lines = text_of(ingrid.open_home()).splitlines()
    floats = [int(line.split("; ")[1].split()[0]) for line in lines if "; " in line]
    assert floats == [2, *range(10, 57)]
    assert lines[-1].startswith("And 43 more")
