import pytest
from django.urls import reverse

from programmes import roles
from programmes.models import Person, Programme
from programmes.tests.factories import ProgrammeFactory, UserFactory
from reviews.messaging import collect
from slackbot import jobs
from slackbot.models import Delivery
from slackbot.tests.running import delivery_to, escalate, work

LIST = reverse("admin:slackbot_delivery_changelist")


def page_of(delivery):
    return reverse("admin:slackbot_delivery_change", args=[delivery.pk])


def retry_of(delivery):
    return reverse("admin:slackbot_delivery_retry", args=[delivery.pk])


@pytest.fixture
def sign_in(client):
    def signed_in(role, person=None):
        user = UserFactory(role=role)
        if person:
            Person.objects.filter(pk=person.pk).update(user=user)
        client.force_login(user)

    return signed_in


@pytest.mark.slow
def test_with_no_slack_each_message_can_be_previewed(programme, ingrid, client, sign_in, settings):
    settings.SLACK_BOT_TOKEN = ""
    Programme.objects.update(store="<script>Leeds</script>")
    escalate(programme)
    jobs.deliver()
    sign_in(roles.VIEWER)
    assert "Slack is not set up" in client.get(LIST).text
    assert {client.get(page_of(each)).status_code for each in Delivery.objects.all()} == {200}
    page = client.get(page_of(delivery_to(ingrid))).text
    assert "<strong>Utility connection moves the date by 3 days</strong>" in page
    assert "Give an update" in page
    assert "<script>Leeds" not in page


def test_confidential_messages_exist_only_for_members(programme, maya, sam, client, sign_in):
    Programme.objects.update(confidential=True)
    escalate(programme)
    maya.say("status PRG-0042")
    collect.collect()
    assert set(Delivery.objects.values_list("kind", flat=True)) == {
        "escalation",
        "digest",
        "remark",
    }
    sign_in(roles.PROGRAMME_MANAGER, sam.person)
    for query in ({}, {"q": "Leeds"}):
        assert client.get(LIST, query).context["cl"].result_count == 0
    for delivery in Delivery.objects.all():
        assert client.get(page_of(delivery)).status_code == 302
        assert client.post(retry_of(delivery)).status_code == 404
    programme.members.add(sam.person)
    assert client.get(LIST).context["cl"].result_count == 3


@pytest.mark.slow
def test_manager_can_retry_and_a_viewer_cannot(programme, slack, ingrid, maya, client, sign_in):
    escalate(programme)
    slack.fail("conversations.open", "user_disabled")
    work()
    failed = delivery_to(ingrid)
    sign_in(roles.VIEWER)
    shown = client.get(page_of(failed))
    assert (shown.status_code, "Try again now" in shown.text) == (200, False)
    assert client.post(retry_of(failed)).status_code == 403
    sign_in(roles.PROGRAMME_MANAGER, maya.person)
    assert "Try again now" in client.get(page_of(failed)).text
    for _ in range(2):
        client.post(retry_of(failed))
        work()
    assert len(ingrid.inbox) == 1


def test_staff_see_who_cannot_be_reached_before_it_matters(programme, client, sign_in):
    Person.objects.filter(name="Luis Ferreira").update(email="luis@example.com")
    ProgrammeFactory(confidential=True, manager=Person.objects.create(name="Secret Manager"))
    jobs.keep_house()
    sign_in(roles.VIEWER)
    page = client.get(reverse("admin:slackbot_unreachableperson_changelist"))
    assert [each.name for each in page.context["cl"].result_list] == [
        "Luis Ferreira",
        "Nadia Okafor",
    ]
    assert "Nobody in Slack has their email" in page.text
    assert "No email is on file" in page.text
