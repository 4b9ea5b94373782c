"""Ways back and last safe days, against brute force through the trial."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import product
from math import prod

import pytest

from programmes.tests.scheduling import reference
from programmes.tests.scheduling.plans import march, random_plan
from programmes.tests.seeds import on_seeds
from reviews.rules import Objection
from reviews.rules.last_days import last_days
from reviews.rules.network import forecast_of
from reviews.rules.network.levers import Levers
from reviews.rules.whatif import advice_for, ways_back
from reviews.tests.rules.progress import after, amended, said
from reviews.tests.rules.test_progress_properties import any_fact


def under_way(rng):
    """A plan with limits, near its target, with a little news of any kind."""
    plan = random_plan(rng)
    while len(plan.tasks) < 4:
        plan = random_plan(rng)
    tasks = tuple(
        replace(
            task,
            shortest_days=rng.choice([None, *(max(0, task.duration_days - n) for n in (1, 2, 2))]),
            soft_links=tuple(x.predecessor for x in task.links if rng.random() < 0.3),
        )
        for task in plan.tasks
    )
    target = reference.end(plan) + timedelta(rng.randint(-6, 2))
    trial = after(replace(plan, tasks=tasks, target_date=target), on=march(1))
    for day in sorted(rng.choices(range(1, 10), k=rng.choice([0, 2, 4]))):
        trial = replace(trial, on=march(day))
        with suppress(Objection):
            trial = trial.tried([any_fact(rng, trial)])
    return trial


def end_with(trial, facts):
    then = trial.tried(facts, in_turn=True)
    return forecast_of(then.baseline_plan, then.state).end_date


def every_set(trial):
    """Each choice of levers at each depth, as facts. None if there are too many to try."""
    levers = Levers(forecast_of(trial.baseline_plan, trial.state), trial.on)
    choices = [
        [None, *([replace(x, days=n + 1) for n in range(x.days)] or [x])]
        for task in range(len(trial.current_plan.tasks))
        for x in levers.of(task)
    ]
    if prod(map(len, choices)) > 150:
        return None
    sets = (levers.in_order([x for x in each if x]) for each in product(*choices))
    return [[amended(trial.on, levers.amendment(x)) for x in each] for each in sets]


@pytest.mark.slow
@on_seeds(range(60), with_changes=22, with_none=5)
def test_no_set_wins_more_than_the_advice_and_no_smaller_one_as_much(rng):
    trial = under_way(rng)
    advice = advice_for(trial.baseline_plan, trial.state, trial.on)
    target = trial.outcome().target_date
    assert (advice is None) == (trial.outcome().forecast_date <= target)
    if advice is None or (sets := every_set(trial)) is None:
        return

    def score(facts):
        return max(target, end_with(trial, facts)), len(facts)

    assert (advice.is_most, advice.is_fewest) == (True, True)
    assert score([fact for fact, _ in advice.changes]) == min(map(score, sets))
    yield "with_changes" if advice.changes else "with_none"


@on_seeds(range(100), advised=40, shortened=44)
def test_advice_gives_its_date_once_recorded_and_asks_for_no_day_too_many(rng):
    trial = under_way(rng)
    advice = advice_for(trial.baseline_plan, trial.state, trial.on)
    if not (advice and advice.changes):
        return
    facts = [fact for fact, _ in advice.changes]
    goal = max(trial.outcome().target_date, advice.forecast_date)

    assert end_with(trial, facts) == advice.forecast_date
    yield "advised"
    for at, fact in enumerate(facts):
        if days := getattr(fact.amendment, "days", None):
            gentler = replace(fact, amendment=replace(fact.amendment, days=days + 1))
            assert days >= trial.current_plan.task(fact.subject).shortest_days
            assert end_with(trial, [*facts[:at], gentler, *facts[at + 1 :]]) > goal
            yield "shortened"


@on_seeds(range(100), ways=65, overlaps=11)
def test_a_way_back_wins_what_it_promises_and_leaves_no_work_until_after_the_end(rng):
    trial = under_way(rng)
    for way in ways_back(trial.baseline_plan, trial.state, trial.on):
        then = trial.tried([way.fact]).outcome()
        assert then.forecast_date == way.forecast_date
        yield "ways"
        if other := getattr(way.fact.amendment, "predecessor", None):
            finish_date = next(each.finish_date for each in then.positions if each.key == other)
            assert finish_date <= then.forecast_date
            yield "overlaps"


# 259 has an overdue milestone, which holds a finished one to its morning.
@pytest.mark.slow
@on_seeds([*range(100), 259], forecast=310, will_start=260)
def test_the_last_safe_day_moves_nothing_and_the_next_working_day_does(rng):
    trial = under_way(rng)
    plan, outcome = trial.current_plan, trial.outcome()
    forecast = forecast_of(trial.baseline_plan, trial.state)
    kept = max(outcome.target_date, outcome.forecast_date)
    for key, last in last_days(trial.baseline_plan, trial.state, trial.on).items():
        row = plan.task(key)
        for kind, day in (("forecast", last.finish_date), ("will_start", last.start_date)):
            # A date also ends a block, and the past cannot be tried.
            if day is None or day < trial.on or trial.state.open_block(key):
                continue
            later = day + timedelta(1) if row.elapsed else plan.calendar.add_working_days(day, 1)
            assert end_with(trial, [said(trial.on, kind, key, date=day)]) <= kept
            # A milestone's one day is its finish. To start is to be reached by the morning.
            if kind == "forecast" or forecast.span(forecast.network.places[key]):
                assert end_with(trial, [said(trial.on, kind, key, date=later)]) > kept
                yield kind
