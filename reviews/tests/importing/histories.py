"""Programmes with random histories, and the files that people might make of them. No database."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from programmes.formats.assemble import Choices
from programmes.formats.export import write_plan
from programmes.formats.imported import Notes
from programmes.formats.read import read_plans
from programmes.scheduling.amendments import SetDate, SetFloat
from programmes.scheduling.plan import Method, Plan, Task
from programmes.tests.scheduling.plans import march, random_plan
from reviews import rules
from reviews.importing.newer_copy import matched
from reviews.importing.news import in_full, news_in, plan_wanted
from reviews.importing.progress import progress_of
from reviews.importing.report import checked, tried
from reviews.rules import Kind, Objection, Trial
from reviews.rules.plans import target_in_force
from reviews.tests.rules.progress import amended, said
from reviews.tests.rules.test_progress_properties import any_fact


def any_programme(rng):
    plan = random_plan(rng) if rng.random() < 0.7 else _allowances(rng)
    plan = replace(plan, tasks=tuple(_with_details(rng, task) for task in plan.tasks))
    return Trial(plan, rules.opening_state(plan, manager=""), march(1))


def _with_details(rng, task):
    return replace(
        task,
        name=task.key,
        fixed_length=rng.random() < 0.1,
        shortest_days=rng.choice([None, task.duration_days]),
        soft_links=tuple(link.predecessor for link in task.links if rng.random() < 0.3),
    )


def _allowances(rng):
    tasks = tuple(
        Task(f"T{at}", baseline_finish_date=march(rng.randint(2, 35)), float_days=rng.randint(0, 5))
        for at in range(rng.randint(1, 4))
    )
    return Plan(tasks, Method.ALLOWANCE, target_date=march(40), chain=("T0",))


def lived(rng, trial, steps):
    """After so many changes of any kind, voids and new baselines."""
    for _ in range(steps):
        trial, luck = replace(trial, on=trial.on + timedelta(rng.randint(0, 4))), rng.random()
        if luck < 0.07:
            trial = _rebaselined(trial)
        elif luck < 0.14 and trial.reports:
            trial = _without(trial, rng.choice(trial.reports))
        else:
            with suppress(Objection):
                trial = trial.tried([_any_change(rng, trial)])
    return trial


def _any_change(rng, trial):
    plan, day = trial.current_plan, trial.on + timedelta(rng.randint(0, 20))
    key, is_network = rng.choice(plan.tasks).key, plan.method == Method.NETWORK
    if rng.random() < 0.15:
        field = "not_before_date" if is_network else "baseline_finish_date"
        edits = [SetDate(key, field, day), SetDate(key, "deadline_date", day)]
        edits += [] if is_network else [SetFloat(key, rng.randint(0, 9))]
        move = said(trial.on, "date_moved", date=day)
        return rng.choice([move, *(amended(trial.on, edit) for edit in edits)])
    fact = any_fact(rng, trial)
    if fact.kind == Kind.PLAN_AMENDED and not is_network:
        return _any_change(rng, trial)
    if added := getattr(fact.amendment, "added", None):
        key = f"NEW{rng.randint(0, 999)}"
        added = replace(added, key=key, name=key)
        return replace(fact, amendment=replace(fact.amendment, added=added))
    return fact


def _rebaselined(trial):
    fresh = rules.rebaselined(trial.baseline_plan, trial.state, on=trial.on)
    done = rules.opening_state(fresh, manager="").done
    state = replace(rules.carried_over(trial.state, fresh, trial.on), done=done)
    return Trial(fresh, state, trial.on)


def _without(trial, voided):
    kept, state = [], trial.before
    for report in trial.reports:
        if report is not voided:
            state = rules.advance(trial.baseline_plan, state, report.facts)
            kept.append(replace(report, state=state))
    return replace(trial, reports=tuple(kept))


def exported(trial):
    """As rows, by header."""
    plan, state = trial.baseline_plan, trial.state
    current = replace(trial.current_plan, target_date=target_in_force(plan, state))
    data = write_plan(current, "Leeds", "csv", progress=progress_of(plan, state))
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def edited(rng, rows, on):
    """With a few cells changed, as by someone who brings the sheet up to date."""
    rows = [dict(row) for row in rows]
    for _ in range(rng.randint(1, 3)):
        row, days = rng.choice(rows), rng.randint(0, 12)
        past, coming = str(on - timedelta(days)), str(on + timedelta(days))
        cells = {
            "Duration": f"{days}d",
            "Predecessors": "",
            "Float": str(days),
            "Baseline finish": coming,
            "Actual start": past,
            "Actual finish": past,
            "Expected finish": rng.choice([coming, coming, past, ""]),
            "Remaining duration": f"{days}d",
            "% complete": rng.choice(["30%", "100%"]),
        }
        header = rng.choice([each for each in (*cells, "Duration") if each in row])
        row[header] = cells[header]
        if header in ("Duration", "Predecessors"):
            row |= {each: "" for each in ("Shortest", "Soft links") if each in row}
    return rows


def imported(trial, rows, status_date=None):
    """The programme with the rows as its newer copy, and the facts that they gave."""
    text, notes = io.StringIO(), Notes()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    choices, old = Choices(status_date=status_date), trial.current_plan
    [copy] = read_plans(text.getvalue().encode(), "leeds.csv", day_first=True, choices=choices)
    copy = in_full(matched(copy, old), old, notes)
    wanted = plan_wanted(copy, trial, notes)
    checked(copy, wanted)
    facts = news_in(copy, wanted, trial, notes)
    return tried(trial, copy, facts), facts
