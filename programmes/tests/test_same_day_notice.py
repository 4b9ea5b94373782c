import io

import pytest
from django.core.management import call_command
from django.urls import reverse

from programmes import roles
from programmes.models import Playbook
from programmes.tests.factories import PlaybookFactory, UserFactory

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("page", "is_on"),
    [("new-playbook", True), ("duplicate-playbook", True), ("edit-playbook", False)],
)
def test_the_editor_ticks_it_for_any_new_playbook(client, page, is_on):
    old = PlaybookFactory(same_day_notice=False)
    client.force_login(UserFactory(role=roles.ADMINISTRATOR))

    response = client.get(reverse(page, args=[] if page == "new-playbook" else [old.pk]))

    assert response.context["form"]["same_day_notice"].value() is is_on


def test_an_import_turns_it_on_only_for_a_new_playbook(settings):
    PlaybookFactory(name="Old", same_day_notice=False)
    sheet = settings.FIXTURES_DIR / "playbooks/opening.csv"

    for name in ("New", "Old"):
        call_command("import_plan", sheet, "--playbook", name, "--replace", stdout=io.StringIO())

    stored = Playbook.objects.values_list("name", "revision", "same_day_notice")
    assert list(stored) == [("New", 1, True), ("Old", 2, False)]
