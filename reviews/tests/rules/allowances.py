"""A small allowance programme, and shorthand for what happens to it."""

from dataclasses import replace
from datetime import date, timedelta

from programmes.scheduling.plan import Method, Plan, Task
from reviews import rules
from reviews.rules import Fact, Kind, Policy, Told

TODAY = date(2027, 3, 1)
TARGET = date(2027, 6, 14)


def _task(key, name, owner, finish, float_days):
    return Task(key, name, owner=owner, baseline_finish_date=finish, float_days=float_days)


# Playbook order differs from chain order, so that the tests can tell which breaks a tie.
PLAN = Plan(
    tasks=(
        _task("STOCK", "Stock", "Eve", date(2027, 5, 24), 8),
        _task("FITOUT", "Fit-out", "Cy", date(2027, 5, 10), 4),
        _task("UTIL", "Utility connection", "Ben", date(2027, 4, 19), 2),
        _task("LEASE", "Lease", "Ana", date(2027, 4, 5), 0),
        _task("SIGN", "Signage", "Dev", date(2027, 5, 17), 21),
    ),
    method=Method.ALLOWANCE,
    target_date=TARGET,
    chain=("LEASE", "PERMIT", "UTIL", "FITOUT"),
)


def with_task(key, plan=PLAN, **changes):
    tasks = tuple(replace(task, **changes) if task.key == key else task for task in plan.tasks)
    return replace(plan, tasks=tasks)


def slip(task, days, on=TODAY):
    return Fact(Kind.SLIP, on, task, days)


def recovery(task, days, on=TODAY):
    return Fact(Kind.RECOVERY, on, task, days)


def behind(task, days, on=TODAY):
    return Fact(Kind.BEHIND, on, task, days)


def forecast(task, finish, on=TODAY):
    return Fact(Kind.FORECAST, on, task, date=finish)


def done(task, on=TODAY, finish=None):
    return Fact(Kind.DONE, on, task, date=finish)


def moved(by=None, to=None):
    return Fact(Kind.DATE_MOVED, TODAY, days=by, date=to)


def amend(amendment, on=TODAY):
    return Fact(Kind.PLAN_AMENDED, on, amendment=amendment)


COMPLETE = Fact(Kind.COMPLETE, TODAY)


def state_after(*facts, plan=PLAN):
    return rules.advance(plan, rules.opening_state(plan, manager="Mia"), facts)


def reading(*facts, plan=PLAN, on=TODAY):
    return rules.judge(plan, state_after(*facts, plan=plan), Told(), on)


def answers(outcome):
    return outcome.verdict, outcome.binding_task, outcome.owner, outcome.impact_days


def reviews_of(*weeks, plan=PLAN, first=TODAY):
    """The judgement of each week, given the facts of each."""
    state, told, judgements = state_after(plan=plan), Told(), []
    for number, facts in enumerate(weeks):
        before, state = state, rules.advance(plan, state, facts)
        judgement = rules.review(
            plan, before, state, told, first + timedelta(weeks=number), Policy()
        )
        told = judgement.told
        judgements.append(judgement)
    return judgements
