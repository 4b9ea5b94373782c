"""Learning the company's words from answers and corrections."""

from dataclasses import replace

import pytest

from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, network_plan
from reviews.actions.aliases import accept_alias, dismiss_alias
from reviews.actions.questions import answer_question, correct_change
from reviews.models import AliasSuggestion
from reviews.task_words import task_words
from reviews.tests.recording import write


@pytest.mark.parametrize(
    ("quote", "expected"),
    [
        ("the doodah has slipped 3 days", "doodah"),
        ("Meter fit pushed back by about a week", "Meter fit"),
        ("lost 3 days on the big blue totem", "big blue totem"),
        ("Dave's lost another 2 days on the totem", "totem"),
        ("Sorry all, sparks reckon the second fix is running 2 wks late", "second fix"),
        ("the totem's now due Friday 9th May", "totem"),
        ("Rain again, so the strip-out is 4 working days behind", "strip-out"),
        ("3 day delay to the totem", "totem"),
        ("totem delayed again because of rain", "totem"),
        ("till install lost 2 days", "till install"),
        ("totem is done", "totem"),
        ("FYI B2 sign-off slipped 2 days", "B2 sign-off"),
        ("snag run-through slipped 2 days", "snag run-through"),
        ("another 2 days", ""),
        ("it slipped 2 days due to rain", ""),
        ("bob@example.com is 2 days late", ""),
        ("", ""),
    ],
)
def test_only_the_name_of_the_task_is_taken_from_a_quote(quote, expected):
    assert task_words(quote) == expected


@pytest.fixture
def programme(db, clock):
    return ProgrammeFactory(plan=network_plan(), playbook=PlaybookFactory())


def answer_signage(programme, text):
    question = write(programme, text, programme.manager).questions.get()
    fact = replace(question.ask.draft, task="SIGN")
    answer_question(question=question, person=programme.manager, facts=[fact])


def suggested():
    return list(AliasSuggestion.objects.values_list("task", "words", "status"))


def test_an_unknown_word_is_asked_about_once(programme):
    answer_signage(programme, "The zorbatron has slipped 3 days")
    assert suggested() == [("SIGN", "zorbatron", "waiting")]

    accept_alias(suggestion=AliasSuggestion.objects.get(), person=programme.manager)
    note = write(programme, "zorbatron pushed back another 2 days")

    assert list(note.changes.values_list("kind", "task", "days")) == [("slip", "SIGN", 2)]
    assert (note.status, note.questions.count()) == ("read", 0)


def test_a_dismissed_suggestion_does_not_come_back(programme):
    answer_signage(programme, "The zorbatron has slipped 3 days")
    dismiss_alias(suggestion=AliasSuggestion.objects.get())

    other = ProgrammeFactory(plan=network_plan(), playbook=programme.playbook)
    answer_signage(other, "The zorbatron has slipped 4 days")

    assert suggested() == [("SIGN", "zorbatron", "dismissed")]


def test_in_a_reply_about_a_task_it_means_that_task(programme):
    note = write(programme, "It has slipped 3 days", about_task="SIGN")

    assert list(note.changes.values_list("task", "days")) == [("SIGN", 3)]


def test_a_note_that_names_nothing_suggests_nothing(programme):
    answer_signage(programme, "It has slipped 3 days")

    assert suggested() == []


@pytest.mark.parametrize(
    ("correction", "expected"),
    [({"task": "SIGN"}, [("SIGN", "fascia permit", "waiting")]), ({"days": 4}, [])],
)
def test_correcting_the_task_suggests_the_writers_words(programme, correction, expected):
    change = write(programme, "TAG: SLIP PERMIT 3d", programme.manager).changes.get()
    change.quote = "the fascia permit has slipped by 3 days"
    change.save()

    fact = replace(change.as_fact(), **correction)
    correct_change(change=change, person=programme.manager, fact=fact)

    assert suggested() == expected


def test_correcting_a_tag_suggests_nothing(programme):
    change = write(programme, "TAG: SLIP PERMIT 3d", programme.manager).changes.get()

    fact = replace(change.as_fact(), task="SIGN")
    correct_change(change=change, person=programme.manager, fact=fact)

    assert suggested() == []
