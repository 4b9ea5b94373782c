"""Tasks of less than a day share their days, so that rounding does not add up along a chain."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from fractions import Fraction

from programmes.formats.fitting import SHARING_A_DAY
from programmes.formats.imported import Notes
from programmes.formats.outline import Item
from programmes.scheduling.passes import EVER, Network, Unschedulable, morning
from programmes.scheduling.plan import Link, LinkKind, Plan, Task

A_MONDAY = date(2001, 1, 1)


def sharing_days(plan: Plan, items: list[Item], starts: Mapping[str, date], notes: Notes) -> Plan:
    """A task that fits into the day on which its predecessor ends overlaps it by that day.

    One that has a start in the file, which `starts` gives, is left as it is.
    """
    lengths = [x for item in items for x in (item.length, *(link.lag for link in item.links))]
    if all(length.days.denominator == 1 for length in lengths if length):
        return plan
    try:
        days = _Days(plan)
    except Unschedulable:
        return plan
    tasks = list(plan.tasks)
    for at in days.network.order:
        tasks[at] = days.place(at, tasks[at], items[at], starts.get(items[at].key))
        if tasks[at].links != plan.tasks[at].links:
            notes.approximated(SHARING_A_DAY, items[at].key)
    return replace(plan, tasks=tuple(tasks))


class _Days:
    """A forward pass that remembers how much of each task's last day is still free."""

    def __init__(self, plan: Plan) -> None:
        self.network, self.start = Network(plan), morning(plan.start_date or A_MONDAY)
        self.starts, self.finishes = [EVER] * len(plan.tasks), [EVER] * len(plan.tasks)
        self.free = [Fraction(0)] * len(plan.tasks)

    def place(self, at: int, task: Task, item: Item, start: date | None) -> Task:
        if item.length and not task.elapsed:
            if start:
                self.free[at] = -item.length.days % 1
            else:
                task = self._shared(at, task, item, item.length.days)
        first = max(self.start, morning(start or date.min))
        self.starts[at], self.finishes[at] = self._ticks(at, first)
        return task

    def _ticks(self, at: int, first: int) -> tuple[int, int]:
        return self.network.place(at, first, self.starts, self.finishes, 0)

    def _shared(self, at: int, task: Task, item: Item, length: Fraction) -> Task:
        network, edges = self.network, self.network.edges[at]
        typed = {x.predecessor: x.lag.days for x in item.links if x.kind == "FS" and not x.percent}
        # For each link that can share a day, the number of the day after its predecessor's last.
        after = {
            link: network.number(at, self.finishes[edge[0]])
            for link, edge in zip(task.links, edges, strict=True)
            if link.kind == LinkKind.FS and not link.elapsed
        }
        network.edges[at] = [e for x, e in zip(task.links, edges, strict=True) if x not in after]
        ready = [
            day - self.free[network.places[x.predecessor]] + typed.get(x.predecessor, x.lag_days)
            for x, day in after.items()
        ]
        begins = max([Fraction(network.number(at, self._ticks(at, self.start)[0])), *ready])
        # A task of whole days keeps its duration, and so begins on the next morning.
        first = math.floor(begins) if length.denominator > 1 else math.ceil(begins)
        self.free[at] = -(begins + length) % 1

        def overlapped(link: Link) -> Link:
            lag = min(link.lag_days, first - after[link]) if link in after else link.lag_days
            return replace(link, lag_days=lag)

        links = tuple(map(overlapped, task.links))
        network.edges[at] = [(*e[:3], x.lag_days, e[4]) for x, e in zip(links, edges, strict=True)]
        network.durations[at] = days = math.ceil(begins + length) - first
        return replace(task, links=tuple(dict.fromkeys(links)), duration_days=days)
