from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest

from programmes.admin.base import RecordAdmin
from reviews.queries.names import plans_for_names
from reviews.queries.snapshots import snapshots_of
from reviews.rules import SITE
from reviews.rules.blocks import SITE_NAME


class NamesTasks(RecordAdmin):
    """Gives each row on the page a `plan`, in which to look up its tasks' names."""

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        changelist = super().get_changelist_instance(request)
        _give_plans(changelist.result_list)
        return changelist

    def get_object(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if row := super().get_object(request, *args, **kwargs):
            _give_plans([row])
        return row


def task_name(row: Any, key: str) -> str:
    if key == SITE:
        return SITE_NAME
    task = row.plan.task(key)
    return (task and task.name) or key


def _give_plans(rows: Sequence[Any]) -> None:
    plans = plans_for_names(snapshots_of({row.programme for row in rows}))
    for row in rows:
        row.plan = plans[row.programme_id]
