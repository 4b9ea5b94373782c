"""Tasks' names, for describing a change of any age."""

from collections.abc import Sequence
from dataclasses import replace

from programmes.models import Task as TaskRow
from programmes.scheduling.amendments import AddTask
from programmes.scheduling.plan import Plan, Task
from reviews.queries.snapshots import Snapshot


def plans_for_names(snapshots: Sequence[Snapshot]) -> dict[int, Plan]:
    """By programme id: its plan, and after that the tasks that have since been dropped from it."""
    tasks = {
        each.programme.pk: [
            *each.current_plan.tasks,
            *each.baseline_plan.tasks,
            *(edit.added for edit in each.state.amendments if isinstance(edit, AddTask)),
        ]
        for each in snapshots
    }
    rebaselined = [each.programme.pk for each in snapshots if each.baseline.number > 1]
    earlier = TaskRow.objects.filter(
        baseline__programme__in=rebaselined, baseline__is_current=False
    )
    for pk, key, name in earlier.order_by("-pk").values_list("baseline__programme", "key", "name"):
        tasks[pk].append(Task(key, name))
    return {
        each.programme.pk: replace(each.current_plan, tasks=tuple(tasks[each.programme.pk]))
        for each in snapshots
    }
