import json
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, date, datetime
from math import inf

import pytest
from django.core.management import call_command
from django.utils import timezone

from evals.estate import opening_plan
from evals.season import taps
from evals.season.clock import clock_from
from evals.season.notice import Wait, Waits, waits_of
from evals.season.play import ARMS, play
from evals.season.truth import Setback, Site, Slip
from evals.season.world import Habit, Size
from evals.subcommands import season as subcommand
from programmes.models import Programme
from programmes.scheduling.network import schedule
from reviews.models import Delivery
from reviews.rules import Fact, Kind

MAY_19 = date(2027, 5, 19)


@pytest.fixture(scope="module")
def plan():
    return replace(opening_plan(), start_date=date(2027, 1, 4))


def test_with_no_setback_the_truth_is_the_plan(plan):
    truly = Site(plan).dates_on(MAY_19)
    assert {key: (span.start_date, span.finish_date) for key, span in truly.items()} == {
        key: (timing.start_date, timing.finish_date) for key, timing in schedule(plan).tasks.items()
    }


def test_nobody_knows_a_setback_early_or_when_a_stoppage_will_end(plan):
    site = Site(plan, (Setback("*", MAY_19, held_until=date(2027, 6, 1)),))
    days = [date(2027, 5, 18), MAY_19, date(2027, 6, 2)]
    assert [site.end_on(day) for day in days] == [
        date(2027, 8, 12),
        date(2027, 8, 13),
        date(2027, 8, 26),
    ]


def test_a_setback_is_a_slip_only_once_its_float_is_spent(plan):
    """POS has 7 days of float."""
    start_date = schedule(plan).tasks["POS"].start_date
    block = Setback("POS", start_date, held_until=plan.calendar.add_working_days(start_date, 9))
    eighth_day = plan.calendar.add_working_days(start_date, 7)
    assert list(Site(plan, (Setback("POS", start_date, extra_days=7),)).slips()) == []
    assert list(Site(plan, (block,)).slips()) == [Slip(block, eighth_day, date(2027, 8, 12))]


def test_a_slip_that_is_never_known_ranks_last():
    waits = Waits([inf, 0, 4, 1])
    assert (waits.percentile(0.5), waits.percentile(0.9), waits.never.count) == (1, "never", 1)


@pytest.mark.parametrize(
    ("kind", "day", "by_buttons", "by_form"),
    [
        (Kind.FORECAST, 25, 4, 5),
        (Kind.WILL_START, 25, 5, 7),
        (Kind.DONE, 19, 2, 5),
        (Kind.DONE, 18, 5, 7),
        (Kind.BLOCKED, 19, 2, 5),
        (Kind.BLOCKED, 18, 7, 7),
    ],
)
def test_taps_for_news_of_a_task_that_was_due_on_the_17th(kind, day, by_buttons, by_form):
    fact = Fact(kind, MAY_19, "POS", date=date(2027, 5, day))
    assert taps.with_buttons(fact, date(2027, 5, 17)) == by_buttons
    assert taps.with_the_form(fact) == by_form


def test_the_clock_also_sets_the_defaults_of_fields_and_is_then_put_back():
    with clock_from(MAY_19) as clock:
        clock.move_to(MAY_19, 10)
        assert Delivery().created_at.replace(microsecond=0) == datetime(2027, 5, 19, 10, tzinfo=UTC)
    assert timezone.datetime is datetime


@pytest.mark.slow
def test_command_prints_figures_and_a_transcript_and_keeps_nothing(db, monkeypatch, capsys):
    monkeypatch.setattr(subcommand, "scratch_database", nullcontext)
    sizes = ["--seed=27", "--programmes=1", "--weeks=3"]
    call_command("evals", "season", *sizes, "--json", "--transcript=Head")
    out, err = capsys.readouterr()
    rows = {(r["table"], r.get("group")): r for r in map(json.loads, out.splitlines())}
    # Set-up overruns on a Monday, and its owner says so on Wednesday's check-in.
    assert [rows["notice", "told"][name] for name in ("slips", "median_days")] == [1, 2]
    assert rows["notice", "manager or head told"]["median_days"] == 2
    assert rows["burden", "head"]["messages_a_week"] == 1
    assert err.count("[head_digest]") == 3
    assert Programme.objects.count() == 0


@pytest.mark.slow
def test_in_the_control_the_manager_waits_for_the_next_review(db):
    """Last week's check-in is answered on the day of the overrun, just after that day's review."""
    season = play(Size(seed=27, programmes=1, weeks=3), ARMS["control"])
    assert list(waits_of(season.world, season.log)) == [
        Wait(Habit.ANSWERS, was_late_already=False, told=0, manager_told=5, told_or_warned=0)
    ]
