"""What the preview page shows besides the report."""

from datetime import datetime
from typing import Any

from programmes.formats.spelling import format_duration, format_links
from programmes.models import Playbook
from programmes.scheduling.plan import Method, Task
from reviews.importing.report import Report, Result
from reviews.models.readings import VERDICT_LABELS
from reviews.rules import TaskPosition

MOST_ROWS = 500
Row = dict[str, object]


def tables_of(report: Report) -> dict[str, Any]:
    """A row for each task of a single plan, or for each plan of many."""
    if len(report.results) > 1:
        rows = [_plan_row(result) for result in report.results]
        return {"caption": f"{len(rows)} {report.results[0].kind}s", "table": _table(rows)}
    result = report.results[0]
    tasks, positions = result.plan.tasks, {each.key: each for each in result.positions}
    rows = [
        _task_row(task, result.plan.method, positions.get(task.key)) for task in tasks[:MOST_ROWS]
    ]
    caption = f"The first {MOST_ROWS} tasks" if len(tasks) > MOST_ROWS else "Tasks"
    return {"caption": caption, "table": _table(rows)}


def editors_since(report: Report, moment: datetime) -> list[str]:
    """Who has changed what the report would be saved over."""
    names: list[str | None] = []
    for saved in (each.saved for each in report.results if not each.created):
        edits = (
            saved.revisions.filter(created_at__gte=moment)
            if isinstance(saved, Playbook)
            else saved.changes.filter(arrived_at__gte=moment)
        )
        names += edits.values_list("author__name", flat=True)
    return sorted(set(filter(None, names)))


def _plan_row(result: Result) -> Row:
    row: Row = {
        result.kind: result.saved,
        "Will be": result.action,
        "Tasks": len(result.plan.tasks),
    }
    if outcome := result.outcome:
        row |= {
            "Done": sum(each.done for each in result.positions),
            "Target": outcome.target_date,
            "Forecast": outcome.forecast_date,
            "Verdict": VERDICT_LABELS[outcome.verdict],
            "Binding task": outcome.binding_task,
        }
    return row


def _task_row(task: Task, method: Method, position: TaskPosition | None) -> Row:
    row: Row = {"ID": task.key, "Task": task.name}
    row |= {"Owner": task.owner} if position else {"Role": task.role}
    if method == Method.NETWORK:
        row["Duration"] = format_duration(task.duration_days, task.elapsed)
        row["Waits for"] = format_links(task.links)
    elif not position:
        row |= {"Days before target": task.lead_days, "Float": task.float_days}
    if position:
        row |= {
            "Finish": position.finish_date,
            "Float": "done" if position.done else position.float_days,
        }
    return row


def _table(rows: list[Row]) -> dict[str, list[Any]]:
    cells = [["" if value is None else value for value in row.values()] for row in rows]
    return {"headers": list(rows[0]), "rows": cells}
