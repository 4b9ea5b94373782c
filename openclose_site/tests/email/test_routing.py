"""Slack and email together, and what staff are told with either, both or neither."""

from datetime import timedelta

import pytest
from django.utils import timezone

from openclose_site.email.channel import EmailChannel
from openclose_site.health.checks import findings
from openclose_site.pages.attention import attention_for
from openclose_site.tests.email.running import last_to, send
from programmes.models import Person, Programme
from programmes.tests.factories import ProgrammeFactory, UserFactory
from reviews import jobs
from reviews.messaging import outbox
from reviews.models import Delivery, Outbox
from reviews.tests.recording import record
from slackbot import accounts
from slackbot.queries import unreachable_people, why_unreachable
from slackbot.tests.running import escalate

REFUSED = "the mail server refused their address"
UNKNOWN = "550 5.1.1 User unknown"


def join(slack, person):
    return slack.add_user(person.name, person.email)


def change(person, **fields):
    Person.objects.filter(pk=person.pk).update(**fields)
    person.refresh_from_db()


def unreachable():
    """Of those who were given an email."""
    people = unreachable_people(Programme.objects.all()).exclude(email="")
    return {person.name: why_unreachable(person) for person in people}


@pytest.mark.parametrize(
    ("in_slack", "prefers_email", "medium"),
    [(True, False, "slack"), (True, True, "email"), (False, False, "email")],
)
def test_one_channel_is_used(smtp, slack, programme, ingrid, in_slack, prefers_email, medium):
    user = join(slack, ingrid) if in_slack else None
    change(ingrid, prefers_email=prefers_email)
    escalate(programme)
    send()
    send()
    counts = {"slack": len(slack.messages_to(user)) if user else 0}
    counts["email"] = len(smtp.to(ingrid.email))
    assert counts == {"slack": 0, "email": 0, medium: 1}
    assert (last_to(ingrid).status, last_to(ingrid).medium) == ("sent", medium)


def test_a_post_that_slack_refuses_goes_by_email(smtp, slack, programme, ingrid):
    join(slack, ingrid)
    slack.fail("chat.postMessage", "user_disabled")
    escalate(programme)
    send()
    delivery = last_to(ingrid)
    assert (len(smtp.to(ingrid.email)), delivery.conversation, delivery.ts) == (1, "", "")


def test_a_refused_email_goes_by_slack_and_is_not_tried_first_again(smtp, slack, programme, ingrid):
    user = join(slack, ingrid)
    change(ingrid, prefers_email=True)
    smtp.fail("RCPT", UNKNOWN)
    escalate(programme)
    send()
    ingrid.refresh_from_db()
    assert (EmailChannel().problem_with(ingrid), unreachable()) == (REFUSED, {})

    escalate(ProgrammeFactory())
    send()

    assert (len(slack.messages_to(user)), smtp.to(ingrid.email)) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize("prefers_email", [False, True])
def test_someone_whom_both_refuse_is_listed_until_their_address_is_mended(
    smtp, slack, programme, ingrid, prefers_email
):
    change(ingrid, prefers_email=prefers_email)
    smtp.refused[ingrid.email] = UNKNOWN
    escalate(programme)
    send()
    assert last_to(ingrid).status == "failed"
    assert unreachable() == {ingrid.name: f"{accounts.problem_of(ingrid)}, and {REFUSED}"}

    change(ingrid, email="ingrid@mended.example")
    jobs.deliver()

    assert (len(smtp.to(ingrid.email)), unreachable()) == (1, {})


def test_an_address_that_takes_mail_again_is_no_longer_listed(smtp, programme, ingrid):
    smtp.fail("RCPT", UNKNOWN)
    escalate(programme)
    send()
    assert unreachable() == {ingrid.name: REFUSED}
    escalate(ProgrammeFactory())
    send()
    assert unreachable() == {}


def test_a_refusal_by_slack_alone_says_nothing_of_email(smtp, slack, programme, ingrid, settings):
    settings.EMAIL_HOST = ""
    escalate(programme)
    send()
    assert set(unreachable()) == {"Ingrid Solberg", "Maya Lindgren"}
    settings.EMAIL_HOST = "127.0.0.1"
    assert (unreachable(), EmailChannel().problem_with(ingrid)) == ({}, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"email": "", "slack_id": "U1"}, "no email is on file"),
        ({"is_active": False}, "they have left"),
        ({"email": "a@b.example\nBcc: c@d.example"}, "their email is not a valid address"),
        ({"email": "a@b.example, c@d.example"}, "their email is not a valid address"),
        ({"email": "zoë@b.example"}, "their email is not a valid address"),
    ],
)
def test_someone_who_cannot_be_emailed_is_passed_over(smtp, programme, ingrid, maya, fields, why):
    escalate(programme)
    change(ingrid, **fields)
    send()
    assert [recipients for recipients, _ in smtp.received] == [[maya.email]]
    assert ingrid in unreachable_people(Programme.objects.all())
    assert why_unreachable(ingrid) == why


@pytest.mark.slow
@pytest.mark.parametrize("hindrance", ["held", "paused", "down"])
def test_email_goes_on_without_slack(smtp, slack, programme, ingrid, maya, hindrance):
    join(slack, ingrid)
    change(maya, prefers_email=True)
    for each in (programme, *ProgrammeFactory.create_batch(3, manager=maya)):
        escalate(each)
    if hindrance == "paused":
        Outbox.record("slack", paused_until_at=timezone.now() + timedelta(minutes=5))
    else:
        slack.fail("users.lookupByEmail", *["token_revoked" if hindrance == "held" else "drop"] * 9)
    send()
    assert (len(smtp.to(maya.email)), smtp.to(ingrid.email)) == (4, [])
    assert set(ingrid.deliveries.values_list("status", flat=True)) == {"waiting"}
    holds = [bool(Outbox.load(medium).hold_reason) for medium in ("slack", "email")]
    assert holds == [hindrance == "held", False]


def test_slack_goes_on_while_email_is_held(smtp, slack, programme, ingrid, maya):
    user = join(slack, maya)
    smtp.fail("MAIL", "550 Not yours")
    for each in (programme, ProgrammeFactory(manager=maya)):
        escalate(each)
    send()
    assert (len(slack.messages_to(user)), smtp.received) == (2, [])
    found = dict(findings())
    assert (found["slack"].status, found["email"].status) == ("ok", "failed")


def test_choosing_email_frees_what_waits_for_a_held_slack(smtp, slack, programme, ingrid, maya):
    slack.fail("users.lookupByEmail", *["token_revoked"] * 9)
    escalate(programme)
    send()
    change(maya, prefers_email=True)
    send()
    assert (len(smtp.to(maya.email)), last_to(ingrid).status) == (1, "waiting")


def test_a_post_that_may_have_reached_slack_is_not_emailed(smtp, slack, programme, ingrid, clock):
    user = join(slack, ingrid)
    slack.fail("chat.postMessage", "drop")
    escalate(programme)
    send()
    change(ingrid, prefers_email=True)
    send(clock, minutes=5)
    assert (len(slack.messages_to(user)), smtp.to(ingrid.email)) == (1, [])


def test_a_follow_up_by_another_channel_starts_afresh(smtp, slack, programme, ingrid, clock):
    user = join(slack, ingrid)
    escalate(programme)
    send()
    change(ingrid, prefers_email=True)
    clock.shift(timedelta(days=7))
    escalate(programme, days=9)
    send()
    change(ingrid, prefers_email=False)
    clock.shift(timedelta(days=7))
    escalate(programme, days=20)
    send()
    assert [message["In-Reply-To"] for message in smtp.to(ingrid.email)] == [None]
    assert [each.get("thread_ts") for each in slack.messages_to(user)] == [None, None]


def test_a_new_link_goes_only_by_email(smtp, slack, ingrid):
    user = join(slack, ingrid)
    Delivery.objects.create(key="link", kind="link", person=ingrid)
    outbox.deliver()
    assert (len(smtp.to(ingrid.email)), slack.messages_to(user)) == (1, [])


def test_with_no_slack_a_channel_s_copy_is_dropped_quietly(smtp, programme):
    Programme.objects.update(slack_channel="C1")
    record(programme, "slip", "UTIL", 5)
    escalate(programme)
    send()
    assert Delivery.objects.get(channel="C1").status == "withdrawn"
    assert dict(findings())["outbox"].status == "ok"
    assert attention() == []


def attention():
    user = UserFactory(is_superuser=True)
    return [item.text for item in attention_for(user, Programme.objects.all(), [], most=9).items]


def test_a_hold_on_slack_is_not_blamed_for_an_email(smtp, slack, programme, ingrid, maya):
    for person in (ingrid, maya):
        change(person, prefers_email=True)
    smtp.refused[ingrid.email] = "450 Later"
    for each in (programme, ProgrammeFactory(manager=maya)):
        escalate(each)
    send()
    Outbox.record("slack", hold_reason="Slack messages are held.")
    text = (
        "Ingrid Solberg has not been told about Utility connection. "
        "It will be tried again: the mail server asked to try later (450 Later)."
    )
    assert attention() == [text, text]


@pytest.mark.parametrize(
    ("has_slack", "has_email", "status"),
    [(True, True, "ok"), (True, False, "ok"), (False, True, "ok"), (False, False, "warning")],
)
def test_either_channel_satisfies_the_doctor(
    smtp, slack, settings, client, has_slack, has_email, status
):
    settings.SLACK_BOT_TOKEN *= has_slack
    settings.EMAIL_HOST *= has_email
    checks = client.get("/readyz").json()["checks"]
    assert (checks["slack"], checks["email"]) == (status, status)


def test_the_doctor_warns_that_emails_have_no_link(smtp, settings):
    settings.SITE_URL = ""
    found = dict(findings())["email"]
    assert (found.status, found.fix) == ("warning", "Set OPENCLOSE_SITE_URL.")


def test_an_old_message_fails_the_outbox_with_only_email(smtp, programme, clock):
    escalate(programme)
    clock.shift(timedelta(minutes=31))
    assert dict(findings())["outbox"].status == "failed"
