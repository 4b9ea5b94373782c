"""A verdict's working: one task's float, less each dated change that altered it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, groupby

from programmes.scheduling.plan import Method
from reviews import rules
from reviews.models import Change
from reviews.queries.snapshots import Snapshot
from reviews.rules import SITE, Kind, State, TaskPosition
from reviews.rules.plans import method_of

# Each report costs a pass over the plan, so older ones that name other tasks are summed.
REPORTS_TRACED = 60
ALWAYS_SHOWN = (Kind.DATE_MOVED, Kind.COMPLETE)


@dataclass(frozen=True)
class Line:
    """Changes reported together, what they did to the float, and where that left things.

    A line with no changes is the passing of time, up to `until_date`.
    """

    changes: list[Change]
    days: int | None
    float_days: int | None
    forecast_date: date | None
    until_date: date | None = None
    # Time has passed because the task is overdue, rather than because work is blocked.
    is_overdue: bool = False

    @property
    def is_summary(self) -> bool:
        return _report_of(self.changes[0]) != _report_of(self.changes[-1])


@dataclass(frozen=True)
class Working:
    task: TaskPosition
    opening_float_days: int | None
    opening_forecast_date: date | None
    lines: list[Line]


def task_to_explain(snapshot: Snapshot, asked_for: str) -> TaskPosition | None:
    """The task asked for, else the one behind the verdict, else the one with least to spare."""
    by_key = {task.key: task for task in snapshot.positions}
    for key in (asked_for, snapshot.outcome.cause, snapshot.outcome.binding_task):
        if key in by_key:
            return by_key[key]
    late = [task for task in snapshot.positions if task.has_lost_days]
    return min(
        late or snapshot.positions,
        key=lambda task: (task.float_days is None, task.float_days or 0, task.done),
        default=None,
    )


def working_of(snapshot: Snapshot, task: TaskPosition) -> Working:
    """Replay the baseline, so that the lines add up even where tasks share their float."""
    (start, _), *moves = _states(snapshot, task.key)
    opening = float_days, _ = _calculated(snapshot, start, task.key)
    lines: list[Line] = []
    for state, step in moves:
        was, (float_days, forecast_date) = float_days, _calculated(snapshot, state, task.key)
        if named := [change for change in step if _concerns(change, task.key)]:
            # Only in a network can a delay to another task take this one's float.
            others = step if snapshot.baseline_plan.method == Method.NETWORK else []
            step = named + [c for c in others if c not in named and c.kind != Kind.DONE]
        if not step and float_days != was and lines and not lines[-1].changes:
            lines.pop()  # One wait runs on into the next, so they share a line.
            was = lines[-1].float_days if lines else opening[0]
        if named or float_days != was:
            lines.append(Line(step, _gap(was, float_days), float_days, forecast_date, state.today))
    for each in snapshot.outcome.unconfirmed:
        if each.task == task.key and (days := _gap(float_days, each.float_days)):
            lines.append(Line([], days, each.float_days, each.would_end_date, snapshot.on, True))
    return Working(task, *opening, lines)


def _states(snapshot: Snapshot, key: str) -> Iterator[tuple[State, list[Change]]]:
    """The opening state, then that after each step, and after each wait with a block open."""
    state = snapshot.state_after([])
    # A block that a new baseline has kept loses days from the re-baselining.
    first_date = min((block.first_lost_date for block in state.blocks), default=snapshot.on)
    yield rules.as_of(state, first_date), []
    for step in _steps(snapshot.counted_changes, key):
        if state.open_blocks:
            yield rules.as_of(state, step[0].reported_date), []
        state = rules.advance(snapshot.baseline_plan, state, [each.as_fact() for each in step])
        yield rules.as_of(state, step[-1].reported_date), step
    if state.open_blocks:
        yield rules.as_of(state, snapshot.on), []


def _gap(was: int | None, now: int | None) -> int | None:
    return None if was is None or now is None else now - was


def _steps(changes: Sequence[Change], key: str) -> list[list[Change]]:
    reports = [list(report) for _, report in groupby(changes, _report_of)]
    steps: list[list[Change]] = []
    for named, run in groupby(
        reports[:-REPORTS_TRACED], lambda r: any(_concerns(c, key) for c in r)
    ):
        earlier = list(run)
        steps += earlier if named else [list(chain.from_iterable(earlier))]
    return steps + reports[-REPORTS_TRACED:]


def _report_of(change: Change) -> tuple[date, int]:
    return change.reported_date, change.report_id or change.pk


def _concerns(change: Change, key: str) -> bool:
    return change.task in (key, SITE) or change.kind in ALWAYS_SHOWN


def _calculated(snapshot: Snapshot, state: State, key: str) -> tuple[int | None, date | None]:
    calculation = method_of(snapshot.baseline_plan).calculate(snapshot.baseline_plan, state)
    position = calculation.position(key)
    return position.float_days if position else None, calculation.forecast_date
