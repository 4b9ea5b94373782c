"""On the network: PERMIT 1 to 26 March, then FITOUT to 23 April and SIGN to 2 April, then OPEN."""

from datetime import date

import pytest
from django.urls import reverse

from openclose_site.tests.desk.browsing import enter, errors, said, typed
from openclose_site.tests.pages.reading import text_of
from programmes import roles
from programmes.scheduling.amendments import SetOffSite
from programmes.scheduling.plan import Link, Plan, Task
from programmes.tests.factories import ProgrammeFactory
from reviews.queries.snapshots import snapshot_of
from reviews.tests.recording import record


def test_only_some_kinds_can_be_about_the_whole_site(client, network):
    assert "whole site" in errors(enter(client, network, kind="done", task="*"))["task"][0]


def test_a_capped_recovery_says_why_before_and_after(client, network):
    record(network, "slip", "PERMIT", 2)
    entry = {"kind": "recovery", "task": "PERMIT", "days": 5}

    (caveat,) = enter(client, network, preview="", **entry).context["effect"].caveats
    response = client.get(enter(client, network, **entry).url)

    assert caveat == network.changes.last().caveat
    assert caveat in [str(each) for each in response.context["messages"]]


def test_a_back_dated_change_that_brings_the_date_forward_is_asked_about(client, manager, on):
    tasks = (
        Task("A", "Walls", duration_days=10),
        Task("B", "Floor", duration_days=5, links=(Link("A"),)),
        Task("OPEN", "Opening", duration_days=1, links=(Link("B"),)),
    )
    on(1, 8)
    programme = ProgrammeFactory(manager=manager, plan=Plan(tasks, start_date=date(2027, 1, 4)))
    record(programme, "forecast", "B", date=date(2027, 1, 29))
    record(programme, "forecast", "A", date=date(2027, 1, 20))
    entry = {"kind": "slip", "task": "A", "days": 3, "reported_date": "2027-01-06"}

    asked = enter(client, programme, **entry)
    (warning,) = asked.context["effect"].warnings
    assert text_of(asked).count(warning) == 1
    assert enter(client, programme, agreed="Another warning", **entry).status_code == 200
    assert snapshot_of(programme).outcome.forecast_date == date(2027, 2, 4)

    enter(client, programme, agreed=warning, **entry)
    assert snapshot_of(programme).outcome.forecast_date == date(2027, 2, 1)


def test_the_overdue_tasks_before_a_start_are_offered_and_closed_once(client, network, on):
    on(3, 31)
    offer = enter(client, network, kind="started", task="FITOUT", next="/here/").url
    ticked = typed(client.get(offer))
    assert (ticked["chosen"], snapshot_of(network).state.done) == (["PERMIT:2027-03-26"], {})

    assert client.post(offer, ticked).url == "/here/"
    client.post(offer, ticked)

    assert snapshot_of(network).state.done == {"PERMIT": date(2027, 3, 26)}
    assert network.changes.count() == 2


def test_an_offer_whose_date_has_moved_is_not_taken(client, network, on):
    on(4, 7)
    offer = enter(client, network, kind="done", task="SIGN").url
    ticked = typed(client.get(offer))
    record(network, "slip", "PERMIT", 1)

    assert "has changed" in errors(client.post(offer, ticked))["chosen"][0]


def test_nothing_is_offered_when_nothing_is_overdue(client, network):
    assert enter(client, network, kind="started", task="PERMIT", next="/here/").url == "/here/"


def test_a_task_that_a_stoppage_holds_is_marked_off_site(client, network, on):
    on(3, 10)
    held = enter(client, network, kind="blocked", task="*", delay_reason="contractor").url
    assert list(client.get(held).context["form"].offered) == ["PERMIT"]

    client.post(held, {"chosen": ["PERMIT"]})

    on(3, 17)
    assert snapshot_of(network).current_plan.task("PERMIT").off_site
    assert snapshot_of(network).outcome.impact_days == 0


def test_a_reason_is_added_later_with_who_did(client, network, manager, sign_in):
    slip = record(network, "slip", "SIGN", 2)
    url = reverse("change-reason", args=[slip.pk])

    assert said(client.post(url, {"reason": "contractor"})).startswith("The reason is now")
    assert typed(client.get(url))["reason"] == ["contractor"]
    assert [edit.author for edit in slip.reason_edits.all()] == [manager]

    sign_in(roles.VIEWER)
    assert client.post(url, {"reason": ""}).status_code == 403


def test_good_news_has_no_reason(client, network):
    url = reverse("change-reason", args=[record(network, "done", "PERMIT").pk])
    assert client.get(url).context["closed"] == "Only a delay, a block or a risk has a reason."


def test_a_stoppage_never_previews_or_lists_as_on_track(client, network):
    effect = enter(client, network, kind="blocked", task="*", preview="").context["effect"]
    after = {label: value for label, _, value in effect.rows()}
    assert (after["Verdict"], after["Forecast"]) == ("Blocked", "No earlier than 26 Apr 2027")

    record(network, "blocked", "*")
    listed = client.get(reverse("admin:programmes_programme_changelist")).text
    assert "No earlier than 26 Apr 2027" in listed
    assert "The site" in client.get(reverse("admin:reviews_escalation_changelist")).text


def test_the_page_for_re_baselining_shows_the_dates_that_it_will_give(client, network, on):
    on(3, 10)
    record(network, "blocked", "PERMIT")
    record(network, "will_start", "SIGN", date=date(2027, 4, 12))
    on(3, 17)
    url = reverse("rebaseline", args=[network.reference])
    shown = [
        (row["now"].finish_date, row["now"].float_days) for row in client.get(url).context["rows"]
    ]

    client.post(url, typed(client.get(url)) | {"reason": "Agreed"})

    assert [(each.finish_date, each.float_days) for each in snapshot_of(network).positions] == shown


def test_news_of_one_task_says_that_the_site_is_still_stopped(client, network):
    record(network, "blocked", "*")

    page = client.get(enter(client, network, kind="remaining", task="PERMIT", days=25).url)

    assert "The site still counts as stopped." in page.text


def test_a_stoppage_that_holds_nothing_has_no_list_to_show(client, network):
    record(network, "plan_amended", amendment=SetOffSite("PERMIT", True))
    assert enter(client, network, kind="blocked", task="*", next="/here/").url == "/here/"


def test_all_of_the_work_is_not_a_per_cent(client, network):
    response = enter(client, network, kind="percent", task="PERMIT", percent=100)
    assert errors(response) == {
        "percent": ["Give 1 to 99. If it is finished, say that it is done."]
    }


def test_finished_tasks_are_listed_apart(client, network):
    record(network, "done", "PERMIT")

    form = client.get(reverse("record-change", args=[network.reference])).context["form"]

    *others, finished = form.fields["task"].choices
    assert [key for key, _ in others] == ["", "*", "FITOUT", "SIGN", "OPEN"]
    assert finished == ("Finished", [("PERMIT", "Building permit (PERMIT)")])


@pytest.mark.parametrize("name", ["record-change", "what-if"])
def test_a_start_date_is_offered_only_where_tasks_have_starts(client, network, allowance, name):
    forms = [client.get(reverse(name, args=[each.reference])) for each in (network, allowance)]
    assert ["will_start" in each.context["form"].kinds for each in forms] == [True, False]
