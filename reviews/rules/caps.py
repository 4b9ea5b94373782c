"""Saying why a change did not move its task just as it was told to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from programmes.scheduling.amendments import SetDuration
from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews.rules.blocks import days_before, spans_of, within
from reviews.rules.changes import advance
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import SITE
from reviews.rules.outcome import TaskPosition
from reviews.rules.phrases import day, listed
from reviews.rules.plans import current_plan, positions
from reviews.rules.state import State, as_of

Positions = dict[str, TaskPosition]
_CAPPED = (Kind.RECOVERY, Kind.FORECAST, Kind.WILL_START)


def with_caveats(plan: Plan, before: State, after: State, facts: Sequence[Fact]) -> list[Fact]:
    """The facts of one report, which took `before` to `after`, each saying if it was capped."""
    on, unguarded = facts[0].on, after

    def by_key(state: State) -> Positions:
        return {each.key: each for each in positions(plan, as_of(state, on))}

    if any(fact.guard_date for fact in facts):
        unguarded = advance(plan, before, [replace(fact, guard_date=None) for fact in facts])
    caveats = [[_of_blocks(plan, fact, before, after)] for fact in facts]
    told = Counter(fact.task for fact in facts)
    recovering = {fact.task for fact in facts if fact.kind == Kind.RECOVERY}
    told.update(recovering & {f.subject for f in facts if isinstance(f.amendment, SetDuration)})
    # Where a report says several things of one task, no one of them has a result of its own.
    alone = [at for at, fact in enumerate(facts) if fact.kind in _CAPPED and told[fact.task] == 1]
    if alone:
        was, now = by_key(before), by_key(unguarded)
        for at in alone:
            if (task := facts[at].task) in was and task in now:
                caveats[at].append(_shortfall(facts[at], was[task], now[task]))
    if unguarded != after:
        first = next(at for at, fact in enumerate(facts) if fact.guard_date)
        held = [
            key
            for key in (*after.spent, *unguarded.spent, *after.not_before)
            if (after.spent.get(key), after.not_before.get(key))
            != (unguarded.spent.get(key), unguarded.not_before.get(key))
        ]
        caveats[first].append(_not_in_the_past(held, by_key(unguarded), by_key(after), on))
    return [
        replace(fact, caveat=" ".join(filter(None, said)))
        for fact, said in zip(facts, caveats, strict=True)
    ]


def _of_blocks(plan: Plan, fact: Fact, before: State, after: State) -> str:
    block = before.open_block(fact.task)
    if fact.kind == Kind.UNBLOCKED and fact.task != SITE and after.open_block(SITE):
        return "The site is still blocked: news of one task does not clear it."
    if block and fact.kind == Kind.BLOCKED and fact.date not in (None, block.since_date):
        return (
            f"The block on record, since {day(block.since_date, fact.on)}, keeps that date. "
            "To change it, correct the first report."
        )
    if block and fact.kind == Kind.STARTED and after.open_block(fact.task):
        return (
            f"The task had begun before its block of {day(block.since_date, fact.on)}, which stays."
        )
    if fact.kind == Kind.SLIP and fact.task == SITE and fact.days:
        span = days_before(fact, current_plan(plan, after).calendar)
        if within(spans_of(as_of(before, fact.on), SITE), *span):
            return "Some or all of those days were already lost to a stoppage, and count only once."
    return ""


def _not_in_the_past(held: Sequence[str], wanted: Positions, now: Positions, on: date) -> str:
    clauses = []
    for key in dict.fromkeys(held):
        was, task = wanted[key], now[key]
        for verb, early, late in (
            ("starts", was.start_date, task.start_date),
            ("finishes", was.finish_date, task.finish_date),
        ):
            if early and late and early < late:
                clauses.append(
                    f"{task.name} {verb} on {day(late, on)} rather than {day(early, on)}"
                )
                break
    return (
        f"It is capped, as no work can be put in the past: {listed(clauses, 3)}." if clauses else ""
    )


def _shortfall(fact: Fact, was: TaskPosition, now: TaskPosition) -> str:
    if now.done or now.finish_date is None or was.finish_date is None:
        return ""
    if fact.kind == Kind.WILL_START:
        if fact.date and now.start_date and fact.date < now.start_date == was.start_date:
            start = day(now.start_date, fact.on)
            return f"{now.name} cannot start before {start}, as the plan stands."
        return ""
    finish = day(now.finish_date, fact.on)
    if now.finish_date <= (now.baseline_finish_date or now.finish_date):
        why = f"no task is brought ahead of its baseline finish, so it finishes on {finish}"
    else:
        why = f"the work that it waits for holds its finish at {finish}"
    if fact.kind == Kind.FORECAST:
        is_capped = fact.date is not None and fact.date < now.finish_date <= was.finish_date
        return f"{now.name} cannot finish as early as was said: {why}." if is_capped else ""
    by_calendar = fact.unit == Unit.CALENDAR_DAYS or not now.in_working_days
    days = was.spent_days - now.spent_days
    won = (was.finish_date - now.finish_date).days if by_calendar else days
    if won >= (fact.days or 0):
        return ""
    asked = count_days(fact.days or 0, "calendar" if by_calendar else "working")
    return f"{now.name} recovers only {won} of the {asked}: {why}."
