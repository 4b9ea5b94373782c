"""What many programmes say about a playbook: which tasks cost days, and which overrun."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import mean

from django.db.models import QuerySet

from programmes.models import Programme, Task
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.models import Escalation, Reading
from reviews.queries.snapshots import Snapshot, by_programme, snapshots_of
from reviews.rules import PLAN, NoticeKind, Verdict

# Each programme's schedule is worked out afresh, so durations come from the newest only.
PROGRAMMES_SAMPLED = 200


@dataclass(frozen=True)
class Cost:
    key: str
    name: str
    days: int
    programmes: int
    worst_days: int


@dataclass(frozen=True)
class Sample:
    """One finished task. The allowance method has no durations, so only its lateness is known."""

    key: str
    name: str
    planned_days: int | None
    over_days: int


@dataclass(frozen=True)
class Duration:
    """Averages, over the programmes that have finished the task."""

    key: str
    name: str
    finished: int
    overran: int
    planned_days: float | None
    actual_days: float | None
    over_days: float
    worst_over_days: int


def costs_of(programmes: QuerySet[Programme]) -> list[Cost]:
    """The days by which each task has pushed a forecast past its target, most first."""
    days: dict[str, Counter[int]] = defaultdict(Counter)
    for programme_id, key, added in _days_added(programmes):
        days[key][programme_id] += added
    examples = {next(iter(each)) for each in days.values()}
    tasks = Task.objects.filter(baseline__programme__in=examples, key__in=days)
    names = {PLAN: "The plan itself"} | dict(tasks.order_by("pk").values_list("key", "name"))
    costs = [
        Cost(key, names.get(key) or key, each.total(), len(each), max(each.values()))
        for key, each in days.items()
    ]
    return sorted(costs, key=lambda cost: (-cost.days, cost.key))


def durations_of(programmes: QuerySet[Programme]) -> list[Duration]:
    """Planned against actual for every task that has been finished, furthest over first."""
    newest = list(programmes.order_by("-pk")[:PROGRAMMES_SAMPLED])
    snapshots = [snapshot for snapshot in snapshots_of(newest) if snapshot.state.done]
    # After a re-baselining, a task's own plan already holds its delay.
    rebaselined = [snapshot.programme.pk for snapshot in snapshots if snapshot.baseline.number > 1]
    first_plans: dict[int, dict[str, Task]] = defaultdict(dict)
    first = Task.objects.filter(baseline__programme__in=rebaselined, baseline__number=1)
    for task in first.select_related("baseline"):
        first_plans[task.baseline.programme_id][task.key] = task

    samples = defaultdict(list)
    for snapshot in snapshots:
        for sample in _samples(snapshot, first_plans.get(snapshot.programme.pk)):
            samples[sample.key].append(sample)
    durations = [_summed_up(each) for each in samples.values()]
    return sorted(durations, key=lambda each: (-each.over_days, -each.worst_over_days, each.key))


def _days_added(programmes: QuerySet[Programme]) -> Iterator[tuple[int, str, int]]:
    """Each rise in impact between readings: to any task that added to it, the rest to its cause."""
    helpers = by_programme(
        Escalation.objects.filter(programme__in=programmes, kind=NoticeKind.ADDED_DELAY).only(
            "programme", "reading", "task", "impact_days"
        )
    )
    readings = Reading.objects.filter(programme__in=programmes).order_by(
        "programme_id", "review_date"
    )
    columns = ("pk", "programme", "baseline", "verdict", "cause", "impact_days")
    impacts: dict[int, int] = {}
    for pk, programme_id, baseline_id, verdict, cause, impact_days in readings.values_list(
        *columns
    ):
        if verdict == Verdict.CONTEXT_INCOMPLETE:
            continue
        impact_days = impact_days if verdict == Verdict.CRITICAL_PATH_SLIP else 0
        rise, impacts[baseline_id] = impact_days - impacts.get(baseline_id, 0), impact_days
        if rise <= 0:
            continue
        for helper in helpers[programme_id]:
            if helper.reading_id == pk and (share := min(rise, helper.impact_days)):
                rise -= share
                yield programme_id, helper.task, share
        if rise:
            yield programme_id, cause, rise


def _samples(snapshot: Snapshot, first_plan: dict[str, Task] | None) -> Iterator[Sample]:
    for task in rules.rebaselined(snapshot.baseline_plan, snapshot.state, on=snapshot.on).tasks:
        was = first_plan.get(task.key) if first_plan else snapshot.baseline_plan.task(task.key)
        # One that was finished before the watch began says nothing about the plan.
        if was is None or was.done_date or task.done_date is None:
            continue
        name = task.name or task.key
        if snapshot.baseline_plan.method == Method.ALLOWANCE:
            if was.baseline_finish_date:
                yield Sample(task.key, name, None, (task.done_date - was.baseline_finish_date).days)
        elif was.duration_days is not None and task.duration_days is not None:
            yield Sample(task.key, name, was.duration_days, task.duration_days - was.duration_days)


def _average(days: list[int]) -> float:
    return round(mean(days), 1) or 0


def _summed_up(samples: list[Sample]) -> Duration:
    timed = [(s.planned_days, s.over_days) for s in samples if s.planned_days is not None]
    over = [sample.over_days for sample in samples]
    return Duration(
        key=samples[0].key,
        name=samples[0].name,
        finished=len(samples),
        overran=sum(days > 0 for days in over),
        planned_days=_average([planned for planned, _ in timed]) if timed else None,
        actual_days=_average([planned + days for planned, days in timed]) if timed else None,
        over_days=_average(over),
        worst_over_days=max(over),
    )
