"""The geometry of the Gantt chart: each task's baseline, progress, forecast and float."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from openclose_site.pages.axes import Scale, Tick, date_ticks
from programmes.scheduling.plan import Method, Plan, Task
from reviews.rules import SITE, Outcome, TaskPosition, Unconfirmed
from reviews.rules.last_days import LastDays

VIEWS = {"open": "Open or delayed", "driving": "Driving path", "all": "All"}
# With more open tasks than this, the chart opens on the driving path.
CROWD = 60


@dataclass(frozen=True, slots=True)
class Span:
    """From the morning of one day to the evening of another. With no width, a single date."""

    x: float
    width: float

    @property
    def end(self) -> float:
        return round(self.x + self.width, 2)


@dataclass(frozen=True, slots=True)
class Bar:
    task: TaskPosition
    baseline: Span | None
    forecast: Span | None
    spare: Span | None
    deadline: Span | None
    driving: bool
    binding: bool
    unconfirmed: Unconfirmed | None
    at_risk: bool
    # The site is stopped, and this goes on elsewhere.
    goes_on: bool
    # The part of the forecast that has been worked, and the days within it lost to blocks.
    actual: Span | None
    lost: list[Span]
    blocked_since: Span | None
    will_start: Span | None
    # As of today. A finished task has no float to run out of.
    float_days: int | None
    last: LastDays | None = None


@dataclass(frozen=True)
class Gantt:
    view: str
    # Each view's key, label and number of tasks.
    views: list[tuple[str, str, int]]
    bars: list[Bar]
    ticks: list[Tick]
    today: Span | None
    target: Span | None

    @property
    def flags_collide(self) -> bool:
        return bool(self.today and self.target and abs(self.today.x - self.target.x) < 14)

    @property
    def keeps_forecast(self) -> bool:
        return any(bar.last and bar.last.keeps_forecast for bar in self.bars)

    @property
    def drawn(self) -> set[str]:
        """Which of the rarer marks are on the chart, so that its key lists no others."""
        marks = ("binding", "lost", "blocked_since", "will_start", "deadline", "actual")
        return {mark for mark in marks if any(getattr(bar, mark) for bar in self.bars)}


def gantt_of(
    plan: Plan,
    outcome: Outcome,
    on: date,
    view: str,
    last_days: Mapping[str, LastDays] | None = None,
) -> Gantt:
    """`plan` is as amended. An unknown or empty `view` gives the one that suits the plan."""
    positions, driving = outcome.positions, set(outcome.driving_path)
    unconfirmed = {each.task: each for each in outcome.unconfirmed}
    at_risk = {each.task for each in outcome.risks}
    is_stopped = any(each.task == SITE for each in outcome.blocks)
    telling = [each for each in positions if not each.done or each.has_lost_days]
    by_view = {
        "open": telling,
        "driving": [each for each in telling if each.key in driving],
        "all": list(positions),
    }
    if not by_view.get(view):
        crowded = len(telling) > CROWD and len(by_view["driving"]) > 1
        view = "driving" if crowded else "open" if telling else "all"
    shown, tasks = by_view[view], {task.key: task for task in plan.tasks}
    scale = _scale(shown, outcome.target_date, on)

    def bar(position: TaskPosition) -> Bar:
        task = tasks[position.key]
        has_length = task.duration_days != 0 or position.spent_days > 0
        spare, overdue = _spare_until(position, task, plan), unconfirmed.get(position.key)
        float_days = overdue.float_days if overdue else position.float_days
        return Bar(
            task=position,
            baseline=_span(
                scale, position.baseline_finish_date, position.baseline_start_date, has_length
            ),
            forecast=_span(scale, position.finish_date, position.start_date, has_length),
            spare=_span(scale, spare, position.finish_date and position.finish_date + timedelta(1)),
            deadline=_span(scale, position.deadline_date),
            driving=position.key in driving,
            binding=position.key == outcome.binding_task,
            unconfirmed=overdue,
            at_risk=position.key in at_risk,
            goes_on=is_stopped and task.off_site and not position.done,
            actual=_worked(scale, position, on),
            lost=[_days(scale, first, stop) for first, stop in position.blocked_spans],
            blocked_since=_morning(scale, position.blocked_since_date),
            will_start=_morning(scale, position.will_start_date),
            float_days=None if position.done else float_days,
            last=last_days.get(position.key) if last_days else None,
        )

    return Gantt(
        view=view,
        views=[(key, VIEWS[key], len(found)) for key, found in by_view.items() if found],
        bars=[bar(position) for position in shown],
        ticks=[tick for tick in date_ticks(scale, most=8) if tick.at < 94],
        today=_morning(scale, on) if scale.low <= on.toordinal() < scale.high else None,
        target=_span(scale, outcome.target_date),
    )


def _scale(shown: Sequence[TaskPosition], target_date: date | None, on: date) -> Scale:
    dates = [target_date]
    for task in shown:
        dates += [task.baseline_start_date, task.baseline_finish_date]
        dates += [task.start_date, task.finish_date, task.deadline_date]
        dates += [task.started_date, task.will_start_date, task.blocked_since_date]
        dates += [day for span in task.blocked_spans for day in span]
    days = [day.toordinal() for day in dates if day] or [on.toordinal()]
    # Today is worth a little empty space, but not enough to squash the bars.
    reach = (max(days) - min(days)) // 3
    if min(days) - reach <= on.toordinal() <= max(days) + reach:
        days.append(on.toordinal())
    margin = max(2, (max(days) - min(days)) // 30)
    return Scale(max(1, min(days) - margin), min(date.max.toordinal(), max(days) + 1 + margin))


def _span(
    scale: Scale, last: date | None, first: date | None = None, has_length: bool = True
) -> Span | None:
    if last is None:
        return None
    end = min(100, scale.at(last.toordinal() + 1))
    start = scale.at(first.toordinal()) if first and has_length else end
    return Span(start, round(end - start, 2))


def _days(scale: Scale, first: date, stop: date) -> Span:
    """From one day up to, but not including, another."""
    start = scale.at(first.toordinal())
    return Span(start, round(scale.at(stop.toordinal()) - start, 2))


def _morning(scale: Scale, day: date | None) -> Span | None:
    return _days(scale, day, day) if day else None


def _worked(scale: Scale, position: TaskPosition, on: date) -> Span | None:
    """From a reported start to this morning. With no report, nothing is taken to have begun."""
    if position.done or not (position.started_date and position.finish_date):
        return None
    stop = min(on, position.finish_date + timedelta(1))
    return _days(scale, position.started_date, max(stop, position.started_date + timedelta(1)))


def _spare_until(position: TaskPosition, task: Task, plan: Plan) -> date | None:
    """The day on which an open task's float runs out."""
    days = position.float_days or 0
    if position.done or position.finish_date is None or days <= 0:
        return None
    if plan.method == Method.ALLOWANCE or task.elapsed:
        return position.finish_date + timedelta(days)
    return plan.calendar.add_working_days(position.finish_date, days)
