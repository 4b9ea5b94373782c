"""The main flow against a Slack that somebody else wrote, as a check on our own reading of it."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from django.test import Client

from programmes.models import Person
from programmes.tests.factories import ProgrammeFactory
from reviews.actions.weekly import review_programme
from reviews.models import Escalation
from slackbot import client
from slackbot.manifest import SCOPES
from slackbot.models import Delivery
from slackbot.tests.fake_slack import SIGNING_SECRET, TOKEN
from slackbot.tests.running import headline, work
from slackbot.tests.slack_user import SlackUser, text_of

pytestmark = pytest.mark.processes

FOLDER = Path(__file__).resolve().parents[2] / "var/slack-emulator"
NAMES = ["Ingrid Solberg", "Maya Lindgren", "Sam Carter"]
START = """
import { createEmulator } from "emulate";
await createEmulator({ service: "slack", ...JSON.parse(process.argv[1]) });
console.log("ready");
"""


def email_of(name):
    return f"{name.split()[0].lower()}@example.com"


class Emulator:
    """As much of `FakeSlack` as a `SlackUser` needs. With no response URLs, replies go by DM."""

    def new_response_url(self):
        return ""

    def new_trigger(self):
        return client.ask("views.generateTriggerId")["trigger_id"]

    def messages_to(self, user_id):
        channel = client.ask("conversations.open", users=user_id)["channel"]["id"]
        return client.ask("conversations.history", channel=channel)["messages"]

    def user(self, name):
        user = client.ask("users.lookupByEmail", email=email_of(name))["user"]
        return SlackUser(Client(), self, user["id"], user["team_id"])


@pytest.fixture
def emulator(db, settings):
    if not (shutil.which("node") and (FOLDER / "node_modules/emulate").is_dir()):
        pytest.skip("needs Node, and the emulator that `make slack-emulator` installs")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    seed = {
        "users": [{"name": name, "email": email_of(name)} for name in ("openclose", *NAMES)],
        "tokens": [{"token": TOKEN, "user": "openclose", "scopes": list(SCOPES)}],
        "strict_scopes": True,
    }
    options = json.dumps({"port": port, "seed": {"slack": seed}})
    command = ["node", "--input-type=module", "--eval", START, options]
    with subprocess.Popen(command, cwd=FOLDER, stdout=subprocess.PIPE, text=True) as node:
        try:
            assert node.stdout.readline() == "ready\n"
            settings.SLACK_API_URL = f"http://127.0.0.1:{port}/api/"
            settings.SLACK_BOT_TOKEN, settings.SLACK_SIGNING_SECRET = TOKEN, SIGNING_SECRET
            settings.SLACK_TEAM_ID = client.ask("auth.test")["team_id"]
            yield Emulator()
        finally:
            node.kill()


def test_note_reply_review_one_message_acknowledgement(emulator, monkeypatch):
    people = [Person.objects.create(name=name, email=email_of(name)) for name in NAMES]
    programme = ProgrammeFactory(reference="PRG-0042", manager=people[1])
    ingrid, maya, sam = map(emulator.user, NAMES)
    answers, send = [], client.send
    monkeypatch.setattr(
        client, "send", lambda *a, **k: answers.append(send(*a, **k)) or answers[-1]
    )

    assert "Got it" in sam.command("note PRG-0042 TAG: SLIP UTIL 5d")["text"]
    work()
    [reply] = sam.inbox
    assert "Recorded: Utility connection +5 days; it had 2 days of float" in reply["text"]

    review_programme(programme=programme)
    work()
    # As if the worker had died before recording the post: it is found, and not sent again.
    Delivery.objects.filter(role="owner").update(
        status="sending", ts="", due_at=programme.created_at
    )
    work()
    [message] = ingrid.inbox
    assert headline(message) == "Utility connection moves the date by 3 days"
    assert (Delivery.objects.get(role="owner").ts, len(maya.inbox)) == (message["ts"], 1)

    ingrid.click(message, "I'm on it")
    assert ingrid.submit(answers[-1]["view"], text="Chasing", date=programme.today()) is None
    assert (Escalation.objects.get().answer, Escalation.objects.get().promise) == (
        "on_it",
        "Chasing",
    )
    assert "3 days past its float" in text_of(answers[-1]["view"])
