"""How long finished tasks really took, against their plans."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil
from statistics import mean

from django.db.models import QuerySet

from programmes.models import Programme, Task
from programmes.scheduling.amendments import AddTask
from programmes.scheduling.plan import Method, Plan
from reviews import rules
from reviews.queries.snapshots import Snapshot, snapshots_of

# Each programme's schedule is worked out afresh, so durations come from the newest only.
PROGRAMMES_SAMPLED = 200
# With fewer, one bad site would make the figure.
FEWEST_FINISHED = 3


@dataclass(frozen=True)
class Sample:
    """One finished task. The allowance method has no durations, so only its lateness is known."""

    key: str
    name: str
    planned_days: int | None
    over_days: int
    elapsed: bool = False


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


@dataclass(frozen=True)
class Overrun:
    """A task that is often overrun. Two programmes in three took `usual_days` or fewer."""

    usual_days: int
    elapsed: bool
    overran: int
    finished: int


def durations_of(programmes: QuerySet[Programme]) -> list[Duration]:
    """Planned against actual for every task that has been finished, furthest over first."""
    durations = [_summed_up(each) for each in _samples_by_task(programmes).values()]
    return sorted(durations, key=lambda each: (-each.over_days, -each.worst_over_days, each.key))


def overruns_of(plan: Plan, programmes: QuerySet[Programme]) -> dict[str, Overrun]:
    """By id, against the durations that the playbook has now."""
    if plan.method is not Method.NETWORK:
        return {}
    samples, overruns = _samples_by_task(programmes), {}
    for task in plan.tasks:
        taken = [
            each.planned_days + each.over_days
            for each in samples.get(task.key, ())
            if each.planned_days is not None and each.elapsed == task.elapsed
        ]
        if task.duration_days is None or len(taken) < FEWEST_FINISHED:
            continue
        if (usual_days := sorted(taken)[ceil(2 * len(taken) / 3) - 1]) > task.duration_days:
            overran = sum(days > task.duration_days for days in taken)
            overruns[task.key] = Overrun(usual_days, task.elapsed, overran, len(taken))
    return overruns


def _samples_by_task(programmes: QuerySet[Programme]) -> dict[str, list[Sample]]:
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
    return samples


def _samples(snapshot: Snapshot, first_plan: dict[str, Task] | None) -> Iterator[Sample]:
    # The days of a stoppage say nothing about the task that they fell on.
    stopped = {each.key: each.stopped_days for each in snapshot.positions if snapshot.state.blocks}
    added = {e.task: e.added for e in snapshot.state.amendments if isinstance(e, AddTask)}
    for task in rules.rebaselined(snapshot.baseline_plan, snapshot.state, on=snapshot.on).tasks:
        was = first_plan.get(task.key) if first_plan else snapshot.baseline_plan.task(task.key)
        was = was or added.get(task.key)
        # One that was finished before the watch began says nothing about the plan.
        if was is None or was.done_date or task.done_date is None:
            continue
        name, lost = task.name or task.key, stopped.get(task.key, 0)
        if snapshot.baseline_plan.method == Method.ALLOWANCE:
            if was.baseline_finish_date:
                late_days = (task.done_date - was.baseline_finish_date).days
                yield Sample(task.key, name, None, late_days - lost)
        elif was.duration_days is not None and task.duration_days is not None:
            over_days = task.duration_days - lost - was.duration_days
            yield Sample(task.key, name, was.duration_days, over_days, was.elapsed)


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
