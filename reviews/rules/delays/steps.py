"""A programme's history replayed in steps, each of which has one cause."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from itertools import groupby

from reviews.rules.blocks import Span, unblocked
from reviews.rules.changes import advance
from reviews.rules.delays.gauge import Gauge, gauge_of
from reviews.rules.delays.records import Entry, Stage, Window
from reviews.rules.facts import Kind
from reviews.rules.kinds import SITE, About, is_movement
from reviews.rules.state import State, as_of

# A report with more parts, such as a whole file, is searched only where the forecast differs.
MOST_PARTS_TRIED = 16


class Origin(Enum):
    FIRST_PLAN = auto()
    NEW_BASELINE = auto()
    # An amendment or a new target.
    DECISION = auto()
    NEWS = auto()
    BLOCK = auto()
    COMPLETION = auto()


@dataclass
class Cause:
    """All the steps of one block share one, so that a reason which is given later covers them."""

    origin: Origin
    task: str = ""
    entry: Entry | None = None
    reason: str = ""
    baseline_id: int | None = None


@dataclass(frozen=True, slots=True)
class Step:
    window: int
    on: date
    cause: Cause
    after: Gauge
    # For one of several open blocks: the forecast before these days passed, and had it been alone.
    alone: Span | None = None


def steps_of(stages: Sequence[Stage], on: date) -> tuple[list[Step], list[Window]]:
    """The last step has the forecast of `on`."""
    walk = _Walk(stages[0].since_date)
    ends = [*(stage.since_date for stage in stages[1:]), on]
    for stage, until_date in zip(stages, ends, strict=True):
        walk.through(stage, until_date)
    walk.close_window(is_reviewed=False)
    return list(_in_hindsight(walk.steps)), walk.windows


class _Walk:
    state: State

    def __init__(self, day: date) -> None:
        self.day = self.window_date = day
        self.steps: list[Step] = []
        self.windows: list[Window] = []
        self.blocks: dict[str, Cause] = {}

    def through(self, stage: Stage, until_date: date) -> None:
        self.plan, self.state = stage.plan, as_of(stage.opening, self.day)
        origin = Origin.NEW_BASELINE if self.steps else Origin.FIRST_PLAN
        self._step(Cause(origin, baseline_id=stage.baseline_id), self._gauge(self.state))
        reviews = deque(sorted(day for day in stage.review_dates if day <= until_date))
        for report in _reports(stage.entries):
            while reviews and _is_after(report[0], reviews[0]):
                self._review(reviews.popleft())
            self._pass_to(report[0].fact.on)
            self._count(report)
        for day in reviews:
            self._review(day)
        self._pass_to(until_date)

    def close_window(self, *, is_reviewed: bool) -> None:
        self.windows.append(Window(self.window_date, self.day, is_reviewed))
        self.window_date = self.day

    def _review(self, day: date) -> None:
        self._pass_to(day)
        self.close_window(is_reviewed=True)

    def _pass_to(self, day: date) -> None:
        """Let each open block run on in turn: the site's first, as the rules share out the days."""
        if day <= self.day:
            return
        stood, was, self.day = self.steps[-1].after.end, self.day, day
        self.state = as_of(self.state, day)
        blocks = [] if self.state.complete_date else self.state.open_blocks
        tasks = sorted((each.task for each in blocks), key=lambda task: task != SITE)

        def running(only: Sequence[str]) -> Gauge:
            state = self.state
            for task in set(tasks).difference(only):
                state = unblocked(state, task, was)
            return self._gauge(state)

        for at, task in enumerate(tasks):
            cause = self.blocks.setdefault(task, Cause(Origin.BLOCK, task))
            alone = running([task]).end if at else None
            self._step(cause, running(tasks[: at + 1]), (stood, alone) if stood and alone else None)

    def _count(self, report: list[Entry]) -> None:
        """Add its parts one at a time, so that a follower bears only what it has not inherited."""
        before, parts = self.state, self._parts(report)
        causes = [self._cause(part) for part in parts]

        def upto(count: int) -> Gauge:
            counted = {entry.change_id for part in parts[:count] for entry in part}
            facts = [entry.fact for entry in report if entry.change_id in counted]
            return self._gauge(advance(self.plan, before, facts))

        def split(low: int, high: int, after: Gauge) -> None:
            is_quiet = len(parts) > MOST_PARTS_TRIED and after.end == self.steps[-1].after.end
            if high - low == 1 or is_quiet:
                self._step(causes[high - 1], after)
                return
            middle = (low + high) // 2
            split(low, middle, upto(middle))
            split(middle, high, after)

        whole = upto(len(parts))
        split(0, len(parts), whole)
        self.state = whole.state

    def _parts(self, report: list[Entry]) -> list[list[Entry]]:
        """Decisions, then the site, then each task upstream first, and a completion last."""
        decisions, endings = [], []
        by_task: dict[str, list[Entry]] = {}
        for entry in report:
            if entry.fact.spec.about is About.TASK:
                by_task.setdefault(entry.fact.task, []).append(entry)
            elif entry.fact.kind == Kind.COMPLETE:
                endings.append([entry])
            else:
                decisions.append([entry])
        tasks = list(by_task)
        if len(tasks) > 1:
            gauge = self.steps[-1].after
            if decisions:  # They may have added a task, or changed the order.
                facts = [entry.fact for [entry] in decisions]
                gauge = self._gauge(advance(self.plan, self.state, facts))
            tasks.sort(key=lambda task: (task != SITE, gauge.rank(task)))
        return [*decisions, *(by_task[task] for task in tasks), *endings]

    def _cause(self, part: list[Entry]) -> Cause:
        fact = part[0].fact
        if fact.spec.about is not About.TASK:
            origin = Origin.COMPLETION if fact.kind == Kind.COMPLETE else Origin.DECISION
            return Cause(origin, fact.subject, part[0])
        block = self.blocks.get(fact.task) if self.state.open_block(fact.task) else None
        latest = block
        for entry in part:
            if entry.fact.kind == Kind.UNBLOCKED:
                latest = None
            elif entry.fact.kind == Kind.BLOCKED:
                latest = self.blocks[fact.task] = latest or Cause(Origin.BLOCK, fact.task, entry)
                latest.reason = entry.fact.reason or latest.reason
        news = [entry for entry in part if is_movement(entry.fact.kind)]
        if not news and (cause := latest or block):
            return cause
        lead = max(news or part, key=lambda each: (each.fact.is_firm, bool(each.fact.date)))
        reason = next((each.fact.reason for each in (lead, *part) if each.fact.reason), "")
        return Cause(Origin.NEWS, fact.task, lead, reason)

    def _gauge(self, state: State) -> Gauge:
        return gauge_of(self.plan, state)

    def _step(self, cause: Cause, after: Gauge, alone: Span | None = None) -> None:
        self.steps.append(Step(len(self.windows), self.day, cause, after, alone))


def _reports(entries: Sequence[Entry]) -> Iterator[list[Entry]]:
    """Grouped and ordered just as `advance` counts them (R-5)."""
    by_date = sorted(entries, key=lambda entry: entry.fact.on)
    for (_, report_id), run in groupby(by_date, key=lambda e: (e.fact.on, e.fact.report_id)):
        report = list(run)
        yield from ([entry] for entry in report) if report_id is None else [report]


def _is_after(entry: Entry, review_date: date) -> bool:
    if entry.fact.on == review_date:
        return entry.counted_date != review_date
    return entry.fact.on > review_date


def _in_hindsight(steps: list[Step]) -> Iterator[Step]:
    """Judge the steps that had no forecast on the plan as it was later completed."""
    blind: list[Step] = []
    for step in steps:
        if step.cause.origin is Origin.NEW_BASELINE:
            yield from blind
            blind = []
        if step.after.end is None:
            blind.append(step)
            continue
        for each in blind:
            filed = replace(each.after.state, amendments=step.after.state.amendments)
            yield replace(each, after=gauge_of(each.after.plan, filed))
        blind = []
        yield step
    yield from blind
