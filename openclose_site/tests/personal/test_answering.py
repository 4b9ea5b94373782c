"""Escalations, and the messages that follow them up."""

from datetime import date

import pytest

from openclose_site.tests.personal.phone import open_page
from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.tests.factories import PersonFactory
from reviews.actions.answers import NOT_AN_ANSWER, pass_reply_on
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.messaging import routing
from reviews.models import Delivery, Note
from reviews.tests.recording import record, write

HEADLINE = "Building permit moves the date by 7 days"
OF_A_TASK = ["Started", "Done", "New finish date", "New start date", "Blocked"]


def answer_to(escalation):
    escalation.refresh_from_db()
    return escalation.answer, escalation.answered_by, escalation.promise, escalation.promise_date


def test_escalation_comes_first_without_the_rest_of_the_plan(slip, tom):
    page = open_page(tom)

    assert page.headings == ["Your tasks", "Waiting for you", HEADLINE, "Leeds", "Building permit"]
    assert page.buttons(HEADLINE) == ["I'm on it", "Give an update", "Not mine", *OF_A_TASK]
    assert [w for w in ("Fit-out", "Signage", "Callum", "council is") if w in page.text] == []


def test_cause_that_is_someone_elses_is_not_named(store, callum, on):
    on(4, 2)
    record(store, "done", "PERMIT", date=date(2027, 4, 2))
    run_review(programmes=Programme.objects.all())
    on(4, 2)

    assert (
        "Another task had no float and has spent 5 working days, leaving -5, so the date moves by "
        "7 calendar days to 3 May, and the first open task on that path is Fit-out construction."
    ) in open_page(callum).text


def test_on_it_is_recorded_once(slip, tom):
    page = open_page(tom)
    promise = {"text": "Ring the council", "date": "2027-03-05"}

    page.tap("I'm on it", **promise)
    assert answer_to(slip) == ("on_it", tom, "Ring the council", date(2027, 3, 5))
    first_at, after = slip.answered_at, page.tap("I'm on it", **promise)

    slip.refresh_from_db()
    assert slip.answered_at == first_at
    assert "Waiting for you" not in after.headings
    assert "Tom Vasquez: On it, by 5 Mar. “Ring the council”" in after.text


def test_day_in_the_past_is_refused_and_can_be_put_right(slip, tom):
    refused = open_page(tom).tap("I'm on it", text="Ring them", date="2027-02-26")
    assert (refused.notices, refused.boxes) == (["Give today or a later day."], ["Ring them"])

    refused.tap("Send", text="Ring them", date="2027-03-01")
    assert answer_to(slip) == ("on_it", tom, "Ring them", date(2027, 3, 1))


def test_bare_ok_is_not_an_answer_but_an_update_is(slip, tom):
    page = open_page(tom).tap("Give an update", text="ok")
    assert (NOT_AN_ANSWER in page.text, answer_to(slip)[0]) == (True, "")

    page = page.tap("Give an update", text="It has slipped another 2 days")
    assert "Recorded: Building permit +2 days" in page.text
    assert answer_to(slip) == ("updated", tom, "", None)


def test_not_mine_puts_it_on_the_managers_page(store, slip, tom):
    page = open_page(tom)
    for _ in range(2):
        said = page.tap("Not mine").notices
        assert said == ["The programme's manager will be told that it is not yours."]

    theirs = open_page(store.manager)
    assert theirs.headings == ["Your tasks", "Waiting for you", HEADLINE, "Leeds"]
    assert theirs.buttons(HEADLINE) == [
        "I'm on it",
        "Give an update",
        "Write to Tom Vasquez",
        *OF_A_TASK,
    ]
    assert slip.deliveries.filter(role=Delivery.Role.MANAGER).count() == 1


@pytest.mark.slow
def test_deputy_has_the_task_only_while_the_escalation_stands(store, slip, tom):
    tom.deputy = deputy = PersonFactory(name="Dee Moss")
    assert "Leeds" not in open_page(deputy).text
    routing.pass_on(slip, tom, "Tom Vasquez has not answered in 2 working days.")

    page = open_page(deputy)
    done = [page.tap("Done"), page.tap("Done")][-1]

    assert "Recorded: Building permit done" in done.text
    assert [(note.author, note.text) for note in Note.objects.all()] == [
        (deputy, "Building permit done")
    ]
    assert open_page(deputy).headings == ["Your tasks"]
    assert page.tap("Blocked", reason="site").notices == [
        "That is no longer open, or no longer yours."
    ]
    assert HEADLINE in done.tap("Undo").headings


def test_nothing_waits_after_a_void_or_while_on_hold(store, slip, tom):
    page = open_page(tom)
    set_status(programme=store, status="on_hold", author=None)
    assert open_page(tom).headings == ["Your tasks", "Leeds", "Building permit"]
    set_status(programme=store, status="live", author=None)
    void_change(change=store.changes.get(), person=store.manager, reason="Wrong store")

    assert open_page(tom).headings == ["Your tasks", "Leeds", "Building permit"]
    late = page.tap("Give an update", text="Chasing them")
    assert late.notices == ["That no longer waits for an answer from you."]
    assert (late.boxes, Note.objects.count()) == (["Chasing them"], 0)


@pytest.mark.slow
def test_lapsed_promise_takes_the_escalations_place(slip, tom, on):
    open_page(tom).tap("I'm on it", text="Ask Callum Reid", date="2027-03-02")
    on(3, 3)

    page = open_page(tom)
    asked = "Your promise on Building permit was for 2 Mar. Where does it stand?"
    assert page.headings[1:4] == ["Waiting for you", asked, "Check-in"]
    assert "You said“Ask Callum Reid”" in page.text
    page = page.tap("I'm on it", text="Go there", date="2027-03-04")
    assert page.headings == [
        "Your tasks",
        "Check-in",
        "Is this as planned?",
        HEADLINE,
        "Leeds",
        "Building permit",
    ]


def test_question_about_a_block_stands_until_it_has_a_date(store, callum, on):
    record(store, "blocked", "SIGN", reason="supplier")
    luis = store.baselines.get().tasks.get(key="SIGN").owner
    on(3, 4)
    asked = "When will Signage install be working again?"

    page = open_page(luis).tap("New start date", asked, date="2027-04-05")

    assert "Recorded: Signage install will start on 5 Apr" in page.text
    assert asked not in page.headings


def test_managers_reply_is_shown_and_answered(store, slip, tom):
    words = write(store, "Can Callum Reid help?", store.manager)
    pass_reply_on(note=words, thread=list(slip.deliveries.filter(person=store.manager)))
    page = open_page(tom)
    assert "Mina Patel has written about Building permit “Can Callum Reid help?”" in page.text

    page = page.tap("Reply", text="Yes, he has the drawings")

    assert "It is being passed on to Mina Patel." in page.text
    assert "Waiting for you" not in page.headings
    assert "“Yes, he has the drawings”" in open_page(store.manager).text


@pytest.mark.slow
def test_typed_promise_leads_and_its_day_is_offered_as_the_finish(slip, tom):
    page = open_page(tom).tap("Give an update", text="on it, by 9 April")

    assert page.text.partition("What you said ")[2].partition(" Nothing is waiting")[0] == (
        "You are down as on it by 9 Apr. on it, by 9 April "
        "Is 9 Apr also when Building permit will finish? You need not answer. Yes No"
    )
    assert "Recorded: Building permit" in page.tap("Yes").text
