"""A plan's network under what the site has reported: starts, earliest starts and blocks."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy

from programmes.scheduling import graph
from programmes.scheduling.passes import EVER, Dates, Edge, Network, morning
from reviews.rules.blocks import Span, within

# A span of blocked days, by their numbers on the task's own calendar.
Gap = tuple[int, int]


def linked(
    network: Network,
    amended: Dates,
    planned: Dates,
    begun: Collection[int],
    floors: Mapping[int, int],
) -> Network:
    """Where links and earliest starts alone would put each task, now that these have begun.

    `amended` has the plan's own dates, and `planned` those that nothing which follows an early
    start may come ahead of.
    """
    network = copy(network)
    network.started, network.not_before = {}, list(network.not_before)
    for task in graph.following(network.predecessors, begun):
        # A milestone may be planned for a day off, but an earliest start would put it after that.
        last_worked = network.evening_after(task, planned.starts[task] | 1, 0)
        tick = min(planned.starts[task], last_worked)
        network.not_before[task] = max(network.not_before[task], tick)
    for task, tick in floors.items():
        network.not_before[task] = max(network.not_before[task], tick)
    if (end := network.end) is not None and (released := _released(network, amended, begun, end)):
        network.edges, network.predecessors = list(network.edges), list(network.predecessors)
        network.edges[end] = [*network.edges[end], *((t, True, False, 0, False) for t in released)]
        network.predecessors[end] = [*network.predecessors[end], *released]
    return network


def _released(network: Network, amended: Dates, begun: Collection[int], end: int) -> list[int]:
    """The tasks that a follower's start has let go, and that must still finish before the end."""
    leading = graph.leading_to(network.predecessors, [end]) - {end} if begun else set()
    tasks = {
        edge[0]
        for task in leading.intersection(begun)
        for edge in network.edges[task]
        if not edge[2]
    }
    # One that the plan itself runs past the start of the end task was never needed by then.
    needed = (task for task in tasks if amended.finishes[task] <= amended.starts[end])
    return sorted(task for task in needed if task not in network.done)


class LiveNetwork(Network):
    """No work is done on a blocked day, so a task's days are counted around its gaps."""

    def __init__(
        self, links: Network, spans: Sequence[Sequence[Span]], resumes: Mapping[int, int]
    ) -> None:
        """`resumes` has the morning after the last block by name, of each task that has had one."""
        vars(self).update(vars(links))
        self.started, self.not_before = {}, list(links.not_before)
        self.spans, self.resumes = spans, resumes

    def gaps(self, task: int, spans: Sequence[Span]) -> list[Gap]:
        return [(self.number(task, morning(a)), self.number(task, morning(b))) for a, b in spans]

    def blocked_between(self, task: int, first: int, last: int, spans: Sequence[Span]) -> int:
        """How many of the task's days from one tick to a later one those spans cover."""
        low, high = self.number(task, first), self.number(task, last)
        return sum(max(0, min(high, b) - max(low, a)) for a, b in self.gaps(task, spans))

    def worked_between(self, task: int, first: int, last: int) -> int:
        gaps = self.gaps(task, self.spans[task])
        return _worked(self.number(task, last), gaps) - _worked(self.number(task, first), gaps)

    def place(
        self, task: int, start: int, starts: list[int], finishes: list[int], delay: int
    ) -> tuple[int, int]:
        if self.durations[task] + delay <= 0 and self.not_before[task] > start:
            # With no work left it is a milestone, which is never made to wait for a day off.
            start = self.morning_of(task, self.number(task, self.not_before[task] & ~1))
        if self.spans[task] and self.durations[task]:
            for edge in self.edges[task]:
                if edge[2]:
                    start = max(start, self._start_for(task, edge, Dates(starts, finishes, EVER)))
        return super().place(task, start, starts, finishes, delay)

    def _start_for(self, task: int, edge: Edge, dates: Dates) -> int:
        """When a link to its finish has a task start. It foresees no block, but one that has also
        put back the other task is lost only once.
        """
        other, from_finish = edge[:2]
        tick = (dates.finishes if from_finish else dates.starts)[other]
        met = (span for span in self.spans[other] if morning(span[0]) < tick)
        gaps = self.gaps(task, [both for span in met for both in within(self.spans[task], *span)])
        held = _worked(self.number(task, self._held(task, self.reach(edge, dates))), gaps)
        return self.morning_of(task, _unworked(held - self.durations[task], gaps))

    def fit(self, task: int, start: int, finish: int, delay: int) -> tuple[int, int]:
        if not self.spans[task]:
            return super().fit(task, start, finish, delay)
        duration, gaps = self.durations[task], self.gaps(task, self.spans[task])
        first, length = _worked(self.number(task, start), gaps), duration + delay
        if finish > start:
            held = _worked(self.number(task, finish), gaps)
            first = max(first, held - duration)
            length = max(length, held - first)
        resumes = self.resumes.get(task, 0)
        if length <= 0:
            tick = max(start, finish)
            for span in self.spans[task]:
                if morning(span[0]) <= tick < morning(span[1]):
                    resumes = max(resumes, morning(span[1]))
            if tick >= resumes:
                return tick, tick
            tick = self.morning_of(task, self.number(task, resumes))
            return tick, tick + (task in self.started)
        last = _unworked(first + length - 1, gaps)
        if finish > start:
            last = max(last, self.number(task, finish) - 1)
        if resumes:
            # A task that is blocked by name has a day of work left, even if it is overdue.
            last = max(last, self.number(task, resumes))
        return self.morning_of(task, _unworked(first, gaps)), self.morning_of(task, last) + 1


def _worked(number: int, gaps: Sequence[Gap]) -> int:
    """A day's number among the days that are not blocked."""
    return number - sum(max(0, min(number, high) - low) for low, high in gaps)


def _unworked(number: int, gaps: Sequence[Gap]) -> int:
    """The inverse of `_worked`."""
    for low, high in gaps:
        if number >= low:
            number += high - low
    return number
