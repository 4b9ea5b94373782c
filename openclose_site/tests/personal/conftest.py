from datetime import UTC, datetime

import pytest

from programmes.models import Person
from programmes.tests.factories import PersonFactory, ProgrammeFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import Delivery
from reviews.tests.recording import record


@pytest.fixture(autouse=True)
def _on_a_monday(db, clock):
    """Every test here has a database and starts on 1 March 2027."""


@pytest.fixture
def store():
    """Tom's permit runs to 26 March. Callum's fit-out and Luis's signage follow it."""
    manager = PersonFactory(name="Mina Patel")
    return ProgrammeFactory(reference="PRG-1", store="Leeds", manager=manager, plan=network_plan())


def _owner(name):
    Person.objects.filter(name=name).update(email=f"{name.split()[0].lower()}@example.com")
    return Person.objects.get(name=name)


@pytest.fixture
def tom(store):
    return _owner("Tom Vasquez")


@pytest.fixture
def callum(store):
    return _owner("Callum Reid")


@pytest.fixture
def on(clock):
    """Move to a day of 2027, and queue whatever is owed by then."""

    def move_to(month, day):
        clock.move_to(datetime(2027, month, day, 12, tzinfo=UTC))
        collect()

    return move_to


@pytest.fixture
def slip(store, tom):
    """The escalation, queued for Tom, of five days on the permit."""
    record(store, "slip", "PERMIT", 5, author=store.manager, quote="The council is slow")
    run_review(programmes=type(store).objects.all())
    collect()
    Delivery.objects.filter(kind=Delivery.Kind.TASK_LIST).delete()
    return store.escalations.get()
