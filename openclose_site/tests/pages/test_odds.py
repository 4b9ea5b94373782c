import io
import json
from dataclasses import replace
from datetime import date, timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command
from django.urls import reverse

from openclose_site.tests.pages.reading import ask, lines, pack, page, served, stores, text_of
from programmes import roles
from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, UserFactory, network_plan
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.weekly import run_review
from reviews.models import PlaybookOdds, Reading, Summary
from reviews.queries.summaries import summary_of
from reviews.tests.recording import record

OPENS = date(2027, 4, 26)


def opening(**fields):
    return ProgrammeFactory(plan=network_plan(), **fields)


def test_the_programme_page_explains_its_odds_and_a_void_restores_them(client, manager):
    programme = opening(manager=manager)
    before = summary_of(programme).odds_line
    slip = record(programme, "slip", "FITOUT", 3)

    assert (
        "The chance of finishing on time is 16%, and the 80% date is 25 May: 2 of its 4 tasks are "
        "behind plan, with 3 days to win back and 60 days of work left. "
        "From other firms’ projects."
    ) in text_of(client.get(page("programme", programme)))
    void_change(change=slip, person=manager, reason="Another store")
    assert summary_of(programme).odds_line == before


@pytest.mark.parametrize(
    ("trouble", "why"),
    [
        (lambda p: record(p, "blocked", "*"), "it is blocked, with no known end"),
        (lambda p: set_status(programme=p, status="on_hold", author=None), "it is on hold"),
    ],
)
def test_a_stopped_programme_shows_no_odds_and_says_why(client, manager, trouble, why):
    programme = opening(manager=manager)
    trouble(programme)

    summary, text = summary_of(programme), text_of(client.get(page("programme", programme)))

    assert (summary.chance_on_time, summary.p80_date) == (None, None)
    assert f"No odds: {why}." in text
    assert "80% date" not in text


def test_re_baselining_alone_does_not_improve_the_odds(manager):
    programme = opening(manager=manager)
    record(programme, "slip", "PERMIT", 3)
    before = summary_of(programme).odds_line

    rebaseline(programme=programme, author=manager, reason="Tidier", target_date=OPENS)

    assert "4 of its 4 tasks are behind plan" in before
    assert summary_of(programme).odds_line == before


def test_a_question_on_bad_news_withholds_the_odds(manager):
    programme = opening()
    ask(programme, "FITOUT")

    assert summary_of(programme).odds_line == "No odds: a possible delay is in question."


def test_the_odds_are_the_same_whenever_they_are_worked_out(manager, clock):
    programme = opening()
    (reading,) = run_review().readings
    clock.shift(timedelta(4))
    Summary.objects.all().delete()

    summary = summary_of(programme)

    assert reading.p80_date
    assert (summary.odds_line, summary.p80_date) == (reading.odds_line, reading.p80_date)


@pytest.mark.parametrize("week", ["", "2027-03-01"])
def test_the_portfolio_sorts_by_chance_with_the_blocked_first(client, manager, week):
    opening(store="Calm")
    record(opening(store="Stopped"), "blocked", "*")
    record(opening(store="All late"), "slip", "PERMIT", 2)
    record(opening(store="One late"), "slip", "OPEN", 3)
    run_review()

    found = stores(client.get(reverse("portfolio"), {"order": "chance", "week": week}))

    assert found == ["Stopped", "All late", "One late", "Calm"]


def test_other_firms_odds_are_off_the_board_pack_unless_asked_for(client, manager):
    opening()
    run_review()

    (left_off,), (shown,) = lines(client), lines(client, odds="all")

    assert (left_off["Chance on time (%)"], left_off["80% date"]) == ("", "")
    assert (shown["Chance on time (%)"], shown["80% date"]) == ("68", "2027-05-06")
    assert "68%" not in text_of(served(pack(client)))
    assert "68% * , from other firms’ projects" in text_of(pack(client, odds="all"))


@pytest.mark.slow
def test_twenty_late_programmes_shift_the_odds_and_fill_the_backtest(client, manager, clock):
    playbook = PlaybookFactory()
    past = [opening(playbook=playbook) for _ in range(21)]
    secret = opening(playbook=playbook, store="Secret", confidential=True)
    clock.shift(timedelta(21))
    run_review()
    # As a release with no odds left it: learnt from, but no part of the backtest.
    Reading.objects.filter(programme=past[0]).update(chance_on_time=None, p80_date=None)
    clock.shift(timedelta(70))
    for programme in past[:20]:
        record(programme, "complete", date=OPENS + timedelta(28))
    new = ProgrammeFactory(playbook=playbook, plan=network_plan_from(date(2027, 5, 31)))
    other = ProgrammeFactory(plan=network_plan_from(date(2027, 5, 31)))
    client.force_login(manager.user)

    run_review()

    assert PlaybookOdds.objects.get().finished_count == 20
    ours, theirs = summary_of(new), summary_of(other)
    assert (ours.verdict, ours.has_own_odds, theirs.has_own_odds) == ("ON_TRACK", True, False)
    assert ours.chance_on_time < theirs.chance_on_time / 2
    assert ours.p80_date > theirs.p80_date + timedelta(14)
    assert "this playbook’s 20 finished programmes and its open ones" in ours.odds_line
    assert [line["80% date"] for line in lines(client, q=new.reference)] == [str(ours.p80_date)]

    text = text_of(client.get(reverse("odds")))
    assert "The 80% date was met 0% of the time, so it has been too hopeful." in text
    assert "Programmes 20, 1 not finished Mean of the 20 chances given 68%" in text
    assert secret.store not in text
    out = io.StringIO()
    call_command("evals", "backtest", "--json", "--playbook", playbook.name, stdout=out)
    assert json.loads(out.getvalue())["programmes"] == 21


def network_plan_from(start_date):
    return replace(network_plan(), start_date=start_date)


def test_the_track_record_says_when_there_is_too_little_history(client, manager):
    opening()
    run_review()

    assert "too little history to judge the odds" in text_of(client.get(reverse("odds")))


@pytest.fixture
def priced(manager):
    for store, cost, days in [("Cheap", 100, 4), ("Dear", 9000, 1), ("Unpriced", None, 2)]:
        record(opening(store=store, daily_cost=cost, manager=manager), "slip", "FITOUT", days)
    opening(store="Calm", daily_cost=50_000)
    run_review()
    return Programme.objects.get(store="Dear")


def test_a_head_sees_what_slips_cost_and_can_rank_by_it(client, priced):
    client.force_login(UserFactory(role=roles.HEAD_OF_PROGRAMME))

    response = client.get(reverse("portfolio"), {"order": "cost"})

    assert stores(response) == ["Dear", "Cheap", "Unpriced", "Calm"]
    assert "30 Apr 2027 Costs £400" in text_of(response)
    assert "Cost of 1 day late £9,000" in text_of(client.get(page("programme", priced)))
    assert [line["Cost of being late"] for line in lines(client)] == ["400", "", "9000", "0"]


@pytest.mark.slow
@pytest.mark.parametrize(("move", "cost"), [(21, "9000"), (-3, "36000")])
def test_a_later_target_or_a_new_baseline_saves_nothing(client, manager, priced, move, cost):
    client.force_login(UserFactory(role=roles.HEAD_OF_PROGRAMME))
    record(priced, "date_moved", date=OPENS + timedelta(move))
    (moved,) = lines(client, q="Dear")
    rebaseline(programme=priced, author=manager, reason="Agreed")
    (again,) = lines(client, q="Dear")

    assert moved["Cost of being late"] == again["Cost of being late"] == cost


def test_a_role_that_may_not_see_costs_learns_nothing_of_them(client, priced):
    pages = [
        client.get(reverse("portfolio"), {"order": "cost"}),
        client.get(page("programme", priced)),
        client.get(reverse("admin:programmes_programme_change", args=[priced.pk])),
        pack(client),
        pack(client, format="csv"),
    ]

    assert stores(pages[0]) == ["Cheap", "Unpriced", "Dear", "Calm"]
    assert [each.status_code for each in pages] == [200] * 5
    assert not any(word in each.text for each in pages for word in ("£", "9000", "Cost of"))


@pytest.mark.parametrize(("role", "status"), [(roles.VIEWER, 400), (roles.ADMINISTRATOR, 200)])
def test_only_those_who_see_costs_can_filter_the_admin_by_one(client, role, status):
    client.force_login(UserFactory(role=role))

    url = reverse("admin:programmes_programme_changelist", query={"daily_cost__gt": 1000})

    assert client.get(url).status_code == status


def test_an_upgrade_gives_odds_to_a_summary_that_is_otherwise_fresh(db):
    programme = opening()
    chance = summary_of(programme).chance_on_time
    Summary.objects.update(chance_on_time=None)

    import_module("reviews.migrations.0019_summaries_with_odds").forget_summaries(apps, None)

    assert summary_of(programme).chance_on_time == chance > 0
