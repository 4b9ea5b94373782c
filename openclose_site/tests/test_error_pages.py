import pytest
from django.test import Client
from django.urls import reverse
from django.views.defaults import server_error

from programmes import roles
from programmes.tests.factories import UserFactory


@pytest.mark.django_db
def test_each_refusal_says_what_happened_and_leads_back_to_the_portfolio():
    client = Client(enforce_csrf_checks=True)
    client.force_login(UserFactory(role=roles.VIEWER))

    pages = {
        "There is no such page": client.get(reverse("programme", args=["NONE-1"])),
        "You may not do this": client.get(reverse("import-plan")),
        "That form has expired": client.post(reverse("run-review")),
    }

    assert [page.status_code for page in pages.values()] == [404, 403, 403]
    for heading, page in pages.items():
        assert f"<h1>{heading}</h1>" in page.text
        assert '<a href="/">' in page.text


def test_the_page_for_a_crash_needs_no_database(rf):
    assert "<h1>Something went wrong</h1>" in server_error(rf.get("/")).text
