from dataclasses import replace
from datetime import date, timedelta

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Person, Programme
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import (
    PlaybookFactory,
    ProgrammeFactory,
    allowance_plan,
    network_plan,
)
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.weekly import review_programme
from reviews.messaging import collect
from reviews.models import Escalation, Note
from reviews.tests.recording import record
from slackbot import jobs, queries
from slackbot.tests.running import delivery_to, escalate, headline, work
from slackbot.tests.slack_user import buttons_of, text_of

WEEK = timedelta(weeks=1)
SLIP = "Utility connection moves the date by 3 days"


def escalations_in(user):
    return [each for each in user.inbox if each["text"].startswith("PRG-")]


def sweep():
    jobs.deliver()


def set_deputy(user, deputy):
    Person.objects.filter(pk=user.person.pk).update(deputy=deputy.person)


def make_confidential(programme, *members):
    Programme.objects.filter(pk=programme.pk).update(confidential=True)
    programme.members.add(*(each.person for each in members))


def test_note_reply_review_one_message_acknowledgement(programme, slack, sam, ingrid, maya):
    assert "Got it" in sam.command("note PRG-0042 utility connection slipped 5 days")["text"]
    work()
    assert sam.responses[0]["text"] == (
        "PRG-0042 Leeds Trinity: Recorded: Utility connection +5 days; "
        "it had 2 days of float, so the date moves to 5 Aug."
    )
    assert ingrid.inbox == []

    review_programme(programme=programme)
    sweep()
    sweep()
    [message] = ingrid.inbox
    assert headline(message) == SLIP
    for expected in ("PRG-0042 Leeds Trinity", "2 Aug 2027", "5 Aug 2027", "Sam Carter"):
        assert expected in text_of(message["blocks"])
    assert programme.readings.get().rationale in text_of(message["blocks"])
    assert buttons_of(message) == ["I'm on it", "Give an update", "Not mine"]
    assert [buttons_of(copy) for copy in escalations_in(maya)] == [[]]

    ingrid.click(message, "I'm on it")
    assert ingrid.submit(slack.views[-1], text="Chasing the DNO", date="2027-03-05") is None
    escalation = Escalation.objects.get()
    assert (escalation.answer, escalation.promise_date) == ("on_it", date(2027, 3, 5))
    assert "Ingrid Solberg is on it by 5 Mar: Chasing the DNO" in text_of(ingrid.responses[-1])


def test_slip_that_float_covers_messages_no_owner(programme, ingrid, maya):
    escalate(programme, days=2)
    sweep()
    assert ingrid.inbox == []
    assert [each["text"] for each in maya.inbox] == [
        "Week of 1 Mar 2027. 1 programme: 1 out of float."
    ]


def test_message_says_what_waits_on_the_task(join, maya):
    tom = join("Tom Vasquez")
    escalate(ProgrammeFactory(plan=network_plan(), manager=maya.person), "PERMIT", 3)
    work()
    assert "*Waiting on it*\nFit-out construction and Signage install" in text_of(tom.inbox[0])


def test_message_gives_the_other_delays_on_the_path(join, maya):
    tom, programme = join("Tom Vasquez"), ProgrammeFactory(plan=network_plan(), manager=maya.person)
    record(programme, "slip", "FITOUT", 2)
    record(programme, "slip", "SIGN", 1)
    escalate(programme, "PERMIT", 3)
    work()
    behind = [line for line in text_of(tom.inbox[0]).splitlines() if line.startswith("•")]
    assert [line.split(" (")[0] for line in behind] == [
        "• Fit-out construction +2 days",
        "• Building permit +3 days",
    ]


def test_owner_who_is_the_manager_gets_one_message(ingrid):
    escalate(ProgrammeFactory(manager=ingrid.person))
    work()
    assert [buttons_of(each) for each in ingrid.inbox] == [["I'm on it", "Give an update"]]


@pytest.mark.parametrize(("confidential", "posts"), [(False, 1), (True, 0)])
def test_channel_gets_a_copy_unless_confidential(programme, slack, confidential, posts):
    channel = slack.add_channel()
    Programme.objects.update(slack_channel=channel, confidential=confidential)
    escalate(programme)
    work()
    assert len(slack.messages_to(channel)) == posts


def test_same_day_notice_goes_now_and_is_not_repeated(ingrid, maya, sam):
    playbook = PlaybookFactory(same_day_notice=True)
    programme = ProgrammeFactory(manager=maya.person, playbook=playbook)
    sam.command(f"note {programme.reference} TAG: SLIP UTIL 5d")
    work()
    assert [headline(each) for each in ingrid.inbox] == [SLIP]
    review_programme(programme=programme)
    sweep()
    assert len(ingrid.inbox) == 1


@pytest.mark.slow
def test_follow_ups_go_in_the_owners_thread(programme, ingrid, maya, clock):
    for kind, days in [("slip", 5), ("slip", 5), ("recovery", 10), ("slip", 4)]:
        record(programme, kind, "UTIL", days)
        review_programme(programme=programme)
        work()
        clock.shift(WEEK)
    assert [headline(each) for each in ingrid.inbox] == [
        SLIP,
        "The slip has grown: Utility connection now moves the date by 8 days",
        "The slip has cleared",
        "The slip has come back: Utility connection moves the date by 2 days",
    ]
    assert {each["thread_ts"] for each in ingrid.inbox[1:]} == {ingrid.inbox[0]["ts"]}
    first, _, cleared, returned = map(headline, ingrid.inbox)
    assert [headline(each) for each in maya.inbox] == [first, cleared, returned]


def test_new_owner_gets_a_message_that_stands_alone(programme, sam, clock):
    escalate(programme)
    work()
    clock.shift(WEEK)
    record(programme, "plan_amended", amendment=SetOwner("UTIL", "Sam Carter"))
    review_programme(programme=programme)
    work()
    assert [(headline(each), each.get("thread_ts")) for each in sam.inbox] == [(SLIP, None)]


def test_hard_deadline_is_told_to_owner_and_manager_at_once(ingrid, maya):
    plan = allowance_plan()
    tasks = tuple(replace(task, deadline_date=date(2027, 6, 15)) for task in plan.tasks[:2])
    record(
        ProgrammeFactory(plan=replace(plan, tasks=tasks), manager=maya.person), "slip", "UTIL", 1
    )
    work()
    missed = ["Utility connection misses its hard deadline by 1 day"]
    assert [[headline(each) for each in user.inbox] for user in (ingrid, maya)] == [missed, missed]


@pytest.mark.slow
class TestOvertakenBeforeSending:
    @pytest.fixture(autouse=True)
    def queued(self, programme):
        escalate(programme)
        collect.collect_news()

    def test_figures_are_brought_up_to_date(self, programme, ingrid):
        record(programme, "slip", "UTIL", 1)
        work()
        assert headline(ingrid.inbox[0]) == "Utility connection moves the date by 4 days"

    def test_follow_up_replaces_it_and_stands_alone(self, programme, ingrid, maya, clock):
        clock.shift(WEEK)
        escalate(programme)
        work()
        first = ["Utility connection moves the date by 8 days"]
        assert [[headline(each) for each in user.inbox] for user in (ingrid, maya)] == [first] * 2

    def test_cleared_slip_is_never_mentioned(self, programme, slack, clock):
        clock.shift(WEEK)
        record(programme, "recovery", "UTIL", 5)
        review_programme(programme=programme)
        work()
        assert (slack.calls, list(queries.unsent(Programme.objects.all()))) == ([], [])

    def test_rebaseline_withdraws_it(self, programme, ingrid, maya):
        rebaseline(programme=programme, author=maya.person, reason="Agreed")
        work()
        assert delivery_to(ingrid).reason == "The programme has been re-baselined since."

    def test_void_withdraws_it_until_the_slip_is_back(self, programme, ingrid, maya):
        void_change(change=programme.changes.get(), person=maya.person, reason="Wrong store")
        sweep()
        assert (ingrid.inbox, delivery_to(ingrid).status) == ([], "withdrawn")
        # The rules count this slip as told, so they would never raise it again.
        record(programme, "slip", "UTIL", 5)
        sweep()
        assert [headline(each) for each in ingrid.inbox] == [SLIP]

    def test_hold_withdraws_it_until_the_programme_resumes(self, programme, ingrid):
        set_status(programme=programme, status="on_hold", author=None)
        sweep()
        assert delivery_to(ingrid).reason == "The programme is on hold."
        set_status(programme=programme, status="live", author=None)
        sweep()
        assert len(ingrid.inbox) == 1

    def test_it_follows_the_task_to_its_new_owner_once(self, programme, ingrid, sam, clock):
        record(programme, "plan_amended", amendment=SetOwner("UTIL", "Sam Carter"))
        work()
        clock.shift(WEEK)
        review_programme(programme=programme)
        work()
        assert (ingrid.inbox, [headline(each) for each in sam.inbox]) == ([], [SLIP])


@pytest.mark.slow
class TestPassingOn:
    def test_silence_goes_to_the_deputy_and_then_the_manager(
        self, programme, ingrid, sam, maya, clock
    ):
        set_deputy(ingrid, sam)
        clock.shift(timedelta(days=3))  # Thursday
        escalate(programme)
        counts = []
        for _ in range(8):
            sweep()
            counts.append((len(escalations_in(sam)), len(escalations_in(maya))))
            clock.shift(timedelta(days=1, minutes=1))
        assert counts == [(0, 1)] * 4 + [(1, 1)] * 2 + [(1, 2)] * 2
        assert "Ingrid Solberg has not answered in 2 working days." in text_of(sam.inbox[0])
        copy, passed = escalations_in(maya)
        assert (passed["thread_ts"], len(ingrid.inbox)) == (copy["ts"], 1)

    def test_reply_in_the_thread_is_a_note_and_an_answer(self, programme, ingrid, maya, clock):
        escalate(programme)
        work()
        ingrid.say("slipped another 2 days", thread=ingrid.inbox[0])
        work()
        assert "Recorded: Utility connection +2 days" in ingrid.inbox[1]["text"]
        assert ingrid.inbox[1]["thread_ts"] == ingrid.inbox[0]["ts"]
        clock.shift(timedelta(days=4))
        sweep()
        assert len(escalations_in(maya)) == 1

    def test_update_by_form_is_a_note_and_an_answer(self, programme, slack, ingrid):
        escalate(programme)
        work()
        ingrid.click(ingrid.inbox[0], "Give an update")
        ingrid.submit(slack.views[-1], kind="recovery", days=3, text="DNO found a slot")
        work()
        assert "Utility connection -3 days" in ingrid.responses[-1]["text"]
        assert (Note.objects.get().text, Escalation.objects.get().answer) == (
            "DNO found a slot",
            "updated",
        )

    def test_not_mine_goes_to_the_manager_once(self, programme, ingrid, sam, maya):
        set_deputy(ingrid, sam)
        escalate(programme)
        work()
        for _ in range(2):
            ingrid.click(ingrid.inbox[0], "Not mine")
            work()
        assert (len(maya.inbox), sam.inbox) == (2, [])
        assert "Ingrid Solberg says that it is not theirs." in text_of(maya.inbox[1])
        assert buttons_of(maya.inbox[1]) == ["I'm on it", "Give an update"]

    @pytest.mark.parametrize(
        ("fields", "why"),
        [
            ({"email": ""}, "no email is on file"),
            ({"email": "old@example.com"}, "nobody in Slack has their email (users_not_found)"),
            ({"is_active": False}, "they have left"),
        ],
    )
    def test_manager_of_an_unreachable_owner_gets_one_message(
        self, programme, ingrid, maya, fields, why
    ):
        Person.objects.filter(pk=ingrid.person.pk).update(**fields)
        escalate(programme)
        work()
        [message] = maya.inbox
        assert f"Ingrid Solberg could not be reached: {why}." in text_of(message)

    def test_what_is_passed_to_the_manager_follows_a_new_one(self, programme, ingrid, sam, maya):
        escalate(programme)
        work()
        ingrid.click(ingrid.inbox[0], "Not mine")
        record(programme, "manager", name="Sam Carter")
        work()
        assert (len(maya.inbox), [headline(each) for each in sam.inbox]) == (1, [SLIP])

    def test_deactivated_owners_deputy_is_told(self, programme, slack, ingrid, sam):
        slack.users[ingrid.id]["deleted"] = True
        set_deputy(ingrid, sam)
        escalate(programme)
        work()
        assert [headline(each) for each in sam.inbox] == [SLIP]

    def test_non_members_message_goes_to_the_manager(self, programme, ingrid, sam, maya):
        set_deputy(ingrid, sam)
        make_confidential(programme, sam)
        escalate(programme)
        sweep()
        [message] = escalations_in(maya)
        assert "Ingrid Solberg is not a member" in text_of(message)
        assert (ingrid.inbox, sam.inbox) == ([], [])

    def test_deputy_who_is_no_member_is_passed_over(self, programme, ingrid, sam, maya, clock):
        set_deputy(ingrid, sam)
        make_confidential(programme, ingrid)
        escalate(programme)
        work()
        clock.shift(timedelta(days=3))
        sweep()
        assert (sam.inbox, len(escalations_in(maya))) == ([], 2)

    @pytest.mark.parametrize("is_member", [True, False])
    def test_unreachable_managers_deputy_is_told_if_a_member(self, programme, sam, maya, is_member):
        set_deputy(maya, sam)
        Person.objects.filter(pk=maya.person.pk).update(email="")
        make_confidential(programme, *[sam] * is_member)
        escalate(programme)
        work()
        assert len(sam.inbox) == is_member
        [failed] = queries.unsent(Programme.objects.all())
        assert failed.reason == "It did not reach Maya Lindgren: no email is on file."
