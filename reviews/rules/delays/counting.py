"""Turning the steps of a history into the rows of its log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from reviews.rules.delays.gauge import Gauge
from reviews.rules.delays.overlaps import overlap_of
from reviews.rules.delays.records import Effect, Log, Move, Stage
from reviews.rules.delays.steps import Origin, Step, steps_of
from reviews.rules.kinds import SITE
from reviews.rules.phrases import STOPPAGE, day
from reviews.rules.plans import current_plan, method_of
from reviews.rules.rationale import by_name
from reviews.rules.wording import describe

DELAYS = (Origin.NEWS, Origin.BLOCK)


def log_of(stages: Sequence[Stage], on: date) -> Log:
    """The log of a programme's baselines, oldest first, up to a day."""
    steps, windows = steps_of(stages, on)
    plan, state, end = steps[-1].after.plan, steps[-1].after.state, steps[-1].after.end
    targets = (stage.plan.target_date for stage in stages)
    first_target = next(filter(None, (*targets, *(step.after.end for step in steps))), None)
    moves: tuple[Move, ...] = ()
    if first_target:
        names = {task.key: task.name for task in current_plan(plan, state).tasks if task.name}
        rows = _Rows(names)
        rows.count(steps, first_target)
        moves = tuple(_running(rows.moves, first_target))
    if state.complete_date:
        last_date = max([state.complete_date, windows[-1].since_date, *(m.on for m in moves)])
        windows[-1] = replace(windows[-1], until_date=min(on, last_date))
    now = method_of(plan).calculate(plan, state)
    return Log(
        moves=moves,
        windows=tuple(windows),
        first_target_date=first_target,
        target_date=state.moved_to_date or now.baseline_target_date,
        forecast_date=end,
        is_complete=state.complete_date is not None,
        missing=() if end else tuple(by_name(now.missing, now.positions)) or ("a target date",),
        is_moving=bool(state.open_blocks) and not state.complete_date,
    )


class _Rows:
    def __init__(self, names: dict[str, str]) -> None:
        # Today's names, so that a task which was renamed is still one task.
        self.names = names | {SITE: STOPPAGE}
        self.moves: list[Move] = []

    def count(self, steps: Sequence[Step], first_target: date) -> None:
        stood, before, start, window = first_target, steps[0].after, steps[0].after, 0
        losses = Counter[str]()
        for step in steps:
            cause, after = step.cause, step.after
            if step.window != window or start.end is None or start.plan is not before.plan:
                start, window, losses = before, step.window, Counter()
            if after.end is not None:
                days, stood = (after.end - stood).days, after.end
                if before.end is None:
                    self._add(_unexplained(step, days))
                elif cause.origin in DELAYS and not after.state.complete_date:
                    overlap = overlap_of(step, before, start, losses) if days >= 0 else (0, [])
                    self._add_delay(step, before, days, *overlap)
                    losses[cause.task] += days
                elif days:
                    self._add(self._move(step, before, days))
            before = after

    def _add(self, move: Move) -> None:
        if move.days or move.overlap_days:
            self.moves.append(move)

    def _add_delay(
        self, step: Step, before: Gauge, days: int, overlap_days: int, bearing: list[str]
    ) -> None:
        if not (days or overlap_days):
            return
        move = self._move(step, before, days)
        if overlap_days:
            move = replace(move, overlap_days=overlap_days)
            for at, each in enumerate(self.moves):
                if (each.window, each.effect) == (
                    step.window,
                    Effect.LOST,
                ) and each.task in bearing:
                    self.moves[at], move = _naming(each, move), _naming(move, each)
        if step.cause.origin is Origin.BLOCK:
            move = self._taken_off(move) if days < 0 else self._joined(move)
        self._add(move)

    def _of_block(self, move: Move) -> list[Move]:
        same = move.task, move.change_id, Effect.LOST
        return [each for each in self.moves if (each.task, each.change_id, each.effect) == same]

    def _joined(self, move: Move) -> Move:
        """A block has one row in a window, however often other news breaks in."""
        for each in self._of_block(move):
            if (each.window, each.owner) == (move.window, move.owner):
                self.moves.remove(each)
                return replace(
                    move,
                    days=each.days + move.days,
                    overlap_days=each.overlap_days + move.overlap_days,
                    overlaps_with=tuple(dict.fromkeys(each.overlaps_with + move.overlaps_with)),
                )
        return move

    def _taken_off(self, move: Move) -> Move:
        """Work had gone on before anyone said so: those days were never lost, so none is won."""
        days = -move.days
        for each in reversed(self._of_block(move)):
            at, share = self.moves.index(each), min(days, each.days)
            left, days = replace(each, days=each.days - share), days - share
            self.moves[at : at + 1] = [left] if left.days or left.overlap_days else []
        return replace(move, days=-days)

    def _move(self, step: Step, before: Gauge, days: int) -> Move:
        cause = step.cause
        task = step.after.task(cause.task) or before.task(cause.task)
        return Move(
            window=step.window,
            on=step.on,
            effect=_effect(cause.origin, days),
            days=days,
            what=_what(step, before, days),
            task=cause.task,
            task_name=self.names.get(cause.task) or (task and task.name) or cause.task,
            owner=task.owner if task else "",
            owner_id=task.owner_id if task else None,
            reason=cause.reason,
            change_id=cause.entry.change_id if cause.entry else None,
            baseline_id=cause.baseline_id,
        )


def _effect(origin: Origin, days: int) -> Effect:
    if origin is Origin.FIRST_PLAN:
        return Effect.FIRST_PLAN
    if origin in (Origin.NEW_BASELINE, Origin.DECISION):
        return Effect.EDIT
    return Effect.WON if days < 0 else Effect.LOST


def _what(step: Step, before: Gauge, days: int) -> str:
    cause, after = step.cause, step.after
    if cause.origin is Origin.FIRST_PLAN:
        return f"The first plan ended {'after' if days > 0 else 'before'} the target"
    if cause.origin is Origin.NEW_BASELINE:
        return "Re-baselined"
    if cause.origin is Origin.COMPLETION and after.end:
        side = "later" if days > 0 else "earlier"
        return f"Completed on {day(after.end, step.on)}, {side} than forecast"
    if cause.entry is None:
        return "Blocked"
    fact = replace(cause.entry.fact, reason="")
    if cause.origin is Origin.BLOCK:
        fact = replace(fact, date=fact.date or fact.on)
    named = before if before.task(cause.task) else after
    return describe(fact, current_plan(named.plan, named.state))


def _unexplained(step: Step, days: int) -> Move:
    what = "The date moved while the programme could not be judged"
    return Move(step.window, step.on, Effect.UNEXPLAINED, days, what)


def _naming(move: Move, other: Move) -> Move:
    return replace(move, overlaps_with=tuple(dict.fromkeys((*move.overlaps_with, other.task_name))))


def _running(moves: Iterable[Move], first_target: date) -> Iterator[Move]:
    drift = 0
    for move in moves:
        late_days, drift = max(0, drift + move.days) - max(0, drift), drift + move.days
        yield replace(move, forecast_date=first_target + timedelta(drift), late_days=late_days)
