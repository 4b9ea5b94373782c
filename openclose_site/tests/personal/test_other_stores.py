"""News of one store, typed under another."""

import pytest
from django.urls import reverse

from openclose_site.tests.personal.phone import open_page
from programmes import roles
from programmes.refusals import Refused
from programmes.tests.factories import ProgrammeFactory, UserFactory
from reviews.actions.notes import post_note, read_note
from reviews.actions.questions import answer_question
from reviews.models import Lesson, Note, Source

STOPPED = "York: The whole site has stopped, asbestos found."


@pytest.fixture(autouse=True)
def york():
    return ProgrammeFactory(reference="PRG-2", store="York Central")


def write(store, person, text):
    return post_note(programme=store, text=text, author=person, source=Source.WEB, actor=person)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (STOPPED, "is under another store's name"),
        ("Leeds: permit 2 days late.\nYork: signage pushed 2 days.", "“signage pushed 2 days.” is"),
        ("PRG-2 permit done", "is under another store's name"),
        ("York has stopped, asbestos found.", "begin your note with “Leeds:”"),
        ("The permit at York is 3 days late.", "begin your note with “Leeds:”"),
    ],
)
def test_it_is_refused_with_what_to_do(store, tom, text, cause):
    with pytest.raises(Refused, match=cause):
        write(store, tom, text)


@pytest.mark.parametrize(
    "text",
    [
        "Signage pushed 2 days, same firm as York.",
        "Leeds: York lent us a van. Signage pushed 2 days.",
        "Update: signage pushed 2 days.",
    ],
)
def test_this_stores_news_is_recorded(store, tom, text):
    note = read_note(note_id=write(store, tom, text).pk)

    assert list(note.changes.values_list("kind", "task", "days")) == [("slip", "SIGN", 2)]


def test_a_store_that_the_writer_may_not_know_of_is_only_a_word(store, tom, york):
    york.confidential = True
    york.save()

    assert write(store, tom, STOPPED).text == STOPPED


def test_each_page_gives_the_words_back(client, store, tom):
    client.force_login(UserFactory(role=roles.ADMINISTRATOR))

    staff = client.post(reverse("post-note", args=["PRG-1"]), {"text": STOPPED})
    admin = client.post(reverse("admin:reviews_note_add"), {"programme": store.pk, "text": STOPPED})
    own = open_page(tom).tap("Send the note", text=STOPPED)

    for page in (staff.text, own.response.text, admin.text):
        assert ("Nothing was saved." in page, f"{STOPPED}</textarea>" in page) == (True, True)
    assert not Note.objects.exists()


def relay(store, person, text):
    note = post_note(programme=store, text=text, author=person, source=Source.API)
    return read_note(note_id=note.pk)


@pytest.mark.parametrize(
    ("text", "recorded", "asked"),
    [
        (STOPPED, [], ["The whole site has stopped, asbestos found."]),
        ("York: signage is delayed.", [], ["signage is delayed."]),
        ("York:\nTAG: SLIP SIGN 3d", [], ["TAG: SLIP SIGN 3d"]),
        ("The permit at York has slipped 3 days.", [], ["The permit at York has slipped 3 days."]),
        ("The signage at York is delayed.", [], ["The signage at York is delayed."]),
        (
            "York: permit has slipped by 3 days.\nLeeds: permit pushed 3 days.",
            [("slip", "PERMIT")],
            ["permit has slipped by 3 days."],
        ),
        (
            "Leeds: the whole site has stopped, asbestos found.\nYork: everyone off site.",
            [("blocked", "*")],
            ["everyone off site."],
        ),
        ("Signage pushed 2 days, same firm as York.", [("slip", "SIGN")], []),
        ("Leeds: York lent us a van. Signage pushed 2 days.", [("slip", "SIGN")], []),
    ],
)
def test_a_program_is_asked_about_the_other_stores_part(store, tom, text, recorded, asked):
    note = relay(store, tom, text)

    assert (note.text, list(note.changes.values_list("kind", "task"))) == (text, recorded)
    asks = [question.ask for question in note.questions.all()]
    assert [(ask.quote, "another store" in ask.text) for ask in asks] == [(q, True) for q in asked]


@pytest.mark.parametrize(("option", "recorded"), [(0, [("PERMIT", 3)]), (1, [])])
def test_the_answer_says_whose_news_it_was(store, tom, option, recorded):
    question = relay(store, tom, "The permit at York has slipped 3 days.").questions.get()

    answer_question(question=question, person=tom, option=option)

    assert list(store.changes.values_list("task", "days")) == recorded
    assert Note.objects.get().questions.count() == 1
    assert not Lesson.objects.exists()
