"""`SLACK_API_URL` may name a server that offers less than Slack does."""

import pytest

from programmes.models import Person
from reviews.models import Note
from slackbot import queries
from slackbot.tests.running import delivery_to, escalate, work

NOTE = "note PRG-0042 TAG: SLIP UTIL 1d"


@pytest.fixture(params=["unknown_method", "404", "empty"])
def lack(request, slack):
    return lambda method: slack.fail(method, *[request.param] * 9)


def test_writer_is_found_in_the_list_of_users(programme, slack, sam, join, lack):
    lack("users.info")
    slack.page_size = 2
    for writer in (sam, join("Gil Contractor", is_restricted=True)):
        writer.command(NOTE)
    assert Note.objects.get().author == sam.person


def test_writer_is_told_when_nothing_can_say_who_they_are(programme, sam, lack):
    lack("users.info")
    lack("users.list")
    assert "nothing was saved" in sam.command(NOTE)["text"]


def test_message_is_posted_to_the_user_id(programme, ingrid, lack):
    lack("conversations.open")
    escalate(programme)
    work()
    assert (len(ingrid.inbox), delivery_to(ingrid).conversation) == (1, f"D{ingrid.id}")


def test_post_that_cannot_be_looked_for_goes_to_the_manager(programme, slack, ingrid, maya, lack):
    lack("conversations.history")
    slack.fail("chat.postMessage", "drop_after")
    escalate(programme)
    work()
    assert (len(ingrid.inbox), len(maya.inbox), queries.hold_reason()) == (1, 1, "")
    assert delivery_to(ingrid).reason.startswith("Whether it reached Ingrid Solberg cannot be told")


@pytest.mark.slow
def test_messages_wait_while_nobody_can_be_looked_up(programme, ingrid, lack):
    lack("users.lookupByEmail")
    escalate(programme)
    work()
    assert delivery_to(ingrid).status == "waiting"
    assert "does not answer as Slack does" in queries.hold_reason()


@pytest.mark.slow
def test_owner_who_wrote_with_their_email_hidden_is_still_reached(programme, slack, ingrid):
    user = slack.users[ingrid.id]
    profile, user["profile"] = user["profile"], None
    assert "Got it" in ingrid.command(NOTE)["text"]
    user["profile"] = profile
    escalate(programme)
    work()
    assert delivery_to(ingrid).status == "sent"
    assert Person.objects.get(slack_id=ingrid.id) == ingrid.person


@pytest.mark.slow
def test_slack_id_is_not_taken_from_another_owner(programme, ingrid):
    Person.objects.filter(name="Luis Ferreira").update(slack_id=ingrid.id)
    escalate(programme)
    work()
    assert "on file as Luis Ferreira's" in delivery_to(ingrid).reason


@pytest.mark.slow
def test_direct_message_is_known_by_its_conversation(programme, sam):
    sam.say("PRG-0042 all quiet", channel_type=None)
    sam.say("PRG-0042 not to the app", channel_type=None, channel="C42")
    assert Note.objects.get().text == "all quiet"
