"""Short ways to write changes to a network programme and read it."""

from programmes.tests.scheduling.plans import march
from reviews.rules.changes import advance, opening_state
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.plans import positions
from reviews.rules.told import Told
from reviews.rules.verdicts import judge


def slip(key, days, unit=Unit.DAYS, on=1, note=None):
    return Fact(Kind.SLIP, march(on), key, days, unit, note_id=note)


def recovery(key, days, unit=Unit.DAYS, on=1, note=None):
    return Fact(Kind.RECOVERY, march(on), key, days, unit, note_id=note)


def behind(key, days, unit=Unit.DAYS, on=1, note=None):
    return Fact(Kind.BEHIND, march(on), key, days, unit, note_id=note)


def forecast(key, day, on=1, note=None):
    return Fact(Kind.FORECAST, march(on), key, date=march(day), note_id=note)


def done(key, on, day=None):
    return Fact(Kind.DONE, march(on), key, date=day and march(day))


def amend(amendment, on=1):
    return Fact(Kind.PLAN_AMENDED, march(on), amendment=amendment)


def state_after(plan, *facts):
    return advance(plan, opening_state(plan, manager="Morgan"), facts)


def read(plan, *facts, on=1, escalated=""):
    return judge(plan, state_after(plan, *facts), Told(last_escalated=escalated), march(on))


def stands(plan, *facts):
    return {each.key: each for each in positions(plan, state_after(plan, *facts))}


def own_delays(plan, *facts):
    return {key: each.spent_days for key, each in stands(plan, *facts).items() if each.spent_days}
