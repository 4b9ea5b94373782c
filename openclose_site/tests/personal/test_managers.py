"""What a manager can do about an escalation that is someone else's."""

import pytest

from openclose_site.tests.personal.phone import open_page
from programmes.models import Programme
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.messaging import routing
from reviews.models import Delivery, Note
from reviews.reader.interface import KnownTask
from reviews.reader.questions import ask_amount
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record

HEADLINE = "Building permit moves the date by 7 days"
WRITE, WORDS = "Write to Tom Vasquez", "Tom, can you get a second crew in this weekend? Ring me"


def relayed():
    sent = Delivery.objects.filter(kind=Delivery.Kind.RELAY)
    return list(sent.values_list("person__name", "note__text"))


@pytest.mark.slow
def test_copy_reaches_the_owner_once_and_his_reply_comes_back(store, slip, tom):
    page = open_page(store.manager)
    assert page.buttons(HEADLINE) == [WRITE]
    assert "Waiting for you" not in page.headings

    page.tap(WRITE, text=WORDS)
    after = page.tap(WRITE, text=WORDS)

    slip.refresh_from_db()
    assert (relayed(), slip.answer) == ([("Tom Vasquez", WORDS)], "")
    assert "It is being passed on to Tom Vasquez." in after.text
    open_page(tom).tap("Reply", text="They come on Saturday")
    assert relayed()[1:] == [("Mina Patel", "They come on Saturday")]


def test_writing_does_not_answer_what_was_passed_to_her(store, slip, tom):
    routing.pass_on(slip, tom, "Tom Vasquez has not answered in 2 working days.")

    page = open_page(store.manager).tap(WRITE, text=WORDS)

    slip.refresh_from_db()
    assert (relayed(), slip.answer) == ([("Tom Vasquez", WORDS)], "")
    assert page.headings == ["Your tasks", "What you said", "Waiting for you", HEADLINE, "Leeds"]
    assert ("manager" in page.text, "To change the plan, sign in" in page.text) == (False, True)


def test_writing_does_not_answer_a_lapsed_promise(store, slip, tom):
    open_page(tom).tap("I'm on it", text="Ring them", date="2027-03-01")
    slip.refresh_from_db()
    routing.ask_about_promise(slip, store.manager)

    open_page(store.manager).tap(WRITE, text="Ring me")

    lapsed = store.manager.deliveries.get(kind=Delivery.Kind.LAPSED)
    assert (relayed(), routing.is_answered(lapsed)) == ([("Tom Vasquez", "Ring me")], False)


@pytest.mark.slow
def test_copy_stands_for_a_slip_that_has_grown(store, slip, tom, on):
    Delivery.objects.update(status=Delivery.Status.SENT, posted_at=slip.created_at)
    record(store, "slip", "PERMIT", 10)
    on(3, 8)
    run_review(programmes=Programme.objects.all())
    on(3, 8)

    page = open_page(store.manager)
    assert page.buttons("Building permit now moves the date by 21 days") == [WRITE]
    page.tap(WRITE, text="Ring me")
    assert relayed() == [("Tom Vasquez", "Ring me")]


def test_copy_goes_with_its_slip(store, slip):
    page = open_page(store.manager)
    void_change(change=store.changes.get(), person=store.manager, reason="Wrong store")

    assert open_page(store.manager).headings == ["Your tasks", "Leeds"]
    assert (page.tap(WRITE, text="Ring me").boxes, Note.objects.count()) == (["Ring me"], 0)


@pytest.mark.parametrize("why", ["unreachable", "not a member"])
def test_owner_who_would_not_get_it_is_not_offered(store, slip, tom, why):
    page = open_page(store.manager)
    if why == "unreachable":
        tom.deliveries.update(status=Delivery.Status.FAILED)
    else:
        Programme.objects.update(confidential=True)

    assert open_page(store.manager).buttons(HEADLINE) == []
    refused = page.tap(WRITE, text="Ring me")
    assert (refused.notices, relayed()) == (["Its owner cannot be written to from here."], [])


def test_copy_cannot_be_answered(store, slip):
    refused = open_page(store.manager).tap(WRITE, do="update", text="All fine")
    assert refused.notices == ["That no longer waits for an answer from you."]


def test_question_is_not_left_for_the_manager_by_the_manager(store):
    draft = Fact(Kind.SLIP, store.today(), "SIGN", quote="It drags")
    asks = [ask_amount(draft, [KnownTask("SIGN", "Signage install")])]
    note = read_as(store, author=store.manager, asks=asks)

    assert (
        "“It drags” It may be news of a task that is not on this page. "
        "If it is, sign in and record it on the programme's page."
    ) in open_page(store.manager, f"?note={note.pk}").text
