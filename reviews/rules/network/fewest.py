"""The fewest levers that together bring the end back to a day.

Whatever brings the end forward must shorten every path that sets it. So the search takes one such
path, tries each of its levers in turn, and gives up where those left cannot win enough.
"""

from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache

from programmes.scheduling import graph
from programmes.scheduling.passes import Edge, day_of
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.levers import Lever, Levers

# As many as What if can try at once.
MOST_LEVERS = 20
# The tasks that a proof may place, over all the sets that it tries. The answer never depends on
# the speed of the machine.
EFFORT = 40_000

Chosen = frozenset[Lever]


class _GaveUp(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Found:
    levers: Chosen
    # That no set wins more of the overrun, and that no smaller one wins as much.
    is_most: bool
    is_fewest: bool


class Search:
    def __init__(self, levers: Levers) -> None:
        self.levers, self.now = levers, levers.forecast
        self.target = day_of(self.now.target)
        self._calendar = self.now.frame.plan.calendar
        self._tries = EFFORT // len(self.now.tasks)
        self._least_worked = cache(self._least_worked_in)
        self._end_with = cache(lambda chosen: levers.pulled(chosen).end_date)

    def fewest(self) -> Found:
        chosen, is_most = self._greedy()
        if self._goal(chosen) > self.target and not is_most:
            with suppress(_GaveUp):
                while (goal := self._goal(chosen)) > self.target and (
                    better := self._within(MOST_LEVERS, goal - timedelta(1))
                ):
                    chosen = better
                is_most = goal == self.target or self._count() <= MOST_LEVERS
        goal, is_fewest = self._goal(chosen), False
        chosen = self._without_spares(chosen, goal)
        with suppress(_GaveUp):
            while len(chosen) > 1 and (fewer := self._within(len(chosen) - 1, goal)):
                chosen = fewer
            is_fewest = True
        return Found(self.no_deeper(chosen), is_most, is_fewest)

    def alone(self, most: int) -> list[Lever]:
        """Up to so many levers, each of which wins days by itself."""
        path = self._path(self.now)
        best: dict[tuple[int, int | None], Lever] = {}
        for _, lever in self._options(self.now, path, frozenset())[:most]:
            rival = best.get((lever.task, lever.predecessor))
            to_beat = self._end_with(frozenset([rival])) if rival else self.now.end_date
            if self._end_with(frozenset([lever])) < to_beat:
                best[lever.task, lever.predecessor] = lever
        return [each for lever in best.values() for each in self.no_deeper(frozenset([lever]))]

    def no_deeper(self, chosen: Chosen) -> Chosen:
        goal = self._goal(chosen)
        for lever in self.levers.in_order([each for each in chosen if each.days > 1]):
            others = chosen - {lever}

            def is_enough(days: int, lever: Lever = lever, others: Chosen = others) -> bool:
                return self._end_with(others | {replace(lever, days=days)}) <= goal

            if is_enough(lever.days - 1):
                days = 1 + bisect_left(range(1, lever.days - 1), True, key=is_enough)
                chosen = others | {replace(lever, days=days)}
        return chosen

    def _goal(self, chosen: Chosen) -> date:
        return max(self.target, self._end_with(chosen))

    def _count(self) -> int:
        return sum(1 for task in self.now.network.order for _ in self.levers.of(task))

    def _greedy(self) -> tuple[Chosen, bool]:
        """A good set, and whether it is known that none wins more."""
        chosen = best = frozenset[Lever]()
        then, best_date = self.now, self.now.end_date
        while then.end_date > self.target and len(chosen) < MOST_LEVERS:
            if not (options := self._options(then, self._path(then), chosen)):
                return best, not any(map(self._may_backfire, chosen))
            chosen |= {options[0][1]}
            if (then := self.levers.pulled(chosen)).end_date < best_date:
                best, best_date = chosen, then.end_date
        return best, best_date <= self.target

    def _without_spares(self, chosen: Chosen, goal: date) -> Chosen:
        for lever in reversed(self.levers.in_order(chosen)):
            if self._end_with(chosen - {lever}) <= goal:
                chosen -= {lever}
        return chosen

    def _within(
        self, more: int, goal: date, chosen: Chosen = frozenset(), tried: Chosen = frozenset()
    ) -> Chosen | None:
        """These and at most so many more that meet the goal, with none that was `tried` already."""
        self._tries -= bool(chosen)
        if self._tries < 0:
            raise _GaveUp
        then = self.levers.pulled(chosen)
        if then.end_date <= goal:
            return chosen
        if not more:
            return None
        path = self._path(then)
        options = [each for each in self._options(then, path, chosen) if each[1] not in tried]
        needed = self._calendar.working_days_between(goal, then.end_date) - self._give(then, path)
        for at, (_, lever) in enumerate(options):
            if sum(gain for gain, _ in options[at : at + more]) < needed:
                break
            if found := self._within(more - 1, goal, chosen | {lever}, tried):
                return found
            tried |= {lever}
        return None

    def _path(self, then: Forecast) -> dict[int, list[Edge]]:
        """The tasks of one path that sets the end, each with the links that hold it there."""
        network, dates, edges = then.network, then.dates, then.open_edges()
        path: dict[int, list[Edge]] = {}
        queue = [dates.finishes.index(dates.end) if network.end is None else network.end]
        for task in queue:
            if task in path:
                continue
            delay = then.delays[task]
            holding = [x for x in edges[task] if network.slack(task, x, dates, delay) <= 0]
            if any(edge[2] for edge in edges[task]):
                # Its start and its finish may be held by different links, and either may matter.
                holding = list(edges[task]) if then.lengthened[task] else holding
            else:
                holding = sorted(holding, key=lambda edge: -network.reach(edge, dates))[:1]
            path[task] = holding
            queue += [edge[0] for edge in holding]
            if not holding and edges[task] and self._is_held_to_plan(then, task):
                earlier = graph.leading_to(network.predecessors, [task])
                return path | {each: list(network.edges[each]) for each in sorted(earlier)}
        return path

    def _is_held_to_plan(self, then: Forecast, task: int) -> bool:
        """What follows an early start keeps its planned start, which any earlier lever may move."""
        return then.links.not_before[task] > then.frame.network.not_before[task]

    def _options(
        self, then: Forecast, path: dict[int, list[Edge]], chosen: Chosen
    ) -> list[tuple[int, Lever]]:
        """The path's levers, each after the most working days that it could win, best first."""
        used = {(lever.task, lever.predecessor) for lever in chosen}
        options = []
        for task, edges in path.items():
            for lever in self.levers.of(task):
                if (task, lever.predecessor) in used:
                    continue
                if lever.predecessor is None:
                    depths = range(1 if self._may_backfire(lever) else lever.days, lever.days + 1)
                    options += [(days, replace(lever, days=days)) for days in depths]
                elif lags := [edge[3] for edge in edges if edge[0] == lever.predecessor]:
                    shorter = min(self._worked(then, task), self._worked(then, lever.predecessor))
                    options.append((shorter + max(0, *lags), lever))
        # At the same gain, hurrying one task disturbs less than running two together.
        return sorted(options, key=lambda each: (-each[0], not each[1].days))

    def _may_backfire(self, lever: Lever) -> bool:
        """A task held by its finish starts later if it is shorter, and an overlap adds links."""
        return not lever.days or any(edge[2] for edge in self.now.network.edges[lever.task])

    def _give(self, then: Forecast, path: dict[int, list[Edge]]) -> int:
        """The working days that a path may win only because its elapsed time falls on days off."""
        days = 1 - (then.dates.end & 1)
        for task, edges in path.items():
            if then.network.elapsed[task]:
                days += max(0, self._worked(then, task) - self._least_worked(then.span(task)))
            days += sum(abs(x[3]) - self._least_worked(abs(x[3])) for x in edges if x[4])
        return days

    def _worked(self, then: Forecast, task: int) -> int:
        start, finish = then.dates.starts[task], then.dates.finishes[task]
        return self._calendar.working_days_between(day_of(start - 1), day_of(finish - 1))

    def _least_worked_in(self, days: int) -> int:
        """The fewest working days in any so many calendar days between now and the end."""
        first = self.levers.on - timedelta(1)
        starts = (first + timedelta(n) for n in range((self.now.end_date - first).days))
        between = self._calendar.working_days_between
        return min((between(start, start + timedelta(days)) for start in starts), default=0)
