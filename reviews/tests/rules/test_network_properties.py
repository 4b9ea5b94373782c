from dataclasses import replace

from hypothesis import given

from programmes.scheduling.amendments import CutLink, SetDuration
from programmes.scheduling.network import schedule
from programmes.tests.scheduling import reference
from programmes.tests.scheduling.plans import march, random_plan, randoms
from programmes.tests.seeds import on_seeds
from reviews.rules.changes import advance
from reviews.rules.facts import Unit
from reviews.rules.outcome import PLAN
from reviews.rules.plans import rebaselined
from reviews.tests.rules import networks as said
from reviews.tests.rules.networks import done, read, slip, stands, state_after


def slipped(rng):
    """A plan that is on time or nearly so, and slips on some of its tasks that take time."""
    plan = random_plan(rng)
    plan = replace(plan, target_date=reference.end(plan) + reference.DAY * rng.randint(-1, 3))
    delays = {
        t.key: rng.randint(1, 6) for t in plan.tasks if t.duration_days and rng.random() < 0.5
    }
    return plan, delays, [slip(key, days) for key, days in delays.items()]


def history(rng, plan):
    facts = []
    for on in sorted(rng.choices(range(1, 20), k=8)):
        task, days, unit = rng.choice(plan.tasks), rng.randint(0, 8), rng.choice(list(Unit))
        key, note = task.key, rng.choice([None, on])
        choices = [
            said.slip(key, days, unit, on, note),
            said.recovery(key, days, unit, on, note),
            said.behind(key, days, unit, on, note),
            said.forecast(key, rng.randint(1, 25), on, note),
            done(key, on, rng.choice([None, rng.randint(1, on)])),
            said.amend(SetDuration(key, days), on),
            *(said.amend(CutLink(key, link.predecessor), on) for link in task.links[:1]),
        ]
        facts.append(rng.choice(choices))
    return facts


def ancestors(plan, key):
    before = {link.predecessor for link in plan.task(key).links}
    return before.union(*(ancestors(plan, other) for other in before))


@given(randoms)
def test_forecast_and_float_match_the_brute_force_reference(rng):
    plan, delays, facts = slipped(rng)

    assert read(plan, *facts).forecast_date == reference.end(plan, delays)
    assert {key: each.float_days for key, each in stands(plan, *facts).items()} == {
        task.key: reference.total_float(plan, task.key, delays) for task in plan.tasks
    }


# Only about one plan in a hundred has paths that are late side by side.
@on_seeds([*range(100), 167, 277, 329], on_time=30, costliest=47, the_plan=2, side_by_side=3)
def test_the_cause_is_the_delay_that_costs_most(rng):
    plan, delays, facts = slipped(rng)
    end = reference.end(plan, delays)
    ends = {key: reference.end(plan, delays | {key: 0}) for key in delays}
    best = [key for key in delays if ends[key] == min(ends.values())]

    cause = read(plan, *facts).cause

    if end <= plan.target_date:
        assert cause == ""
        yield "on_time"
    elif best and ends[best[0]] < end:
        assert cause == next(key for key in best if ancestors(plan, key).isdisjoint(best))
        yield "costliest"
    elif cause == PLAN:
        assert reference.end(plan) == end
        yield "the_plan"
    else:
        # Paths are late side by side, so the cause is only known to be on one of them.
        assert reference.end(plan, delays | {cause: delays[cause] + 7}) > end
        yield "side_by_side"


@given(randoms)
def test_finishing_tasks_on_their_forecast_changes_neither_date_nor_cause(rng):
    plan, _, facts = slipped(rng)
    finished = [done(task.key, on=400) for task in plan.tasks if rng.random() < 0.6]

    before, after = read(plan, *facts), read(plan, *facts, *finished)

    assert (after.forecast_date, after.cause) == (before.forecast_date, before.cause)


@on_seeds(range(100), overdue=180)
def test_an_unconfirmed_task_gives_the_date_that_its_forecast_would(rng):
    plan, _, facts = slipped(rng)
    on = next(day for day in range(rng.randint(5, 25), 99) if plan.calendar.is_working(march(day)))

    for overdue in read(plan, *facts, on=on).unconfirmed:
        told = read(plan, *facts, said.forecast(overdue.task, on))
        assert overdue.would_end_date == told.forecast_date
        yield "overdue"


@given(randoms)
def test_a_day_at_a_time_equals_all_at_once(rng):
    plan = random_plan(rng)
    facts, state = history(rng, plan), state_after(plan)

    for day in sorted({fact.on for fact in facts}):
        state = advance(plan, state, [fact for fact in facts if fact.on == day])

    assert state == state_after(plan, *facts)


@given(randoms)
def test_a_new_baseline_keeps_every_open_finish(rng):
    plan = random_plan(rng)
    facts = history(rng, plan)
    still_open = {key: x.finish_date for key, x in stands(plan, *facts).items() if not x.done}

    fresh = schedule(rebaselined(plan, state_after(plan, *facts), on=march(20)))

    assert {key: fresh.tasks[key].finish_date for key in still_open} == still_open
