import pytest

from openclose_site.tests.api.calling import Caller
from programmes import roles
from programmes.tests.factories import ProgrammeFactory


@pytest.fixture
def manager(db, clock):
    return Caller(roles.PROGRAMME_MANAGER, first_name="Mia", last_name="Laurent")


@pytest.fixture
def administrator(db, clock):
    return Caller(roles.ADMINISTRATOR)


@pytest.fixture
def viewer(db, clock):
    return Caller(roles.VIEWER)


@pytest.fixture
def programme(manager):
    return ProgrammeFactory(reference="P1", store="Leeds", region="North", manager=manager.person)
