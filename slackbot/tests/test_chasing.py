"""Promises, blocks, bare answers, replies that are passed on, all-clears and leavers."""

from datetime import date

import pytest

from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Person, Programme
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import PersonFactory, PlaybookFactory, UserFactory
from reviews.actions.handover import hand_over
from reviews.actions.weekly import review_programme
from reviews.models import Delivery, Escalation, Note
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record
from slackbot import jobs
from slackbot.tests.running import escalate, go_to, headline, work
from slackbot.tests.slack_user import buttons_of, text_of

SLIP = "Utility connection moves the date by 3 days"
ASKED = "Your promise on Utility connection was for 5 Mar. Where does it stand?"
PASSED = "Ingrid Solberg's promise on Utility connection was for 5 Mar, and it is still open"


def march(day):
    return date(2027, 3, day)


def sent_days(user, kind):
    theirs = user.person.deliveries.filter(kind=kind, status=Delivery.Status.SENT)
    return [each.sent_at.day for each in theirs]


def headlines(user):
    return [headline(each) for each in user.inbox if each["text"].startswith("PRG-")]


@pytest.fixture
def told(programme, ingrid):
    escalate(programme)
    work()
    return ingrid.inbox[0]


@pytest.fixture
def promised(told, slack, ingrid):
    ingrid.click(told, "I'm on it")
    ingrid.submit(slack.views[-1], text="Second crew", date="2027-03-05")
    return told


@pytest.mark.slow
class TestPromises:
    def test_the_owner_is_asked_and_then_the_manager(self, promised, ingrid, maya, clock):
        go_to(clock, march(19))
        assert (sent_days(ingrid, "lapsed"), sent_days(maya, "lapsed")) == ([8], [10])
        assert (headlines(ingrid), headlines(maya)) == ([SLIP, ASKED], [SLIP, PASSED])
        assert ingrid.inbox[1]["thread_ts"] == promised["ts"]
        assert "*You said*\n“Second crew”" in text_of(ingrid.inbox[1])

    def test_one_that_was_kept_is_not_chased(self, promised, programme, ingrid, clock):
        record(programme, "recovery", "UTIL", 5)
        go_to(clock, march(12))
        assert headlines(ingrid) == [SLIP, "The slip has cleared"]

    def test_it_stands_while_the_slip_grows(self, promised, programme, ingrid, clock):
        record(programme, "slip", "UTIL", 6)
        go_to(clock, march(9))
        assert sent_days(ingrid, "lapsed") == [8]

    @pytest.mark.parametrize(("words", "passed"), [("ok", [10]), ("Crew is there today", [])])
    def test_only_a_real_answer_spares_the_manager(
        self, promised, ingrid, maya, clock, words, passed
    ):
        go_to(clock, march(8))
        ingrid.say(words, thread=promised)
        work()
        go_to(clock, march(12))
        assert sent_days(maya, "lapsed") == passed

    def test_a_new_one_is_chased_in_its_turn(self, promised, ingrid, maya, clock):
        go_to(clock, march(8))
        ingrid.say("Sorry, I'll sort it by Thursday", thread=promised)
        work()
        go_to(clock, march(12))
        assert (sent_days(ingrid, "lapsed"), sent_days(maya, "lapsed")) == ([8, 12], [])

    def test_it_stands_though_a_larger_slip_takes_the_lead(
        self, promised, programme, ingrid, clock
    ):
        record(programme, "slip", "LEASE", 8)
        go_to(clock, march(9))
        assert "Utility connection is still 3 days past its float." in text_of(ingrid.inbox[1])

    def test_one_for_the_far_future_is_refused_and_stalls_nothing(self, york, slack, tom, clock):
        record(york, "blocked", "PERMIT")
        work()
        tom.click(tom.inbox[0], "I'm on it")
        refusal = tom.submit(slack.views[-1], text="Soon", date="3027-03-05")
        assert list(refusal.values()) == ["Give a day within the next year."]
        Escalation.objects.update(answer="on_it", answered_by=tom.person, promise_date=date.max)
        go_to(clock, march(5))
        assert sent_days(tom, "block") == []

    def test_nobody_is_chased_on_hold(self, promised, programme, ingrid, maya, clock):
        set_status(programme=programme, status=Programme.Status.ON_HOLD, author=maya.person)
        go_to(clock, march(12))
        assert headlines(ingrid) == [SLIP]

    def test_one_can_be_typed(self, told, programme, ingrid):
        ingrid.say("on it, by Friday", thread=told)
        work()
        row = Escalation.objects.get()
        assert (row.answer, row.promise_date, programme.changes.count()) == ("on_it", march(5), 1)
        assert "You are down as on it by 5 Mar." in text_of(ingrid.inbox[-1])
        assert programme.notes.get().status == "read"

    def test_its_card_leads_with_it_and_the_offer_is_a_plain_question(self, told, ingrid):
        ingrid.say("on it, by Friday", thread=told)
        work()
        card = Delivery.objects.get(kind="reply").message["blocks"]
        said = [each["text"]["text"] for each in card if each["type"] == "section"]
        assert [each.rpartition("\n")[2] for each in said] == [
            "You are down as on it by 5 Mar.",
            "Is 5 Mar also when Utility connection will finish? You need not answer.",
        ]
        assert [each["text"]["text"] for each in card[-1]["elements"]] == ["Yes", "No"]

    def test_its_day_is_no_finish_and_ends_no_block_unless_they_say_so(self, york, tom):
        record(york, "blocked", "PERMIT")
        work()
        tom.say("On it - 2 April", thread=tom.inbox[0])
        work()
        assert [each.kind for each in york.changes.all()] == ["blocked"]
        assert "Is 2 Apr also when Building permit will finish?" in text_of(tom.inbox[1])
        tom.click(tom.inbox[1], "Yes")
        assert york.changes.last().new_date == date(2027, 4, 2)


@pytest.mark.slow
@pytest.mark.parametrize("words", ["ok", "Will do, thanks", ":+1:", "on it"])
def test_a_bare_ok_is_no_answer_and_its_writer_is_told_so(told, ingrid, maya, clock, words):
    ingrid.say(words, thread=told)
    work()
    assert "That does not count as an answer." in text_of(ingrid.inbox[-1])
    go_to(clock, march(4))
    assert maya.person.deliveries.filter(role="manager", status="sent").count() == 1


@pytest.mark.slow
class TestBlocks:
    def test_one_that_moves_nothing_is_asked_about_every_three_days(self, york, join, clock):
        luis = join("Luis Ferreira")
        record(york, "blocked", "SIGN", reason="supplier")
        go_to(clock, march(12))
        assert sent_days(luis, "block") == [4, 9, 12]
        assert headline(luis.inbox[0]) == "When will Signage install be working again?"
        assert buttons_of(luis.inbox[0]) == ["Working again", "Done", "New date"]

    @pytest.mark.parametrize("words", ["I'll chase the supplier by 11 March", "11 March hopefully"])
    def test_a_day_in_reply_pauses_the_asking_and_ends_no_block(self, york, join, clock, words):
        luis = join("Luis Ferreira")
        record(york, "blocked", "SIGN")
        go_to(clock, march(4))
        luis.say(words, thread=luis.inbox[0])
        work()
        go_to(clock, march(12))
        assert (york.changes.get().kind, sent_days(luis, "block")) == ("blocked", [4, 12])

    def test_a_date_ends_the_asking(self, york, slack, tom, clock):
        record(york, "blocked", "PERMIT")
        go_to(clock, march(4))
        tom.click(tom.inbox[-1], "New date")
        tom.submit(slack.views[-1], date="2027-04-02")
        go_to(clock, march(12))
        assert sent_days(tom, "block") == [4]

    def test_a_slip_that_has_grown_takes_the_questions_place(self, york, tom, clock):
        record(york, "blocked", "PERMIT")
        go_to(clock, march(12))
        assert (sent_days(tom, "escalation"), sent_days(tom, "block")) == ([1, 8], [4, 11])

    def test_a_stoppage_is_the_managers_and_a_promise_is_a_date(self, york, slack, maya, clock):
        record(york, "blocked", "*")
        go_to(clock, march(4))
        maya.click(maya.inbox[-1], "I'm on it")
        maya.submit(slack.views[-1], text="New contractor", date="2027-03-16")
        go_to(clock, march(17))
        assert (sent_days(maya, "block"), sent_days(maya, "lapsed")) == ([4], [17])

    def test_the_manager_is_asked_if_the_owner_cannot_be(self, york, maya, clock):
        record(york, "blocked", "SIGN")
        go_to(clock, march(5))
        assert sent_days(maya, "block") == [4]


@pytest.mark.slow
class TestRepliesToACopy:
    def test_it_reaches_the_owner_whose_answer_comes_back(self, told, ingrid, maya):
        maya.say("Can <you> get a second crew in?", thread=maya.inbox[0])
        maya.replay()
        work()
        [_, passed] = ingrid.inbox
        assert (headline(passed), passed["thread_ts"]) == (
            "Maya Lindgren has written about Utility connection",
            told["ts"],
        )
        assert "It is being passed on to Ingrid Solberg." in text_of(maya.inbox[-1])
        assert Escalation.objects.get().answer == ""
        ingrid.say("Asking them today", thread=told)
        work()
        assert "“Asking them today”" in text_of(maya.inbox[-1])

    def test_an_owners_own_reply_and_a_managers_loose_note_go_nowhere(self, told, ingrid, maya):
        ingrid.say("Asking them today", thread=told)
        maya.say("Leeds Trinity: I do not trust that date")
        work()
        assert [note.author for note in Note.objects.order_by("pk")] == [ingrid.person, maya.person]
        assert not Delivery.objects.filter(kind="relay").exists()


def test_all_who_were_told_of_a_slip_get_its_all_clear(programme, slack, ingrid, maya, sam, clock):
    Programme.objects.update(slack_channel=(channel := slack.add_channel()))
    Person.objects.filter(pk=ingrid.person.pk).update(deputy=sam.person)
    escalate(Programme.objects.get())
    go_to(clock, march(4))
    record(programme, "recovery", "UTIL", 5)
    go_to(clock, march(8))
    for inbox in (ingrid.inbox, sam.inbox, maya.inbox, slack.messages_to(channel)):
        first, *_, last = (each for each in inbox if each["text"].startswith("PRG-"))
        assert (headline(last), last["thread_ts"]) == ("The slip has cleared", first["ts"])


def test_so_does_the_owner_of_a_slip_that_a_larger_one_overtook(told, programme, ingrid):
    Programme.objects.update(playbook=PlaybookFactory(same_day_notice=True))
    for kind, task, days in [
        ("slip", "LEASE", 8),
        ("recovery", "UTIL", 5),
        ("recovery", "LEASE", 8),
    ]:
        record(programme, kind, task, days)
        work()
    assert headlines(ingrid) == [SLIP, "The slip has cleared"]


@pytest.mark.slow
def test_a_slip_does_not_come_back_to_someone_who_never_heard_that_it_went(programme, ingrid):
    Programme.objects.update(playbook=PlaybookFactory(same_day_notice=True))
    record(programme, "slip", "UTIL", 5)
    work()
    record(programme, "recovery", "UTIL", 5)
    record(programme, "slip", "UTIL", 6)
    work()
    assert headlines(ingrid) == [
        SLIP,
        "The slip has grown: Utility connection now moves the date by 4 days",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("has_promised", [False, True])
def test_a_successor_hears_at_once_and_nobody_waits_for_the_leaver(
    told, ingrid, maya, sam, clock, request, has_promised
):
    if has_promised:
        request.getfixturevalue("promised")
    administrator = PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR))
    hand_over(leaver=ingrid.person, successor=sam.person, author=administrator)
    work()
    assert headlines(sam) == [SLIP]
    assert "Ingrid Solberg has left, and you have taken over from them." in text_of(sam.inbox[0])
    go_to(clock, march(12))
    passed = [each.passed_because for each in maya.person.deliveries.exclude(passed_because="")]
    assert sent_days(maya, "lapsed") == []
    assert (headlines(sam), passed) == ([SLIP], ["Sam Carter has not answered in 2 working days."])


@pytest.mark.slow
class TestAProgrammeThatIsNotRunning:
    @pytest.fixture(params=["on hold", "open"])
    def stop(self, request, programme, maya):
        """Stops it, and gives the digest's words for it."""

        def stopped():
            if request.param == "open":
                record(programme, "complete")
                return "complete"
            set_status(programme=programme, status="on_hold", author=maya.person)
            return "not watched"

        return stopped

    def test_its_proposals_are_not_sent(self, programme, stop, maya, sam):
        move = Fact(Kind.DATE_MOVED, programme.today(), date=date(2027, 9, 1))
        proposal = read_as(programme, move, author=sam.person).changes.get()
        stop()
        work()
        assert (proposal.status, maya.inbox) == ("proposed", [])

    def test_a_queued_digest_does_not_say_that_it_moves_a_date(
        self, programme, stop, maya, settings
    ):
        escalate(programme)
        token, settings.SLACK_BOT_TOKEN = settings.SLACK_BOT_TOKEN, ""
        jobs.deliver()
        words = stop()
        settings.SLACK_BOT_TOKEN = token
        jobs.deliver()
        [digest] = maya.inbox
        assert digest["text"].endswith(f"1 programme: 1 {words}.")


@pytest.mark.slow
def test_a_proposal_goes_when_its_programme_is_live_again(programme, maya, sam):
    set_status(programme=programme, status="on_hold", author=maya.person)
    read_as(programme, Fact(Kind.DATE_MOVED, programme.today(), date=date(2027, 9, 1)))
    work()
    set_status(programme=programme, status="live", author=maya.person)
    work()
    assert [buttons_of(each)[-1] for each in maya.inbox] == ["Reject"]


@pytest.mark.slow
def test_all_as_planned_is_no_answer_to_an_escalation(york, tom, maya, clock):
    go_to(clock, march(4))
    record(york, "slip", "PERMIT", 3)
    review_programme(programme=york)
    go_to(clock, march(5))
    tom.click(tom.inbox[-1], "All as planned")
    go_to(clock, march(9))
    assert york.changes.last().kind == "started"
    assert maya.person.deliveries.filter(role="manager", status="sent").count() == 1


@pytest.mark.slow
def test_the_managers_update_answers_what_an_owner_disowned(told, ingrid, maya):
    ingrid.click(told, "Not mine")
    work()
    maya.say("I have asked the landlord to take it", thread=maya.inbox[-1])
    assert Escalation.objects.values_list("answer", "answered_by").get() == (
        "updated",
        maya.person.pk,
    )


@pytest.mark.slow
def test_a_hold_does_not_count_against_the_time_to_answer(told, programme, maya, clock):
    set_status(programme=programme, status="on_hold", author=maya.person)
    go_to(clock, march(9))
    set_status(programme=programme, status="live", author=maya.person)
    go_to(clock, march(12))
    assert [each.sent_at.day for each in maya.person.deliveries.filter(role="manager")] == [11]


@pytest.mark.slow
def test_an_all_clear_for_a_leaver_is_no_failure(told, programme, ingrid, sam, clock):
    administrator = PersonFactory(user=UserFactory(role=roles.ADMINISTRATOR))
    hand_over(leaver=ingrid.person, successor=sam.person, author=administrator)
    work()
    record(programme, "recovery", "UTIL", 5)
    go_to(clock, march(8))
    assert headlines(sam) == [SLIP, "The slip has cleared"]
    assert not Delivery.objects.filter(status="failed").exists()


@pytest.mark.slow
def test_what_is_behind_a_slip_is_only_what_moved_it(york, tom):
    record(york, "slip", "PERMIT", 3)
    record(york, "risk", "PERMIT")
    record(york, "plan_amended", amendment=SetOwner("PERMIT", "Tom Vasquez", tom.person.pk))
    review_programme(programme=york)
    work()
    assert "*Behind it*\n• Building permit +3 days (1 Mar)\n*Waiting" in text_of(tom.inbox[0])
