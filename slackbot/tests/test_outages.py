"""With the database away, nobody is left thinking that their news was saved."""

from contextlib import contextmanager

import pytest
from django.db import OperationalError, connection

from reviews.models import Note
from slackbot import outages
from slackbot.layouts import forms
from slackbot.layouts.blocks import actions, button
from slackbot.listeners import writing
from slackbot.outages import NOT_SAVED
from slackbot.tests.slack_user import APP, JSON, lines_of, signed, text_of, ts_of

BUTTON = {"blocks": [actions(button("Done", "task_done", "1:UTIL"))]}


@pytest.fixture(autouse=True)
def in_time(monkeypatch):
    monkeypatch.setattr(outages, "ACK_SECONDS", 600)


@contextmanager
def database_away():
    def refuse(*query):
        raise OperationalError("connection refused")

    with connection.execute_wrapper(refuse):
        yield


def retry(user, number):
    body, _ = user.last_request
    headers = signed(body) | {"X-Slack-Retry-Num": str(number)}
    return user.web.post("/slack/events", body, content_type=JSON, headers=headers).status_code


def test_a_command_s_words_come_back_whole_and_as_text(sam):
    more = " and more" * 1500
    with database_away():
        answer = sam.command(f"note P1 M&amp;E late\nask <@U7|tom> <!channel> &lt;b&gt;{more}")

    words = f"/openclose note P1 M&amp;E late\nask @tom @channel &lt;b&gt;{more}"
    text = f"{NOT_SAVED} The words were:\n```{words}```"
    assert (sam.status, answer) == (200, {"text": text, "response_type": "ephemeral"})


def test_an_answer_too_late_for_the_acknowledgement_goes_to_the_response_url(sam, monkeypatch):
    monkeypatch.setattr(outages, "ACK_SECONDS", -1)
    with database_away():
        assert sam.command("meter late") is None
    assert [each["text"] for each in sam.responses] == [
        f"{NOT_SAVED} The words were:\n```/openclose meter late```"
    ]


def test_a_note_that_may_be_saved_is_not_said_to_be_lost(sam, programme, monkeypatch):
    def fail(notes):
        raise OperationalError("connection lost")

    monkeypatch.setattr(writing, "_reading", fail)

    assert sam.command("note PRG-0042 meter late")["text"].startswith(outages.PERHAPS_SAVED)
    assert Note.objects.count() == 1


def test_a_button_and_a_shortcut_are_answered_and_their_messages_stay(sam):
    with database_away():
        sam.click(BUTTON, "Done")
        sam.send_to_app({"ts": ts_of(), "text": "meter late"})

    assert [(each["text"], each["replace_original"]) for each in sam.responses] == [
        (NOT_SAVED, False),
        (f"{NOT_SAVED} The words were:\n```meter late```", False),
    ]


def test_a_form_stays_open_and_can_be_sent_again(sam, slack, programme):
    form = forms.note_form({}, programme) | {"id": "V1"}
    with database_away():
        assert sam.search(form, "programme", "Lee") == [outages.AWAY]
        assert sam.submit(form, text="meter late") == {"text": NOT_SAVED}

    assert sam.submit(form, text="meter late") is None
    assert Note.objects.get().text == "meter late"


def test_a_choice_in_a_form_keeps_the_form(sam, slack, programme):
    sam.command("note PRG-0042")
    form = slack.views[-1]
    with database_away():
        sam.pick(form, "kind", "slip")
    warned = slack.views[-1]
    sam.pick(warned, "kind", "slip")
    redrawn = slack.views[-1]

    assert (lines_of(warned)[0], warned["blocks"][1:]) == (NOT_SAVED, form["blocks"])
    assert NOT_SAVED not in text_of(redrawn)


def test_the_home_tab_does_not_pass_for_current(sam):
    with database_away():
        assert text_of(sam.open_home()).startswith(outages.AWAY)


def test_a_message_is_left_for_slack_to_send_again(sam, programme):
    with database_away():
        sam.say("PRG-0042 meter late")
        assert (sam.status, retry(sam, 2), sam.inbox) == (500, 500, [])

    assert (retry(sam, 3), Note.objects.count()) == (200, 1)


@pytest.mark.parametrize(
    ("send", "is_told"),
    [
        (lambda user: user.say("meter late"), True),
        (lambda user: user.say_in("C1", f"{APP} meter late"), True),
        (lambda user: user.say_in("C1", "meter late", {"ts": "1.1"}, parent_user_id="UBOT"), True),
        (lambda user: user.say_in("C1", "meter late", {"ts": "1.1"}, parent_user_id="U9"), False),
    ],
    ids=["direct", "mention", "reply to the app", "talk between people"],
)
def test_its_writer_is_told_when_slack_would_give_up(sam, send, is_told):
    with database_away():
        send(sam)
        assert retry(sam, 3) == (200 if is_told else 500)

    told = [each["text"] for each in sam.inbox]
    assert [("nothing was saved" in t, "meter late" in t) for t in told] == [(True, True)] * is_told
