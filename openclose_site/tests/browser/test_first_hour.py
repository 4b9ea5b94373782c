"""A new user on an empty install, who knows nothing but what the pages say."""

import csv
from datetime import date
from io import BytesIO

import pytest
from django.conf import settings
from openpyxl import load_workbook
from playwright.sync_api import expect

from openclose_site.tests.browser.visiting import visit
from reviews.models import Change, Reading

pytestmark = pytest.mark.browser


def test_a_new_user_gets_from_a_spreadsheet_to_the_binding_task(live_server, administrator):
    with visit(live_server) as visitor:
        sign_in(visitor, administrator)
        import_a_playbook(visitor)
        start_a_programme(visitor)
        post_a_note(visitor)
        run_the_review(visitor)
        find_the_binding_task(visitor)
        try_a_what_if(visitor)
        export_the_plan(visitor)
        export_the_board_pack(visitor)

    reading = Reading.objects.get()
    assert (reading.impact_days, reading.forecast_date) == (5, date(2027, 11, 24))
    assert Change.objects.count() == 1  # The note's slip. The what-if saved nothing.


def sign_in(visitor, user):
    visitor.page.goto(visitor.site)
    visitor.inspect()
    visitor.sign_in(user)
    expect(visitor.page.get_by_role("heading", name="No programmes yet")).to_be_visible()
    visitor.inspect()


def import_a_playbook(visitor):
    page = visitor.page
    visitor.follow("Import a plan", within=page.get_by_role("main"))
    visitor.inspect()
    playbook = settings.FIXTURES_DIR / "playbooks" / "opening.csv"
    with page.expect_file_chooser() as asked:
        page.locator("[type=file]").click()
    asked.value.set_files(playbook)
    visitor.follow("Preview")
    expect(page.get_by_text("opening will be created: 60 tasks, 93 links")).to_be_visible()
    # Save takes what was previewed, so a changed answer needs another preview.
    page.get_by_label("Playbook name").fill("opening")
    expect(page.get_by_role("button", name="Save")).to_be_hidden()
    visitor.follow("Preview")
    visitor.inspect()
    visitor.follow("Save")
    expect(visitor.region("Plan check")).to_contain_text("60 tasks take 159 working days")
    visitor.inspect()


def start_a_programme(visitor):
    page = visitor.page
    visitor.follow("Start a programme")
    page.get_by_label("Store", exact=True).fill("Harbour Street")
    page.get_by_label("Target date").fill("2027-11-19")
    page.get_by_label("Design", exact=True).fill("Ana Silva <ana@example.com>")
    visitor.follow("Preview")
    expect(visitor.region("would start like this")).to_contain_text("13 Apr 2027")
    expect(page.get_by_text("The plan check has 1 finding")).to_be_visible()  # Roles left empty.
    visitor.inspect()
    visitor.follow("Start the programme")
    expect(visitor.region("As it stands now")).to_contain_text("On track")


def post_a_note(visitor):
    visitor.page.get_by_label("What has happened?").fill("The building permit is three days late.")
    visitor.follow("Post the note")
    expect(visitor.region("Site note")).to_contain_text("Building permit 3 days behind")


def run_the_review(visitor):
    visitor.follow("Review now")
    expect(visitor.region("As it stands now")).to_contain_text("Date is slipping")
    expect(visitor.region("As it stands now")).to_contain_text("recorded since the review")
    visitor.inspect()


def find_the_binding_task(visitor):
    visitor.follow("Portfolio")
    cells = visitor.page.get_by_role("row", name="Harbour Street").get_by_role("cell")
    # Three working days past a Friday is the next Wednesday.
    expect(cells).to_contain_text(
        ["Date is slipping", "19 Nov 2027", "24 Nov 2027", "+5 days", "Building permit Ana Silva"],
        use_inner_text=True,
    )
    visitor.inspect()
    visitor.follow("Harbour Street", within=visitor.region("Table of programmes"))
    expect(visitor.region("The working: Building permit")).to_contain_text("three days late")


def try_a_what_if(visitor):
    visitor.follow("What if")
    ways = visitor.region("Ways to win the date back")
    expect(ways).to_contain_text("Shorten Construction drawings from 20 to 17 days")
    visitor.follow("Try this change")
    expect(visitor.region("As it stands now")).to_contain_text("+5 days")
    figures = visitor.region("With this change").get_by_role("definition")
    expect(figures).to_contain_text(["19 Nov 2027", "19 Nov 2027", "0 days"])
    visitor.inspect()


def export_the_plan(visitor):
    visitor.page.get_by_role("main").locator("summary", has_text="More").first.click()
    book = load_workbook(BytesIO(visitor.download("Export the plan as XLSX")))
    [permit] = [row for row in book.worksheets[0].values if row[0] == "PERMIT"]
    assert {"Building permit", "Ana Silva"} <= set(permit)


def export_the_board_pack(visitor):
    visitor.follow("Board pack")
    visitor.inspect()
    [row] = csv.DictReader(visitor.download("CSV").decode("utf-8-sig").splitlines())
    assert (row["Store"], row["Binding task"]) == ("Harbour Street", "Building permit")
