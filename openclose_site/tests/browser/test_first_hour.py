"""A new user on an empty install, who knows nothing but what the pages say.

The site, the worker and the mail server are real, and no command is run once they have started.
"""

import csv
import socket
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from io import BytesIO
from types import SimpleNamespace

import httpx
import pytest
from django.conf import settings
from openpyxl import load_workbook
from playwright.sync_api import expect

from openclose_site.tests.browser.effort import measured
from openclose_site.tests.browser.visiting import PASSWORD, visit
from openclose_site.tests.email.mail_server import MailServer, text_of
from openclose_site.tests.installation import installation, wait_until

pytestmark = [pytest.mark.browser, pytest.mark.processes]

ADA, ANA = "ada@retailer.example", "ana@design.example"
PEOPLE = f"""\
First name,Surname,Work email,Company,Phone
Ada,Hughes,{ADA},,0113 496 0001
Tom,Bell,tom@builder.example,Bell Shopfitting,0113 496 0002
"""
# A Friday next November, when England has no holiday. The processes keep the real time.
_EARLIEST = date(datetime.now(UTC).year + 1, 11, 15)
TARGET_DATE = _EARLIEST + timedelta((4 - _EARLIEST.weekday()) % 7)
TARGET, FORECAST = (f"{TARGET_DATE + timedelta(days):%d %b %Y}" for days in (0, 5))
STORED = """
from reviews.models import Change, Reading
print(Reading.objects.count(), Change.objects.count())
"""


@pytest.fixture
def site(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    url = f"http://{address}"
    with MailServer() as mail, installation(tmp_path) as installed:
        installed.environment |= mail.environment() | {"OPENCLOSE_SITE_URL": url}
        installed.run("migrate")
        superuser = ("createsuperuser", "--no-input", "--username", "admin", "--email", ADA)
        installed.run(*superuser, DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        with installed.running("qcluster"), installed.running("runserver", "--noreload", address):
            wait_until(lambda: _answers(url))
            yield SimpleNamespace(url=url, mail=mail, python=installed.python)


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/healthz", trust_env=False).is_success
    return False


def test_a_new_user_gets_from_a_spreadsheet_to_an_escalation_and_on(site):
    with visit(site) as visitor:
        with measured(visitor):
            sign_in(visitor)
            pick_a_calendar(visitor)
            import_people(visitor)
            import_a_playbook(visitor)
            start_a_programme(visitor)
            give_an_owner_her_email(visitor)
            send_a_test_message(visitor, site.mail)
            post_a_note(visitor)
            read_the_escalation(site.mail)
        run_the_review(visitor)
        find_the_binding_task(visitor)
        try_a_what_if(visitor)
        export_the_plan(visitor)
        export_the_board_pack(visitor)

    assert site.python(STORED) == "1 1"  # The note's slip. The what-if saved nothing.


def expect_done(visitor, count):
    expect(visitor.page.get_by_role("main")).to_contain_text(f"{count} of 6 steps done")


def choose_file(visitor, file):
    with visitor.page.expect_file_chooser() as asked:
        visitor.page.locator("[type=file]").click()
    asked.value.set_files(file)


def sign_in(visitor):
    visitor.sign_in(SimpleNamespace(username="admin"))
    expect(visitor.page.get_by_role("heading", name="No programmes yet")).to_be_visible()
    expect_done(visitor, 1)  # Email was set before the server started.
    visitor.inspect()


def pick_a_calendar(visitor):
    visitor.follow("Pick a country")
    visitor.page.get_by_label("Country").select_option(label="United Kingdom")
    visitor.follow("Next")
    visitor.page.get_by_label("Region").select_option(label="England")
    visitor.follow("Add the calendar")
    expect_done(visitor, 2)


def import_people(visitor):
    visitor.follow("Import people")
    choose_file(visitor, {"name": "team.csv", "mimeType": "text/csv", "buffer": PEOPLE.encode()})
    visitor.follow("Preview")
    expect(visitor.region("Preview of team.csv")).to_contain_text("Columns not used: Phone.")
    visitor.inspect()
    visitor.follow("Import")
    expect_done(visitor, 3)


def import_a_playbook(visitor):
    page = visitor.page
    visitor.follow("Import a playbook")
    choose_file(visitor, settings.FIXTURES_DIR / "playbooks" / "opening.csv")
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
    expect(page.get_by_label("Calendar").locator(":checked")).to_have_text(
        "United Kingdom, England"
    )
    page.get_by_label("Store", exact=True).fill("Harbour Street")
    page.get_by_label("Target date").fill(TARGET_DATE.isoformat())
    page.get_by_label("Design", exact=True).fill("Ana Silva")
    page.get_by_label("Construction", exact=True).fill("Tom Bell")
    visitor.follow("Preview")
    expect(visitor.region("would start like this")).to_contain_text("so added: Ana Silva.")
    expect(page.get_by_text("The plan check has 1 finding")).to_be_visible()  # Roles left empty.
    visitor.inspect()
    visitor.follow("Start the programme")
    expect(visitor.region("As it stands now")).to_contain_text("On track")


def give_an_owner_her_email(visitor):
    expect(visitor.page.get_by_role("main")).to_contain_text("Ana Silva has no email")
    visitor.follow("Finish setting up")
    visitor.follow("Give them emails")
    visitor.page.get_by_label("Ana Silva").fill(ANA)
    visitor.follow("Save the emails")
    expect_done(visitor, 5)


def send_a_test_message(visitor, mail):
    visitor.follow("Send a test message")
    visitor.follow("Send it")
    expect(visitor.page.get_by_role("status")).to_contain_text("Delivered to Ada Hughes.")
    assert [each["Subject"] for each in mail.to(ADA)] == ["This is a test message from Openclose"]
    visitor.inspect()
    visitor.follow("Back to the checklist")
    expect_done(visitor, 6)
    visitor.follow("Open Harbour Street")


def post_a_note(visitor):
    visitor.page.get_by_label("What has happened?").fill("The building permit is three days late.")
    visitor.follow("Post the note")
    expect(visitor.region("Site note")).to_contain_text("Building permit 3 days behind")


def read_the_escalation(mail):
    escalation = wait_until(lambda: mail.to(ANA))[0]
    assert escalation["Subject"].endswith("Building permit moves the date by 5 days")
    assert (escalation["Reply-To"], "Harbour Street" in text_of(escalation)) == (ADA, True)


def run_the_review(visitor):
    visitor.follow("Review now")
    expect(visitor.region("As it stands now")).to_contain_text("Date is slipping")
    visitor.inspect()


def find_the_binding_task(visitor):
    visitor.follow("Portfolio")
    expect(visitor.control("Finish setting up")).to_have_count(0)
    cells = visitor.page.get_by_role("row", name="Harbour Street").get_by_role("cell")
    # Three working days past a Friday is the next Wednesday.
    expect(cells).to_contain_text(
        ["Date is slipping", TARGET, FORECAST, "+5 days", "Building permit Ana Silva"],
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
    expect(figures).to_contain_text([TARGET, TARGET, "0 days"])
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
