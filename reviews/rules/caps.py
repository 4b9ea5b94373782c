"""Saying why a change did not move its task as far as it was told to."""

from collections.abc import Sequence
from dataclasses import replace

from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.outcome import TaskPosition
from reviews.rules.phrases import day
from reviews.rules.plans import positions
from reviews.rules.state import State


def with_caveats(plan: Plan, before: State, after: State, facts: Sequence[Fact]) -> list[Fact]:
    """The facts of one report, which took `before` to `after`, each saying if it was capped."""
    tasks = [fact.task for fact in facts]
    # Where a report says several things of one task, no one of them has a result of its own.
    alone = [
        f for f in facts if f.kind in (Kind.RECOVERY, Kind.FORECAST) and tasks.count(f.task) == 1
    ]
    if not alone:
        return list(facts)
    was, now = ({each.key: each for each in positions(plan, state)} for state in (before, after))
    caveats = {f.task: _shortfall(f, was[f.task], now[f.task]) for f in alone if f.task in was}
    return [replace(fact, caveat=caveats.get(fact.task, "")) for fact in facts]


def _shortfall(fact: Fact, was: TaskPosition, now: TaskPosition) -> str:
    if now.done or now.finish_date is None or was.finish_date is None:
        return ""
    finish = day(now.finish_date, fact.on)
    if now.finish_date <= (now.baseline_finish_date or now.finish_date):
        why = f"no task is brought ahead of its baseline finish, so it finishes on {finish}"
    else:
        why = f"the work that it waits for holds its finish at {finish}"
    if fact.kind == Kind.FORECAST:
        is_capped = fact.date is not None and fact.date < now.finish_date
        return f"{now.name} cannot finish as early as was said: {why}." if is_capped else ""
    by_calendar = fact.unit == Unit.CALENDAR_DAYS or not now.in_working_days
    days = was.spent_days - now.spent_days
    won = (was.finish_date - now.finish_date).days if by_calendar else days
    if won >= (fact.days or 0):
        return ""
    asked = count_days(fact.days or 0, "calendar" if by_calendar else "working")
    return f"{now.name} recovers only {won} of the {asked}: {why}."
