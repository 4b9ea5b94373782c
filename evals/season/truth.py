"""What really happens on a site. It shares no scheduling with the product, which never sees it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from graphlib import TopologicalSorter
from random import Random

from programmes.scheduling.plan import SITE, LinkKind, Plan, Task

DAY = timedelta(days=1)
OVERRUN_CHANCE, LONGEST_OVERRUN = 0.15, 10
BLOCK_CHANCE, BLOCK_DAYS = 0.03, (2, 8)
STOPPAGE_DAYS = (3, 6)


@dataclass(frozen=True)
class Span:
    start_date: date
    finish_date: date


Dates = dict[str, Span]


@dataclass(frozen=True)
class Setback:
    """An overrun of a task or, with `held_until`, a block on it or on the site."""

    task: str
    known_date: date
    extra_days: int = 0
    # The last day that is lost. Nobody knows it in advance.
    held_until: date | None = None

    def holds_on(self, day: date) -> bool:
        return self.held_until is not None and self.known_date <= day <= self.held_until

    def as_known_on(self, day: date) -> Iterator["Setback"]:
        if self.known_date <= day:
            yield replace(self, held_until=self.held_until and min(self.held_until, day))


@dataclass(frozen=True)
class Slip:
    """A setback, on the first day that it makes the end later."""

    setback: Setback
    began_date: date
    # The end as it stood without that day's news of it.
    end_before: date


@dataclass(frozen=True)
class Site:
    plan: Plan
    setbacks: tuple[Setback, ...] = ()

    def dates_on(self, day: date) -> Dates:
        """As someone on site would give them on that day."""
        return self._dates(tuple(s for each in self.setbacks for s in each.as_known_on(day)))

    def end_on(self, day: date) -> date:
        return self.dates_on(day)[self.plan.end_key].finish_date

    def block_on(self, key: str, day: date) -> Setback | None:
        return next((s for s in self.setbacks if s.task == key and s.holds_on(day)), None)

    def is_healthy_on(self, day: date) -> bool:
        is_blocked = any(each.holds_on(day) for each in self.setbacks)
        return not is_blocked and self.end_on(day) == self.end_on(date.min)

    def slips(self) -> Iterator[Slip]:
        for setback in self.setbacks:
            others = [each for each in self.setbacks if each != setback]
            for day in days_between(setback.known_date, setback.held_until or setback.known_date):
                known = [s for each in others for s in each.as_known_on(day)]
                without = self._dates((*known, *setback.as_known_on(day - DAY)))
                if (end := without[self.plan.end_key].finish_date) < self.end_on(day):
                    yield Slip(setback, day, end)
                    break

    def _dates(self, setbacks: tuple[Setback, ...]) -> Dates:
        if setbacks not in self._worked_out:
            dates: Dates = {}
            for task in self._in_order:
                theirs = [each for each in setbacks if affects(each, task)]
                dates[task.key] = self._span(task, self._ready_date(task, dates), theirs)
            self._worked_out[setbacks] = dates
        return self._worked_out[setbacks]

    def _ready_date(self, task: Task, dates: Dates) -> date:
        """The shipped playbook has only plain FS links, and SS links with a lag."""
        assert self.plan.start_date
        waits = (
            self.plan.calendar.add_working_days(dates[link.predecessor].start_date, link.lag_days)
            if link.kind == LinkKind.SS
            else dates[link.predecessor].finish_date + DAY
            for link in task.links
        )
        return max(waits, default=self.plan.start_date)

    def _span(self, task: Task, ready_date: date, setbacks: Sequence[Setback]) -> Span:
        length = (task.duration_days or 0) + sum(each.extra_days for each in setbacks)
        day, worked = ready_date, list[date]()
        while len(worked) < length:
            is_open = task.elapsed or self.plan.calendar.is_working(day)
            if is_open and not any(each.holds_on(day) for each in setbacks):
                worked.append(day)
            day += DAY
        return Span(worked[0], worked[-1])

    @cached_property
    def _in_order(self) -> list[Task]:
        tasks = {task.key: task for task in self.plan.tasks}
        before = {key: [link.predecessor for link in task.links] for key, task in tasks.items()}
        return [tasks[key] for key in TopologicalSorter(before).static_order()]

    @cached_property
    def _worked_out(self) -> dict[tuple[Setback, ...], Dates]:
        return {}


def affects(setback: Setback, task: Task) -> bool:
    return is_on_site(task) if setback.task == SITE else setback.task == task.key


def is_on_site(task: Task) -> bool:
    return not (task.off_site or task.elapsed)


def days_between(first: date, last: date) -> list[date]:
    return [first + DAY * number for number in range((last - first).days + 1)]


def draw_site(plan: Plan, days: Sequence[date], random: Random, *, stops: bool) -> Site:
    """Setbacks on these working days. Each shows itself on a random day of its task's work."""
    site, calendar = Site(plan), plan.calendar
    waiting = [(task, random.random(), random.random()) for task in plan.tasks]
    waiting = [each for each in waiting if each[1] < OVERRUN_CHANCE + BLOCK_CHANCE]
    stop_date = random.choice(days) if stops else date.max

    def suffer(key: str, day: date, *, extra: int = 0, held: int = 0) -> Site:
        until = calendar.add_working_days(day, held - 1) if held else None
        return Site(plan, (*site.setbacks, Setback(key, day, extra, until)))

    for day in days:
        dates = site.dates_on(day)
        at_work = {key for key, span in dates.items() if span.start_date <= day <= span.finish_date}
        if day >= stop_date and any(is_on_site(t) and t.key in at_work for t in plan.tasks):
            site, stop_date = suffer(SITE, day, held=random.randint(*STOPPAGE_DAYS)), date.max
            continue
        for task, luck, share in list(waiting):
            span = dates[task.key]
            length = calendar.working_days_between(span.start_date - DAY, span.finish_date)
            shows_date = calendar.add_working_days(span.start_date - DAY, int(share * length) + 1)
            if task.key not in at_work or not days[0] <= shows_date <= day:
                continue
            waiting.remove((task, luck, share))
            if luck < BLOCK_CHANCE and not task.elapsed:
                site = suffer(task.key, day, held=random.randint(*BLOCK_DAYS))
            else:
                most = min(max(2, length // 2), LONGEST_OVERRUN)
                site = suffer(task.key, day, extra=random.randint(1, most))
    return site
