"""The programme page's reply to a note, which shows what Slack's card does."""

import pytest
from django.urls import reverse

from programmes.tests.factories import MONDAY
from reviews.reader.interface import Ask, Option, Unclear
from reviews.rules import Fact, Kind
from reviews.tests.recording import read_as, record


@pytest.fixture
def note(network):
    stuck = Fact(Kind.BLOCKED, MONDAY, "*", quote="<b>gates locked</b>", reason="landlord")
    maybe = Ask(Unclear.MEANING, "Is it stopped?", stuck.quote, (Option("It is", (stuck,)),), stuck)
    started = Fact(Kind.STARTED, MONDAY, "PERMIT", quote="forms went in")
    return read_as(network, started, passed_over=[maybe])


def reply(client, note):
    return client.get(reverse("programme", args=[note.programme.reference]), {"note": note.pk}).text


@pytest.mark.slow
def test_each_fact_has_its_words_and_can_be_corrected(client, note):
    correct = reverse("correct-change", args=[note.changes.get().pk])
    assert "From “forms went in”" in reply(client, note)
    assert correct in reply(client, note)
    assert client.get(correct).context["form"].initial["kind"] == "started"

    for _ in range(2):
        client.post(correct, {"kind": "percent", "task": "PERMIT", "percent": 5})
    assert list(note.changes.values_list("kind", "status", "quote")) == [
        ("started", "voided", "forms went in"),
        ("percent", "accepted", "forms went in"),
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "blocks"),
    [
        ({"option": "0"}, 1),
        ({"option": "none"}, 0),
        ({"option": "other", "kind": "blocked", "task": "*", "delay_reason": "landlord"}, 1),
    ],
)
def test_passed_over_sentence_is_shown_and_can_be_explained(client, note, answer, blocks):
    assert "Nothing was recorded from “&lt;b&gt;gates locked" in reply(client, note)
    client.post(reverse("answer-question", args=[note.questions.get().pk]), answer)
    assert note.changes.filter(kind="blocked", task="*", reason="landlord").count() == blocks
    assert "Mina Patel answered: " in reply(client, note)


def test_expired_one_says_what_settled_it(client, note):
    record(note.programme, "blocked", "*")
    assert "Settled by “Whole site blocked” of 1 Mar, so it needs no answer." in reply(client, note)


def test_outcome_stands_above_the_questions(client, note):
    said = reply(client, note).partition("How it was read")[2]
    assert said.index("<strong>The date holds") < said.index("Is it stopped?")
