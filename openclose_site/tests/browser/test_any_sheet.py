"""A sheet with headers that nobody foresaw, from upload to a live programme."""

import pytest
from playwright.sync_api import expect

from openclose_site.tests.browser.visiting import visit
from programmes.models import Programme
from reviews.models import ColumnChoice
from reviews.queries.snapshots import snapshot_of

pytestmark = pytest.mark.browser

SHEET = b"""Peg,Wotsit,Stretch,Hangs off,Gaffer,Quid
P1,Building permit,10,,Ana Silva,900
P2,Fit-out,15,P1,Cy Dee,40000
P3,Doors open,1,P2,Ana Silva,0
"""
COLUMNS = {
    "Peg": "ID",
    "Wotsit": "Name",
    "Stretch": "Duration",
    "Hangs off": "Predecessors",
    "Gaffer": "Owner",
}


def test_a_strange_sheet_goes_live_without_being_edited(live_server, administrator):
    with visit(live_server) as visitor:
        page = visitor.page
        visitor.sign_in(administrator)
        visitor.follow("Import a plan", within=page.get_by_role("main"))
        file = {"name": "Leeds.csv", "mimeType": "text/csv", "buffer": SHEET}
        page.locator("[type=file]").set_input_files(file)
        page.get_by_label("Import as").select_option("programme")
        page.get_by_label("Programme manager").fill("Mo Khan <mo@example.com>")
        page.get_by_label("Target").fill("2027-06-01")
        visitor.follow("Preview")

        for header, label in COLUMNS.items():
            page.get_by_label(header, exact=True).select_option(label=label)
        visitor.follow("Preview with these columns")
        expect(page.get_by_text("will be created: 3 tasks, 2 links")).to_be_visible()
        visitor.inspect()

        # Enter must preview a changed answer, and never save it.
        page.get_by_label("Target").fill("2027-06-02")
        visitor.press_enter()
        with page.expect_event("load"):
            visitor.control("Save and set live").dblclick()
        expect(page.get_by_text("was created, and is live.").first).to_be_visible()

    programme = Programme.objects.get()
    now = snapshot_of(programme)
    assert (programme.status, str(now.outcome.forecast_date)) == ("live", "2027-06-02")
    assert [(each.name, each.owner) for each in now.positions] == [
        ("Building permit", "Ana Silva"),
        ("Fit-out", "Cy Dee"),
        ("Doors open", "Ana Silva"),
    ]
    assert len(ColumnChoice.objects.get().columns) == len(COLUMNS)
