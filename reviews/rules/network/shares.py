"""Whose days a task's lateness is made of: inherited, lost with the site, or its own."""

from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from programmes.scheduling.passes import EVER
from reviews.rules.blocks import merged, spans_of, stoppage_holds
from reviews.rules.kinds import SITE
from reviews.rules.network.live import LiveNetwork

if TYPE_CHECKING:
    from reviews.rules.network.forecast import Forecast


@dataclass(frozen=True, slots=True)
class Share:
    """What starts and blocks have added to one task, in its own days."""

    # The start that it inherited, and the one that it was then due to make: its `will_start`.
    inherited: int
    due: int
    # Days from the start that it inherited to its own. Negative if it is ahead of its baseline.
    waited: int
    # Days by which blocks have made it longer. Once it is done they are part of its length.
    lost: int
    # Of all these, the days of a stoppage: before it started, and after.
    stopped_waiting: int
    stopped_working: int
    # Days of its length that only cover what it had inherited.
    covered: int

    @property
    def stopped(self) -> int:
        return self.stopped_waiting + self.stopped_working

    @property
    def own(self) -> int:
        return self.waited + self.lost - self.stopped - self.covered


def shares_of(forecast: "Forecast") -> dict[int, Share]:
    """For each task that has begun, has a date to begin, or has met a block."""
    network = forecast.network
    if not isinstance(network, LiveNetwork):
        return {}
    stoppages = merged(spans_of(forecast.reported, SITE))
    found = {}
    for task, row in enumerate(forecast.tasks):
        is_named = task in network.started or task in forecast.promised or task in network.resumes
        if (is_named or network.spans[task]) and task not in network.done:
            share = _share(
                forecast, network, task, stoppages if stoppage_holds(row) else [], is_named
            )
            if is_named or share.stopped:
                found[task] = share
    return found


def _share(
    forecast: "Forecast",
    network: LiveNetwork,
    task: int,
    stoppages: list[tuple[date, date]],
    is_named: bool,
) -> Share:
    links, dates, delay = forecast.links, forecast.dates, forecast.delays[task]
    start, finish = dates.starts[task], dates.finishes[task]
    # Starting out of sequence takes back none of the delay that it would have inherited.
    inherited = min(forecast.by_links(task), max(start, forecast.planned.starts[task]))
    due = min(start, max(inherited, forecast.promised.get(task, EVER)))
    waited = network.days_between(task, inherited, start)
    # A stoppage that comes after its `will_start` is given does not hold it until that day.
    waiting = min(
        network.blocked_between(task, inherited, start, stoppages),
        network.blocked_between(task, due, start, stoppages)
        + forecast.reported.stopped_days.get(network.keys[task], 0),
    )
    working = network.blocked_between(task, start, finish, stoppages)
    if not is_named:
        waited = waiting
    late = max(0, waited + delay + forecast.frame.growth[task])
    if covered := forecast.inherited_days.get(task, 0):
        covered = min(covered, late, forecast.days_outrun(task))
    if task in forecast.done:
        waiting = min(waiting, late - covered)
        working = min(working, late - covered - waiting)
        return Share(inherited, due, waited, 0, waiting, working, covered)
    unblocked = links.from_start(task, start, network.held_until(task, dates), delay)[1]
    lost = network.days_between(task, unblocked, finish)
    return Share(inherited, due, waited, lost, waiting, min(working, lost), covered)
