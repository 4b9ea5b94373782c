"""Short ways to report progress as recording would, and to read the programme on a day."""

from dataclasses import replace
from datetime import date

from django.conf import settings

from programmes.formats.read import read_plans
from programmes.scheduling.plan import Link, Plan, Task
from reviews import rules
from reviews.rules import Fact, Kind, Trial


def jan(day):
    return date(2027, 1, day)


def feb(day):
    return date(2027, 2, day)


def may(day):
    return date(2027, 5, day)


def june(day):
    return date(2027, 6, day)


def task(key, days, *after, **more):
    links = tuple(each if isinstance(each, Link) else Link(each) for each in after)
    return Task(key, key, owner=f"{key}'s owner", duration_days=days, links=links, **more)


def plan_of(*tasks, target=None):
    return Plan(tasks, start_date=jan(4), target_date=target, end_key=tasks[-1].key)


# A ends on 15 January, B on the 22nd and OPEN on the 25th.
SERIES = plan_of(task("A", 10), task("B", 5, "A"), task("OPEN", 1, "B"))


def opening():
    path = settings.FIXTURES_DIR / "playbooks" / "opening.csv"
    plan = read_plans(path.read_bytes(), path.name, day_first=True)[0].plan
    return replace(plan, start_date=jan(4), target_date=date(2027, 8, 12), end_key="OPEN")


def said(on, kind, key="", days=None, **more):
    return Fact(Kind(kind), on, key, days, **more)


def amended(on, amendment):
    return Fact(Kind.PLAN_AMENDED, on, amendment=amendment)


def after(plan, *facts, on=None):
    """The trial in which each fact, or list of facts, was recorded in turn on its own day."""
    start = rules.opening_state(plan, manager="Morgan")
    trial = Trial(plan, start, date.min, lambda: (start, []))
    for each in facts:
        report = each if isinstance(each, list) else [each]
        trial = replace(trial, on=max(trial.on, report[0].on)).tried(report)
    return replace(trial, on=on or trial.on)


def dates(trial):
    return {each.key: (each.start_date, each.finish_date) for each in trial.positions}


def position(trial, key):
    return next(each for each in trial.positions if each.key == key)


def answer(trial):
    outcome = trial.outcome()
    return outcome.verdict, outcome.cause, outcome.binding_task, outcome.impact_days
