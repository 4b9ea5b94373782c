"""Slack delivery by real processes that overlap or are killed, on whichever database is set."""

import base64
import hashlib
import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from openclose_site.tests.installation import installation, wait_until
from slackbot.tests.fake_slack import APP_TOKEN, TEAM, FakeSlack

pytestmark = pytest.mark.processes

SLIPPED = """
from programmes.models import Person
from programmes.tests.factories import ProgrammeFactory
from reviews.actions.weekly import review_programme
from reviews.tests.recording import record

for _ in range({count}):
    programme = ProgrammeFactory(manager=Person.objects.get(name="Maya"), on_schedule=False)
    record(programme, "slip", "UTIL", 5)
    review_programme(programme=programme)
"""
IS_LISTENING = "from slackbot.pulse import is_listening; print(is_listening())"
# RFC 6455 has every server hash the client's key with this.
WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


@pytest.fixture(scope="module")
def workspace():
    with FakeSlack() as slack:
        slack.owner = slack.add_user("Ingrid Solberg", "ingrid@example.com")
        slack.manager = slack.add_user("Maya", "maya@example.com")
        yield slack


@pytest.fixture
def slack(workspace):
    for messages in workspace.conversations.values():
        messages.clear()
    return workspace


@pytest.fixture(scope="module")
def site(tmp_path_factory, workspace):
    folder = tmp_path_factory.mktemp("site")
    people = folder / "people.csv"
    people.write_text("Name,Email\nIngrid Solberg,ingrid@example.com\nMaya,maya@example.com\n")
    with installation(folder) as site:
        site.environment |= workspace.environment() | {"SLACK_POST_GAP_SECONDS": "0"}
        site.run("migrate")
        site.run("import_people", people)
        yield site


def test_reference_extract_sends_its_owner_one_message(site, slack, shared, tmp_path):
    owner = slack.add_user("Rosalind Chu", "rosalind@example.com")
    (tmp_path / "people.csv").write_text("Name,Email\nRosalind Chu,rosalind@example.com\n")
    site.run("import_people", tmp_path / "people.csv")
    site.run("import_extracts", "--notify", shared / "extracts/reference-PRG-0001-W1.txt")
    for _ in range(2):
        site.run("slack_deliver")
    [message] = slack.messages_to(owner)
    assert message["text"].startswith("PRG-0001 ")
    assert "moves the date by 5 days" in message["text"]


def test_two_workers_at_once_send_each_message_once(site, slack):
    site.python(SLIPPED.format(count=12))
    # Whichever posts first is held there until the other is at work too.
    slack.hanging.clear()
    slack.release.clear()
    slack.fail("chat.postMessage", "hang_after")
    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(site.run, "slack_deliver", check=False) for _ in range(2)]
        wait_until(lambda: len(slack.messages_to(slack.owner)) > 1)
        slack.release.set()
    assert ["Sent:" in worker.result().stdout for worker in workers] == [True, True]
    site.run("slack_deliver")
    for person in (slack.owner, slack.manager):
        references = [each["text"].split()[0] for each in slack.messages_to(person)]
        assert (len(references), len(set(references))) == (12, 12)


def test_worker_killed_between_sending_and_recording_repeats_nothing(site, slack, monkeypatch):
    site.python(SLIPPED.format(count=1).replace("(manager", "(reference='KILLED-1', manager"))
    monkeypatch.setitem(site.environment, "SLACK_TIMEOUT_SECONDS", "2")
    slack.hanging.clear()
    slack.release.clear()
    slack.fail("chat.postMessage", "hang_after")
    with site.running("slack_deliver") as worker:
        assert slack.hanging.wait(120)
        worker.kill()
    slack.release.set()
    slack.calls.clear()

    wait_until(lambda: site.run("slack_deliver", check=False).returncode == 0)
    assert "conversations.history" in slack.calls
    assert [len(slack.messages_to(person)) for person in (slack.owner, slack.manager)] == [1, 1]


def test_socket_mode_answers_a_command_and_stops_cleanly(site, slack, monkeypatch):
    monkeypatch.setitem(site.environment, "SLACK_APP_TOKEN", APP_TOKEN)
    monkeypatch.delitem(site.environment, "SLACK_SIGNING_SECRET")
    payload = {"command": "/openclose", "text": "help", "user_id": slack.owner, "team_id": TEAM}
    envelope = {"type": "slash_commands", "envelope_id": "E1", "payload": payload}
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        slack.socket_url = f"ws://127.0.0.1:{server.getsockname()[1]}/link?ticket=1"
        with site.running("slack_socket") as listener, server.accept()[0] as connection:
            answer = exchange(connection, envelope)
            wait_until(lambda: site.python(IS_LISTENING) == "True")
    assert site.python(IS_LISTENING) == "False"
    assert (answer["envelope_id"], listener.returncode) == ("E1", 0)
    assert "/openclose note PRG-0042" in answer["payload"]["text"]


def exchange(connection, envelope):
    """Be a WebSocket server for one message each way."""
    connection.settimeout(60)
    stream = connection.makefile("rb")
    request = b"".join(iter(stream.readline, b"\r\n"))
    key = re.search(rb"Sec-WebSocket-Key: (\S+)", request, re.IGNORECASE)[1]
    accept = base64.b64encode(hashlib.sha1(key + WEBSOCKET_GUID).digest())
    sent = json.dumps(envelope).encode().ljust(126)
    connection.sendall(b"HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: " + accept + b"\r\n\r\n")
    connection.sendall(b"\x81\x7e" + len(sent).to_bytes(2) + sent)
    while True:
        kind, length = stream.read(2)
        length = int.from_bytes(stream.read(2)) if length & 127 == 126 else length & 127
        mask, masked = stream.read(4), stream.read(length)
        if kind == 0x81:
            return json.loads(bytes(byte ^ mask[at % 4] for at, byte in enumerate(masked)))
