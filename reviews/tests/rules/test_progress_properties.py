"""The guards and the blocks of progress, over random plans and histories."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given

from programmes.scheduling.amendments import AddTask, CutLink, DropTask, SetDuration
from programmes.scheduling.plan import Link, Task
from programmes.tests.scheduling.plans import march, random_plan, randoms
from programmes.tests.seeds import on_seeds
from reviews import rules
from reviews.models.readings import STATE_JSON
from reviews.rules import SITE, Kind, Objection, Trial
from reviews.tests.rules.progress import after, amended, dates, jan, plan_of, said, task


def any_fact(rng, trial):
    plan, on = trial.current_plan, trial.on
    row, days = rng.choice(plan.tasks), rng.randint(0, 8)
    key, earlier, later = row.key, on - timedelta(days), on + timedelta(days)
    new = Task(f"NEW{len(trial.reports)}", duration_days=days, links=(Link(key),))
    return rng.choice(
        [
            *(said(on, kind, key, days) for kind in ("slip", "recovery", "behind", "remaining")),
            *(said(on, k, key, date=rng.choice([None, earlier])) for k in ("done", "started")),
            *(said(on, k, each) for k in ("blocked", "unblocked") for each in (key, SITE)),
            said(on, "forecast", key, date=rng.choice([earlier, later])),
            said(on, "will_start", key, date=rng.choice([earlier, later])),
            said(on, "percent", key, percent=rng.randint(1, 99)),
            said(on, "slip", SITE, days),
            said(on, "risk", key),
            amended(on, SetDuration(key, days)),
            amended(on, rng.choice([DropTask(key), AddTask(new)])),
            *(amended(on, CutLink(key, link.predecessor)) for link in row.links[:1]),
        ]
    )


def history(rng, length=10):
    """The programme before and after each change that it accepts."""
    plan = random_plan(rng)
    trial = after(plan, on=march(1))
    for day in sorted(rng.choices(range(1, 28), k=length)):
        before = replace(trial, on=march(day))
        with suppress(Objection):
            trial = before.tried([any_fact(rng, before)])
            yield before, trial


def last_of(steps):
    return [trial for _, trial in steps][-1]


@pytest.mark.slow
@on_seeds(range(100), capped=110, uncapped=210)
def test_no_guarded_change_puts_work_in_the_past(rng):
    for before, trial in history(rng):
        fact, stood = trial.facts[-1], dates(before)
        if not fact.spec.guarded or fact.task in before.state.done:
            continue
        for each in trial.positions:
            start, finish = stood.get(each.key, (trial.on, trial.on))
            assert each.done or each.finish_date >= min(finish, trial.on)
            assert each.done or each.started_date or each.start_date >= min(start, trial.on)
        yield "capped" if fact.caveat else "uncapped"


@pytest.mark.slow
@on_seeds(range(100), later=44, absorbed=120, risks=38, still=420, drifting=145)
def test_bad_news_and_the_passing_of_days_never_bring_the_date_forward(rng):
    for before, trial in history(rng):
        end = trial.outcome().forecast_date
        if trial.facts[-1].kind in (Kind.SLIP, Kind.BLOCKED):
            assert end >= before.outcome().forecast_date
            yield "later" if end > before.outcome().forecast_date else "absorbed"
        if trial.facts[-1].kind == Kind.RISK:
            assert dates(trial) == dates(before)
            yield "risks"
        later = replace(trial, on=trial.on + timedelta(3))
        assert later.outcome().forecast_date >= end
        if not trial.state.open_blocks:
            assert dates(later) == dates(trial)
            yield "still"
        elif later.outcome().forecast_date > end:
            yield "drifting"


@on_seeds(range(100), stopped=130, blocked_beside_overdue=160)
def test_a_stopped_site_is_always_flagged_and_a_blocked_task_is_never_overdue(rng):
    for _, trial in history(rng):
        outcome = trial.outcome()
        if trial.state.open_block(SITE):
            assert outcome.flagged
            yield "stopped"
        assert {each.task for each in outcome.blocks} == {b.task for b in trial.state.open_blocks}
        assert not {each.task for each in outcome.blocks} & {u.task for u in outcome.unconfirmed}
        if outcome.blocks and outcome.unconfirmed:
            yield "blocked_beside_overdue"


@pytest.mark.slow
@on_seeds(range(100), changes=680)
def test_carrying_the_state_gives_what_a_replay_does(rng):
    trial = last_of(history(rng))
    plan, start = trial.baseline_plan, trial.before
    carried = start
    for fact in trial.facts:
        carried = STATE_JSON.validate_json(
            STATE_JSON.dump_json(rules.advance(plan, carried, [fact]))
        )
    assert carried == rules.advance(plan, start, trial.facts) == trial.state
    assert Trial(plan, carried, trial.on).outcome() == trial.outcome()
    yield from ("changes" for _ in trial.facts)


@on_seeds(range(100), blocks=48, starts=110, forecasts=56)
def test_a_new_baseline_keeps_the_dates_the_starts_and_the_blocks(rng):
    trial = last_of(history(rng))
    fresh = rules.rebaselined(trial.baseline_plan, trial.state, on=trial.on)
    done = rules.opening_state(fresh, manager="").done
    state = replace(rules.carried_over(trial.state, fresh, trial.on), done=done)
    was, now = trial.positions, Trial(fresh, state, trial.on).positions

    def kept(positions):
        return [(p.key, p.started_date, p.done or p.finish_date) for p in positions]

    assert kept(now) == kept(was)
    assert [each.key for each in now if each.own_days or each.stopped_days] == []
    assert [b.task for b in state.open_blocks] == [b.task for b in trial.state.open_blocks]
    # An early finish is no gain on the old baseline, but is where the new one ends.
    if not any(each.done for each in was if fresh.end_key in ("", each.key)):
        forecast_date = Trial(fresh, state, trial.on).outcome().forecast_date
        assert forecast_date == trial.outcome().forecast_date
        yield "forecasts"
    yield from ("blocks" for _ in state.open_blocks)
    yield from ("starts" for each in now if each.started_date)


@given(randoms)
def test_blocks_cost_what_working_through_the_days_one_by_one_does(rng):
    tasks = []
    for at in range(6):
        links = rng.sample([each.key for each in tasks], min(at, rng.randint(0, 2)))
        tasks.append(task(f"T{at}", rng.randint(2, 6), *links, off_site=rng.random() < 0.3))
    plan = replace(plan_of(*tasks), end_key="")
    stopped = [jan(4) + timedelta(day) for day in sorted(rng.sample(range(24), 4))]
    kinds = ("blocked", "unblocked", "blocked")
    trial = after(
        plan, *(said(d, k, SITE) for d, k in zip(stopped, kinds, strict=False)), on=stopped[3]
    )

    left, finishes, day = {each.key: each.duration_days for each in tasks}, {}, jan(4)
    while len(finishes) < len(tasks):
        is_stopped = stopped[0] <= day < stopped[1] or stopped[2] <= day < stopped[3]
        ready = [t for t in tasks if all(link.predecessor in finishes for link in t.links)]
        for each in ready if day.weekday() < 5 else ():
            left[each.key] -= each.off_site or not is_stopped
            if left[each.key] == 0:
                finishes.setdefault(each.key, day)
        day += timedelta(1)
    assert {key: finish for key, (_, finish) in dates(trial).items()} == finishes
    assert [each.own_days for each in trial.positions] == [0] * 6
