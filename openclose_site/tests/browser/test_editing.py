"""The playbook editor's script, and the site without a mouse."""

import pytest
from playwright.sync_api import expect

from openclose_site.tests.browser.visiting import PASSWORD, PHONE, visit
from programmes.models import Playbook
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.models import Note

pytestmark = pytest.mark.browser

# As a spreadsheet copies them: tabs, CRLF, and quotes around a cell with a line break.
COPIED_CELLS = (
    "LEASE\tLease signed\tLegal\t2d\t\r\n"
    'FIT\t"Fit-out\nworks"\tConstruction\t2 wks\tLEASE\r\n'
    "SIGN\tSignage\tDesign\t3d\tLEASE\r\n"
    "OPEN\tOpening day\tOperations\t1d\tFIT, SIGN\r\n"
)


def test_rows_are_pasted_moved_removed_and_brought_back(live_server, administrator):
    with visit(live_server) as visitor:
        page = visitor.page
        ids = page.get_by_role("textbox", name="Id", exact=True)
        visitor.sign_in(administrator)
        visitor.follow("Playbooks")
        visitor.follow("Write a new one")
        page.get_by_label("Name", exact=True).fill("Kiosk")

        page.context.grant_permissions(["clipboard-write"])
        page.evaluate("text => navigator.clipboard.writeText(text)", COPIED_CELLS)
        ids.first.press("ControlOrMeta+V")
        expect(page.get_by_role("status")).to_have_text("Pasted 4 rows.")

        ids.first.press("Enter")
        expect(ids.nth(1)).to_be_focused()
        page.keyboard.press("Alt+ArrowDown")
        expect(ids.nth(2)).to_be_focused()
        expect(ids.nth(2)).to_have_value("FIT")

        visitor.control("Remove").first.click()
        expect(ids.first).to_have_value("SIGN")
        visitor.control("Undo remove").click()
        expect(ids.first).to_have_value("LEASE")
        expect(visitor.control("Undo remove")).to_be_hidden()

        last_links = page.get_by_role("textbox", name="Predecessors").last
        last_links.fill("3, 2 FS")
        page.evaluate("text => navigator.clipboard.writeText(text)", "A\tAsbestos\nB\tBats\n")
        ids.nth(1).press("ControlOrMeta+V")
        expect(page.get_by_role("status")).to_have_text("Inserted 2 rows.")
        assert [each.input_value() for each in ids.all()] == [
            "LEASE",
            "A",
            "B",
            "SIGN",
            "FIT",
            "OPEN",
        ]
        expect(last_links).to_have_value("FIT, SIGN FS")
        visitor.control("Undo paste").click()
        expect(ids).to_have_count(4)

        visitor.follow("Save")
        expect(visitor.region("Plan check")).to_contain_text("4 tasks take 13 working days")

    assert list(Playbook.objects.get().tasks.values_list("key", "name")) == [
        ("LEASE", "Lease signed"),
        ("SIGN", "Signage"),
        ("FIT", "Fit-out works"),
        ("OPEN", "Opening day"),
    ]


def test_a_note_is_posted_by_keyboard_alone(live_server, administrator):
    ProgrammeFactory(store="Harbour Street", plan=network_plan())

    with visit(live_server) as visitor:
        page, keys = visitor.page, visitor.page.keyboard
        page.goto(visitor.site)
        tab_to(page.get_by_label("Username"))
        keys.type(administrator.username)
        keys.press("Tab")
        keys.type(PASSWORD)
        visitor.press_enter()

        keys.press("Tab")
        expect(visitor.control("Skip to the content")).to_be_focused()
        keys.press("Enter")
        expect(page.get_by_role("main")).to_be_focused()
        tab_to(visitor.control("Harbour Street", within=visitor.region("Table of programmes")))
        visitor.press_enter()

        tab_to(page.get_by_label("What has happened?"))
        keys.type("All quiet on site.")
        keys.press("Tab")
        visitor.press_enter()
        expect(visitor.region("Site note")).to_contain_text("How it was read")

        page.set_viewport_size(PHONE)
        expect(visitor.control("Portfolio")).to_be_hidden()
        visitor.control("Menu").press("Enter")
        expect(visitor.control("Openclose")).to_be_focused()
        keys.press("Escape")
        expect(visitor.control("Portfolio")).to_be_hidden()

    assert Note.objects.get().text == "All quiet on site."


def tab_to(target):
    for _ in range(80):
        if target.evaluate("element => element.matches(':focus-visible')"):
            return
        target.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")
