"""Starts, work left, blocks and risks on the pages. On `network`, today is PERMIT's first day."""

from datetime import date

import pytest
from django.urls import reverse

from openclose_site.pages.gantt import gantt_of
from openclose_site.pages.insights import costs_of, durations_of
from openclose_site.pages.working import working_of
from openclose_site.tests.pages.reading import lines, page, stores, table_of, text_of
from openclose_site.tests.pages.test_one_answer import everywhere
from programmes import roles
from programmes.models import Programme
from programmes.scheduling.amendments import SetOffSite
from programmes.tests.factories import ProgrammeFactory, allowance_plan, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.escalations import answer_escalation
from reviews.actions.reasons import set_reason
from reviews.actions.weekly import run_review
from reviews.models import Escalation
from reviews.queries.summaries import snapshot_now
from reviews.tests.histories import History
from reviews.tests.recording import record


@pytest.fixture
def go_to(client, clock, manager):
    def go_to(month, day):
        clock.move_to(date(2027, month, day))
        client.force_login(manager.user)

    return go_to


def working(client, programme, task):
    rows = table_of(client.get(page("programme", programme, task=task)), "working")
    return [(row[0].partition(" 2027")[0], *row[1:3]) for row in rows]


def test_a_stopped_site_reads_blocked_and_moves_by_itself(client, go_to, network):
    run_review()
    go_to(3, 2)
    record(network, "blocked", "*", reason="contractor")
    assert everywhere(client, network)[1]["Standing"] == "Blocked"

    go_to(3, 5)

    row, line, text = everywhere(client, network)
    assert "Site blocked since 2 Mar (reason: contractor), 3 working days lost" in row[1]
    assert row[3:5] == ["No earlier than 29 Apr 2027", "+3 days"]
    assert {name: line[name] for name in list(line)[-10:]} == {
        "Forecast is the earliest": "Yes",
        "Blocked": "The site",
        "Blocked since": "2027-03-02",
        "Days lost to the block": "3",
        "Days lost are": "working days",
        "Block reason": "contractor",
        "Open risks": "",
        "Chance on time (%)": "",
        "80% date": "",
        "Odds": "No odds: it is blocked, with no known end.",
    }
    assert "Forecast No earlier than 29 Apr 2027" in text
    assert "The site (Mina Patel). Reason: contractor. 3 working days lost." in text
    assert "Working again Holds 1 task Building permit Mark as off site" in text


def test_the_headline_totals_and_filter_know_blocked_in_its_week_too(client, go_to, network):
    record(ProgrammeFactory(), "slip", "LEASE", 2)
    record(network, "blocked", "PERMIT")
    run_review()
    response = client.get("/")
    totals = [(badge.label, count) for badge, count in response.context["totals"]]

    go_to(3, 2)
    record(network, "unblocked", "PERMIT")

    assert (
        response.context["headline"]
        == "1 of 2 programmes is blocked, and 1 more is slipping past target"
    )
    assert sorted(totals) == [("Blocked", 1), ("Date is slipping", 1)]
    assert "unconfirmed" not in " ".join(response.context["attention"].summary)
    assert stores(client.get("/", {"verdict": "blocked"})) == []
    assert stores(client.get("/", {"verdict": "blocked", "week": "2027-03-01"})) == [network.store]


def test_the_answer_to_a_block_stands_beside_it_and_its_slip(client, go_to, network):
    run_review()
    record(network, "blocked", "*")
    told = Escalation.objects.get()
    answer_escalation(escalation=told, person=told.person, answer="on_it")
    assert lines(client)[0]["Owner's answer"] == "On it"

    go_to(3, 3)
    record(network, "unblocked", "*")

    (line,) = lines(client)
    assert (line["Standing"], line["Owner's answer"]) == ("Date is slipping", "On it")


def test_a_block_off_the_path_says_when_it_will_move_the_date(client, network):
    record(network, "blocked", "SIGN", reason="supplier")
    run_review()

    row, line, text = everywhere(client, network)

    assert (row[3], line["Blocked"], line["Forecast is the earliest"]) == (
        "26 Apr 2027",
        "Signage install",
        "",
    )
    assert client.get("/").context["rows"][0].badge.tone == ""
    assert "If it lasts, it begins to move the date on 20 Apr 2027." in text


def test_a_risk_is_on_the_portfolio_if_its_task_has_little_float(client, network):
    record(network, "risk", "FITOUT", reason="weather")
    record(network, "risk", "SIGN")
    run_review()

    row, line, text = everywhere(client, network)

    assert row[1].endswith("At risk: Fit-out construction (reason: weather), with no float")
    assert line["Open risks"] == "Fit-out construction (reason: weather); Signage install"
    assert "It has 15 working days of float. Lapses on 29 Mar 2027. Close" in text


def test_each_button_opens_its_form_filled_in(client, go_to, network):
    record(network, "will_start", "PERMIT", date=date(2027, 3, 2))
    record(network, "risk", "FITOUT")
    record(network, "blocked", "SIGN")
    go_to(3, 4)

    response = client.get(page("programme", network))

    home = page("programme", network)
    for kind, task in [("started", "PERMIT"), ("risk_closed", "FITOUT"), ("unblocked", "SIGN")]:
        url = page("record-change", network, kind=kind, task=task, next=home)
        assert f'href="{url.replace("&", "&amp;")}"' in response.text
        form = client.get(url).context["form"]
        assert (form["kind"].value(), form["task"].value()) == (kind, task)


def test_a_viewer_sees_blocks_and_risks_but_no_buttons(client, network, sign_in):
    record(network, "blocked", "*")
    record(network, "risk", "SIGN")
    sign_in(roles.VIEWER)

    response = client.get(page("programme", network))

    assert "Holds 1 task Building permit Needs attention" in text_of(response)
    assert "Open risks" in text_of(response)
    assert page("record-change", network) not in response.text


def test_a_start_that_was_not_reported_is_told_from_an_overdue_finish(client, go_to, network):
    record(network, "will_start", "PERMIT", date=date(2027, 3, 1))
    run_review()
    go_to(3, 3)

    item = client.get("/").context["attention"].items[0]

    assert item.text == (
        "Building permit was due to start on 1 Mar and is not reported started; "
        "if it starts today, the date moves to 28 Apr."
    )
    assert item.button.url == page("record-change", network, kind="started", task="PERMIT")
    assert "is not reported started. If it starts today, the date moves to 28 Apr 2027." in text_of(
        client.get(page("programme", network))
    )


def test_the_schedule_draws_work_done_days_lost_and_a_promised_start(client, go_to, network):
    record(network, "started", "PERMIT")
    record(network, "will_start", "SIGN", date=date(2027, 4, 5))
    go_to(3, 3)
    record(network, "blocked", "PERMIT")
    go_to(3, 5)

    response = client.get(page("programme", network))

    gantt = response.context["gantt"]
    permit, fitout, sign, _ = gantt.bars
    (lost,) = permit.lost
    assert (permit.actual.x, permit.actual.end) == (permit.forecast.x, gantt.today.x)
    assert (lost.x, lost.end) == (permit.blocked_since.x, gantt.today.x)
    assert lost.width == pytest.approx(permit.actual.width / 2, abs=0.02)
    assert (fitout.actual, fitout.lost, sign.will_start.x) == (None, [], sign.forecast.x)
    assert "Blocked since 3 Mar · Started 1 Mar" in text_of(response)
    assert "Will start 5 Apr" in text_of(response)


def test_the_working_adds_up_through_a_stoppage_and_a_late_start(client, go_to, network):
    record(network, "will_start", "PERMIT", date=date(2027, 3, 2))
    go_to(3, 2)
    record(network, "started", "PERMIT")
    go_to(3, 3)
    record(network, "blocked", "*")
    go_to(3, 5)
    record(network, "unblocked", "*")
    go_to(3, 8)
    record(network, "blocked", "PERMIT")
    go_to(3, 11)

    rows = working(client, network, "PERMIT")

    assert [row[1:] for row in rows] == [
        *[("", "0"), ("−1", "−1"), ("0", "−1")],
        *[("0", "−1"), ("−2", "−3"), ("0", "−3")],
        *[("0", "−3"), ("−3", "−6")],
    ]
    assert rows[-1][0] == "Days lost while blocked Up to 11 Mar"


def test_the_working_of_a_new_baseline_counts_a_block_that_it_kept(client, go_to, manager, network):
    record(network, "blocked", "*")
    go_to(3, 3)
    rebaseline(programme=network, author=manager, reason="Agreed")
    go_to(3, 8)

    assert working(client, network, "PERMIT") == [
        ("Float on baseline 2", "", "0"),
        ("Days lost while blocked Up to 8 Mar", "−3", "−3"),
    ]


def test_an_overdue_tasks_float_is_as_of_today(client, go_to, allowance):
    go_to(7, 6)

    bars = client.get(page("programme", allowance)).context["gantt"].bars

    assert (bars[2].float_days, bars[2].task.float_days) == (16, 21)
    assert working(client, allowance, "SIGN")[-1][1:] == ("−5", "16")


@pytest.mark.slow
@pytest.mark.parametrize("plan", [allowance_plan, network_plan])
@pytest.mark.parametrize("seed", range(2))
def test_the_working_ends_on_the_schedules_float_after_any_history(db, clock, plan, seed):
    history = History(ProgrammeFactory(plan=plan()), clock, seed)
    for _ in range(30):
        history.step()
        snapshot = snapshot_now(history.programme)
        for bar in gantt_of(snapshot.current_plan, snapshot.outcome, snapshot.on, "all").bars:
            found = working_of(snapshot, bar.task)
            floats = [found.opening_float_days, *(line.float_days for line in found.lines)]
            assert floats[-1] == (bar.task.float_days if bar.task.done else bar.float_days)


def test_the_history_says_who_changed_a_reason(client, manager, network):
    change = record(network, "blocked", "PERMIT", reason="landlord")
    set_reason(change=change, reason="authority", person=manager)

    response = client.get(page("programme-history", network))

    assert "(reason: authority) Change the reason Correct Void" in text_of(response)
    assert "Mina Patel changed the reason from landlord to authority on 1 Mar 2027." in text_of(
        response
    )
    assert reverse("change-reason", args=[change.pk]) in response.text


@pytest.mark.parametrize(("slip", "costs"), [(0, [("*", 2)]), (5, [("PERMIT", 7), ("*", 2)])])
def test_a_stoppage_is_a_cause_of_its_own_and_no_tasks_overrun(client, go_to, network, slip, costs):
    if slip:
        record(network, "slip", "PERMIT", slip)
    run_review()
    go_to(3, 2)
    record(network, "blocked", "*")
    go_to(3, 4)
    record(network, "unblocked", "*")
    go_to(3, 8)
    run_review()
    go_to(4, 12)
    record(network, "done", "PERMIT")

    programmes = Programme.objects.all()
    assert [(cost.key, cost.days) for cost in costs_of(programmes)] == costs
    assert [(each.key, each.over_days) for each in durations_of(programmes)] == [("PERMIT", slip)]
    assert "A stoppage of the site 2" in text_of(client.get(reverse("insights")))


def test_the_page_names_the_stoppage_as_the_portfolio_does(client, go_to, network):
    record(network, "blocked", "*")
    go_to(3, 3)

    text = text_of(client.get(page("programme", network)))

    assert "Late tasks 4 tasks held up by the stoppage" in text
    assert "has not been told about the stoppage." in text


def test_other_news_does_not_split_the_days_lost_to_a_block(client, go_to, network):
    record(network, "blocked", "PERMIT")
    go_to(3, 3)
    record(network, "risk", "SIGN")
    go_to(3, 8)

    assert working(client, network, "PERMIT")[2:] == [
        ("Days lost while blocked Up to 8 Mar", "−5", "−5")
    ]


def test_a_block_that_a_new_baseline_kept_says_so(client, go_to, manager, network):
    record(network, "blocked", "*")
    go_to(3, 3)
    assert "The site stays blocked" in text_of(client.get(page("rebaseline", network)))

    rebaseline(programme=network, author=manager, reason="Agreed")

    assert "No day lost yet on this baseline." in text_of(client.get(page("programme", network)))


def test_the_schedule_says_what_goes_on_off_site_and_keys_only_what_it_draws(
    client, go_to, network
):
    record(network, "plan_amended", amendment=SetOffSite("SIGN", True))
    working_site = text_of(client.get(page("programme", network)))
    record(network, "blocked", "*")
    go_to(3, 3)
    stopped_site = text_of(client.get(page("programme", network)))

    for words in ("Signage install Off site ·", "Days blocked", "Still blocked"):
        assert (words in working_site, words in stopped_site) == (False, True)
