"""The last days on which each open task can start and finish without moving the date.

Once a programme is late, that is without making its forecast any later.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from programmes.scheduling.passes import NEVER, Dates, day_of, evening, morning
from programmes.scheduling.plan import Method, Plan
from reviews.rules import allowance, network
from reviews.rules.facts import Fact
from reviews.rules.kinds import is_movement
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.live import LiveNetwork
from reviews.rules.outcome import TaskPosition
from reviews.rules.state import State, as_of

NEAR = timedelta(days=14)


@dataclass(frozen=True, slots=True)
class LastDays:
    # None once it has begun, and for allowances.
    start_date: date | None
    # None where only its start holds anything up.
    finish_date: date | None
    # A hard deadline, its own or that of later work, comes sooner than the date would need.
    for_deadline: bool = False
    # They keep a forecast that is already after the target.
    keeps_forecast: bool = False

    @property
    def next_date(self) -> date:
        """The first of the two."""
        return min(filter(None, (self.start_date, self.finish_date)))


NO_LAST_DAYS = LastDays(None, None)


def last_days(plan: Plan, state: State, on: date) -> dict[str, LastDays]:
    """By task, each with all the others on their forecast.

    A task has none if it is done, if it leads to neither the end nor a hard deadline, or if
    anything is missing from the plan.
    """
    state = as_of(state, on)
    if state.complete_date:
        return {}
    if plan.method == Method.ALLOWANCE:
        return _of_allowances(plan, state)
    if network.calculate(plan, state, blaming=False).missing:
        return {}
    return _of_network(network.forecast_of(plan, state))


def last_calls(
    current: Plan,
    positions: Iterable[TaskPosition],
    last: Mapping[str, LastDays],
    on: date,
    news: Iterable[Fact] = (),
) -> list[tuple[TaskPosition, LastDays]]:
    """The decisions and orders that have not begun and whose last day is near, soonest first.

    They are known by what the plan says, never by name: work that is off site, a milestone, or a
    task with a hard deadline. One that is overdue is listed as unconfirmed instead. One that was
    due to start long ago has begun, though nobody said so, if it has had `news` of its dates or
    runs for a fixed time, as a notice period does.
    """
    keys = {t.key for t in current.tasks if t.off_site or t.duration_days == 0 or t.deadline_date}
    in_hand = {fact.task for fact in news if is_movement(fact.kind)}
    in_hand |= {task.key for task in current.tasks if task.fixed_length}
    waiting = (each for each in positions if _is_waiting(each, on, in_hand))
    calls = [(each, last[each.key]) for each in waiting if each.key in keys and each.key in last]
    near = (call for call in calls if call[1].next_date <= on + NEAR)
    return sorted(near, key=lambda call: call[1].next_date)


def _is_waiting(task: TaskPosition, on: date, in_hand: Container[str]) -> bool:
    was_due = (task.start_date or on) < on - NEAR and not task.will_start_date
    has_begun = task.started_date or (was_due and task.key in in_hand)
    return not has_begun and (task.finish_date or on) >= on


def _of_allowances(plan: Plan, state: State) -> dict[str, LastDays]:
    now = allowance.calculate(plan, state)
    extra = allowance.days_granted(plan, state.moved_to_date) + now.overrun_days
    found = {}
    for task in () if now.missing else now.positions:
        if task.finish_date and task.float_days is not None and not task.done:
            by_float = task.finish_date + timedelta(task.float_days + extra)
            last = min(by_float, task.deadline_date or by_float)
            found[task.key] = LastDays(None, last, last < by_float, now.overrun_days > 0)
    return found


class _FromTheEnd(LiveNetwork):
    """A task that is put back loses only the blocked days that it would still meet."""

    def __init__(self, forecast: Forecast) -> None:
        placed, finishes = forecast.network, forecast.dates.finishes
        spans = placed.spans if isinstance(placed, LiveNetwork) else [()] * len(placed.keys)
        super().__init__(placed, spans, {})
        self._begun = placed.started
        # A finished milestone keeps its day, but only what it waited for holds it to the morning.
        self.mornings = {
            task: finishes[task]
            for task, day in forecast.pins.items()
            if finishes[task] == morning(day)
        }

    def _latest(self, task: int, start: int, finish: int, delay: int) -> tuple[int, int]:
        if tick := self.mornings.get(task):
            return (NEVER, NEVER) if min(start, finish) > tick else (tick, tick)
        if task in self._begun:
            if finish == NEVER or not self.durations[task]:
                return start, finish
            # Only links to its finish hold it, and its next morning is as good as the evening.
            return start, self.morning_of(task, self.number(task, finish))
        lost = 0
        while True:
            first, held = super()._latest(task, start, finish, delay + lost)
            met = (
                0
                if finish == NEVER
                else self.blocked_between(task, first, finish, self.spans[task])
            )
            if met <= lost:
                return first, held
            lost = met


def _of_network(forecast: Forecast) -> dict[str, LastDays]:
    from_the_end, edges = _FromTheEnd(forecast), list(forecast.open_edges())
    for task in from_the_end.mornings:
        edges[task] = forecast.network.edges[task]
    backward = from_the_end.backward
    end = max(forecast.target, forecast.dates.end) | 1
    still_open = [task for task in range(len(edges)) if task not in forecast.done]
    deadlines = [(t, evening(day)) for t in still_open if (day := forecast.tasks[t].deadline_date)]
    for_the_end = backward(end, forecast.delays, edges)
    for_all = backward(end, forecast.delays, edges, deadlines) if deadlines else for_the_end
    found, is_late = {}, forecast.overrun_days > 0
    for task in still_open:
        days = _days(forecast, task, for_the_end, at_least_forecast=True)
        binding = days
        if (for_all.starts[task], for_all.finishes[task]) != (
            for_the_end.starts[task],
            for_the_end.finishes[task],
        ):
            binding = _days(forecast, task, for_all, at_least_forecast=False)
        if any(binding):
            found[forecast.network.keys[task]] = LastDays(*binding, binding != days, is_late)
    return found


def _days(
    forecast: Forecast, task: int, late: Dates, *, at_least_forecast: bool
) -> tuple[date | None, date | None]:
    """Only a deadline that is going to be missed asks for a day before the forecast."""
    network, dates = forecast.network, forecast.dates

    def day(tick: int, own: int, bound: int) -> date:
        return day_of(max(tick, own) if at_least_forecast or own <= bound else tick)

    start_date = finish_date = None
    if (bound := late.finishes[task]) < NEVER:
        finish_date = day(network.evening_after(task, bound, 0), dates.finishes[task], bound)
    if (bound := late.starts[task]) < NEVER and task not in network.started:
        last_worked = network.evening_after(task, bound | 1, 0)
        start_date = day(last_worked, dates.starts[task], bound)
    return start_date and min(start_date, finish_date or start_date), finish_date
