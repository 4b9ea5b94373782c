"""A change and what follows from it, in the words of a reply to its writer."""

from datetime import date

from programmes.scheduling import amend
from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews.rules.facts import Fact, Unit
from reviews.rules.kinds import SITE, Words
from reviews.rules.method import Calculation
from reviews.rules.outcome import TaskPosition
from reviews.rules.phrases import because, day, float_of, listed
from reviews.rules.plans import method_of
from reviews.rules.rationale import by_name, in_sentence, outlook
from reviews.rules.state import State, as_of

WHOLE_SITE = "Whole site"
UNIT_WORDS = {Unit.DAYS: "", Unit.WORKING_DAYS: "working", Unit.CALENDAR_DAYS: "calendar"}


def describe(fact: Fact, plan: Plan) -> str:
    """As in "Utility connection +3 days". A draft that lacks something is described too."""
    task = plan.task(fact.task)
    words = Words(
        task=WHOLE_SITE if fact.task == SITE else (task and task.name) or fact.task or "A task",
        days=fact.days,
        amount="? days" if fact.days is None else count_days(abs(fact.days), UNIT_WORDS[fact.unit]),
        date=day(fact.date, fact.on) if fact.date else "",
        percent=str(fact.percent or ""),
        name=fact.name,
        amendment=amend.describe(fact.amendment, plan) if fact.amendment else "",
    )
    return fact.spec.describe(words) + because(fact.reason)


def consequence(plan: Plan, before: State, after: State, on: date) -> str:
    """What going from `before` to `after` does to the date: a clause, with no full stop."""
    if after.complete_date:
        return "the programme is complete"
    was, now = (method_of(plan).calculate(plan, as_of(state, on)) for state in (before, after))
    clause = _effect(was, now, before, after, on)
    earlier = {each.task for each in was.blocks}
    so_far = f"{clause}, and" if now.overrun_days or now.missing else f"{clause} for now, but"
    if block := next((each for each in now.blocks if each.task not in earlier), None):
        return clause if now.missing else f"{so_far} {outlook(block, on)}"
    if now.blocks and now.blocks[0].critical:
        return f"{so_far} {in_sentence(now.blocks[0])} is still blocked"
    return clause


def _effect(was: Calculation, now: Calculation, before: State, after: State, on: date) -> str:
    if now.missing:
        missing = by_name(now.missing, now.positions)
        return f"the effect on the date is unknown without {listed(missing)}"
    if after.moved_to_date and after.moved_to_date != before.moved_to_date:
        target = f"the target is now {day(after.moved_to_date, on)}"
        if now.overrun_days:
            return f"{target}, and the forecast is {count_days(now.overrun_days)} past it"
        return target

    moved = _moved_tasks(was, now)
    if not now.overrun_days:
        return _holds(moved, recovered=bool(was.overrun_days))
    # The change that it follows is in its task's own days.
    kind = "calendar" if any(each.in_working_days for each in now.positions) else ""
    late = f"{count_days(now.overrun_days, kind)} late"
    forecast = day(now.forecast_date, on) if now.forecast_date else late
    if now.overrun_days > was.overrun_days:
        return f"{_had(moved, was)}the date moves to {forecast}"
    forecast += f", {late}" if now.forecast_date else ""
    if now.overrun_days < was.overrun_days:
        return f"the date comes back to {forecast}"
    return f"the date stays at {forecast}"


def _moved_tasks(was: Calculation, now: Calculation) -> list[TaskPosition]:
    spent = {each.key: each.spent_days for each in was.positions}
    return [each for each in now.positions if each.spent_days != spent.get(each.key, 0)]


def _holds(moved: list[TaskPosition], *, recovered: bool) -> str:
    ending = "the date is back on target" if recovered else "the date holds"
    watched = [each for each in moved if each.float_days is not None and not each.done]
    if not watched:
        return ending
    tightest = min(watched, key=lambda each: each.float_days or 0)
    whose = f"{tightest.name} has " if len(moved) > 1 else ""
    return f"{whose}{float_of(max(0, tightest.float_days or 0), tightest.day_kind)} left; {ending}"


def _had(moved: list[TaskPosition], was: Calculation) -> str:
    earlier = was.position(moved[0].key) if len(moved) == 1 else None
    if earlier is None or earlier.float_days is None:
        return ""
    return f"it had {float_of(max(0, earlier.float_days), earlier.day_kind)}, so "
