"""The database really goes away, in the middle of a request from the API or from Slack."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import close_old_connections, connection
from django.test import Client

from openclose_site.api import idempotency
from openclose_site.tests.api.calling import Caller, slip
from programmes import roles
from programmes.tests.factories import ProgrammeFactory
from reviews.models import Change, Note, Reading
from reviews.tests.extract_text import extract_text
from slackbot import client, outages
from slackbot.tests.slack_user import SlackUser

pytestmark = [pytest.mark.postgres, pytest.mark.processes]

EXTRACT = extract_text("TAG: SLIP UTIL 3d").encode()
# Each kind of write: how it is sent, and what it stores.
WRITES = {
    "note": (lambda c: c.post("programmes/P1/notes", {"text": "TAG: SLIP UTIL 3d"}, "k"), Note),
    "change": (lambda c: c.post("programmes/P1/changes", slip(), "k"), Change),
    "review": (lambda c: c.post("reviews", key="k"), Reading),
    "extract": (lambda c: c.upload(SimpleUploadedFile("week.txt", EXTRACT), "k"), Reading),
}


def crashing_at(postgres, statement):
    def run(execute, sql, *rest):
        if sql.startswith(statement):
            postgres.stop("immediate")
        return execute(sql, *rest)

    return connection.execute_wrapper(run)


@pytest.mark.parametrize("is_stored", [False, True], ids=["before the write", "after it"])
@pytest.mark.parametrize("kind", WRITES)
def test_a_retry_after_a_restart_is_answered_and_counts_once(
    rehearsal, postgres, monkeypatch, kind, is_stored
):
    monkeypatch.setattr(idempotency, "ABANDONED_AFTER", timedelta(0))
    send, model = WRITES[kind]
    caller = Caller(roles.ADMINISTRATOR)
    ProgrammeFactory(reference="P1")
    answer, write = 'UPDATE "openclose_site_idempotency', f'INSERT INTO "{model._meta.db_table}"'

    with crashing_at(postgres, answer if is_stored else write):
        cut_short = send(caller)
    close_old_connections()
    while_away = send(caller)
    postgres.start()
    close_old_connections()
    retried, again = send(caller), send(caller)

    for each in (cut_short, while_away):
        assert (each.status_code, each["Retry-After"]) == (503, "5")
        assert each.json()["error"]["code"] == "unavailable"
    is_created = kind != "review" and not (kind == "extract" and is_stored)
    assert (retried.status_code, again.content) == (201 if is_created else 200, retried.content)
    assert model.objects.count() == 1


def test_a_slash_command_that_is_cut_short_or_comes_later_is_given_back(
    rehearsal, postgres, settings, monkeypatch
):
    monkeypatch.setattr(outages, "ACK_SECONDS", 600)
    rehearsal.start_at(datetime.now(UTC) + timedelta(hours=1))
    client._identity.cache_clear()
    for name, value in rehearsal.slack.environment().items():
        setattr(settings, name, value)
    ProgrammeFactory(reference="P1")
    sam = SlackUser(Client(), rehearsal.slack, rehearsal.slack.add_user("Sam", "sam@example.com"))
    sam.command("help")

    with crashing_at(postgres, 'INSERT INTO "django_q_ormq"'):
        cut_short = sam.command("note P1 meter late")
    close_old_connections()
    while_away = sam.command("note P1 meter late")
    postgres.start()
    close_old_connections()

    told = f"{outages.NOT_SAVED} The words were:\n```/openclose note P1 meter late```"
    assert (cut_short["text"], while_away["text"], Note.objects.count()) == (told, told, 0)
    assert sam.command("note P1 meter late")["text"].startswith("Got it.")
