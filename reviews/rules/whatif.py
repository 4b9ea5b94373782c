"""How a late programme could win its date back, within the limits that its plan gives."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from programmes.scheduling import floats
from programmes.scheduling.amend import describe
from programmes.scheduling.plan import Method, Plan
from programmes.scheduling.words import count_days
from reviews.rules import allowance, network
from reviews.rules.facts import Fact, Kind
from reviews.rules.method import Calculation
from reviews.rules.network.fewest import Search
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.levers import Lever, Levers, days_left
from reviews.rules.outcome import TaskPosition
from reviews.rules.plans import current_plan
from reviews.rules.state import State, as_of
from reviews.rules.trial import Trial

MOST_WAYS = 20
# Each way is checked by a trial of the whole plan, so a plan of more tasks than this lists fewer.
CROWD = 150


@dataclass(frozen=True, slots=True)
class WayBack:
    """A change ready to record. `days_won` is calendar days of the overrun, so never more."""

    fact: Fact
    description: str
    days_won: int
    forecast_date: date | None


@dataclass(frozen=True, slots=True)
class Advice:
    """The fewest changes that together win the date back, or as much of it as can be won."""

    overrun_days: int
    # In the order in which to record them, each with its words. Empty if nothing wins a day.
    changes: tuple[tuple[Fact, str], ...] = ()
    days_won: int = 0
    forecast_date: date | None = None
    # False where the search was cut short: a set may win more, or a smaller one as much.
    is_most: bool = True
    is_fewest: bool = True
    # If that is not enough: the open tasks that drive the date and have no shortest duration on
    # file, with the most work left first.
    to_ask: tuple[TaskPosition, ...] = ()
    # Whether the open work has any limit on file. Allowances never have.
    has_limits: bool = False
    is_blocked: bool = False
    method: Method = Method.NETWORK

    @property
    def is_enough(self) -> bool:
        return self.days_won >= self.overrun_days


def ways_back(plan: Plan, state: State, on: date) -> list[WayBack]:
    """The changes that win days alone, most days first. `advice_for` puts several together.

    Only a task's shortest duration and soft links are drawn on. Nothing is offered that touches a
    finished or fixed-length task, or needs work done before `on`.
    """
    state = as_of(state, on)
    if plan.method == Method.ALLOWANCE or _if_late(plan, state) is None:
        return []
    levers = Levers(network.forecast_of(plan, state), on)
    most = min(MOST_WAYS, max(3, MOST_WAYS * CROWD // len(levers.forecast.tasks)))
    ways = []
    for lever in Search(levers).alone(most):
        [(fact, words)], then = _tried(plan, levers, [lever])
        if (won := _days_won(levers.forecast, then)) > 0:
            ways.append(WayBack(fact, words, won, then.end_date))
    return sorted(ways, key=lambda way: -way.days_won)


def advice_for(plan: Plan, state: State, on: date) -> Advice | None:
    """None unless the programme is known to be late."""
    state = as_of(state, on)
    if (now := _if_late(plan, state)) is None:
        return None
    is_blocked = any(block.critical for block in now.blocks)
    if plan.method == Method.ALLOWANCE:
        late = _over_their_allowance(current_plan(plan, state), now)
        return Advice(now.overrun_days, to_ask=late, is_blocked=is_blocked, method=plan.method)
    forecast = network.forecast_of(plan, state)
    levers = Levers(forecast, on)
    found = Search(levers).fewest()
    changes, then = _tried(plan, levers, found.levers)
    won = _days_won(forecast, then)
    # The trial has the last word, and the search's claims hold only where the two agree.
    agrees = then.end_date == levers.pulled(found.levers).end_date
    still_open = (row for at, row in enumerate(forecast.tasks) if at not in forecast.done)
    return Advice(
        now.overrun_days,
        changes=tuple(changes) if won > 0 else (),
        days_won=max(0, won),
        forecast_date=then.end_date if won > 0 else None,
        is_most=won == now.overrun_days or (found.is_most and agrees),
        is_fewest=found.is_fewest and agrees,
        to_ask=_without_limits(then, now, on) if won < now.overrun_days else (),
        has_limits=any(row.shortest_days is not None or row.soft_links for row in still_open),
        is_blocked=is_blocked,
    )


def _if_late(plan: Plan, state: State) -> Calculation | None:
    if plan.method == Method.ALLOWANCE:
        now = allowance.calculate(plan, state)
    else:
        now = network.calculate(plan, state, blaming=False)
    return now if now.overrun_days and not state.complete_date else None


def _tried(
    plan: Plan, levers: Levers, chosen: Collection[Lever]
) -> tuple[list[tuple[Fact, str]], Forecast]:
    changes = [
        (Fact(Kind.PLAN_AMENDED, levers.on, amendment=levers.amendment(x)), _words(levers, x))
        for x in levers.in_order(chosen)
    ]
    trial = Trial(plan, levers.forecast.reported, levers.on).tried([fact for fact, _ in changes])
    return changes, network.forecast_of(plan, trial.state)


def _days_won(now: Forecast, then: Forecast) -> int:
    return now.overrun_days - then.overrun_days


def _words(levers: Levers, lever: Lever) -> str:
    forecast = levers.forecast
    if not lever.days:
        return describe(levers.amendment(lever), forecast.frame.plan)
    row, days = forecast.tasks[lever.task], forecast.network.durations[lever.task]
    name, left = row.name or row.key, days - lever.days
    if days_left(forecast, lever.task, levers.on) == days:
        return f"Shorten {name} from {days} to {count_days(left)}"
    return f"Take {count_days(lever.days)} off the work left on {name}"


def _without_limits(then: Forecast, now: Calculation, on: date) -> tuple[TaskPosition, ...]:
    driving = floats.driving_path(then.network, then.dates, then.lengthened)
    left = {t: days_left(then, t, on) for t in driving if then.tasks[t].shortest_days is None}
    return tuple(now.positions[t] for t in sorted(left, key=lambda t: -left[t]) if left[t])


def _over_their_allowance(current: Plan, now: Calculation) -> tuple[TaskPosition, ...]:
    spare = {each.key: each.float_days or 0 for each in now.positions}
    # A later target has stretched every allowance, so overruns are measured from the worst.
    enough = spare[now.binding_task] + now.overrun_days
    fixed = {task.key for task in current.tasks if task.fixed_length}
    late = (p for p in now.positions if spare[p.key] < enough and not (p.done or p.key in fixed))
    return tuple(sorted(late, key=lambda each: spare[each.key]))
