"""Enterprise Grid colleagues, Slack Connect outsiders, and events that come late."""

import json
from datetime import date, timedelta
from urllib.parse import urlencode

import pytest
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from programmes.models import Person, Programme
from reviews.models import Change, Escalation, Note
from slackbot import accounts, jobs
from slackbot.tests.fake_slack import ORGANISATION, TEAM
from slackbot.tests.running import delivery_to, escalate, work
from slackbot.tests.slack_user import APP, JSON, SlackUser, ts_of

NOTE = "note PRG-0042 TAG: SLIP UTIL 1d"
SISTER, THEIRS = "T0002", "T0900"
COLLEAGUE = {"team_id": SISTER, "enterprise_user": {"enterprise_id": ORGANISATION}}
OUTSIDERS = [
    {"team_id": THEIRS},
    {"team_id": THEIRS, "is_stranger": False, "is_restricted": True},
    {"team_id": THEIRS, "enterprise_user": {"enterprise_id": "E0900"}},
    {"is_stranger": True},
]


class FromElsewhere(SlackUser):
    """Their requests are for our installation, and name their own workspace as Slack's do."""

    def command(self, text, channel="C0000"):
        fields = {"command": "/openclose", "text": text, "channel_id": channel, "user_id": self.id}
        place = {"team_id": self.team, "enterprise_id": self.slack.organisation}
        self._send(urlencode(fields | place | self._handles()))
        return self.answer

    def event(self, event, **envelope):
        ours = {"team_id": TEAM, "enterprise_id": self.slack.organisation or None}
        body = {
            "type": "event_callback",
            "team_id": self.team,
            "is_ext_shared_channel": self.team == THEIRS,
            "authorizations": [ours | {"user_id": "UBOT", "is_bot": True}],
            "event": {"user": self.id, "team": self.team, "user_team": self.team} | event,
        }
        self._send(json.dumps(body | envelope), JSON)

    def _interact(self, kind, **fields):
        organisation = self.slack.organisation and {"id": self.slack.organisation}
        place = {"team": {"id": TEAM}, "enterprise": organisation or None}
        super()._interact(kind, **place | fields)


@pytest.fixture
def grid(slack):
    slack.organisation = ORGANISATION


@pytest.fixture(params=["", ORGANISATION])
def any_plan(request, slack):
    slack.organisation = request.param


@pytest.fixture
def arrive(slack):
    def arrived(user, email="new@example.com"):
        user_id = slack.add_user("Noor Haddad", email, **user)
        return FromElsewhere(Client(), slack, user_id, user.get("team_id", TEAM))

    return arrived


@pytest.fixture
def channel(programme, slack):
    Programme.objects.update(slack_channel=(channel := slack.add_channel()))
    return channel


@pytest.mark.parametrize("is_enterprise_install", [False, True])
def test_colleague_from_another_workspace_is_a_member(
    grid, channel, slack, arrive, settings, is_enterprise_install
):
    slack.is_enterprise_install, settings.SLACK_TEAM_ID = is_enterprise_install, ""
    noor = arrive(COLLEAGUE)
    noor.command(NOTE)
    work()
    noor.click(noor.responses[0], "Undo")
    noor.say("PRG-0042 all quiet")
    noor.say_in(channel, f"{APP} nothing new")
    assert [note.author.name for note in Note.objects.all()] == ["Noor Haddad"] * 3
    assert Change.objects.get().status == "voided"


def test_guest_of_another_workspace_is_a_guest(grid, programme, arrive):
    noor = arrive(COLLEAGUE | {"is_restricted": True})
    noor.command(NOTE)
    assert Note.objects.count() == 0
    programme.members.add(Person.objects.get(slack_id=noor.id))
    noor.command(NOTE)
    assert Note.objects.count() == 1


def test_colleague_from_another_workspace_is_messaged(grid, programme, slack, ingrid):
    slack.users[ingrid.id] |= COLLEAGUE
    escalate(programme)
    work()
    assert len(ingrid.inbox) == 1


@pytest.mark.slow
@pytest.mark.parametrize("user", OUTSIDERS)
def test_outsider_with_the_managers_email_can_do_nothing(
    any_plan, channel, slack, sam, maya, arrive, user
):
    sam.command(NOTE)
    work()
    outsider, people = arrive(user, maya.person.email), list(Person.objects.values())
    outsider.command(NOTE)
    outsider.click(sam.responses[0], "Undo")
    outsider.send_to_app({"text": "PRG-0042 late", "ts": ts_of()})
    outsider.say_in(channel, f"{APP} late")
    assert (outsider.status, outsider.inbox) == (200, [])
    outsider.say("PRG-0042 late")
    assert (Note.objects.count(), Change.objects.get().status) == (1, "accepted")
    assert list(Person.objects.values()) == people


def test_outsider_is_known_though_the_request_names_only_our_workspace(any_plan, channel, arrive):
    outsider = arrive({"team_id": THEIRS})
    outsider.team = TEAM
    assert outsider.command(NOTE)["text"] == accounts.NOT_FOR_THEM
    outsider.say_in(channel, f"{APP} late")
    assert (outsider.status, Note.objects.count()) == (200, 0)


def test_in_a_grid_a_user_with_no_workspace_is_refused(grid, programme, arrive):
    assert arrive({"team_id": None}).command(NOTE)["text"] == accounts.NOT_FOR_THEM


@pytest.mark.slow
@pytest.mark.parametrize("method", ["users.info", "auth.test"])
def test_id_on_file_gives_nothing_while_slack_cannot_be_asked(
    grid, programme, slack, maya, arrive, method
):
    outsider = arrive({"team_id": THEIRS})
    outsider.team = TEAM
    Person.objects.filter(pk=maya.person.pk).update(slack_id=outsider.id)
    slack.fail(method, "500")
    assert "nothing was saved" in outsider.command(NOTE)["text"]
    assert Note.objects.count() == 0


@pytest.mark.slow
def test_what_slack_last_said_stands_while_it_cannot_be_asked(programme, slack, sam, clock):
    def writes_in_an_outage():
        clock.shift(timedelta(days=2))
        slack.fail("users.info", "500")
        return sam.command(NOTE)["text"].startswith("Got it")

    sam.command("help")
    assert writes_in_an_outage()
    slack.users[sam.id]["team_id"] = THEIRS
    sam.command("help")
    assert not writes_in_an_outage()


@pytest.mark.slow
@pytest.mark.parametrize("is_typed_in", [False, True])
def test_outsiders_account_is_nobodys_address(any_plan, programme, slack, ingrid, is_typed_in):
    slack.users[ingrid.id]["team_id"] = THEIRS
    slack_id = ingrid.id if is_typed_in else ""
    Person.objects.filter(pk=ingrid.person.pk).update(slack_id=slack_id)
    escalate(programme)
    work()
    ingrid.person.refresh_from_db()
    assert (ingrid.inbox, ingrid.person.slack_id) == ([], slack_id)
    assert accounts.problem_of(ingrid.person) == accounts.OUTSIDE
    assert delivery_to(ingrid).reason == f"It did not reach Ingrid Solberg: {accounts.OUTSIDE}."


@pytest.mark.slow
def test_check_names_the_organisation(grid, capsys):
    call_command("slack_check")
    said = capsys.readouterr().out.splitlines()
    assert said[1] == "People of every workspace in E0001 count as colleagues."


@pytest.mark.slow
def test_late_event_is_dated_when_it_was_written_and_taken_once(programme, sam, clock):
    written = ts_of(timezone.now())
    clock.shift(timedelta(hours=20))
    sam.say("PRG-0042 TAG: SLIP UTIL 1d", ts=written)
    work()
    clock.shift(timedelta(hours=3))
    jobs.keep_house()
    sam.replay()
    work()
    assert (Change.objects.get().reported_date, len(sam.inbox)) == (date(2027, 3, 1), 1)


@pytest.mark.slow
def test_late_event_does_not_answer_what_was_sent_meanwhile(programme, ingrid, clock):
    written = ts_of(timezone.now())
    clock.shift(timedelta(hours=2))
    escalate(programme)
    work()
    clock.shift(timedelta(hours=2))
    ingrid.say("PRG-0042 the skip has been collected", ts=written)
    assert Escalation.objects.get().answer == ""
    ingrid.say("PRG-0042 chasing the supplier")
    assert Escalation.objects.get().answer == "updated"
