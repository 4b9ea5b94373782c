"""The forward and backward passes, on plain integers for speed.

Time is counted in *ticks*: `2 * ordinal` is a day's morning and one more is its evening. Work
runs from a morning to an evening, and a milestone may sit at either. Tasks are known by their
place in the playbook.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from programmes.scheduling import graph
from programmes.scheduling.calendars import date_of, day_index
from programmes.scheduling.plan import LinkKind, Plan

# No bound: earlier, and later, than any tick.
EVER, NEVER = 0, 10**9

# The predecessor, whether its finish counts (or its start), whether the follower's finish is
# held (or its start), the lag, and whether the lag is elapsed.
Edge = tuple[int, bool, bool, int, bool]
Edges = Sequence[Sequence[Edge]]
# Tasks, each with the tick by which it must finish.
Deadlines = Sequence[tuple[int, int]]
_ENDS = {kind: (kind[0] == "F", kind[1] == "F") for kind in LinkKind}


class Unschedulable(ValueError):
    """The plan has a fault that leaves it with no dates."""


def morning(day: date) -> int:
    return 2 * day.toordinal()


def evening(day: date) -> int:
    return 2 * day.toordinal() + 1


def day_of(tick: int) -> date:
    return date_of(tick >> 1)


@dataclass(frozen=True, slots=True)
class Dates:
    """A tick for each task's start and finish, and the programme's end."""

    starts: list[int]
    finishes: list[int]
    end: int


class Network:
    """A plan made ready to be scheduled many times. A missing duration counts as none.

    `delays` lengthen tasks from their planned start, so a slip never makes a task that is held
    by its finish start earlier. `done` pins tasks to the day on which they finished, and
    `started` to the morning on which they began, whatever their links say.
    """

    def __init__(self, plan: Plan) -> None:
        tasks = plan.tasks
        self.keys = [task.key for task in tasks]
        self.places = places = {key: place for place, key in enumerate(self.keys)}
        if not tasks or len(places) < len(tasks):
            raise Unschedulable("A plan needs tasks, each with an id of its own.")
        try:
            self.end = places[plan.end_key] if plan.end_key else None
            self.edges: list[list[Edge]] = [
                [(places[x.predecessor], *_ENDS[x.kind], x.lag_days, x.elapsed) for x in task.links]
                for task in tasks
            ]
        except KeyError as unknown:
            raise Unschedulable(f"{unknown.args[0]} is not a task in the plan.") from None
        self.predecessors = [[edge[0] for edge in edges] for edges in self.edges]
        self.order = graph.upstream_first(self.predecessors)
        if len(self.order) < len(tasks):
            raise Unschedulable(loop_message(self.keys, graph.loops(self.predecessors)[0]))
        self.durations = [task.duration_days or 0 for task in tasks]
        self.elapsed = [task.elapsed for task in tasks]
        self.not_before = [morning(t.not_before_date) if t.not_before_date else EVER for t in tasks]
        self.done = {place: t.done_date for place, t in enumerate(tasks) if t.done_date}
        self.started = {at: morning(t.started_date) for at, t in enumerate(tasks) if t.started_date}
        self.no_delays = [0] * len(tasks)
        index = day_index(plan.calendar)
        self._before, self._nth = index.before, index.nth

    def forward(self, start: int, delays: Sequence[int], done: Mapping[int, date]) -> Dates:
        """The earliest that each task can start and finish."""
        starts, finishes = [EVER] * len(delays), [EVER] * len(delays)
        for task in self.order:
            placed = self.place(task, start, starts, finishes, delays[task])
            if task in done:
                placed = self.pin(task, done[task], placed[1], delays[task])
            starts[task], finishes[task] = placed
        return Dates(starts, finishes, self.end_of(finishes))

    def end_of(self, finishes: list[int]) -> int:
        return max(finishes) if self.end is None else finishes[self.end]

    def place(
        self, task: int, start: int, starts: list[int], finishes: list[int], delay: int
    ) -> tuple[int, int]:
        """Where a task falls, given where its predecessors do."""
        finish = EVER
        if self.not_before[task] > start:
            start = self.not_before[task]
        if not self.durations[task] and not self.elapsed[task]:
            start = 2 * self._nth[self._before[start >> 1]]
        for predecessor, from_finish, to_finish, lag, elapsed in self.edges[task]:
            tick = finishes[predecessor] if from_finish else starts[predecessor]
            if lag:
                tick = self.lagged(tick, lag, elapsed)
            if to_finish:
                finish = max(finish, self._held(task, tick) if self.durations[task] else tick)
            elif tick > start:
                start = tick
        if task in self.started:
            return self.from_start(task, self.started[task], finish, delay)
        return self.fit(task, start, finish, delay)

    def from_start(self, task: int, start: int, finish: int, delay: int) -> tuple[int, int]:
        """The place of a task whose start is fixed, and that may finish no sooner than given."""
        last = self.fit(task, start, EVER, delay)[1]
        if finish > last:
            last = max(last, self.evening_after(task, finish, 0))
        return start, last

    def held_until(self, task: int, dates: Dates) -> int:
        """The tick before which its FF and SF links do not let a task finish."""
        ticks = [self.reach(edge, dates) for edge in self.edges[task] if edge[2]]
        return max(
            (self._held(task, x) if self.durations[task] else x for x in ticks), default=EVER
        )

    def _held(self, task: int, tick: int) -> int:
        """Work that may not finish before Sunday evening finishes on Monday."""
        return self.evening_after(task, tick - 1, 1) if tick & 1 else tick

    def fit(self, task: int, start: int, finish: int, delay: int) -> tuple[int, int]:
        """The earliest place for a task that may start and finish no sooner than given."""
        before, nth = self._before, self._nth
        duration, elapsed = self.durations[task], self.elapsed[task]
        length = duration + delay
        first = (start + 1) >> 1 if elapsed else before[(start + 1) >> 1]
        if finish > start:
            held = (finish + 1) >> 1 if elapsed else before[(finish + 1) >> 1]
            first = max(first, held - duration)
            length = max(length, held - first)
        if length <= 0:
            tick = max(start, finish)
            return tick, tick
        if elapsed:
            return 2 * first, 2 * (first + length) - 1
        return 2 * nth[first], 2 * nth[first + length - 1] + 1

    def pin(self, task: int, day: date, due: int, delay: int) -> tuple[int, int]:
        """The place of a task that finished on `day`, and was due to at the tick `due`."""
        length = self.durations[task] + delay
        finish = evening(day)
        if length <= 0:
            tick = due if due == morning(day) else finish
            return tick, tick
        if task in self.started:
            return min(self.started[task], finish), finish
        if self.elapsed[task]:
            return finish + 1 - 2 * length, finish
        return self.lagged(finish, -length, False), finish

    def lagged(self, tick: int, lag: int, elapsed: bool) -> int:
        if elapsed or not lag:
            return tick + 2 * lag
        number = self._before[(tick + 1) >> 1] + lag
        return 2 * self._nth[number - 1] + 1 if lag > 0 else 2 * self._nth[number]

    def unlagged(self, tick: int, lag: int, elapsed: bool) -> int:
        """The latest tick that `lagged` takes no further than this one."""
        if elapsed:
            return tick - 2 * lag
        if lag > 0:
            return 2 * self._nth[self._before[(tick + 1) >> 1] - lag]
        return 2 * self._nth[self._before[(tick >> 1) + 1] - 1 - lag]

    def reach(self, edge: Edge, dates: Dates) -> int:
        """The tick to which a link holds its follower."""
        predecessor, from_finish, _, lag, elapsed = edge
        tick = (dates.finishes if from_finish else dates.starts)[predecessor]
        return self.lagged(tick, lag, elapsed) if lag else tick

    def days_between(self, task: int, first: int, last: int) -> int:
        """Days from one tick to another, on the task's own calendar."""
        if self.elapsed[task]:
            return ((last + 1) >> 1) - ((first + 1) >> 1)
        return self._before[(last + 1) >> 1] - self._before[(first + 1) >> 1]

    def worked_between(self, task: int, first: int, last: int) -> int:
        """Those of them on which the task can be worked on, which in a plan is all."""
        return self.days_between(task, first, last)

    def number(self, task: int, tick: int) -> int:
        """The number, on the task's own calendar, of the first of its days from a tick on."""
        return (tick + 1) >> 1 if self.elapsed[task] else self._before[(tick + 1) >> 1]

    def morning_of(self, task: int, number: int) -> int:
        return 2 * (number if self.elapsed[task] else self._nth[number])

    def evening_after(self, task: int, tick: int, days: int) -> int:
        """The evening that is so many of the task's own days from a tick, either way."""
        if self.elapsed[task]:
            return 2 * (((tick + 1) >> 1) + days) - 1
        return 2 * self._nth[self._before[(tick + 1) >> 1] + days - 1] + 1

    def slack(self, task: int, edge: Edge, dates: Dates, delay: int) -> int:
        """Days between where one link alone would put a task and where the task is."""
        tick = self.reach(edge, dates)
        start, finish = dates.starts[task], dates.finishes[task]
        if start == finish and (finish & 1 or not self._worked(finish)):
            return ((finish + 1) >> 1) - ((tick + 1) >> 1)
        if not edge[2]:
            return self.days_between(task, tick, start)
        if self.durations[task]:
            tick = self._held(task, tick)
        return self.days_between(task, tick, finish) - (
            0 if task in self.started else max(delay, 0)
        )

    def _worked(self, tick: int) -> bool:
        return self._nth[self._before[tick >> 1]] == tick >> 1

    def backward(
        self,
        target: int,
        delays: Sequence[int],
        edges: Edges,
        deadlines: Deadlines = (),
    ) -> Dates:
        """The latest that each task can start and finish: NEVER if it cannot move the end."""
        starts = [NEVER] * len(delays)
        finishes = [target if self.end is None else NEVER] * len(delays)
        if self.end is not None:
            finishes[self.end] = target
        for task, deadline in deadlines:
            finishes[task] = min(finishes[task], deadline)
        for task in reversed(self.order):
            if starts[task] == finishes[task] == NEVER:
                continue
            start, held = self._latest(task, starts[task], finishes[task], delays[task])
            starts[task] = start
            if task in self.started:
                held = finishes[task]
            for edge in edges[task]:
                predecessor, from_finish, to_finish, lag, elapsed = edge
                tick = held if to_finish else start
                if tick == NEVER:
                    continue
                if to_finish and self.durations[task] and self._any_evening(edge):
                    tick = self.evening_after(task, tick, 0)  # The inverse of `_held`.
                if lag:
                    tick = self.unlagged(tick, lag, elapsed)
                bounds = finishes if from_finish else starts
                if tick < bounds[predecessor]:
                    bounds[predecessor] = tick
        return Dates(starts, finishes, target)

    def _any_evening(self, edge: Edge) -> bool:
        """Whether a link can reach the evening of a day that is not worked."""
        task, from_finish, _, lag, elapsed = edge
        if (lag and not elapsed) or (self.durations[task] and not from_finish):
            return False
        inward = () if self.durations[task] else self.edges[task]
        earlier = (x[4] if x[3] else self.elapsed[x[0]] for x in inward)
        return bool(lag) or self.elapsed[task] or any(earlier)

    def _latest(self, task: int, start: int, finish: int, delay: int) -> tuple[int, int]:
        """The inverse of `fit`: the latest ticks to which a start and a finish may be held."""
        before, nth = self._before, self._nth
        duration = self.durations[task]
        length = duration + delay
        if length <= 0:
            tick = min(start, finish)
            return tick, min(finish, self.lagged(tick, duration, self.elapsed[task]))
        if self.elapsed[task]:
            stop = (finish + 1) >> 1
            first = min(start >> 1, stop - length)
            return 2 * first, 2 * min(first + duration, stop)
        stop = NEVER if finish == NEVER else before[(finish + 1) >> 1]
        first = stop - length
        if start < NEVER:
            first = min(first, before[(start >> 1) + 1] - 1)
        return 2 * nth[first], 2 * nth[first + duration if first + duration < stop else stop]


def loop_message(keys: Sequence[str], loop: Sequence[int]) -> str:
    path = " -> ".join(keys[task] for task in (*loop, loop[0]))
    return f"These tasks wait for each other in a loop: {path}."
