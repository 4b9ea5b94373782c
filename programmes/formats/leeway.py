"""What a way back may ask of each task: its shortest duration, and its soft links."""

import math
from dataclasses import replace

from programmes.formats.outline import Item
from programmes.formats.spelling import format_duration
from programmes.formats.text import FormatError
from programmes.scheduling.plan import Plan, Task


def with_leeway(plan: Plan, items: list[Item]) -> Plan:
    """Raises FormatError for a shortest duration that is longer than the planned one."""
    by_key = {item.key: item for item in items}
    tasks = tuple(_with_leeway(task, by_key, len(plan.calendar.weekdays)) for task in plan.tasks)
    if problems := [
        f"{by_key[task.key].place}: the shortest duration, "
        f"{format_duration(task.shortest_days, task.elapsed)}, is longer than the duration, "
        f"{format_duration(task.duration_days, task.elapsed)}."
        for task in tasks
        if task.duration_days is not None and (task.shortest_days or 0) > task.duration_days
    ]:
        raise FormatError(*problems)
    return replace(plan, tasks=tasks)


def _with_leeway(task: Task, items: dict[str, Item], days_per_week: int) -> Task:
    item = items[task.key]
    if item.shortest:
        in_working_days = item.shortest.elapsed and not task.elapsed
        days = item.shortest.days * days_per_week / 7 if in_working_days else item.shortest.days
        task = replace(task, shortest_days=math.ceil(days))
    # A link to or from a heading has become one for each of its tasks.
    if soft := {key for each in (item, *item.headings()) for key in each.soft_links}:
        before = [items[link.predecessor] for link in task.links]
        keys = (x.key for x in before if any(each.key in soft for each in (x, *x.headings())))
        task = replace(task, soft_links=tuple(dict.fromkeys(keys)))
    return task
