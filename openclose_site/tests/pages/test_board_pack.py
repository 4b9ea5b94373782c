import io
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from openpyxl import load_workbook

from openclose_site.tests.pages.reading import ask, lines, pack, stores, text_of
from programmes.tests.factories import ProgrammeFactory, allowance_plan
from reviews.actions.weekly import run_review
from reviews.tests.recording import record

WEEK = timedelta(days=7)


def test_the_sheet_has_the_filtered_portfolio_with_its_caveats(client, manager):
    late = ProgrammeFactory(reference="A1", store="Quay", region="West", manager=manager)
    ProgrammeFactory(region="East")
    record(late, "slip", "UTIL", 5)
    ask(late)
    reading = run_review().readings[0]

    (line,) = lines(client, region="West")

    assert "How many days?" in line.pop("Caveats")
    assert line == {
        "Reference": "A1",
        "Store": "Quay",
        "Kind": "Opening",
        "Region": "West",
        "Manager": "Mina Patel",
        "Standing": "Date is slipping",
        "Target": "2027-08-02",
        "First target": "2027-08-02",
        "Drift (days)": "0",
        "Forecast": "2027-08-05",
        "Impact (days)": "3",
        "Late tasks": "1",
        "Binding task": "Utility connection",
        "Owner": "Ingrid Solberg",
        "Since last week": "First reading",
        "Owner's answer": "Not sent",
        "Promise": "",
        "Promised by": "",
        "Read on": "2027-03-01",
        "Verdict": "CRITICAL_PATH_SLIP",
        "Why": reading.rationale,
        "Confidential": "",
        "Warnings": "1 open question",
        "New since the review": "",
        "As of": "2027-03-01",
        "Binding task is finished": "",
        "Cause": "Utility connection",
        "Tasks with own delay": "1",
        "Tasks waiting": "0",
        "Completed on": "",
        "Completed late (days)": "",
        **dict.fromkeys(("Forecast is the earliest", "Blocked", "Blocked since"), ""),
        **dict.fromkeys(("Days lost to the block", "Days lost are", "Block reason"), ""),
        "Open risks": "",
        "Chance on time (%)": "",
        "80% date": "",
        "Odds": "No odds: a possible delay is in question.",
    }


def test_every_page_is_included_and_the_unknown_have_no_figures(client, manager, monkeypatch):
    monkeypatch.setattr("openclose_site.pages.views.portfolio.PAGE_SIZE", 2)
    no_map = replace(allowance_plan(), chain=None)
    ProgrammeFactory.create_batch(3, manager=manager, status="draft", plan=no_map)

    found = [(line["Standing"], line["Impact (days)"]) for line in lines(client, page=2)]

    assert found == [("Draft", "")] * 3


def test_a_cell_that_begins_like_a_formula_stays_text(client, manager):
    ProgrammeFactory(store="=SUM(A1:A9)", region="@North")
    run_review()

    sheet = load_workbook(io.BytesIO(pack(client, format="xlsx").content)).active

    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=SUM(A1:A9)", "s")
    assert sheet["G2"].value == datetime.fromisoformat("2027-08-02")
    assert [lines(client)[0][name] for name in ("Store", "Region")] == ["'=SUM(A1:A9)", "'@North"]


@pytest.mark.parametrize("file_format", ["", "csv", "xlsx"])
def test_it_is_refused_naming_a_programme_that_is_due(client, manager, file_format):
    ProgrammeFactory(store="Read", region="West")
    run_review()
    ProgrammeFactory(store="Unread", reference="A2", region="East")

    refused = pack(client, format=file_format)

    assert refused.status_code == 409
    assert "could hide a slip. Unread A2 Back" in text_of(refused)
    assert pack(client, format=file_format, region="West").status_code == 200


def test_last_weeks_reading_does_not_stand_in_whatever_the_verdict_asked(client, clock, allowance):
    run_review()
    clock.shift(WEEK)

    assert pack(client, verdict="CRITICAL_PATH_SLIP").status_code == 409
    assert stores(pack(client, week="2027-03-01")) == [allowance.store]


def test_a_missed_week_is_refused_during_the_outage_and_after(client, clock, manager, allowance):
    run_review()
    clock.shift(2 * WEEK)
    client.force_login(manager.user)
    assert pack(client, week="2027-03-08").status_code == 409

    run_review()

    assert pack(client, week="2027-03-08").status_code == 409
    assert pack(client).status_code == 200


@pytest.mark.parametrize("query", [{"region": "Atlantis"}, {"format": "pdf"}])
def test_a_request_that_is_not_understood_gives_no_pack(client, allowance, query):
    run_review()

    assert pack(client, **query).status_code == 400


def test_the_printed_page_gives_its_filters_and_the_reasons(client, manager, allowance):
    record(allowance, "slip", "LEASE", 2)
    reading = run_review().readings[0]

    text = text_of(pack(client, manager=manager.pk))

    assert "1 March 2027 · Manager: Mina Patel" in text
    assert text.endswith(f"read on 1 Mar 2027 {reading.rationale}")
