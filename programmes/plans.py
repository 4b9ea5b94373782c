"""Plans as values, read from and written to the rows of playbooks and baselines."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Any

from django.db.models import QuerySet
from pydantic import TypeAdapter

from programmes import models
from programmes.refusals import Refused
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.check import check_plan, too_long_to_store
from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task

CALENDAR_JSON = TypeAdapter(WorkCalendar)
LINK_KINDS = {kind.value: kind for kind in LinkKind}

_COMMON = (
    "key",
    "name",
    "role",
    "duration_days",
    "elapsed",
    "float_days",
    "fixed_length",
    "off_site",
    "shortest_days",
    "soft_links",
)
PLAYBOOK_TASK_FIELDS = (*_COMMON, "lead_days", "aliases")
BASELINE_TASK_FIELDS = (
    *_COMMON,
    "owner_id",
    "baseline_finish_date",
    "not_before_date",
    "deadline_date",
    "started_date",
    "done_date",
)


def playbook_plan(playbook: models.Playbook) -> Plan:
    rows = list(playbook.tasks.values("pk", *PLAYBOOK_TASK_FIELDS))
    links = _links(models.PlaybookLink.objects.filter(successor__playbook=playbook), rows)
    return _plan(playbook, [_task(row | {"aliases": tuple(row["aliases"])}, links) for row in rows])


def baseline_plan(baseline: models.Baseline) -> Plan:
    return baseline_plans([baseline])[baseline.pk]


def baseline_plans(baselines: Collection[models.Baseline]) -> dict[int, Plan]:
    """Each baseline's plan by its id, in two queries however many there are."""
    rows = list(
        models.Task.objects.filter(baseline__in=baselines).values(
            "pk", "baseline_id", "owner__name", *BASELINE_TASK_FIELDS
        )
    )
    networks = [baseline for baseline in baselines if baseline.method == Method.NETWORK]
    links = (
        _links(models.Link.objects.filter(successor__baseline__in=networks), rows)
        if networks
        else {}
    )
    tasks = defaultdict(list)
    for row in rows:
        baseline_id = row.pop("baseline_id")
        row["owner"] = row.pop("owner__name") or ""
        tasks[baseline_id].append(_task(row, links))
    return {
        baseline.pk: _plan(
            baseline,
            tasks[baseline.pk],
            start_date=baseline.start_date,
            target_date=baseline.target_date,
            calendar=CALENDAR_JSON.validate_python(baseline.calendar),
        )
        for baseline in baselines
    }


def refuse_unusable(plan: Plan) -> None:
    """Refuse a plan that could not be stored or scheduled, giving every cause at once."""
    causes = [problem.message for problem in check_plan(plan) if problem.blocking]
    causes += [cause for task in plan.tasks for cause in too_long_to_store(task)]
    if causes:
        raise Refused(" ".join(causes))


def store_playbook_plan(playbook: models.Playbook, plan: Plan) -> None:
    playbook.tasks.all().delete()
    rows = models.PlaybookTask.objects.bulk_create(
        models.PlaybookTask(playbook=playbook, position=at, **_values(task, PLAYBOOK_TASK_FIELDS))
        for at, task in enumerate(plan.tasks)
    )
    models.PlaybookLink.objects.bulk_create(
        models.PlaybookLink(**link) for link in _link_values(plan, rows)
    )


def store_baseline_plan(baseline: models.Baseline, plan: Plan) -> None:
    rows = models.Task.objects.bulk_create(
        models.Task(baseline=baseline, position=at, **_values(task, BASELINE_TASK_FIELDS))
        for at, task in enumerate(plan.tasks)
    )
    models.Link.objects.bulk_create(models.Link(**link) for link in _link_values(plan, rows))


def _plan(head: models.Playbook | models.Baseline, tasks: Iterable[Task], **more: Any) -> Plan:
    chain = None if head.chain is None else tuple(head.chain)
    return Plan(tuple(tasks), Method(head.method), end_key=head.end_key, chain=chain, **more)


def _task(row: dict[str, Any], links: Mapping[int, list[Link]]) -> Task:
    own_links = tuple(links.get(row.pop("pk"), ()))
    row["soft_links"] = tuple(row["soft_links"])
    return Task(links=own_links, **row)


def _links(rows: QuerySet[Any], task_rows: list[dict[str, Any]]) -> dict[int, list[Link]]:
    keys = {row["pk"]: row["key"] for row in task_rows}
    # Plans from one playbook have the same links, which are values and can be shared.
    links, link = defaultdict(list), cache(Link)
    for successor, predecessor, kind, lag_days, elapsed in rows.order_by("pk").values_list(
        "successor_id", "predecessor_id", "kind", "lag_days", "elapsed"
    ):
        links[successor].append(link(keys[predecessor], LINK_KINDS[kind], lag_days, elapsed))
    return links


def _values(task: Task, fields: Iterable[str]) -> dict[str, Any]:
    return {field: getattr(task, field) for field in fields}


def _link_values(
    plan: Plan, rows: Iterable[models.Task | models.PlaybookTask]
) -> list[dict[str, Any]]:
    ids = {row.key: row.pk for row in rows}
    return [
        {
            "successor_id": ids[task.key],
            "predecessor_id": ids[link.predecessor],
            "kind": link.kind.value,
            "lag_days": link.lag_days,
            "elapsed": link.elapsed,
        }
        for task in plan.tasks
        for link in dict.fromkeys(task.links)
    ]
