"""What becomes of a message at each way in which SMTP can fail."""

import socket
import ssl

import pytest
import trustme

from openclose_site.email.channel import EmailChannel
from openclose_site.health.checks import findings
from openclose_site.tests.email.mail_server import MailServer, text_of
from openclose_site.tests.email.running import last_to, send
from reviews.messaging import outbox
from reviews.models import Delivery, Outbox
from slackbot.tests.running import escalate

LATER = "the mail server asked to try later"
HUNG_UP = "the mail server hung up or did not answer"
SENDER_REFUSED = "the mail server refused the sender"
NO_RELAY = "the mail server will not relay for Openclose"


@pytest.fixture(autouse=True)
def slipped(smtp, programme):
    escalate(programme)


def state(person):
    delivery = last_to(person)
    return delivery.status, delivery.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stage", "fault", "cause"),
    [
        ("GREETING", "421 Busy", f"{LATER} (421 Busy)"),
        ("GREETING", "554 No", "the mail server turned the connection away (554 No)"),
        ("GREETING", "drop", HUNG_UP),
        ("GREETING", "hang", HUNG_UP),
        ("MAIL", "451 Later", f"{LATER} (451 Later)"),
        ("MAIL", "drop", HUNG_UP),
        ("RCPT", "450 4.2.0 Greylisted", f"{LATER} (450 4.2.0 Greylisted)"),
        ("RCPT", "drop", HUNG_UP),
        ("DATA", "451 Later", f"{LATER} (451 Later)"),
        ("DATA", "drop", HUNG_UP),
        ("END", "452 Disk full", f"{LATER} (452 Disk full)"),
        ("END", "421 Closing", f"{LATER} (421 Closing)"),
    ],
)
def test_one_that_never_left_is_tried_again(smtp, ingrid, clock, settings, stage, fault, cause):
    settings.EMAIL_TIMEOUT = 2
    smtp.fail(stage, fault)
    send()
    assert state(ingrid) == ("waiting", f"It will be tried again: {cause}.")

    send(clock, seconds=6)

    assert (len(smtp.to(ingrid.email)), last_to(ingrid).lost_posts) == (1, 0)


@pytest.mark.slow
def test_a_server_that_is_down_is_waited_for(smtp, ingrid, clock, settings):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        settings.EMAIL_PORT = not_listening.getsockname()[1]
        for _ in range(8):
            send(clock, minutes=20)
    cause = "the mail server could not be reached (Connection refused)"
    assert state(ingrid) == ("waiting", f"It will be tried again: {cause}.")

    settings.EMAIL_PORT = smtp.port
    send(clock, minutes=20)

    assert len(smtp.to(ingrid.email)) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("option", "setting"), [("tls_context", "EMAIL_USE_TLS"), ("ssl_context", "EMAIL_USE_SSL")]
)
def test_nothing_is_given_to_a_server_with_an_unknown_certificate(
    ingrid, settings, option, setting
):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with MailServer(**{option: context}) as server:
        settings.EMAIL_PORT = server.port
        setattr(settings, setting, True)
        send()
    cause = "the mail server's certificate is not trusted (unable to get local issuer certificate)"
    assert (state(ingrid), server.received) == (
        ("waiting", f"It will be tried again: {cause}."),
        [],
    )


def test_nothing_goes_in_the_clear_when_starttls_is_not_offered(smtp, ingrid, settings):
    settings.EMAIL_USE_TLS = True
    send()
    assert (last_to(ingrid).status, smtp.received) == ("waiting", [])
    assert "STARTTLS extension not supported" in Outbox.load("email").hold_reason


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["drop", "hang", "Nonsense"])
def test_one_that_may_have_arrived_is_repeated_with_the_same_id(smtp, ingrid, settings, fault):
    settings.EMAIL_TIMEOUT = 2
    smtp.fail("END", fault)
    send()
    delivery = last_to(ingrid)
    ids = [message["Message-ID"] for message in smtp.to(ingrid.email)]
    assert (delivery.status, ids) == ("sent", [f"<{delivery.marker}@retailer.example>"] * 2)


def test_one_that_is_never_confirmed_is_repeated_once_and_then_passed_on(smtp, ingrid, maya, clock):
    smtp.fail("END", "drop", "drop")
    for _ in range(4):
        send(clock, minutes=1)

    cause = "it was sent 2 times, and never confirmed"
    assert state(ingrid) == (
        "failed",
        f"Whether it reached Ingrid Solberg cannot be told: {cause}.",
    )
    assert len(smtp.to(ingrid.email)) == 2
    passed = text_of(smtp.to(maya.email)[-1])
    assert f"This has come to you. Ingrid Solberg could not be reached: {cause}." in passed
    assert EmailChannel().problem_with(ingrid) == ""


def test_a_repeat_that_is_put_off_is_still_the_only_one(smtp, ingrid, maya, clock, settings):
    smtp.refused[maya.email] = "450 Not now"
    smtp.fail("END", "drop", "451 Later", "drop")
    send()
    settings.DEFAULT_FROM_EMAIL = "stores@renamed.example"
    for _ in range(4):
        send(clock, minutes=1)
    first, second = (message["Message-ID"] for message in smtp.to(ingrid.email))
    assert (last_to(ingrid).status, first) == ("failed", second)


def test_a_repeat_that_is_rejected_does_not_deny_the_first(smtp, ingrid):
    smtp.fail("END", "drop", "554 Duplicate")
    send()
    assert last_to(ingrid).reason.startswith("Whether it reached Ingrid Solberg cannot be told")


def test_being_withdrawn_and_revived_earns_no_more_repeats(ingrid):
    send()
    theirs = Delivery.objects.filter(person=ingrid)
    theirs.update(status="withdrawn", lost_posts=1)
    outbox.requeue(theirs)
    assert theirs.get().lost_posts == 1


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["drop", "hang", "500 No"])
def test_a_failure_at_quit_is_a_success(smtp, ingrid, clock, settings, fault):
    settings.EMAIL_TIMEOUT = 2
    smtp.fail("QUIT", fault)
    send()
    send(clock, minutes=5)
    assert (last_to(ingrid).status, len(smtp.to(ingrid.email))) == ("sent", 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "reply",
    [
        "550 No such user",
        "550 5.1.1 Recipient address rejected: User unknown in relay recipient table",
        "550 <relay@contractor.example> is not here",
        "552 5.2.2 Mailbox full",
    ],
)
def test_a_refused_recipient_is_passed_over_and_remembered(smtp, ingrid, maya, reply):
    smtp.refused[ingrid.email] = reply
    send()
    cause = "the mail server refused their address"
    assert state(ingrid) == ("failed", f"It did not reach Ingrid Solberg: {cause} ({reply}).")
    assert (last_to(maya).role, len(smtp.to(maya.email))) == ("manager", 1)
    assert EmailChannel().problem_with(ingrid) == cause


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stage", "reply", "cause"),
    [
        ("MAIL", "553 5.7.1 Not yours", SENDER_REFUSED),
        ("MAIL", "530 5.7.0 Sign in", "the mail server asks for a login or for TLS"),
        ("RCPT", "550 5.1.0 Sender address rejected: User unknown", SENDER_REFUSED),
        ("RCPT", "554 5.7.1 Relay access denied", NO_RELAY),
        ("RCPT", "550 relay not permitted", NO_RELAY),
        ("END", "554 Message rejected: Email address is not verified", SENDER_REFUSED),
    ],
)
def test_a_fault_in_the_settings_holds_mail_until_it_is_mended(smtp, ingrid, stage, reply, cause):
    smtp.fail(stage, reply)
    send()
    assert state(ingrid) == ("waiting", f"It is held because {cause} ({reply}).")
    assert Outbox.load("email").hold_reason.startswith(f"Email messages are held because {cause}")

    send()

    assert (len(smtp.received), Outbox.load("email").hold_reason) == (2, "")


def test_a_wrong_password_holds_mail_until_it_is_mended(ingrid, settings):
    with MailServer(login=("me", "right-one")) as server:
        settings.EMAIL_PORT = server.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "me", "wrong-one"
        send()
        cause = "the mail server refused the user or the password (535)"
        assert state(ingrid) == ("waiting", f"It is held because {cause}.")
        assert not EmailChannel().is_mended()

        settings.EMAIL_HOST_PASSWORD = "right-one"
        assert EmailChannel().is_mended()
        send()
    assert (len(server.received), Outbox.load("email").hold_reason) == (2, "")


def test_a_server_that_will_not_relay_still_takes_its_own_domain(smtp, ingrid, maya, clock):
    smtp.refused[ingrid.email] = "554 5.7.1 Relay access denied"
    for _ in range(8):
        send(clock, minutes=20)
    assert (last_to(ingrid).status, len(smtp.to(maya.email))) == ("waiting", 1)
    assert NO_RELAY in Outbox.load("email").hold_reason


def test_a_rejected_message_fails_alone_and_its_link_is_not_kept(smtp, ingrid, maya):
    smtp.fail("END", "554 5.7.1 Spam: https://openclose.example/my/1.abc.def/")
    send()
    cause = "the mail server rejected the message (554 5.7.1 Spam: [link])"
    assert state(ingrid) == ("failed", f"It did not reach Ingrid Solberg: {cause}.")
    assert (last_to(maya).status, EmailChannel().problem_with(ingrid)) == ("sent", "")


def test_doctor_gives_the_cause_while_the_server_is_down(smtp, clock):
    def seen():
        found = dict(findings())
        return [(found[name].status, found[name].detail) for name in ("outbox", "email")]

    cause = f"It will be tried again: {LATER} (421 Busy)."
    smtp.fail("GREETING", *["421 Busy"] * 4)
    send()
    assert seen() == [
        ("ok", "Nothing has waited long."),
        ("warning", f"An email has not gone. {cause}"),
    ]

    send(clock, minutes=40)
    assert seen() == [
        ("failed", f"A message has waited 40\xa0minutes. {cause}"),
        ("failed", f"An email has not gone. {cause}"),
    ]

    send(clock, minutes=1)
    assert [status for status, _ in seen()] == ["ok", "ok"]
