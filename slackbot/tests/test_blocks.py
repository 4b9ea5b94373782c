"""Who hears of a block, and what the status, the Home tab and the digest say of it."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from programmes.models import Programme
from programmes.tests.factories import ProgrammeFactory, allowance_plan, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.questions import correct_change
from reviews.actions.weekly import run_review
from reviews.jobs import turn_days
from reviews.models import Escalation
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record
from slackbot import jobs
from slackbot.tests.block_limits import message_error
from slackbot.tests.running import delivery_to, headline, work
from slackbot.tests.slack_user import buttons_of, lines_of, text_of

WEEK = timedelta(weeks=1)
BLOCKED = "Building permit is blocked"


def cards(user):
    return [each for each in user.inbox if each["text"].startswith("PRG-")]


def headlines(user):
    return [headline(each) for each in cards(user)]


def next_review(clock):
    clock.shift(WEEK)
    run_review()
    jobs.deliver()


def test_owner_and_manager_hear_on_the_first_day_and_once(york, tom, maya):
    record(york, "blocked", "PERMIT", reason="authority")
    work()
    assert (headlines(tom), headlines(maya)) == ([BLOCKED], [BLOCKED])
    assert "*No earlier than*\n26 Apr 2027" in text_of(tom.inbox[0])
    assert "*Reason*\nAuthority" in text_of(tom.inbox[0])
    assert buttons_of(tom.inbox[0]) == ["I'm on it", "Give an update", "Not mine", "Working again"]
    run_review()
    jobs.deliver()
    assert (len(tom.inbox), headlines(maya)) == (1, [BLOCKED])


@pytest.mark.slow
def test_stoppage_is_the_managers_alone_and_grows_in_its_thread(york, tom, maya, clock):
    record(york, "blocked", "*")
    work()
    assert "*It holds*\n• Building permit" in text_of(maya.inbox[0])
    next_review(clock)
    assert headlines(maya) == [
        "The site is blocked",
        "The slip has grown: the stoppage now moves the date by 7 days",
    ]
    first, grown = cards(maya)
    assert (grown["thread_ts"], cards(tom)) == (first["ts"], [])
    assert "Waiting on it" not in text_of(grown)
    maya.click(grown, "Working again")
    assert "*Manager*\nMaya Lindgren" in text_of(maya.command("status York"))
    assert york.changes.last().as_fact().task == "*"


@pytest.mark.slow
def test_grown_waits_for_the_review_and_takes_the_place_of_the_check_in(york, tom, clock):
    record(york, "blocked", "PERMIT")
    work()
    tom.say("Chasing the council", thread=tom.inbox[0])
    work()
    sent = len(tom.inbox)
    clock.shift(timedelta(days=10))
    turn_days()
    record(york, "risk", "SIGN")
    work()
    assert len(tom.inbox) == sent
    run_review()
    jobs.deliver()
    [grown] = tom.inbox[sent:]
    assert headline(grown) == "The slip has grown: Building permit now moves the date by 10 days"
    assert grown["thread_ts"] == tom.inbox[0]["ts"]


def test_block_that_cost_nothing_is_cleared_in_its_thread(york, tom, clock):
    record(york, "blocked", "PERMIT")
    work()
    tom.click(tom.inbox[0], "Working again")
    work()
    next_review(clock)
    first, cleared = cards(tom)
    assert (headline(cleared), cleared["thread_ts"]) == ("The block has cleared", first["ts"])


@pytest.mark.slow
def test_block_that_cost_days_is_cleared_as_a_slip(york, tom, clock):
    record(york, "blocked", "PERMIT")
    work()
    next_review(clock)
    record(york, "unblocked", "PERMIT")
    record(york, "recovery", "PERMIT", 5)
    next_review(clock)
    assert headlines(tom)[-1] == "The slip has cleared"


@pytest.mark.slow
def test_owner_whose_slip_grows_by_a_stoppage_is_shown_it(join, york, clock):
    callum = join("Callum Reid")
    record(york, "slip", "FITOUT", 10)
    next_review(clock)
    record(york, "blocked", "*", reason="weather")
    next_review(clock)
    assert "• Whole site blocked (reason: weather)" in text_of(cards(callum)[-1])


@pytest.mark.slow
def test_block_with_float_is_told_on_the_day_that_it_moves_the_date(join, york, clock):
    luis = join("Luis Ferreira")
    record(york, "blocked", "SIGN")
    told = []
    for day in (date(2027, 4, 19), date(2027, 4, 20)):
        clock.shift(day - york.today())
        turn_days()
        work()
        told.append(headlines(luis))
    assert told == [[], ["Signage install is blocked"]]


@pytest.mark.slow
def test_block_beside_another_slip_keeps_its_own_thread(join, york, tom, clock):
    callum = join("Callum Reid")
    record(york, "slip", "FITOUT", 2)
    run_review()
    record(york, "blocked", "PERMIT")
    work()
    next_review(clock)
    assert headlines(callum) == ["Fit-out construction moves the date by 2 days"]
    first, grown = cards(tom)
    assert (headline(first), grown["thread_ts"]) == (BLOCKED, first["ts"])


@pytest.mark.slow
def test_update_on_a_stoppage_is_about_the_site_and_answers_it(york, slack, maya):
    record(york, "blocked", "*")
    work()
    maya.click(maya.inbox[0], "Give an update")
    assert maya.submit(slack.views[-1], kind="unblocked") is None
    assert (york.changes.last().task, Escalation.objects.get().answer) == ("*", "updated")


@pytest.mark.slow
def test_block_is_told_though_the_programme_cannot_be_judged(maya, ingrid):
    plan = replace(allowance_plan(), chain=None)
    record(ProgrammeFactory(manager=maya.person, plan=plan), "blocked", "UTIL")
    work()
    assert text_of(ingrid.inbox[0]["blocks"]).count("Utility connection is blocked") == 1


@pytest.mark.slow
def test_confidential_block_reaches_only_members(york, slack, tom, maya):
    channel = slack.add_channel()
    Programme.objects.update(slack_channel=channel, confidential=True)
    record(york, "blocked", "PERMIT")
    work()
    assert (tom.inbox, slack.messages_to(channel), headlines(maya)) == ([], [], [BLOCKED])
    assert "York" not in text_of(tom.open_home())


@pytest.mark.slow
def test_delay_added_after_a_stoppage_is_its_owners(join, york, clock):
    callum = join("Callum Reid")
    record(york, "blocked", "*")
    next_review(clock)
    record(york, "unblocked", "*")
    record(york, "slip", "FITOUT", 1)
    next_review(clock)
    assert headlines(callum) == ["Fit-out construction has made a late date 1 day later"]
    assert "*Owner*\nCallum Reid" in text_of(cards(callum)[0])


@pytest.mark.slow
def test_unreported_start_is_asked_about_as_a_start(york, maya, clock):
    Programme.objects.update(confidential=True)  # So it is on no list, and goes to the manager.
    record(york, "will_start", "PERMIT", date=date(2027, 3, 1))
    next_review(clock)
    assert headlines(maya) == ["Has Building permit started?"]
    maya.click(cards(maya)[0], "Started")
    assert york.changes.last().kind == "started"


@pytest.mark.slow
def test_stoppage_of_a_large_plan_stays_text_and_within_the_limits(slack, maya):
    plan, name = network_plan(), "<!channel> é&" * 30
    tasks = [
        replace(plan.tasks[0], key=f"{n}".rjust(100, "K"), name=name, owner="Maya Lindgren")
        for n in range(130)
    ]
    plan = replace(plan, tasks=tuple(tasks), end_key="")
    big = ProgrammeFactory(reference="PRG-2", store=name[:300], manager=maya.person, plan=plan)
    for task in tasks[:20]:
        record(big, "risk", task.key, reason="supplier")
    maya.command("stopped PRG-2")
    maya.submit(slack.views[-1], text=name)
    run_review()
    jobs.deliver()
    [reply] = maya.responses
    seen = [reply, *maya.inbox, *map(maya.command, ("status PRG-2", "status", "mine"))]
    assert [message_error(each) for each in seen] == [None] * 6
    assert "<" not in text_of([seen, maya.open_home()])
    assert len(maya.choices(reply, "Mark as off site")) == 100


@pytest.mark.slow
class TestOvertakenBeforeSending:
    def test_void_withdraws_it_until_it_is_back(self, york, tom, maya):
        void_change(change=record(york, "blocked", "PERMIT"), person=maya.person, reason="Wrong")
        jobs.deliver()
        assert (tom.inbox, maya.inbox, delivery_to(tom).status) == ([], [], "withdrawn")
        record(york, "blocked", "PERMIT")
        jobs.deliver()
        assert headlines(tom) == [BLOCKED]

    @pytest.mark.parametrize("task", ["PERMIT", "*"])
    def test_clearing_withdraws_it(self, york, tom, maya, task):
        record(york, "blocked", task)
        record(york, "unblocked", task)
        run_review()
        work()
        assert (tom.inbox, maya.inbox) == ([], [])

    def test_cleared_block_that_moved_the_date_goes_as_the_slip(self, york, maya, clock):
        clock.shift(timedelta(days=2))
        record(york, "blocked", "*", date=date(2027, 3, 1))
        record(york, "unblocked", "*")
        work()
        assert headlines(maya) == ["The stoppage moves the date by 2 days"]

    def test_slip_that_was_told_is_not_told_again_for_a_voided_block(self, york, tom, maya):
        record(york, "slip", "PERMIT", 2)
        run_review()
        work()
        void_change(change=record(york, "blocked", "PERMIT"), person=maya.person, reason="Wrong")
        work()
        assert headlines(tom) == ["Building permit moves the date by 2 days"]

    def test_it_outlasts_a_new_baseline_and_so_does_its_thread(self, york, tom, maya, clock):
        record(york, "blocked", "PERMIT")
        rebaseline(programme=york, author=maya.person, reason="Agreed")
        work()
        next_review(clock)
        first, grown = cards(tom)
        assert (headline(first), grown["thread_ts"]) == (BLOCKED, first["ts"])
        assert "*Behind it*\n• Building permit blocked (1 Mar)" in text_of(grown)


class TestHowItStands:
    def in_brief(self, user):
        run_review()
        jobs.deliver()
        [digest] = [each for each in user.inbox if each["text"].startswith("Week of")]
        shown = (digest, user.command("status"), user.open_home())
        [line] = {line for each in shown for line in lines_of(each) if line.startswith("• ")}
        return digest["text"].partition("1 programme: ")[2], line.partition(": ")[2]

    def test_stopped_site_is_blocked_from_the_first_day(self, york, maya):
        record(york, "blocked", "*", reason="contractor")
        assert self.in_brief(maya) == (
            "1 blocked.",
            "*Blocked*, with Maya Lindgren · No earlier than 26 Apr · "
            "Site blocked since 1 Mar (reason: contractor)",
        )

    def test_it_gives_the_days_lost(self, york, maya, clock):
        record(york, "blocked", "*", reason="contractor")
        clock.shift(2 * WEEK)
        assert self.in_brief(maya)[1] == (
            "*Blocked*, *+14 days*, with Maya Lindgren. Cause: A stoppage of the site · "
            "No earlier than 10 May · "
            "Site blocked since 1 Mar (reason: contractor), 10 working days lost"
        )
        status = maya.command("status York")
        assert status["text"].startswith("PRG-1 York: Blocked.")
        assert "*Forecast*\nNo earlier than 10 May" in text_of(status)

    def test_block_with_float_is_not_quiet(self, york, maya):
        record(york, "blocked", "SIGN")
        assert self.in_brief(maya) == (
            "1 in doubt.",
            "*On track* · Signage install blocked since 1 Mar, moves the date from 20 Apr",
        )

    def test_risk_and_unreported_start_are_shown(self, york, maya, clock):
        record(york, "risk", "FITOUT", reason="supplier")
        record(york, "will_start", "PERMIT", date=date(2027, 3, 1))
        clock.shift(WEEK)
        assert self.in_brief(maya)[1] == (
            "*Unconfirmed*, the date moves if still open: Building permit · "
            "1 task not reported started · At risk: Fit-out construction (reason: supplier), "
            "with no float · On track on paper"
        )
        assert "if it starts today, the date moves to 3 May" in text_of(maya.command("status York"))


@pytest.mark.slow
@pytest.mark.parametrize("is_slipping", [False, True])
def test_all_who_heard_of_a_stoppage_hear_that_it_is_withdrawn(york, slack, maya, is_slipping):
    channel = slack.add_channel()
    if is_slipping:
        record(york, "slip", "FITOUT", 2)
        run_review()
        work()
    Programme.objects.update(slack_channel=channel)
    block = record(york, "blocked", "*")
    work()
    void_change(change=block, person=maya.person, reason="Wrong store")
    work()
    for told, withdrawn in (cards(maya)[-2:], slack.messages_to(channel)):
        assert headline(withdrawn) == "The block on the site has been withdrawn"
        assert (withdrawn["thread_ts"], buttons_of(withdrawn)) == (told["ts"], [])
    record(york, "blocked", "*")
    work()
    assert headlines(maya)[-1] == "The site is blocked"


@pytest.mark.slow
def test_withdrawn_block_is_not_also_cleared(york, tom, maya, clock):
    block = record(york, "blocked", "PERMIT")
    work()
    void_change(change=block, person=maya.person, reason="Wrong store")
    work()
    next_review(clock)
    said = [BLOCKED, "The block on Building permit has been withdrawn"]
    assert (headlines(tom), headlines(maya)) == (said, said)


@pytest.mark.slow
def test_corrected_block_is_neither_withdrawn_nor_told_again(york, tom, maya):
    fact = Fact(Kind.BLOCKED, york.today(), "PERMIT")
    change = read_as(york, fact).changes.get()
    work()
    correct_change(change=change, person=maya.person, fact=replace(fact, reason="authority"))
    work()
    assert headlines(tom) == [BLOCKED]


@pytest.mark.slow
def test_stoppage_with_a_reason_is_said_once(york, maya):
    record(york, "blocked", "*", reason="weather")
    work()
    assert text_of(maya.inbox[0]["blocks"]).count("The site is blocked") == 1
