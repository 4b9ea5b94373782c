"""A login that ends under a half-written form, and the Back button."""

import pytest
from playwright.sync_api import expect

from openclose_site.tests.browser.visiting import PASSWORD, visit
from programmes.tests.factories import ProgrammeFactory, network_plan

pytestmark = pytest.mark.browser

WORDS = "The landlord has not answered.\nWe ring again on Friday."


def test_a_note_outlives_its_login_and_back_applies_nothing_twice(live_server, administrator):
    programme = ProgrammeFactory(plan=network_plan())

    with visit(live_server) as visitor:
        page, home = visitor.page, f"{visitor.site}/programmes/{programme.reference}/"
        visitor.sign_in(administrator)
        page.goto(home)
        page.get_by_label("What has happened").fill(WORDS)
        page.context.clear_cookies(name="sessionid")
        visitor.follow("Post the note")
        expect(page.get_by_text("you get back what you typed")).to_be_visible()
        page.get_by_label("Username").fill(administrator.username)
        page.get_by_label("Password").fill(PASSWORD)
        visitor.press_enter()
        expect(page.get_by_label("What has happened")).to_have_value(WORDS)
        visitor.follow("Post the note")

        page.goto(f"{home}what-if/?kind=slip&task=FITOUT&days=3")
        visitor.follow("Apply this change")
        page.go_back()
        expect(page.get_by_text("was already applied")).to_be_visible()
        expect(visitor.control("Apply this change")).to_have_count(0)
        visitor.inspect()

    assert [note.text for note in programme.notes.all()] == [WORDS]
    assert programme.changes.filter(note=None).count() == 1
