"""The way back and the last safe days, on the programme's pages."""

from dataclasses import replace

import pytest
from django.urls import reverse

from openclose_site.tests.pages.reading import page, served, text_of
from openclose_site.tests.pages.test_what_if import apply, attempt
from programmes import roles
from programmes.scheduling.amendments import SetSoftLink
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record


def plan_with_limits():
    permit, fitout, sign, opening = network_plan().tasks
    tasks = (
        replace(permit, shortest_days=17, off_site=True),
        replace(fitout, shortest_days=17),
        sign,
        opening,
    )
    return replace(network_plan(), tasks=tasks)


@pytest.fixture
def late(manager):
    programme = ProgrammeFactory(manager=manager, plan=plan_with_limits(), daily_cost=1200)
    record(programme, "slip", "PERMIT", 5)
    return programme


def test_the_fewest_changes_are_tried_with_one_click_and_win_the_date_back(client, late):
    overview = client.get(page("programme", late))
    assert "2 changes together win back the 7 days, to 26 Apr." in text_of(overview)

    tried = client.get(f"{page('what-if', late)}?{overview.context['offer'].query}")
    apply(client, late, tried)

    assert snapshot_of(late).outcome.impact_days == 0


def test_every_single_way_can_be_tried_and_wins_what_it_says(client, late):
    record(late, "plan_amended", amendment=SetSoftLink("FITOUT", "PERMIT", True))
    ways = attempt(client, late).context["ways"]
    assert len(ways) == 3

    for way, query in ways:
        tried = client.get(f"{page('what-if', late)}?{query}")
        assert tried.context["then"].forecast_date == way.forecast_date, way.description


def test_amounts_are_shown_only_to_those_who_may_see_costs(client, late, sign_in):
    def pages():
        slipped = attempt(client, late, kind="slip", task="FITOUT", days=1)
        return text_of(served(client.get(page("programme", late)))) + text_of(served(slipped))

    sign_in(roles.ADMINISTRATOR)
    assert "That is worth £8,400" in pages()
    assert "Being 1 day later costs £1,200" in pages()
    sign_in(roles.VIEWER)
    assert "£" not in pages()


def test_with_no_limits_it_asks_and_links_to_where_they_are_given(client, network):
    record(network, "slip", "PERMIT", 5)

    response = client.get(page("programme", network))

    assert "These tasks drive the date." in text_of(response)
    assert b"kind=set_shortest&amp;task=PERMIT" in response.content


def test_the_last_safe_days_are_on_the_page_and_the_update_sheet(client, late):
    said = "Start by 1 Mar and finish by 2 Apr to make the forecast no later."

    overview = text_of(client.get(page("programme", late)))

    assert f"Building permit (Tom Vasquez). {said}" in overview
    assert "Start 26 Apr 2027 Finish 30 Apr 2027" in overview
    assert said in text_of(client.get(reverse("update-sheet", args=[late.reference])))
