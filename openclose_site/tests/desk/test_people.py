"""Firms and heads of programme, and who may set them."""

import pytest
from django.urls import reverse

from programmes import roles
from programmes.actions.people import import_people
from programmes.formats.people import ListedPerson
from programmes.models import Firm, Head, Person
from programmes.scheduling.amendments import SetOwner
from programmes.tests.factories import PersonFactory, ProgrammeFactory
from reviews.tests.recording import record

THRESHOLDS = {"slip_days": 10, "near_days": 28}


def add_head(client, person, region=""):
    data = {"person": person.pk, "region": region, **THRESHOLDS}
    response = client.post(reverse("admin:programmes_head_add"), data)
    return response.context["adminform"].form.errors if response.status_code == 200 else {}


def test_head_is_someone_still_here_for_a_region_that_exists(client, administrator):
    ProgrammeFactory(region="North")
    head, leaver = PersonFactory(), PersonFactory(name="Lee Gone", is_active=False)

    assert add_head(client, leaver) == {
        "person": ["Lee Gone has left. Choose someone who is still here."]
    }
    assert list(add_head(client, head, "Nroth")) == ["region"]
    assert add_head(client, head, "North") == add_head(client, head) == {}
    assert add_head(client, head) == {"__all__": ["They are already the head for this region."]}
    assert list(Head.objects.values_list("region", flat=True)) == ["", "North"]


def test_region_that_has_gone_is_marked_and_can_be_kept(client, administrator):
    head = Head.objects.create(person=PersonFactory(), region="West")
    data = {"person": head.person_id, "region": "West", **THRESHOLDS}

    listed = client.post(reverse("admin:programmes_head_change", args=[head.pk]), data, follow=True)

    assert listed.resolver_match.url_name == "programmes_head_changelist"
    assert "West (no programme has this region)" in listed.text


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        (roles.HEAD_OF_PROGRAMME, [200, 200, 403, 403, 403]),
        (roles.PROGRAMME_MANAGER, [200, 200, 200, 403, 403]),
        (roles.ADMINISTRATOR, [200, 200, 200, 200, 200]),
    ],
)
def test_who_may_open_what(client, sign_in, role, expected):
    sign_in(role)
    pages = ["programme_changelist", "firm_changelist", "firm_add", "head_changelist", "head_add"]
    assert [client.get(reverse(f"admin:programmes_{p}")).status_code for p in pages] == expected


def test_manager_adds_a_contractor_and_finds_them_by_firm(client, manager):
    firm = Firm.objects.create(name="Volt")
    data = {"name": "Al Roy", "email": "al@example.com", "firm": firm.pk, "prefers_email": "on"}
    client.post(reverse("admin:programmes_person_add"), data)

    [button] = client.get(reverse("admin:programmes_firm_change", args=[firm.pk])).context[
        "buttons"
    ]
    listed = client.get(button.url).context["cl"].queryset

    assert list(listed.values_list("name", "prefers_email")) == [("Al Roy", True)]


def test_import_does_not_retire_someone_who_owns_a_task_by_amendment(network):
    owner = PersonFactory(name="T. Vasquez", email="tom@example.com")
    record(network, "plan_amended", amendment=SetOwner("SIGN", owner.name, owner.pk))

    import_people(listed=[ListedPerson("Row 2", "Tom Vasquez", "tom@example.com", "")])

    assert Person.objects.get(email="tom@example.com", is_active=True) == owner
