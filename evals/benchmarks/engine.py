"""Time the scheduling engine, and MPXJ's MicrosoftScheduler beside it if that is installed."""

import random
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from importlib.util import find_spec
from statistics import median
from typing import Any

from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.network import Schedule, schedule
from programmes.scheduling.plan import Link, LinkKind, Plan, Task

START = "START"
KINDS = [LinkKind.FS] * 7 + [LinkKind.SS, LinkKind.SS, LinkKind.FF]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--tasks", type=int, nargs="+", default=[60, 1250, 5000, 20000], help="Plan sizes."
    )
    parser.add_argument(
        "--seconds", type=float, default=3, help="Time on each size, after as long to warm up."
    )
    parser.add_argument("--no-mpxj", action="store_true", help="Time the engine alone.")


def run(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    compare = not options["no_mpxj"] and _start_java()
    for size in options["tasks"]:
        yield _measure(generated_plan(size), options["seconds"], compare=compare)


def generated_plan(size: int) -> Plan:
    """The same plan for a given size: mixed links and lags, public holidays and closed days."""
    rng = random.Random(size)
    tasks = [Task(START, duration_days=1)]
    for number in range(1, size):
        recent = tasks[max(1, number - max(10, size // 50)) :]
        links = [
            Link(other.key, rng.choice(KINDS), rng.choice([0, 0, 0, 0, 1, 3, -1]))
            for other in rng.sample(recent, min(len(recent), rng.randint(1, 2)))
        ]
        # MPXJ would otherwise start a task before the project does.
        links.append(Link(START))
        tasks.append(Task(f"T{number}", duration_days=rng.randint(1, 10), links=tuple(links)))
    closed = frozenset(date(2027, 12, day) for day in (29, 30, 31))
    calendar = WorkCalendar(country="GB", region="ENG", closed_dates=closed)
    return Plan(tuple(tasks), start_date=date(2027, 3, 1), calendar=calendar)


def _measure(plan: Plan, seconds: float, *, compare: bool) -> dict[str, Any]:
    links = sum(len(task.links) for task in plan.tasks)
    early_ms, engine_ms = _timed(lambda: schedule(plan), seconds)
    row: dict[str, Any] = {
        "tasks": len(plan.tasks),
        "links": links,
        "engine_ms": round(engine_ms, 2),
        "us_per_task_or_link": round(1000 * engine_ms / (len(plan.tasks) + links), 2),
    }
    if not compare:
        return row
    ours = schedule(plan)
    theirs = _MpxjPlan(plan, ours)
    mpxj_early_ms, mpxj_ms = _timed(theirs.schedule, seconds)
    differing = sum(
        theirs.dates(key) != (timing.start_date, timing.finish_date)
        for key, timing in ours.tasks.items()
    )
    return row | {
        "mpxj_early_ms": round(mpxj_early_ms, 2),
        "times_faster_early": round(mpxj_early_ms / early_ms, 1),
        "mpxj_warm_ms": round(mpxj_ms, 2),
        "times_faster_warm": round(mpxj_ms / engine_ms, 1),
        "tasks_with_other_dates": differing,
    }


def _timed(work: Callable[[], object], seconds: float) -> tuple[float, float]:
    """Median milliseconds of the first five runs, and of later runs once Java has compiled itself.

    They are this thread's CPU time, so Java is not charged for compiling or collecting.
    """

    def median_ms(seconds: float) -> float:
        times: list[float] = []
        stop = time.monotonic() + seconds
        while len(times) < 5 or time.monotonic() < stop:
            began = time.thread_time()
            work()
            times.append(time.thread_time() - began)
        return 1000 * median(times)

    early_ms, _, warm_ms = median_ms(0), median_ms(seconds), median_ms(seconds)
    return early_ms, warm_ms


def _start_java() -> bool:
    if not (find_spec("mpxj") and find_spec("jpype")):
        print("Timing the engine alone. To compare, pip install mpxj jpype1.", file=sys.stderr)
        return False
    import mpxj  # Optional, and never needed by the product.

    try:
        if not mpxj.isJVMStarted():
            mpxj.startJVM("-Dlog4j2.StatusLogger.level=OFF")
    except (OSError, ValueError) as error:
        print(f"Timing the engine alone, as Java did not start: {error}", file=sys.stderr)
        return False
    return True


class _MpxjPlan:
    """The same plan in MPXJ's objects. Building them is not timed."""

    def __init__(self, plan: Plan, span: Schedule) -> None:
        import jpype

        org, java = jpype.JPackage("org").mpxj, jpype.JPackage("java").time
        first, last = span.start_date, span.finish_date
        self._project = project = org.ProjectFile()
        self._scheduler = org.cpm.MicrosoftScheduler
        self._start = java.LocalDateTime.of(first.year, first.month, first.day, 8, 0)

        calendar = project.addDefaultBaseCalendar()
        project.setDefaultCalendar(calendar)
        for day in map(date.fromordinal, range(first.toordinal(), last.toordinal())):
            if day.weekday() in plan.calendar.weekdays and not plan.calendar.is_working(day):
                calendar.addCalendarException(java.LocalDate.of(day.year, day.month, day.day))

        def days(count: int) -> object:
            return org.Duration.getInstance(count, org.TimeUnit.DAYS)

        kinds = {
            LinkKind.FS: org.RelationType.FINISH_START,
            LinkKind.SS: org.RelationType.START_START,
            LinkKind.FF: org.RelationType.FINISH_FINISH,
        }
        self._tasks: dict[str, Any] = {}
        for task in plan.tasks:
            self._tasks[task.key] = added = project.addTask()
            added.setDuration(days(task.duration_days or 0))
            added.setActualDuration(days(0))
            added.setRemainingDuration(days(task.duration_days or 0))
            for link in task.links:
                relation = org.Relation.Builder().predecessorTask(self._tasks[link.predecessor])
                added.addPredecessor(relation.type(kinds[link.kind]).lag(days(link.lag_days)))

    def schedule(self) -> None:
        self._scheduler().schedule(self._project, self._start)

    def dates(self, key: str) -> tuple[date, ...]:
        moments = self._tasks[key].getEarlyStart(), self._tasks[key].getEarlyFinish()
        return tuple(date.fromisoformat(str(moment.toLocalDate())) for moment in moments)
