import pytest
from django.test import Client

from programmes.models import Person
from programmes.tests.factories import PersonFactory, ProgrammeFactory, network_plan
from slackbot import client
from slackbot.tests.fake_slack import FakeSlack
from slackbot.tests.slack_user import SlackUser


@pytest.fixture
def slack(db, clock, settings):
    """A loopback Slack. A test fails if anything sent to it broke one of Slack's size limits."""
    client._identity.cache_clear()
    with FakeSlack() as fake:
        for name, value in fake.environment().items():
            setattr(settings, name, value)
        settings.SLACK_POST_GAP_SECONDS = 0
        yield fake
    too_big = {"invalid_blocks", "msg_blocks_too_long", "invalid_arguments", "view_too_large"}
    assert not too_big.intersection(fake.refusals)


@pytest.fixture
def join(slack):
    """Put someone in the workspace, and their email on file. Their `person` is their row."""

    def joined(name, *, on_file=True, **flags):
        email = f"{name.split()[0].lower()}@example.com"
        web = Client(enforce_csrf_checks=True)
        user = SlackUser(web, slack, slack.add_user(name, email, **flags))
        if on_file:
            Person.objects.filter(name=name).update(email=email)
            known = Person.objects.filter(name=name).first()
            user.person = known or PersonFactory(name=name, email=email)
        return user

    return joined


@pytest.fixture
def maya(join):
    """The programme's manager."""
    return join("Maya Lindgren")


@pytest.fixture
def ingrid(join):
    """The owner of UTIL, which has 2 days of float."""
    return join("Ingrid Solberg")


@pytest.fixture
def sam(join):
    """A site manager, who owns nothing."""
    return join("Sam Carter")


@pytest.fixture
def programme(maya, ingrid):
    return ProgrammeFactory(reference="PRG-0042", store="Leeds Trinity", manager=maya.person)


@pytest.fixture
def tom(join):
    """The owner of the network's PERMIT, which is on the driving path until 26 March."""
    return join("Tom Vasquez")


@pytest.fixture
def york(maya, tom):
    return ProgrammeFactory(
        reference="PRG-1", store="York", manager=maya.person, plan=network_plan()
    )
