"""The delay log's tab, sheets and API answer, and the estate's figures."""

import csv
import io
import re
from datetime import date, timedelta
from html import unescape

import pytest
from django.urls import reverse
from openpyxl import load_workbook

from openclose_site.pages.views import estate
from openclose_site.tests.pages.reading import page, report, served, table_of, text_of
from programmes import roles
from programmes.models import Firm, Person, Programme
from programmes.scheduling.amendments import SetFloat
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.actions.weekly import run_review
from reviews.queries import stored_delays
from reviews.queries.estate import Share
from reviews.tests.recording import record


@pytest.fixture
def late(clock, network):
    Programme.objects.update(daily_cost=1200, region="North")
    Person.objects.filter(name="Callum Reid").update(firm=Firm.objects.create(name="Reid Build"))
    report(network, "=Crew short, 5 days", "slip", "FITOUT", 5, author=network.manager)
    record(network, "slip", "SIGN", 17, reason="supplier")
    run_review()
    clock.shift(timedelta(days=2))
    record(network, "recovery", "FITOUT", 1)
    return network


def sheet(client, programme):
    response = client.get(reverse("export-delays", args=[programme.reference, "csv"]))
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def workbook(client, programme):
    response = client.get(reverse("export-delays", args=[programme.reference, "xlsx"]))
    return list(load_workbook(io.BytesIO(response.content))["Delays"].values)


def answer(client, programme):
    return client.get(reverse("api:get_delay_log", args=[programme.reference])).json()


def test_the_tab_gives_each_move_in_its_window(client, late):
    response = client.get(page("programme-delays", late))

    assert "The forecast is 4 days after the first target." in text_of(response)
    assert "1 Mar 2027 to 3 Mar 2027, not yet reviewed" in text_of(response)
    _, first, second = table_of(response, "delays")
    assert first[1].startswith("Fit-out construction +5 days =Crew short, 5 days Mina Patel")
    assert first[2:] == ["None given", "Callum Reid Reid Build", "+7 Lost", "3 May 2027"]
    assert "The 2 days that it shares with Fit-out construction are counted there." in second[1]
    waterfall = response.context["waterfall"]
    assert [(bar.days, bar.left, bar.width) for bar in waterfall.bars] == [
        (7, 0, 87.5),
        (-3, 50, 37.5),
    ]


def test_a_long_log_is_drawn_by_task_and_still_adds_up(client, allowance):
    for _ in range(7):
        record(allowance, "slip", "LEASE", 3)
        record(allowance, "recovery", "LEASE", 1)

    bars = client.get(page("programme-delays", allowance)).context["waterfall"].bars

    assert [(bar.name, bar.days) for bar in bars] == [("Lease execution", n) for n in (21, -7)]


def test_only_those_who_may_see_costs_are_given_amounts(client, sign_in, late):
    def amounts():
        pages = page("programme-delays", late), reverse("estate-rows")
        return (
            ["8,400" in served(client.get(each)).text for each in pages],
            [line.get("Amount") for line in sheet(client, late)],
            workbook(client, late)[0][-1] == "Amount",
            [each["amount"] for each in (answer(client, late), *answer(client, late)["rows"])],
        )

    assert amounts() == ([False, False], [None] * 3, False, [None] * 4)
    sign_in(roles.ADMINISTRATOR)
    assert amounts() == ([True, True], ["8400", "0", "-3600"], True, [4800, 8400, 0, -3600])


def test_the_sheets_and_the_api_have_the_same_rows_and_words_stay_text(client, late):
    lines, found = sheet(client, late), answer(client, late)

    assert [int(line["Days"]) for line in lines] == [7, 0, -3]
    assert [row[5] for row in workbook(client, late)[1:]] == [7, 0, -3]
    assert (lines[0]["Words"], lines[0]["Firm"]) == ("'=Crew short, 5 days", "Reid Build")
    assert [(r["task"], r["days"], r["reason"], r["overlap_days"]) for r in found["rows"]] == [
        ("FITOUT", 7, None, 0),
        ("SIGN", 0, "supplier", 2),
        ("FITOUT", -3, None, 0),
    ]
    assert (found["drift_days"], found["totals"]["lost"], found["totals"]["won"]) == (4, 7, -3)
    assert client.get(reverse("export-delays", args=[late.reference, "pdf"])).status_code == 404


def test_with_no_forecast_nothing_says_that_no_days_were_lost(client, allowance):
    record(allowance, "plan_amended", amendment=SetFloat("UTIL", None))

    text = text_of(client.get(page("programme-delays", allowance)))

    assert "the days lost are not known" in text
    assert "Nothing has moved" not in text
    assert [(line["Effect"], line["Days"]) for line in sheet(client, allowance)] == [
        ("Unknown", "")
    ]
    assert answer(client, allowance)["drift_days"] is None
    assert "1 of them cannot be judged" in text_of(client.get(reverse("estate")))


def tables(client, **query):
    response = client.get(reverse("estate"), query)
    return {
        each["by"]: [(f.name, f.lost_days, f.programmes) for f in each["figures"]]
        for each in response.context["tables"]
    }


def test_the_estates_days_are_summed_four_ways_and_each_figure_opens_its_rows(client, late):
    other = ProgrammeFactory(plan=network_plan())
    record(other, "slip", "FITOUT", 1, reason="weather")
    record(other, "slip", "PERMIT", 2, reason="weather")
    for hidden in ({"confidential": True}, {"status": "draft"}):
        record(ProgrammeFactory(**hidden), "slip", "LEASE", 9)

    assert tables(client) == {
        "reason": [("No reason given", 7, 1), ("Weather", 3, 1)],
        "firm": [("Reid Build", 8, 2), ("No firm", 2, 1)],
        "task": [("Fit-out construction", 8, 2), ("Building permit", 2, 1)],
        "region": [("North", 7, 1), ("No region", 3, 1)],
    }
    links = re.findall(r'href="([^"]*/rows/[^"]*)"[^>]*>\D?(\d+)<', client.get("/days-lost/").text)
    assert len(links) == 14
    for address, days in links:
        assert abs(sum(row.days for row in client.get(unescape(address)).context["page"])) == int(
            days
        )
    assert tables(client, since="2027-03-02")["reason"] == [("Weather", 3, 1)]
    assert tables(client, until="2027-03-01")["reason"] == [("No reason given", 7, 1)]
    assert tables(client, region="North")["firm"] == [("Reid Build", 7, 1)]


def test_on_time_is_given_by_both_targets_beside_those_still_open(client, clock, manager):
    prompt, moved, late, _ = ProgrammeFactory.create_batch(4, plan=network_plan())
    record(moved, "date_moved", days=7)
    clock.move_to(date(2027, 5, 10))
    client.force_login(manager.user)
    for programme, day in ((prompt, 26), (moved, 30), (late, 28)):
        record(programme, "complete", date=date(2027, 4, day))

    text = text_of(client.get(reverse("estate")))

    assert "target in force 67% 2 of 3 programmes By the first target 33% 1 of 3" in text
    assert "1 still open and past its target" in text
    assert [row[-2:] for row in table_of(client.get(reverse("estate-finished")), "finished")] == [
        ["On time", "4 days late"],
        ["2 days late", "2 days late"],
        ["On time", "On time"],
    ]
    assert "100% 1 of 1" in text_of(client.get(reverse("estate"), {"until": "2027-04-27"}))


@pytest.mark.parametrize(
    ("on_time", "finished", "percent"), [(0, 0, None), (0, 3, 0), (1, 400, 1), (399, 400, 99)]
)
def test_a_share_is_never_rounded_to_all_or_none(on_time, finished, percent):
    assert Share(on_time, finished).percent == percent


def test_the_page_says_how_many_it_has_not_yet_counted(client, manager, monkeypatch):
    monkeypatch.setattr(stored_delays, "REPLAYED_TOGETHER", 1)
    monkeypatch.setattr(estate, "PAGE_WAIT_SECONDS", 0)
    ProgrammeFactory.create_batch(3)

    text = text_of(client.get(reverse("estate")))

    assert "2 programmes are still being counted" in text
    assert "No days were lost" not in text


@pytest.mark.parametrize(
    ("name", "query", "status"),
    [
        ("estate", {"since": "2027-03-02", "until": "2027-03-01"}, 200),
        ("estate", {"since": "soon", "manager": "x"}, 200),
        ("estate-rows", {"by": "firm", "key": "9" * 30}, 404),
        ("estate-rows", {"by": "task", "key": "\0"}, 404),
        ("estate-rows", {"effect": "all"}, 404),
    ],
)
def test_a_filter_that_makes_no_sense_is_said_or_refused(client, allowance, name, query, status):
    response = client.get(reverse(name), query)

    assert response.status_code == status
    assert status == 404 or "A filter was not understood" in text_of(response)
