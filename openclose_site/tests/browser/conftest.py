import pytest

from openclose_site.tests.browser.visiting import PASSWORD
from programmes import roles
from programmes.tests.factories import UserFactory


@pytest.fixture(scope="session", autouse=True)
def _database_before_the_server(django_db_setup):
    """The server shares an in-memory SQLite database only if that exists when it starts."""


@pytest.fixture
def administrator(transactional_db, clock):
    user = UserFactory(role=roles.ADMINISTRATOR)
    user.set_password(PASSWORD)
    user.save()
    return user
