from dataclasses import replace
from datetime import date, timedelta
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from programmes.tests.factories import MONDAY, allowance_plan, network_plan
from reviews import rules
from reviews.rules import Fact, Kind, Told
from reviews.rules.odds.endings import Ending
from reviews.rules.odds.learning import shift_from
from reviews.rules.odds.model import NO_SHIFT, Odds, Outlook, Shift, odds_of
from reviews.rules.odds.scoring import Call, score
from reviews.rules.odds.signs import Signs, signs_of

OPENS = date(2027, 4, 26)
LONG_AFTER = date(2030, 1, 1)


def day(number):
    return MONDAY + timedelta(number)


def signs(*facts, plan=None, on=MONDAY):
    plan = plan or network_plan()
    state = rules.advance(plan, rules.opening_state(plan, manager="", manager_id=None), facts)
    return signs_of(rules.judge(plan, state, Told(), on), on, plan.end_key)


def slip(task, days):
    return Fact(Kind.SLIP, MONDAY, task, days)


def test_the_signs_of_a_slip_that_three_tasks_inherit():
    assert signs(slip("PERMIT", 5), on=day(7)) == Signs(
        on=day(7),
        target_date=OPENS,
        forecast_date=OPENS + timedelta(7),
        days_left=57,
        days_in_all=64,
        tasks=4,
        behind=4,
        ahead=0,
        mean_days_behind=7,
        tight_share=0.75,
    )


def test_a_plan_that_holds_on_paper_is_far_from_certain():
    # 1 / (1 + e^-0.77), and 57 days times the root that leaves a fifth beyond it, squared.
    assert odds_of(signs()) == Odds(0.684, OPENS + timedelta(10))
    assert str(signs()) == (
        "none of its 4 tasks is behind plan, with no day in hand and 57 days of work left"
    )


@pytest.mark.parametrize(
    "facts",
    [
        [Fact(Kind.BLOCKED, MONDAY, "*")],
        [Fact(Kind.BLOCKED, MONDAY, "PERMIT")],
        [Fact(Kind.COMPLETE, MONDAY)],
    ],
)
def test_the_blocked_and_the_complete_have_no_signs(facts):
    assert signs(*facts) is None


def test_a_plan_that_cannot_be_judged_has_no_signs():
    assert signs(plan=replace(allowance_plan(), chain=None)) is None


def test_an_overdue_task_is_taken_to_be_still_open():
    silent, told = signs(on=day(35)), signs(Fact(Kind.DONE, day(35), "PERMIT"), on=day(35))

    assert (silent.forecast_date, told.forecast_date) == (OPENS + timedelta(8), OPENS)
    assert odds_of(silent).chance_on_time < odds_of(told).chance_on_time / 3


def test_there_is_no_chance_once_the_target_has_passed():
    odds = odds_of(signs(on=OPENS + timedelta(1)))

    assert odds.chance_on_time == 0
    assert odds.p80_date > OPENS + timedelta(1)


@pytest.mark.parametrize(("days", "chance"), [(0, 1), (3, 0)])
def test_finished_work_is_certain(days, chance):
    done = [Fact(Kind.DONE, LONG_AFTER, task.key) for task in network_plan().tasks]

    odds = odds_of(signs(slip("FITOUT", days), *done, on=LONG_AFTER))

    assert odds == Odds(chance, OPENS + timedelta(days))


@given(st.sampled_from(["PERMIT", "FITOUT", "SIGN"]), st.integers(0, 200), st.integers(-20, 40))
def test_a_further_slip_never_improves_the_odds(task, days, spare):
    plan = replace(network_plan(), target_date=OPENS + timedelta(spare))
    before, after = (odds_of(signs(slip(task, n), plan=plan)) for n in (days, days + 5))

    assert after.chance_on_time <= before.chance_on_time
    assert after.p80_date >= before.p80_date


@given(st.integers(0, 60), st.integers(-30, 60), st.floats(-4, 4), st.floats(0.05, 20))
def test_the_chance_and_the_80_per_cent_date_agree(days, spare, log_odds, stretch):
    plan = replace(network_plan(), target_date=OPENS + timedelta(spare))
    found = signs(slip("FITOUT", days), plan=plan)

    odds = odds_of(found, Shift(log_odds, log_odds, stretch))

    assert odds.p80_date >= found.forecast_date
    if found.days_in_hand >= 0 and odds.chance_on_time != 0.8:
        assert (odds.p80_date <= found.target_date) == (odds.chance_on_time > 0.8)


def estate(shift, count, known_date=LONG_AFTER):
    """Programmes that end as the shifted model says, each looked at three times."""
    found, luck = signs(), Random(1)
    outlook = Outlook.of(found, shift=shift)
    ends = [OPENS + timedelta(outlook.days_for(luck.random())) for _ in range(count)]
    return 3 * [(found, Ending(end if end <= known_date else None, known_date)) for end in ends]


def test_no_history_shifts_nothing():
    assert shift_from([]) == NO_SHIFT


def test_a_long_history_outweighs_the_default_and_a_short_one_does_not():
    long, short = (shift_from(estate(Shift(holding=-2, stretch=3), count)) for count in (150, 2))

    assert long.holding == pytest.approx(-2, abs=0.3)
    assert long.stretch == pytest.approx(3, rel=0.15)
    assert short.holding > -1
    assert short.stretch < 2


def test_slips_that_are_never_won_back_say_nothing_of_programmes_on_plan():
    slipping = signs(slip("OPEN", 2))

    shift = shift_from(60 * [(slipping, Ending(slipping.forecast_date, LONG_AFTER))])

    assert odds_of(slipping, shift).chance_on_time < odds_of(slipping).chance_on_time / 3
    assert odds_of(signs(), shift).chance_on_time == odds_of(signs()).chance_on_time


@pytest.mark.slow
def test_programmes_that_are_still_open_keep_the_odds_from_flattering():
    cases = estate(Shift(holding=-2, stretch=3), 150, known_date=OPENS + timedelta(30))

    counted = shift_from(cases)
    left_out = shift_from([case for case in cases if case[1].complete_date])

    assert counted.stretch == pytest.approx(3, rel=0.2)
    assert left_out.stretch < 1.6


@pytest.mark.parametrize(
    ("complete_date", "known_date", "met"),
    [
        (day(5), day(11), True),
        (day(10), day(11), True),
        (day(11), day(12), False),
        (None, day(11), False),
        (None, day(10), None),
        (day(5), day(10), None),
    ],
)
def test_a_date_is_judged_only_once_it_has_passed(complete_date, known_date, met):
    assert Ending(complete_date, known_date).met(day(10)) is met


def calls(count, chance, complete_date):
    odds, ending = Odds(chance, day(20)), Ending(complete_date, day(30))
    names = (f"{chance} {complete_date} {number}" for number in range(count))
    return [Call(name, name, MONDAY, day(10), day(10), odds, ending) for name in names]


def test_the_score_counts_the_unfinished_as_late():
    found = score(calls(6, 0.9, day(10)) + calls(2, 0.9, None) + calls(2, 0.1, day(15)))

    assert (found.programmes, found.still_open, found.on_time, found.p80_met) == (10, 2, 0.6, 0.8)
    assert (found.brier, found.forecast_brier) == (pytest.approx(0.17), 0.4)
    assert [(b.low, b.calls, b.came_true) for b in found.bands] == [(0, 2, 0), (80, 8, 0.75)]


def test_nine_programmes_give_no_figures():
    found = score(3 * calls(9, 0.9, day(10)))

    assert (found.is_enough, found.brier, found.p80_met, found.bands) == (False, None, None, ())


def test_allowances_that_are_all_done_do_not_say_that_the_store_opened():
    plan = allowance_plan()
    done = [Fact(Kind.DONE, task.baseline_finish_date, task.key) for task in plan.tasks]
    plan = replace(plan, target_date=max(fact.on for fact in done) + timedelta(10))
    on = plan.target_date + timedelta(30)

    odds = odds_of(signs(*done, plan=plan, on=on))

    assert (odds.chance_on_time, odds.p80_date >= on) == (0, True)
