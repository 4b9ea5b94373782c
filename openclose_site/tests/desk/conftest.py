from datetime import UTC, datetime

import pytest

from programmes import roles
from programmes.tests.factories import PersonFactory, ProgrammeFactory, UserFactory, network_plan


@pytest.fixture(autouse=True)
def _on_a_monday(db, clock):
    """Every test here has a database and starts on 1 March 2027."""


@pytest.fixture
def sign_in(client):
    """Sign in as a new person with a role."""

    def as_a(role, **details):
        person = PersonFactory(user=UserFactory(role=role), **details)
        client.force_login(person.user)
        return person

    return as_a


@pytest.fixture
def manager(sign_in):
    return sign_in(roles.PROGRAMME_MANAGER, name="Mina Patel")


@pytest.fixture
def administrator(sign_in):
    return sign_in(roles.ADMINISTRATOR, name="Ada Hughes")


@pytest.fixture
def network(manager):
    return ProgrammeFactory(manager=manager, plan=network_plan())


@pytest.fixture
def allowance(manager):
    return ProgrammeFactory(manager=manager)


@pytest.fixture
def on(client, clock, manager):
    """Move to a day of 2027, on which the manager signs in again."""

    def move_to(month, day):
        clock.move_to(datetime(2027, month, day, 9, tzinfo=UTC))
        client.force_login(manager.user)

    return move_to
