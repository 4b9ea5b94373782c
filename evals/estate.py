"""A large invented estate of sixty-task programmes, built quickly for benchmarks."""

import random
from dataclasses import replace
from datetime import date, timedelta
from itertools import islice

from django.conf import settings
from django.db import connection, transaction

from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from programmes.models import Baseline, Person, Programme
from programmes.plans import BASELINE_TASK_FIELDS, CALENDAR_JSON, store_baseline_plan
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Plan
from reviews.models import Change, Source
from reviews.rules import Kind

WEEK = timedelta(days=7)
# Programmes are up to this many weeks into their plans, with earlier tasks done.
STAGES = 20


class Estate:
    """Live network programmes, part of the way through the shipped opening playbook on `today`."""

    def __init__(self, count: int, today: date) -> None:
        self._random = random.Random(count)
        self._open_tasks: dict[Baseline, list[str]] = {}
        template = _staffed_playbook()
        plans = [_under_way(template, today, weeks) for weeks in range(STAGES)]
        manager = Person.objects.create(name="Programme manager")
        with transaction.atomic():
            for number in range(count):
                baseline = self._start(number, plans[number % STAGES], manager, today)
                if number < STAGES:
                    store_baseline_plan(baseline, plans[number])
            _copy_plans()

    def report_week(self, review_date: date, *, first: int | None = None) -> None:
        """Give each, or the `first` so many, two slips and a recovery in the week before."""
        changes = (
            Change(
                programme_id=baseline.programme_id,
                baseline=baseline,
                kind=kind.value,
                reported_date=review_date - timedelta(days_ago),
                task=self._random.choice(keys),
                days=self._random.randint(1, 5),
                source=Source.API,
            )
            for baseline, keys in islice(self._open_tasks.items(), first)
            for kind, days_ago in ((Kind.SLIP, 5), (Kind.SLIP, 3), (Kind.RECOVERY, 2))
        )
        Change.objects.bulk_create(changes, batch_size=1000)

    def _start(self, number: int, plan: Plan, manager: Person, today: date) -> Baseline:
        programme = Programme.objects.create(
            reference=f"PRG-{number:05}",
            kind="opening",
            store=f"Store {number}",
            status=Programme.Status.LIVE,
            manager=manager,
            review_weekday=today.weekday(),
        )
        baseline = Baseline.objects.create(
            programme=programme,
            number=1,
            end_key=plan.end_key,
            start_date=plan.start_date,
            target_date=plan.target_date,
            calendar=CALENDAR_JSON.dump_python(plan.calendar, mode="json"),
            manager=manager,
        )
        self._open_tasks[baseline] = [task.key for task in plan.tasks if not task.done_date]
        return baseline


def analyse() -> None:
    """Give the query planner the statistics that a database in use would have."""
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _copy_plans() -> None:
    """Give each empty baseline the rows of the one with its start date: the ORM takes minutes."""
    columns = ["position", *BASELINE_TASK_FIELDS]
    last_model = max(Baseline.objects.order_by("pk").values_list("pk", flat=True)[:STAGES])
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            INSERT INTO programmes_task (baseline_id, {", ".join(f'"{c}"' for c in columns)})
            SELECT copy.id, {", ".join(f'task."{c}"' for c in columns)}
            FROM programmes_task task
            JOIN programmes_baseline model ON model.id = task.baseline_id
            JOIN programmes_baseline copy ON copy.start_date = model.start_date AND copy.id > %s
            ORDER BY copy.id, task.position
            """,
            [last_model],
        )
        cursor.execute("ANALYZE")
        cursor.execute(
            """
            INSERT INTO programmes_link (successor_id, predecessor_id, kind, lag_days, elapsed)
            SELECT later.id, earlier.id, link.kind, link.lag_days, link.elapsed
            FROM programmes_link link
            JOIN programmes_task s ON s.id = link.successor_id AND s.baseline_id = %s
            JOIN programmes_task p ON p.id = link.predecessor_id
            JOIN programmes_task later ON later.key = s.key AND later.baseline_id > %s
            JOIN programmes_task earlier
                ON earlier.baseline_id = later.baseline_id AND earlier.key = p.key
            ORDER BY later.id, link.id
            """,
            [last_model, last_model],
        )


def opening_plan() -> Plan:
    """The shipped opening playbook."""
    data = (settings.FIXTURES_DIR / "playbooks/opening.csv").read_bytes()
    return read_plans(data, "opening.csv", day_first=True, choices=Choices(end="OPEN"))[0].plan


def _staffed_playbook() -> Plan:
    plan = opening_plan()
    roles = sorted({task.role for task in plan.tasks})
    owners = {role: Person.objects.create(name=f"{role} lead").pk for role in roles}
    tasks = tuple(replace(task, owner_id=owners[task.role]) for task in plan.tasks)
    return replace(plan, tasks=tasks, calendar=WorkCalendar(country="GB", region="ENG"))


def _under_way(template: Plan, today: date, weeks: int) -> Plan:
    plan = replace(template, start_date=today - weeks * WEEK)
    planned = schedule(plan)
    finishes = {key: timing.finish_date for key, timing in planned.tasks.items()}
    tasks = tuple(
        replace(task, done_date=finishes[task.key]) if finishes[task.key] < today else task
        for task in plan.tasks
    )
    return replace(plan, tasks=tasks, target_date=planned.finish_date)
