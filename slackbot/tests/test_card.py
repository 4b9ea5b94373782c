"""The reply to a long note, and what becomes of its questions."""

from dataclasses import replace
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.scheduling.plan import Task
from programmes.tests.factories import MONDAY, ProgrammeFactory, allowance_plan
from reviews.actions.changes import void_change
from reviews.actions.notes import read_note
from reviews.models import Change, Note
from reviews.reader.interface import Ask, Option, Unclear
from reviews.reader.progress import checked
from reviews.rules import Fact, Kind
from reviews.tests.recording import Finding, record
from slackbot import jobs
from slackbot.models import Delivery
from slackbot.tests.running import headline, work
from slackbot.tests.slack_user import buttons_of, text_of


def card_for(user, *facts, reference="PRG-1", **more):
    user.say(f"{reference} The week's update")
    read_note(note_id=Note.objects.first().pk, reader=Finding(*facts, **more))
    work()
    return user.inbox[-1]


def maybe(kind, task, quote, **more):
    draft = Fact(Kind(kind), MONDAY, task, quote=quote, **more)
    return Ask(Unclear.MEANING, f"Is {task} {kind}?", quote, (Option(f"{task}", (draft,)),), draft)


def standing():
    return list(Change.objects.filter(status="accepted").values_list("kind", "task", "reason"))


def test_card_has_facts_with_their_words_questions_and_what_was_passed_over(york, sam):
    card = card_for(
        sam,
        Fact(Kind.STARTED, MONDAY, "PERMIT", quote="forms <went> in"),
        asks=[maybe("risk", "FITOUT", "chippies are wobbling")],
        passed_over=[maybe("blocked", "SIGN", "no word <!channel>", reason="supplier")],
    )
    assert "Building permit started\n“forms &lt;went&gt; in”" in text_of(card)
    assert "*Is FITOUT risk?*\n“chippies are wobbling”" in text_of(card)
    assert "Nothing was recorded from “no word &lt;!channel&gt;”" in text_of(card)

    sam.click(card, "FITOUT")
    assert "Is FITOUT risk? Sam Carter answered: FITOUT." in text_of(sam.responses[-1])
    assert Note.objects.get().status == "read"
    sam.click(sam.responses[-1], "SIGN")
    assert standing()[1:] == [("risk", "FITOUT", ""), ("blocked", "SIGN", "supplier")]
    assert buttons_of(sam.responses[-1]) == ["Undo", "Correct"] * 3


DRAFTS = [
    ("started", "PERMIT", {"date": MONDAY}),
    ("will_start", "FITOUT", {"date": date(2027, 4, 12), "reason": "contractor"}),
    ("remaining", "PERMIT", {"days": 30}),
    ("percent", "PERMIT", {"percent": 5}),
    ("blocked", "*", {"reason": "weather"}),
    ("slip", "*", {"days": 2, "reason": "weather"}),
    ("unblocked", "SIGN", {}),
    ("risk", "FITOUT", {"reason": "supplier"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "task", "fields"), DRAFTS)
def test_forms_open_with_the_whole_draft(york, slack, sam, kind, task, fields):
    record(york, "blocked", "SIGN")
    ask = maybe(kind, task, "words", **fields)
    sam.click(card_for(sam, passed_over=[ask]), "Something else")
    assert sam.submit(slack.views[-1]) is None
    sam.click(sam.responses[-1], "Correct")
    assert sam.submit(slack.views[-1]) is None

    facts = [change.as_fact() for change in Note.objects.get().changes.all()]
    as_given = [replace(fact, note_id=None, guard_date=None, caveat="") for fact in facts]
    assert as_given == [ask.draft] * 2


@pytest.mark.slow
class TestManyFacts:
    @pytest.fixture(autouse=True)
    def big(self, maya):
        due = date(2027, 6, 1)
        tasks = tuple(
            Task(f"T{n}", f"Job {n}.", baseline_finish_date=due, float_days=5) for n in range(40)
        )
        plan = replace(allowance_plan(), tasks=tasks, chain=())
        return ProgrammeFactory(reference="PRG-1", manager=maya.person, plan=plan)

    def facts(self, words):
        return [Fact(Kind.SLIP, MONDAY, f"T{n}", 1, quote=f"{n} {words}") for n in range(25)]

    def test_twenty_five_fit_one_page_and_any_can_be_undone(self, sam):
        card = card_for(sam, *self.facts("has gone back a day, as the van did not turn up"))
        assert buttons_of(card) == ["Correct"] * 25
        assert headline(card).startswith("Recorded: 25 changes; ")
        assert len(sam.choices(card, "Undo a change")) == 25
        sam.choose(card, "Undo a change", Change.objects.get(task="T7").pk)
        assert headline(sam.responses[-1]).startswith("Recorded: 24 changes; ")

    def test_nothing_is_lost_from_one_that_needs_pages(self, slack, sam):
        asks = [maybe("risk", f"T{n}", "a & b " * 80) for n in range(25, 31)]
        passed_over = [maybe("blocked", f"T{n}", "c < d " * 80) for n in range(31, 40)]
        pages = [card_for(sam, *self.facts("x" * 300), asks=asks, passed_over=passed_over)]
        assert "more changes and 9 more passed-over sentences." in text_of(pages[0])
        while "Next" in buttons_of(pages[-1]):
            sam.click(pages[-1], "Next")
            pages.append(sam.responses[-1])
        buttons = [label for page in pages for label in buttons_of(page)]
        assert (buttons.count("Correct"), buttons.count("Something else")) == (25, 15)

        sam.click(pages[1], "Correct", value=Change.objects.get(task="T20").pk)
        sam.submit(slack.views[-1], days=2)
        assert "~Job 20. +1 day~ (voided)" in text_of(sam.responses[-1])

    def test_pages_of_a_confidential_card_are_for_its_members(self, big, sam, ingrid):
        card = card_for(sam, *self.facts("x" * 300), asks=[maybe("risk", "T30", "y" * 300)] * 3)
        Programme.objects.update(confidential=True)
        ingrid.click(card, "Next")
        assert ingrid.responses[-1]["text"] == "That is not something that you can act on."


def test_answer_to_an_expired_question_says_what_settled_it(york, sam):
    card = card_for(sam, asks=[maybe("blocked", "PERMIT", "no news")])
    record(york, "done", "PERMIT")
    sam.click(card, "PERMIT")
    assert sam.responses[-1]["text"].startswith("Settled by “Building permit done” of 1 Mar, so")
    assert standing() == [("done", "PERMIT", "")]


def test_card_is_redrawn_when_its_question_is_closed_elsewhere_or_reopens(york, slack, sam, maya):
    card_for(sam, asks=[maybe("blocked", "PERMIT", "no news")])
    news = record(york, "done", "PERMIT")
    slack.fail("chat.update", "500")
    jobs.deliver()
    assert "PERMIT" in buttons_of(sam.inbox[-1])
    jobs.deliver()
    assert "Is PERMIT blocked? Settled by “Building permit done”" in text_of(sam.inbox[-1])

    void_change(change=news, person=maya.person, reason="Wrong")
    jobs.deliver()
    assert (len(sam.inbox), buttons_of(sam.inbox[-1])[0]) == (1, "PERMIT")


def test_card_is_not_redrawn_for_someone_who_may_no_longer_see_its_programme(york, sam):
    card = text_of(card_for(sam, asks=[maybe("blocked", "PERMIT", "no news")]))
    Programme.objects.update(confidential=True)
    record(york, "done", "PERMIT")
    jobs.deliver()
    assert [text_of(each) for each in sam.inbox] == [card]


class TestUnansweredBadNews:
    @pytest.fixture(autouse=True)
    def asked_on_friday(self, york, sam, clock):
        clock.shift(timedelta(days=4))
        asks = [maybe("blocked", "SIGN", "no signs"), maybe("risk", "FITOUT", "wobbling")]
        passed_over = [maybe("blocked", "OPEN", "hmm")]
        card_for(sam, asks=[*asks, maybe("done", "PERMIT", "sorted")], passed_over=passed_over)

    @pytest.fixture
    def after(self, clock, maya):
        def told(**wait):
            clock.shift(timedelta(**wait))
            jobs.deliver()
            sent = Delivery.objects.filter(kind="questions").values_list("ts", flat=True)
            return [each for each in maya.inbox if each["ts"] in sent]

        return told

    def test_it_goes_to_the_manager_once_who_can_answer(self, after, maya):
        assert after(days=3, hours=23) == []
        [message] = after(hours=2)
        assert buttons_of(message)[::3] == ["SIGN", "FITOUT"]
        assert "Is SIGN blocked?" in text_of(maya.open_home())
        maya.click(message, "SIGN")
        assert standing() == [("blocked", "SIGN", "")]
        assert len(after(days=7)) == 1

    def test_it_waits_while_the_programme_is_on_hold(self, after, york):
        set_status(programme=york, status="on_hold", author=None)
        assert after(days=7) == []
        set_status(programme=york, status="live", author=None)
        assert len(after(minutes=1)) == 1

    def test_what_is_settled_goes_only_if_it_reopens_and_waits_again(self, after, york, maya):
        record(york, "risk", "FITOUT")
        news = record(york, "blocked", "SIGN")
        assert after(days=7) == []
        void_change(change=news, person=maya.person, reason="Wrong")
        assert (after(days=1), len(after(days=4))) == ([], 1)

    def test_confidential_one_goes_to_nobody_else(self, after, sam, maya):
        Programme.objects.update(confidential=True, slack_channel="C42")
        assert len(after(days=5)) == 1
        assert not Delivery.objects.exclude(person__in=[sam.person, maya.person]).exists()


def test_open_question_on_bad_news_promises_nothing(york, sam, maya):
    started = Fact(Kind.STARTED, MONDAY, "PERMIT")
    card = card_for(sam, started, asks=[maybe("blocked", "SIGN", "no word")])
    status = text_of(maya.command("status York"))
    assert ("*Possible delay.*" in status, maya.inbox) == (True, [])
    assert "On track" not in status
    assert "date holds" not in status + text_of(card)
    sam.click(card, "No change")
    assert "*On track.*" in text_of(maya.command("status York"))


def test_question_on_a_stoppage_goes_to_the_manager_at_once(york, sam, maya):
    card_for(sam, asks=[maybe("blocked", "*", "flooded"), maybe("risk", "SIGN", "no word")])
    jobs.deliver()
    [asked] = maya.inbox
    assert "may be a stoppage of the whole site, and has yet to answer" in asked["text"]
    assert "SIGN" not in asked["text"]


def test_manager_is_not_asked_twice_about_their_own_stoppage(york, maya):
    card_for(maya, asks=[maybe("blocked", "*", "flooded")])
    assert len(maya.inbox) == 1


@pytest.mark.parametrize("sort", ["asks", "passed_over"])
def test_answer_that_would_be_refused_gives_way_to_the_cause(york, sam, sort):
    record(york, "done", "PERMIT")
    card = card_for(sam, **{sort: [maybe("done", "PERMIT", "stamped")]})
    assert "PERMIT" not in buttons_of(card)
    assert "Building permit is already done, on 1 Mar." in text_of(card)


def test_card_says_that_its_change_is_undone(york, sam):
    sam.click(card_for(sam, Fact(Kind.SLIP, MONDAY, "SIGN", 2)), "Undo")
    assert headline(sam.responses[-1]) == "Undone. Nothing from this note counts now."


def test_manager_who_answers_is_not_taken_for_the_writer(york, sam, maya):
    card_for(sam, asks=[maybe("blocked", "*", "flooded")])
    maya.click(maya.inbox[0], "No change")
    card = maya.responses[-1]
    said = "Maya Lindgren has answered, and the plan stays as it was."
    assert (headline(card), buttons_of(card)) == (said, [])


def test_open_block_that_is_reported_again_brings_back_its_menus(york, sam, clock):
    record(york, "blocked", "*")
    clock.shift(timedelta(days=1))
    again = Finding(Fact(Kind.BLOCKED, york.today(), "*", reason="weather"))
    reader = SimpleNamespace(read=lambda note: checked(again.read(note), note))
    sam.say("PRG-1 Still flooded")
    read_note(note_id=Note.objects.get().pk, reader=reader)
    work()
    card = sam.inbox[-1]
    assert headline(card) == "The block on the site is already open, since 1 Mar (reason: weather)."
    assert sam.choices(card, "Change the reason")
    assert sam.choices(card, "Mark as off site")
    assert "news that I missed" not in text_of(card)
