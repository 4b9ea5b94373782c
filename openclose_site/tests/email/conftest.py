import pytest

from openclose_site.tests.email.mail_server import SENDER, SITE, MailServer
from programmes.tests.factories import PersonFactory, ProgrammeFactory
from slackbot.tests.conftest import slack  # noqa: F401


@pytest.fixture
def smtp(db, clock, settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "openclose_site.email.backends.SmtpBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.DEFAULT_FROM_EMAIL, settings.SITE_URL = SENDER, SITE
        yield server


@pytest.fixture
def maya(db):
    """The programme's manager."""
    return PersonFactory(name="Maya Lindgren", email="maya@retailer.example")


@pytest.fixture
def ingrid(db):
    """The owner of UTIL, which has 2 days of float."""
    return PersonFactory(name="Ingrid Solberg", email="ingrid@contractor.example")


@pytest.fixture
def programme(clock, maya, ingrid):
    return ProgrammeFactory(reference="PRG-0042", store="Leeds Trinity", manager=maya)
