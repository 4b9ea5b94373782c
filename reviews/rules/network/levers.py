"""What a plan's limits allow to be asked of it, and a quick estimate of what that would do."""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import Amendment, Overlap, SetDuration
from programmes.scheduling.passes import Network, morning
from reviews.rules.network.forecast import Forecast
from reviews.rules.network.guard import Guard


@dataclass(frozen=True, slots=True)
class Lever:
    """Take `days` off a task, or else let it run alongside a `predecessor`."""

    task: int
    days: int = 0
    predecessor: int | None = None


def days_left(forecast: Forecast, task: int, on: date) -> int:
    """Of the work that can still be hurried. None of a finished or fixed-length task can."""
    if task in forecast.done or forecast.tasks[task].fixed_length:
        return 0
    first = max(morning(on), forecast.dates.starts[task])
    return max(0, forecast.network.worked_between(task, first, forecast.dates.finishes[task]))


def room_in(forecast: Forecast, task: int, on: date) -> int:
    """The days by which a task may be shortened.

    Days that it has slipped stay lost, and once it is under way only the share of its planned
    work that is left can be hurried.
    """
    shortest = forecast.tasks[task].shortest_days
    if shortest is None or not (left := days_left(forecast, task, on)):
        return 0
    duration, length = forecast.network.durations[task], forecast.length(task)
    shortest, taken = max(1, shortest), max(0, -forecast.frame.growth[task])
    if duration <= shortest:
        return 0
    planned = duration + taken
    to_come = planned if left >= length else min(planned, left + taken)
    allowed = (planned - shortest) * to_come // planned - taken
    return max(0, min(allowed, length - shortest, left - 1))


class Levers:
    """The levers of one forecast. The trial is too slow to search with, so it checks the result."""

    def __init__(self, forecast: Forecast, on: date) -> None:
        self.forecast, self.on = forecast, on
        self._rank = {task: at for at, task in enumerate(forecast.network.order)}
        self._network_with = lru_cache(maxsize=8)(self._overlapped)

    def of(self, task: int) -> Iterator[Lever]:
        """Each at its deepest."""
        forecast, network = self.forecast, self.forecast.network
        if days := room_in(forecast, task, self.on):
            yield Lever(task, days)
        row = forecast.tasks[task]
        has_begun = task in network.started or forecast.dates.starts[task] < morning(self.on)
        if task == network.end or has_begun or not self._is_free(task):
            return
        for key in dict.fromkeys(link.predecessor for link in row.links):
            if key in row.soft_links and self._is_free(network.places[key]):
                yield Lever(task, predecessor=network.places[key])

    def _is_free(self, task: int) -> bool:
        forecast = self.forecast
        is_past = forecast.dates.finishes[task] < morning(self.on)
        return not (is_past or task in forecast.done or forecast.tasks[task].fixed_length)

    def in_order(self, levers: Collection[Lever]) -> list[Lever]:
        """Upstream first, but a link that spans others goes before they make it a needed one."""

        def place(lever: Lever) -> tuple[int, int, int]:
            rank = self._rank[lever.task]
            if lever.predecessor is None:
                return 0, rank, 0
            return 1, self._rank[lever.predecessor], -rank

        return sorted(levers, key=place)

    def amendment(self, lever: Lever) -> Amendment:
        network = self.forecast.network
        if lever.predecessor is None:
            return SetDuration(network.keys[lever.task], network.durations[lever.task] - lever.days)
        return Overlap(network.keys[lever.task], network.keys[lever.predecessor])

    def pulled(self, levers: Collection[Lever]) -> Forecast:
        if not levers:
            return self.forecast
        frame = self.forecast.frame
        overlaps = tuple(each for each in self.in_order(levers) if not each.days)
        network, growth = copy(self._network_with(overlaps)), list(frame.growth)
        network.durations = list(network.durations)
        for lever in levers:
            network.durations[lever.task] -= lever.days
            growth[lever.task] -= lever.days
        then = self.forecast.with_frame(replace(frame, network=network, growth=growth))
        if self.reaches_the_past(then):
            guard = Guard(self.forecast, self.on)
            for task in then.each_in_turn(range(len(growth))):
                if task not in then.done:
                    if task not in then.network.started:
                        guard.hold_start(then, task)
                    guard.hold_finish(then, task)
        return then

    def reaches_the_past(self, then: Forecast) -> bool:
        was, now, today = self.forecast.dates, then.dates, morning(self.on)
        pairs = zip(now.starts + now.finishes, was.starts + was.finishes, strict=True)
        return any(new < old and new < today for new, old in pairs)

    def _overlapped(self, overlaps: tuple[Lever, ...]) -> Network:
        frame = self.forecast.frame
        if not overlaps:
            return frame.network
        return Network(amended(frame.plan, map(self.amendment, overlaps)))
