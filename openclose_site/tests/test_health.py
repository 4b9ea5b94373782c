import json
import logging
import os
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command
from django.db.migrations.recorder import MigrationRecorder
from django_q.models import Schedule

from openclose_site.demo.running import fresh_login
from openclose_site.health.checks import findings
from openclose_site.health.jobs import beat
from openclose_site.logs import Formatter
from programmes.tests.factories import PersonFactory, ProgrammeFactory
from reviews import jobs
from reviews.actions.notes import post_note, read_note
from reviews.actions.weekly import run_review
from reviews.reader import pretrained
from reviews.tests.recording import record
from slackbot import pulse
from slackbot.models import Draft

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def failing():
    return [name for name, finding in findings() if finding.status == "failed"]


def wait(clock, **time):
    clock.shift(timedelta(**time))
    beat()


@pytest.fixture
def monitor(settings):
    """The paths that an outside monitor has been asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings.HEARTBEAT_URL = f"http://127.0.0.1:{server.server_port}/beat"
        yield paths
        server.shutdown()


def test_liveness_needs_no_database(client, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert client.get("/healthz").json() == {"status": "ok"}


def test_readiness_follows_the_worker_s_heartbeat(client, clock):
    assert client.get("/readyz").status_code == 503
    beat()
    assert client.get("/readyz").status_code == 200
    clock.shift(timedelta(minutes=11))
    assert client.get("/readyz").json()["checks"]["worker"] == "failed"


def test_a_deleted_schedule_is_noticed():
    beat()
    Schedule.objects.filter(name="Weekly review").delete()
    assert failing() == ["worker"]


def test_nothing_passes_while_migrations_wait():
    beat()
    MigrationRecorder.Migration.objects.filter(app="sessions").delete()
    assert [name for name, finding in findings() if finding.status != "failed"] == ["database"]


def test_a_review_is_overdue_an_hour_after_it_fell_due_and_only_doctor_names_it(client, clock):
    programme = ProgrammeFactory(review_weekday=1)
    wait(clock, hours=21, minutes=30)
    assert failing() == []
    wait(clock, hours=1)
    out = StringIO()

    with pytest.raises(CommandError, match="Not working: reviews"):
        call_command("doctor", "--json", stdout=out)

    (row,) = [
        row for row in map(json.loads, out.getvalue().splitlines()) if row["status"] == "failed"
    ]
    assert programme.reference in row["detail"]
    assert "`review`" in row["fix"]
    ready = client.get("/readyz")
    assert (ready.json()["checks"]["reviews"], programme.reference in ready.text) == (
        "failed",
        False,
    )


def test_a_note_left_unread_is_noticed(clock):
    post_note(programme=ProgrammeFactory(on_schedule=False), text="Late", author=None, source="web")
    wait(clock, minutes=31)
    assert failing() == ["notes"]


def test_an_old_message_fails_only_once_slack_is_set_up(clock, settings):
    record(ProgrammeFactory(), "slip", "UTIL", 3)
    run_review()
    wait(clock, minutes=31)
    assert failing() == []

    settings.SLACK_BOT_TOKEN = "xoxb-test"

    assert failing() == ["outbox", "slack"]


def test_a_note_left_with_no_programme_is_counted_but_not_quoted(clock, settings):
    settings.SLACK_BOT_TOKEN = settings.SLACK_SIGNING_SECRET = "set"
    Draft.objects.create(author=PersonFactory(), text="We shut in May", request_key="1")
    assert dict(findings())["slack"].status == "ok"

    clock.shift(timedelta(days=5))

    found = dict(findings())["slack"]
    assert (found.status, found.detail) == (
        "warning",
        "No programme has been chosen for 1 note in over four days.",
    )


@pytest.mark.parametrize("signing_secret", ["", "set"])
def test_socket_mode_needs_a_process_that_is_connected(client, clock, settings, signing_secret):
    settings.SLACK_BOT_TOKEN = settings.SLACK_APP_TOKEN = "set"
    settings.SLACK_SIGNING_SECRET = signing_secret
    connections, seen, stopping = [False, True, False, True], [], threading.Event()

    def wait_a_minute(seconds):
        seen.append(client.get("/readyz").json()["checks"]["slack"])
        if connections:
            clock.shift(timedelta(minutes=1))
        else:
            stopping.set()

    stopping.wait = wait_a_minute
    with patch.object(pulse, "close_old_connections"):  # It would end the test's transaction.
        pulse.beat_until(stopping, is_connected=lambda: connections.pop(0))

    assert seen == ["failed", "ok", "failed", "ok"]
    assert "`slack_socket`" in dict(findings())["slack"].fix


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([], "There is no sentence model in"),
        (["encoder-0123456789ab.onnx", "vocab.txt"], "was built for another release"),
        ([pretrained.built_file(Path()).name, "vocab.txt"], "its checksum differs"),
    ],
)
def test_an_unusable_sentence_model_is_noticed(client, settings, tmp_path, files, cause):
    settings.READER_MODEL_DIR = tmp_path
    home = pretrained.built_file(tmp_path).parent
    home.mkdir()
    for name in files:
        (home / name).write_text("wrong")

    assert cause in dict(findings())["reader"].detail
    assert client.get("/readyz").json()["checks"]["reader"] == "warning"


@pytest.mark.parametrize("kept", [0, 2, 1000, -1])
def test_a_sentence_model_that_is_cut_short_is_noticed_and_notes_are_still_read(
    settings, tmp_path, monkeypatch, kept
):
    settings.READER_MODEL_DIR = tmp_path
    built = pretrained.built_file(tmp_path)
    built.parent.mkdir()
    built.with_name(pretrained.VOCABULARY).touch()
    monkeypatch.setattr(pretrained, "read_file", lambda *arguments: b"[UNK]\n[CLS]\n[SEP]\n")
    built.write_bytes(pretrained.GRAPH.read_bytes()[:kept])
    note = post_note(programme=ProgrammeFactory(), text="UTIL is late", author=None, source="web")

    assert f"{built} is cut short" in dict(findings())["reader"].detail
    assert read_note(note_id=note.pk).reader == "builtin-1-basic"


def test_a_process_that_started_before_the_sentence_model_came_is_noticed(
    settings, tmp_path, monkeypatch
):
    settings.READER_MODEL_DIR = tmp_path
    note = post_note(programme=ProgrammeFactory(), text="UTIL is late", author=None, source="web")
    read_note(note_id=note.pk)
    built = pretrained.built_file(tmp_path)
    built.parent.mkdir()
    for file in (built, built.with_name(pretrained.VOCABULARY)):
        file.write_bytes(pretrained.GRAPH.read_bytes())
    monkeypatch.setattr(pretrained, "read_file", lambda *arguments: b"")

    def status_if_built(seconds_ago):
        os.utime(built, (0, time.time() - seconds_ago))
        return dict(findings())["reader"].status

    assert (status_if_built(-60), status_if_built(60)) == ("ok", "warning")


def test_a_model_with_no_name_is_noticed(settings):
    beat()
    settings.LLM_PROVIDER = "openai"
    assert failing() == ["model"]


def test_the_monitor_is_pinged_only_when_the_run_is_complete(monitor):
    good, broken = ProgrammeFactory.create_batch(2)
    calendar = broken.baselines.get().calendar
    broken.baselines.update(calendar="corrupt")
    jobs.queue_due_reviews()
    jobs.review_batch([good.pk, broken.pk], good.today())
    assert monitor == []

    broken.baselines.update(calendar=calendar)
    call_command("review", stdout=StringIO())

    assert monitor == ["/beat"]


def test_a_log_line_carries_its_programme_and_run_and_no_secret(caplog):
    programme = ProgrammeFactory()
    programme.baselines.update(calendar="xoxb-secret")
    with caplog.at_level(logging.ERROR):
        run_review()

    line = Formatter(as_json=True, secrets=["xoxb-secret", ""]).format(caplog.records[0])

    fields = json.loads(line)
    assert (fields["programme"], fields["run"]) == (programme.reference, "2027-03-01")
    assert "[secret]" in fields["traceback"]
    assert "xoxb" not in line


def test_the_demo_s_login_does_not_work_in_production(settings, rf):
    login = {"username": "demo", "password": fresh_login()}
    assert authenticate(rf.post("/"), **login)
    settings.PRODUCTION = True
    assert authenticate(rf.post("/"), **login) is None
