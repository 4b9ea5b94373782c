"""Put each task where its file shows it, upstream first, with the least change to the plan."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from datetime import date, timedelta
from fractions import Fraction
from functools import partial

from programmes.formats.imported import Notes
from programmes.formats.outline import Item
from programmes.formats.spelling import MAX_DAYS, Length
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.passes import EVER, Edge, Network, Unschedulable, day_of, morning
from programmes.scheduling.plan import Link, Plan

ONE_DAY = timedelta(1)
MONDAY_TO_SATURDAY = WorkCalendar(frozenset(range(6)))
# A lead is never more than this many times as long on another calendar.
MOST_STRETCH = 7
# Notes are gathered by their words, so each of these is worded once for all who give it.
STATUS_DATE = "work that has not begun cannot start before the status date"
FOLLOWING = "they follow tasks that have moved"
SHARING_A_DAY = "These start on the day that the task before them ends, so overlap it by a day"


@dataclass(frozen=True, slots=True)
class Fit:
    plan: Plan
    # The earliest starts that the plan still needs, and why any task is not on the file's dates.
    holds: dict[str, date]
    causes: dict[str, str]


def fit(
    plan: Plan, items: list[Item], starts: dict[str, date], notes: Notes, *, scheduled: bool
) -> Fit:
    """No task begins before its day in `starts`. A plan with a loop is left for the plan check.

    Dates that a program has `scheduled` come before durations and lags, which it counted in hours
    on calendars of its own. Typed dates may be stale, so they never hide a longer duration or lag.
    """
    try:
        network = Network(plan)
    except Unschedulable:
        return Fit(plan, {}, {})
    if not plan.start_date:
        return Fit(plan, {}, {})
    return _Fitting(plan, network, items, notes, scheduled).run(starts)


class _Fitting:
    def __init__(
        self, plan: Plan, network: Network, items: list[Item], notes: Notes, scheduled: bool
    ) -> None:
        self.plan, self.network, self.items = plan, network, items
        self.notes, self.scheduled = notes, scheduled
        self.tasks = list(plan.tasks)
        self.start = morning(plan.start_date or date.min)
        self.starts, self.finishes = [EVER] * len(items), [EVER] * len(items)
        self.holds: dict[str, date] = {}
        self.causes: dict[str, str] = {}

    def run(self, starts: dict[str, date]) -> Fit:
        for at in self.network.order:
            item = self.items[at]
            self._fit_length(at)
            if item.start_date:
                self._fit_links(at, item.start_date)
            self._pin(at)
            if item.key in starts:
                self._hold(at, starts[item.key])
            self.starts[at], self.finishes[at] = self._place(at)
            if cause := self._cause(at):
                self.causes[item.key] = cause
        holds = {item.key: self.holds[item.key] for item in self.items if item.key in self.holds}
        return Fit(replace(self.plan, tasks=tuple(self.tasks)), holds, self.causes)

    def _place(self, at: int) -> tuple[int, int]:
        network = self.network
        placed = network.place(at, self.start, self.starts, self.finishes, 0)
        return network.pin(at, network.done[at], placed[1], 0) if at in network.done else placed

    def _days(self, at: int) -> tuple[date, date]:
        start, finish = self._place(at)
        return day_of(start), day_of(finish)

    def _fit_length(self, at: int) -> None:
        item, task = self.items[at], self.tasks[at]
        length = self._length_shown(at)
        if length is None or length == Length(Fraction(task.duration_days or 0), task.elapsed):
            return
        if length.elapsed and not task.elapsed:
            text = "To keep the file's dates, which take in days off, these run in calendar days"
            item.calendar = item.calendar or self.plan.calendar
        else:
            text = "Durations are set to span the dates that the file gives"
        self.notes.approximated(text, f"{item.key} ({length.days} days, not {task.duration_days})")
        if item.remaining == item.length and not (item.started_date or item.percent):
            item.remaining = length
        item.length = length
        self.network.durations[at], self.network.elapsed[at] = length.whole_days, length.elapsed
        self.tasks[at] = replace(task, duration_days=length.whole_days, elapsed=length.elapsed)

    def _length_shown(self, at: int) -> Length | None:
        item, task, calendar = self.items[at], self.tasks[at], self.plan.calendar
        first, last, days = item.start_date, item.finish_date, task.duration_days or 0
        # Beside another actual start, there is no telling from which the finish was counted.
        if not (first and last) or item.started_date not in (None, first):
            return None
        if not days and (first == last or not self.scheduled):
            return Length(Fraction(0), task.elapsed or not calendar.is_working(first))
        span = (last - first).days + 1
        working = calendar.working_days_between(first - ONE_DAY, last)
        has_happened = item.done and item.progress_date in (None, last)
        if not (self.scheduled or has_happened) and days > (span if task.elapsed else working):
            if days == span:
                return Length(Fraction(span), elapsed=True)
            if days != MONDAY_TO_SATURDAY.working_days_between(first - ONE_DAY, last):
                return None
        begins_on_a_day_off = not (calendar.is_working(first) or task.started_date)
        elapsed = task.elapsed or begins_on_a_day_off or not calendar.is_working(last)
        return Length(Fraction(span if elapsed else working), elapsed) if span <= MAX_DAYS else None

    def _fit_links(self, at: int, first: date) -> None:
        """A lag keeps a task tied to what it waits for, where an earliest start would not."""
        start, finish = self._days(at)
        item, links = self.items[at], list(self.tasks[at].links)
        is_late = start > first or finish > (item.finish_date or finish)
        if not (is_late or start < first):
            return
        for place, edge in enumerate(self.network.edges[at]):
            if links[place].predecessor in self.causes:
                continue
            lags = self._shorter_lags(at, edge) if is_late else self._longer_lags(at, edge, start)
            fitting = bisect_left(lags, True, key=partial(self._is_late, at, edge))
            if 0 < fitting < len(lags) and (lag := lags[fitting - 1]) != edge[3]:
                links[place] = self._with_lag(at, place, links[place], lag)
        self.tasks[at] = replace(self.tasks[at], links=tuple(links))

    def _shorter_lags(self, at: int, edge: Edge) -> range:
        """From the least that a link's lag may be taken for, up to what it is."""
        item, (_, from_finish, to_finish, lag, _) = self.items[at], edge
        least = min(0, lag * MOST_STRETCH) if self.scheduled and not item.overrides_links else lag
        shares_a_day = item.starts_mid_day if self.scheduled else not lag
        return range(least - (shares_a_day and from_finish and not to_finish), lag + 1)

    def _longer_lags(self, at: int, edge: Edge, start: date) -> range:
        """From what it is upward, if it sets the task's start and ran on another calendar."""
        item, lag = self.items[at], edge[3]
        on_another = item.calendar or self.items[edge[0]].calendar
        if not (self.scheduled and lag and on_another and item.start_date) or item.held:
            return range(0)
        if self._alone(at, edge)[0] < start:
            return range(0)
        return range(lag, lag + (item.start_date - start).days + 2)

    def _alone(self, at: int, edge: Edge) -> tuple[date, date]:
        """Where one link would put a task, with nothing else to hold it."""
        network = self.network
        kept = network.edges[at], network.not_before[at]
        network.edges[at], network.not_before[at] = [edge], EVER
        days = self._days(at)
        network.edges[at], network.not_before[at] = kept
        return days

    def _is_late(self, at: int, edge: Edge, lag: int) -> bool:
        item = self.items[at]
        start, finish = self._alone(at, (*edge[:3], lag, edge[4]))
        if edge[2]:
            return finish > (item.finish_date or finish)
        return start > (item.start_date or start)

    def _with_lag(self, at: int, place: int, link: Link, lag: int) -> Link:
        edges, key = self.network.edges[at], self.items[at].key
        if link.lag_days:
            self.notes.approximated("Lags are set to give the dates that the file gives", key)
        else:
            self.notes.approximated(SHARING_A_DAY, key)
        edges[place] = (*edges[place][:3], lag, link.elapsed)
        return replace(link, lag_days=lag)

    def _pin(self, at: int) -> None:
        """Work that was done out of sequence has happened, whatever its links say."""
        item, network = self.items[at], self.network
        has_begun = item.done or item.percent or item.under_way
        began = item.started_date or (item.start_date if has_begun else None)
        start, finish = self._days(at)
        last = item.finish_date or finish
        if began and began < start and ((item.start_date or start) < start or last < finish):
            self.notes.assumed(
                "These began before their links allow, and keep their dates", item.key
            )
            item.began_early, network.started[at] = True, morning(began)
            self.tasks[at] = replace(self.tasks[at], started_date=began)
        if item.done and item.progress_date in (None, last) and last < self._days(at)[1]:
            network.done[at] = last
            self.tasks[at] = replace(self.tasks[at], done_date=last)

    def _hold(self, at: int, day: date) -> None:
        floors = self.network.not_before
        free, floor = self._days(at)[0], floors[at]
        floors[at] = max(floor, morning(day))
        if self._days(at)[0] > free:
            self.holds[self.items[at].key] = day
        else:
            floors[at] = floor

    def _cause(self, at: int) -> str:
        item, task = self.items[at], self.tasks[at]
        start, finish = day_of(self.starts[at]), day_of(self.finishes[at])
        first, last = item.start_date or start, item.finish_date or finish
        if (start, finish) == (first, last):
            return ""
        if item.floor_date and item.floor_date > first:
            return STATUS_DATE
        if task.not_before_date and task.not_before_date > first:
            return "their constraints hold them later"
        pushing = [e[0] for e in self.network.edges[at] if self._is_late(at, e, e[3])]
        if any(self.items[before].key in self.causes for before in pushing):
            return FOLLOWING
        if not task.elapsed and not all(map(self.plan.calendar.is_working, (first, last))):
            return "the file has them start or finish on a day off"
        if pushing:
            return "the file has them sooner than their links allow"
        return "their durations do not fit between their dates"
