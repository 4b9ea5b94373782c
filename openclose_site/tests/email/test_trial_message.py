"""The test message's page says what became of it."""

from datetime import time, timedelta

import pytest
from django.urls import reverse

from openclose_site.tests.email.running import send
from openclose_site.tests.pages.reading import text_of
from programmes import roles
from programmes.tests.factories import PersonFactory, UserFactory
from reviews.models import Delivery

ADA = "ada@retailer.example"


@pytest.fixture
def ask(client, db, clock):
    """Gives a function that reads the page to which sending leads. It is outside Ada's hours."""
    hours = {"work_start_time": time(22), "work_end_time": time(23)}
    user = UserFactory(role=roles.ADMINISTRATOR)
    ada = PersonFactory(name="Ada Hughes", email=ADA, user=user, **hours)
    client.force_login(user)

    def by(medium):
        response = client.post(reverse("test-message"), {"person": ada.pk, "medium": medium})
        return lambda: text_of(
            client.get(response.url) if response.status_code == 302 else response
        )

    return by


def test_it_goes_once_at_any_hour_and_ticks_its_step(smtp, ask, client):
    ask("email")
    page = ask("email")
    assert page().startswith("On its way to Ada Hughes.")
    assert "A message has gone" not in client.get("/").text

    send()

    assert page().startswith("Delivered to Ada Hughes. The mail server took it at 09:00")
    assert [each["Subject"] for each in smtp.to(ADA)] == ["This is a test message from Openclose"]
    assert "A message has gone to Ada Hughes." in text_of(client.get("/"))


def test_it_goes_by_the_chosen_channel_alone(smtp, slack, ask):
    slack.add_user("Ada Hughes", ADA)
    page = ask("slack")
    send()

    assert page().startswith("Delivered to Ada Hughes. Slack posted it")
    assert smtp.received == []


@pytest.mark.parametrize(
    ("stage", "reply", "headline", "cause"),
    [
        ("RCPT", "550 5.1.1 User unknown", "Not delivered.", "refused their address"),
        ("MAIL", "530 5.7.0 Authentication required", "Not delivered yet.", "Authentication"),
        ("GREETING", "drop", "Not delivered yet.", "hung up"),
    ],
)
def test_a_failure_is_given_with_its_cause_and_can_be_tried_again(
    smtp, ask, stage, reply, headline, cause
):
    smtp.fail(stage, reply)
    page = ask("email")
    send()
    assert page().startswith(headline)
    assert cause in page()

    page = ask("email")
    send()

    assert page().startswith("Delivered")
    assert len(smtp.to(ADA)) == 1


def test_it_says_when_no_worker_takes_it(smtp, ask, clock):
    page = ask("email")
    clock.shift(timedelta(seconds=20))

    assert page().startswith("No worker has taken it. Check that qcluster is running")


def test_with_no_channel_nothing_is_queued(ask):
    assert "Neither Slack nor email is set up, so nothing can be sent." in ask("email")()
    assert not Delivery.objects.exists()
