"""A manager's week, on a phone."""

from datetime import date

import pytest
from playwright.sync_api import expect

from openclose_site.tests.browser.visiting import PHONE, visit
from programmes.tests.factories import ProgrammeFactory, network_plan

pytestmark = pytest.mark.browser


def test_the_sheet_is_filled_in_on_a_phone(live_server, administrator, clock):
    programme = ProgrammeFactory(plan=network_plan())
    clock.move_to(date(2027, 3, 31))

    with visit(live_server) as visitor:
        page = visitor.page
        visitor.sign_in(administrator)
        page.goto(f"{visitor.site}/programmes/{programme.reference}/")
        visitor.follow("Update")
        row = page.get_by_role("group", name="Fit-out construction")
        expect(row.get_by_label("Working days")).to_be_hidden()
        row.get_by_label("What has changed").select_option("remaining")
        row.get_by_label("Working days").fill("20")
        visitor.inspect()

        page.set_viewport_size(PHONE)
        visitor.follow("Save")
        visitor.inspect()
        visitor.follow("Done as planned")

    assert [(each.task, each.kind) for each in programme.changes.all()] == [
        ("FITOUT", "remaining"),
        ("PERMIT", "done"),
    ]
