import json
from dataclasses import replace
from datetime import timedelta

import pytest

from programmes.models import Person, Programme
from programmes.tests.factories import ProgrammeFactory, allowance_plan
from reviews.actions.weekly import review_programme
from reviews.models import Change, Escalation, Note
from slackbot import jobs
from slackbot.bolt import bolt_app
from slackbot.listeners.requests import NOT_YOURS
from slackbot.tests.running import escalate, work
from slackbot.tests.slack_user import FORM, JSON, parts_of, signed, text_of

NOTE = "note PRG-0042 TAG: SLIP UTIL 1d"


@pytest.mark.parametrize(
    "headers",
    [
        lambda body: {},
        lambda body: signed(body, secret="another"),
        lambda body: signed(body, age=301),
        lambda body: signed(body + "x"),
        lambda body: signed(body) | {"X-Slack-Request-Timestamp": "soon"},
        lambda body: signed(body) | {"X-Slack-Signature": "é"},
    ],
)
def test_bad_or_stale_signature_is_refused(programme, sam, client, headers):
    sam.command("help")
    body = sam.last_request[0].replace("help", "note+PRG-0042+late")
    response = client.post("/slack/events", body, content_type=FORM, headers=headers(body))
    assert (response.status_code, Note.objects.count()) == (401, 0)


def test_with_no_secret_nothing_is_taken(slack, client, settings):
    settings.SLACK_SIGNING_SECRET = ""
    response = client.post(
        "/slack/events", "a=b", content_type=FORM, headers=signed("a=b", secret="")
    )
    assert response.status_code == 503


def test_slack_can_verify_the_address(slack, client):
    body = json.dumps({"type": "url_verification", "challenge": "abc"})
    response = client.post("/slack/events", body, content_type=JSON, headers=signed(body))
    assert response.json() == {"challenge": "abc"}


@pytest.mark.parametrize("is_set", [True, False])
def test_other_workspace_is_refused(programme, sam, settings, is_set):
    if not is_set:
        settings.SLACK_TEAM_ID = ""
    sam.command(NOTE)
    work()
    sam.team, statuses = "T0002", []
    for act in (
        lambda: sam.command(NOTE),
        lambda: sam.say("PRG-0042 late"),
        lambda: sam.click(sam.responses[0], "Undo"),
    ):
        act()
        statuses.append(sam.status)
    assert (statuses, Note.objects.count(), Change.objects.get().status) == (
        [403] * 3,
        1,
        "accepted",
    )


def test_oauth_variables_do_not_switch_the_app_off(programme, sam, monkeypatch):
    monkeypatch.setenv("SLACK_CLIENT_ID", "1.2")
    monkeypatch.setenv("SLACK_CLIENT_SECRET", "x")
    bolt_app.cache_clear()
    assert "Got it" in sam.command(NOTE)["text"]


def test_replayed_command_has_one_effect(programme, sam):
    sam.command(NOTE)
    sam.replay()
    work()
    sam.replay()
    work()
    assert (Note.objects.count(), len(sam.responses)) == (1, 1)


def test_replayed_click_does_not_undo_a_later_answer(programme, slack, ingrid):
    escalate(programme)
    work()
    ingrid.click(ingrid.inbox[0], "Not mine")
    first = ingrid.last_request
    ingrid.click(ingrid.inbox[0], "I'm on it")
    ingrid.submit(slack.views[-1], text="Mine after all", date="2027-03-02")
    ingrid.last_request = first
    ingrid.replay()
    assert Escalation.objects.get().answer == "on_it"


@pytest.mark.slow
def test_nobody_can_use_anothers_buttons_or_forms(programme, slack, ingrid, maya, sam):
    ingrid.command("note PRG-0042 TAG: SLIP UTIL 5d")
    ingrid.command("note PRG-0042 TAG: COMPLETE PRG-0042")
    work()
    review_programme(programme=programme)
    work()
    reply, proposal, escalation = ingrid.responses[0], maya.inbox[0], ingrid.inbox[0]
    ingrid.click(escalation, "I'm on it")
    ingrid.click(reply, "Correct")
    on_it, correction = slack.views
    before = list(Change.objects.values()), list(Escalation.objects.values())

    for shown, labels in [
        (reply, ["Undo", "Correct"]),
        (proposal, ["Confirm", "Reject"]),
        (escalation, ["I'm on it", "Give an update", "Not mine"]),
        (ingrid.command("mine"), ["Done", "On track", "New date"]),
    ]:
        for label in labels:
            sam.click(shown, label)
    assert [each["replace_original"] for each in sam.responses] == [False] * 10
    assert sam.submit(on_it, text="Me", date="2027-03-02") == {"text": NOT_YOURS}
    assert "Only its author" in sam.submit(correction, days=1)["kind"]
    assert (list(Change.objects.values()), list(Escalation.objects.values())) == before
    assert (len(slack.views), Note.objects.count()) == (2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("value", ["", "x", "-1", "9" * 30, "²", "999999"])
def test_value_that_names_nothing_is_refused(programme, sam, value):
    sam.command(NOTE)
    work()
    sam.click(sam.responses[0], "Undo", value=value)
    assert sam.responses[-1]["text"] == NOT_YOURS


def test_guest_may_write_only_where_they_belong(programme, join):
    guest = join("Gil Contractor", is_restricted=True)
    guest.command(NOTE)
    assert not Note.objects.exists()
    programme.members.add(guest.person)
    guest.command(NOTE)
    assert Note.objects.count() == 1


def test_guest_owner_may_answer_what_was_put_to_them(programme, slack, ingrid):
    slack.users[ingrid.id]["is_ultra_restricted"] = True
    escalate(programme)
    work()
    ingrid.say("Chasing it", thread=ingrid.inbox[0])
    assert Escalation.objects.get().answer == "updated"
    assert ingrid.command("status PRG-0042")["text"] == "I cannot find “PRG-0042”."


def test_guest_owner_may_name_the_programme_in_their_answer(programme, slack, ingrid, maya):
    slack.users[ingrid.id]["is_restricted"] = True
    ProgrammeFactory(reference="PRG-0001", manager=maya.person).members.add(ingrid.person)
    escalate(programme)
    work()
    ingrid.say("PRG-0042 chasing it", thread=ingrid.inbox[0])
    work()
    ingrid.click(ingrid.inbox[-1], "PRG-0042 Leeds Trinity")
    assert programme.notes.count() == 1


def test_member_who_becomes_a_guest_loses_the_right_within_a_day(programme, slack, sam, clock):
    sam.command(NOTE)
    slack.users[sam.id]["is_restricted"] = True
    clock.shift(timedelta(days=1))
    sam.command(NOTE)
    assert Note.objects.count() == 1


def test_taking_a_managers_name_in_slack_gives_no_rights(join, slack):
    ProgrammeFactory(reference="PRG-0042", manager=Person.objects.create(name="Maya Lindgren"))
    namesake = join("Maya Lindgren", on_file=False)
    namesake.command(NOTE)
    assert Note.objects.get().author.name == f"Maya Lindgren (Slack {namesake.id})"


def test_event_is_left_for_slack_to_repeat_if_its_writer_is_unknown(programme, slack, sam):
    slack.fail("users.info", "500")
    sam.say("PRG-0042 late")
    assert sam.status == 500
    sam.replay()
    assert (sam.status, Note.objects.count()) == (200, 1)


def test_leaver_is_refused(programme, sam):
    Person.objects.filter(pk=sam.person.pk).update(is_active=False)
    assert "as having left" in sam.command(NOTE)["text"]


def test_confidential_programme_is_as_if_it_did_not_exist(slack, ingrid, maya):
    ProgrammeFactory(reference="PRG-0001", store="York", manager=maya.person)
    secret = ProgrammeFactory(
        reference="PRG-0042",
        store="Leeds Trinity",
        manager=maya.person,
        confidential=True,
        slack_channel="C42",
    )
    secret_id = secret.pk
    ingrid.command("")
    form = slack.views[-1]

    def everything_seen():
        seen = [
            ingrid.command(text, channel="C42")["text"]
            for text in (NOTE, "note Leeds: late", "note late", "status PRG-0042", "status Leeds")
        ]
        seen += [text_of(ingrid.command(text, channel="C42")) for text in ("status", "mine")]
        seen += [text_of(ingrid.open_home()), ingrid.search(form, "programme", "")]
        tampered = form | {"private_metadata": json.dumps({"programme": secret_id})}
        seen += [ingrid.search(tampered, "task", "")]
        return [*seen, ingrid.submit(form, programme=secret_id, text="late")]

    with_it = everything_seen()
    secret.delete()
    assert with_it == everything_seen()
    assert ("York" in str(with_it), "Trinity" in str(with_it)) == (True, False)


def test_removed_member_can_no_longer_act_or_be_answered(programme, sam):
    Programme.objects.update(confidential=True)
    programme.members.add(sam.person)
    sam.command(NOTE)
    work()
    sam.command(NOTE)
    programme.members.clear()
    work()
    sam.click(sam.responses[0], "Undo")
    assert [each["text"] for each in sam.responses[1:]] == [NOT_YOURS]


@pytest.mark.parametrize("text", ["<!channel> <@U1> <http://x|y> @here", "<&>" * 160])
def test_users_text_stays_text_and_within_the_limits(slack, ingrid, maya, text):
    plan = allowance_plan()
    plan = replace(plan, tasks=tuple(replace(task, name=text) for task in plan.tasks))
    programme = ProgrammeFactory(
        reference="PRG-0042", store=text[:300], manager=maya.person, plan=plan
    )
    Person.objects.filter(pk=ingrid.person.pk).update(name=text[:200])
    typed = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    seen = [
        ingrid.command(f"note PRG-0042 TAG: SLIP UTIL 5d {typed}"),
        ingrid.command(f"note about {typed}"),
    ]
    work()
    review_programme(programme=programme)
    jobs.deliver()
    ingrid.click(ingrid.inbox[0], "I'm on it")
    ingrid.submit(slack.views[-1], text=text, date="2027-03-02")
    ingrid.click(ingrid.inbox[0], "Give an update")
    seen += [ingrid.command(each) for each in ("mine", "status", "status PRG-0042")]
    seen += [ingrid.open_home(), ingrid.responses, ingrid.inbox, maya.inbox, slack.views]

    assert (len(ingrid.responses), len(maya.inbox), len(slack.views)) == (2, 2, 2)
    assert (typed[:30] in text_of(seen), "<" in text_of(seen)) == (True, False)
    assert {part["verbatim"] for part in parts_of(seen) if part.get("type") == "mrkdwn"} == {True}
