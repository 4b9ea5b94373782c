"""A contractor on a site, with a phone and no login."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from openclose_site.personal.links import path_for
from openclose_site.tests.browser.visiting import visit
from programmes.models import Person, Programme
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.messaging.collect import collect
from reviews.models import Change
from reviews.tests.recording import record

SMALL_PHONE = {"width": 375, "height": 667}

pytestmark = pytest.mark.browser


def test_contractor_answers_checks_in_and_writes_a_note(transactional_db, clock, live_server):
    leeds, _ = (ProgrammeFactory(store=store, plan=network_plan()) for store in ("Leeds", "York"))
    clock.move_to(datetime(2027, 3, 22, 12, tzinfo=UTC))
    record(leeds, "slip", "PERMIT", 5)
    run_review(programmes=Programme.objects.all())
    clock.move_to(datetime(2027, 3, 26, 12, tzinfo=UTC))
    collect()
    tom = Person.objects.get(name="Tom Vasquez")

    with visit(live_server) as visitor:
        page, referrers = visitor.page, set()
        page.on("request", lambda request: referrers.add(request.headers.get("referer")))
        page.goto(live_server.url + path_for(tom))
        visitor.inspect()
        page.set_viewport_size(SMALL_PHONE)

        waiting = visitor.region("Waiting for you")
        waiting.get_by_text("I'm on it").click()
        waiting.get_by_label("What will you do?", exact=True).fill("Ring the council")
        waiting.get_by_label("By when?", exact=True).fill("2027-03-30")
        visitor.follow("Send", waiting)
        expect(page.get_by_role("status")).to_contain_text("You are down as on it.")

        visitor.follow("All as planned")
        store = visitor.region("Leeds")
        store.get_by_label("What has happened?").fill("The permit has slipped another 2 days.")
        visitor.follow("Send the note", store)
        expect(visitor.region("What you said")).to_contain_text("Building permit +2 days")
        expect(visitor.region("What you said")).to_be_in_viewport()
        visitor.inspect()

    assert referrers == {None, f"{live_server.url}/"}
    assert leeds.escalations.first().promise == "Ring the council"
    recorded = Change.objects.filter(author=tom).order_by("pk")
    assert list(recorded.values_list("programme__store", "kind")) == [
        ("Leeds", "started"),
        ("York", "done"),
        ("Leeds", "slip"),
    ]
