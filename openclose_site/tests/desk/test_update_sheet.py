"""On the network: PERMIT 1 to 26 March, then FITOUT to 23 April and SIGN to 2 April, then OPEN."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from openclose_site.tests.desk.browsing import errors, said, typed
from programmes import roles
from programmes.actions.programmes import set_status
from reviews.actions.changes import void_change
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_of
from reviews.tests.recording import record

ALL = {"all_as_planned": ""}


@pytest.fixture
def sheet(network, on):
    """Its address on 31 March, with no news yet."""
    on(3, 31)
    return reverse("update-sheet", args=[network.reference])


def news(key, kind, **more):
    return {f"row:{key}-{name}": value for name, value in ({"kind": kind} | more).items()}


def save(client, url, entries):
    return client.post(url, typed(client.get(url)) | entries)


def stored(programme):
    return sorted((each.task, each.kind, each.new_date) for each in programme.changes.all())


def stages(response):
    return [(row.key, row.due.stage) for row in response.context["form"].tasks]


def test_it_lists_what_is_due_and_says_what_as_planned_would_record(client, sheet):
    page = client.get(sheet)

    assert stages(page) == [
        ("PERMIT", "Overdue"),
        ("SIGN", "Not reported started"),
        ("FITOUT", "Not reported started"),
    ]
    assert [line.split(" on ")[0] for line in page.context["as_planned"]] == [
        "Building permit done",
        "Signage install started",
        "Fit-out construction started",
    ]


def test_all_as_planned_is_one_tap(client, network, sheet):
    assert save(client, sheet, ALL).url == reverse("programme", args=[network.reference])
    assert stored(network) == [
        ("FITOUT", "started", date(2027, 3, 29)),
        ("PERMIT", "done", date(2027, 3, 26)),
        ("SIGN", "started", date(2027, 3, 29)),
    ]
    assert (summary_of(network).verdict, summary_of(network).unconfirmed) == ("ON_TRACK", [])
    assert said(save(client, sheet, ALL)) == "There was nothing to record."


@pytest.mark.slow
@pytest.mark.parametrize("task", ["SIGN", "*"])
def test_all_as_planned_clears_no_block(client, network, sheet, task):
    record(network, "blocked", task)

    save(client, sheet, ALL)

    assert [block.task for block in snapshot_of(network).outcome.blocks] == [task]
    assert ("SIGN", "started", date(2027, 3, 29)) not in stored(network)


def test_all_as_planned_beside_other_news_only_fills_in_what_does_not_wait_on_it(
    client, network, sheet
):
    late = typed(save(client, sheet, ALL | news("PERMIT", "remaining", days=3)))
    assert [late[f"row:{key}-kind"] for key in ("PERMIT", "FITOUT")] == [["remaining"], [""]]

    aside = typed(save(client, sheet, ALL | news("SIGN", "slip", days=3)))
    assert [aside[f"row:{key}-kind"] for key in ("PERMIT", "FITOUT")] == [["as_planned"]] * 2
    assert stored(network) == []

    client.post(sheet, aside)
    assert [kind for _, kind, _ in stored(network)] == ["started", "done", "slip"]


def test_beside_other_news_it_does_not_promise_to_record_the_plan(client, sheet):
    assert "This records:" in client.get(sheet).text
    assert "This records:" not in save(client, sheet, news("PERMIT", "remaining")).text


def test_a_double_click_saves_once(client, network, sheet):
    entries = typed(client.get(sheet)) | news("FITOUT", "slip", days=2, delay_reason="contractor")

    first, second = client.post(sheet, entries), client.post(sheet, entries)

    assert second.url == first.url
    assert list(network.changes.values_list("days", "reason")) == [(2, "contractor")]


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
def test_two_clicks_that_arrive_together_save_once(client, network, sheet):
    entries, together = typed(client.get(sheet)) | news("FITOUT", "slip", days=2), Barrier(2)

    def click(_):
        tab = Client()
        tab.cookies.update(client.cookies)
        with closing(connection):
            together.wait(timeout=30)
            return tab.post(sheet, entries).status_code

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(click, range(2))) == [302, 302]
    assert network.changes.count() == 1


@pytest.mark.parametrize(
    "fault", [news("SIGN", "percent", percent=100), news("SIGN", "done", date="2027-04-09")]
)
def test_one_bad_row_saves_none_and_loses_nothing(client, network, sheet, fault):
    entries = news("FITOUT", "remaining", days=30) | fault

    page = save(client, sheet, entries)

    assert [row.key for row in page.context["form"].faulty_rows()] == ["SIGN"]
    assert {name: typed(page)[name] for name in entries} == {
        name: [str(value)] for name, value in entries.items()
    }
    assert stored(network) == []


def test_it_is_held_once_if_the_programme_has_changed(client, network, sheet):
    entries = typed(client.get(sheet)) | news("FITOUT", "slip", days=2)
    record(network, "slip", "FITOUT", 1)

    held = client.post(sheet, entries)

    assert [words for _, words in held.context["meanwhile"]] == ["Fit-out construction +1 day"]
    assert network.changes.count() == 1
    client.post(sheet, typed(held))
    assert snapshot_of(network).state.spent == {"FITOUT": 3}


def test_news_of_a_task_that_was_finished_meanwhile_is_refused_not_dropped(client, network, sheet):
    entries = typed(client.get(sheet)) | news("SIGN", "slip", days=2)
    record(network, "done", "SIGN")

    again = client.post(sheet, typed(client.post(sheet, entries)))

    (row,) = again.context["form"].faulty_rows()
    assert "Signage install is already done" in row.non_field_errors()[0]


def test_it_is_held_if_as_planned_has_moved_with_the_day(client, network, sheet, on):
    entries = typed(client.get(sheet)) | ALL
    on(4, 5)

    assert "has changed" in errors(client.post(sheet, entries))["__all__"][0]
    assert stored(network) == []


def test_the_site_is_stopped_and_works_again(client, network, sheet, on):
    stopped = save(client, sheet, news("*", "blocked", delay_reason="contractor"))
    assert stopped.url.startswith(reverse("held-tasks", args=[network.reference]))

    on(4, 7)
    assert ("FITOUT", "Held by the stoppage") in stages(client.get(sheet))
    save(client, sheet, news("*", "unblocked"))

    outcome = snapshot_of(network).outcome
    assert (outcome.blocks, outcome.forecast_date) == ((), date(2027, 5, 3))


def test_with_allowances_a_task_is_listed_for_its_last_fortnight(client, allowance, on):
    url = reverse("update-sheet", args=[allowance.reference])
    on(6, 2)

    assert stages(client.get(url)) == [("LEASE", "Overdue"), ("UTIL", "Under way")]
    save(client, url, ALL)
    assert stored(allowance) == [("LEASE", "done", date(2027, 6, 1))]


def test_a_store_that_has_opened_has_no_sheet(client, network, sheet):
    record(network, "complete")
    assert client.get(sheet).context["closed"].startswith("Opened on 31 Mar")


def test_a_viewer_has_no_sheet(client, sheet, sign_in):
    sign_in(roles.VIEWER)
    assert (client.get(sheet).status_code, client.post(sheet, ALL).status_code) == (403, 403)


def test_it_works_on_hold_and_lists_a_task_again_once_its_finish_is_voided(client, network, sheet):
    set_status(programme=network, status="on_hold", author=None)
    save(client, sheet, ALL)
    assert "PERMIT" not in dict(stages(client.get(sheet)))

    void_change(change=network.changes.get(kind="done"), person=network.manager, reason="Not yet")
    assert ("PERMIT", "Overdue") in stages(client.get(sheet))
