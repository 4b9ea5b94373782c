"""Starting a store twice draws a warning, which keeps a confidential programme secret."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from programmes import roles
from programmes.models import Programme
from programmes.stores import twin_warnings
from programmes.tests.factories import PersonFactory, PlaybookFactory, ProgrammeFactory, UserFactory

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

WARNING = "Leeds has a programme already: OPEN-1 (opening, live)."


@pytest.fixture
def manager(client):
    person = PersonFactory(user=UserFactory(role=roles.PROGRAMME_MANAGER))
    client.force_login(person.user)
    return person


@pytest.fixture
def playbook():
    playbook = PlaybookFactory()
    ProgrammeFactory(reference="OPEN-1", store="Leeds")
    ProgrammeFactory(reference="SECRET", store="Leeds", confidential=True, playbook=playbook)
    return playbook


def test_the_start_page_asks_first(client, manager, playbook):
    url = reverse("start-programme", query={"playbook": playbook.pk})
    answers = {"store": "leeds", "target_date": "2027-09-01", "time_zone": "UTC"}

    asked = client.post(url, answers | {"review_weekday": 0})
    assert (asked.context["twins"], Programme.objects.count()) == ([WARNING], 2)
    assert "SECRET" not in asked.text

    client.post(url, answers | {"review_weekday": 0, "agreed": WARNING})
    assert Programme.objects.count() == 3


@pytest.mark.parametrize("purpose", ["programme", "day-one"])
def test_an_import_warns(client, manager, playbook, purpose):
    text = "ID,Duration\nA,1d"
    if purpose == "day-one":
        text = f"Store,Playbook,Manager,Target\nleeds,{playbook.name},Mo,2027-09-01"
    answers = {"purpose": purpose, "manager": "Mo", "target_date": "2027-09-01"}
    file = SimpleUploadedFile("leeds.csv", text.encode())

    page = client.post(reverse("import-plan"), answers | {"file": file})

    assert WARNING in page.text
    assert "SECRET" not in page.text


def test_the_api_warns(client, manager, playbook):
    body = {"playbook_id": playbook.pk, "store": "Leeds", "target_date": "2027-09-01"}
    response = client.post("/api/v1/programmes", body, content_type="application/json")
    assert response.json()["warnings"] == [WARNING]


def test_an_ended_programme_is_a_twin_only_if_it_did_the_same_for_good():
    twin = ProgrammeFactory(store="St. Ann's Café")

    def warns(status, was, now):
        Programme.objects.filter(pk=twin.pk).update(status=status, kind=was)
        return bool(twin_warnings(Programme(store="st anns cafe", kind=now), None))

    assert warns("on_hold", "opening", "refit")
    assert warns("complete", "opening", "opening")
    assert not warns("complete", "opening", "closure")
    assert not warns("complete", "refit", "refit")
    assert not warns("cancelled", "opening", "opening")
