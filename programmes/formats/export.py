"""A plan as a sheet that imports back unchanged."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from programmes.formats.columns import SPELLINGS
from programmes.formats.imported import Progress
from programmes.formats.sheet_settings import NO_CHAIN, format_weekdays
from programmes.formats.spelling import format_duration, format_links
from programmes.formats.tables import Value, write_csv, write_xlsx
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method, Plan, Task

FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
ALWAYS = {
    Method.NETWORK: ("key", "name", "role", "duration", "links", "off_site"),
    Method.ALLOWANCE: ("key", "name", "role", "float", "off_site"),
}
FOR_A_PROGRAMME = (
    "owner",
    "actual_start",
    "actual_finish",
    "remaining",
    "percent",
    "expected_finish",
)


def write_plan(
    plan: Plan,
    name: str,
    file_format: str,
    *,
    progress: Iterable[Progress] = (),
    shown: Mapping[str, Mapping[str, Value]] | None = None,
    confidential: bool = False,
    warnings: Sequence[str] = (),
    kind: str = "",
) -> bytes:
    """`shown` adds columns, by header and then by task, that are for people to read."""
    reported = {each.key: each for each in progress}
    rows = [_task_row(task, reported.get(task.key)) for task in plan.tasks] or [{}]
    fields = [*dict.fromkeys(field for row in rows for field in row)]
    dated = plan.start_date or plan.target_date
    wanted = ALWAYS[plan.method] + (FOR_A_PROGRAMME if dated else ())
    fields = [f for f in fields if f in wanted or any(row[f] not in (None, "") for row in rows)]
    marks: dict[str, Sequence[Value]] = {
        "plan_confidential": ["Confidential" if confidential else ""],
        "plan_warnings": _down_a_column(warnings, len(rows), at_least=1),
    }
    settings = {
        field: cells for field, cells in (marks | _settings(plan, name, kind)).items() if cells[0]
    }
    shown = shown or {}
    table: list[Sequence[Value]] = [
        [*(SPELLINGS[f][0] for f in fields), *shown, *(SPELLINGS[f][0] for f in settings)]
    ]
    for at, row in enumerate(rows):
        figures = [column.get(str(row.get("key"))) for column in shown.values()]
        whole = [values[at] if at < len(values) else None for values in settings.values()]
        table.append([*(row[field] for field in fields), *figures, *whole])
    if file_format == "csv":
        return write_csv(table)
    return write_xlsx({"Plan": table}, confidential=confidential)


def _task_row(task: Task, progress: Progress | None) -> dict[str, Value]:
    progress = progress or Progress(task.key)
    # An amendment may have cut the task below its shortest, or dropped a soft link.
    shortest = task.shortest_days
    if shortest and task.duration_days is not None:
        shortest = min(shortest, task.duration_days)
    predecessors = {link.predecessor for link in task.links}
    return {
        "key": task.key,
        "name": task.name,
        "role": task.role,
        "owner": task.owner,
        "duration": format_duration(task.duration_days, task.elapsed),
        "links": format_links(task.links),
        "shortest": format_duration(shortest, task.elapsed),
        "soft_links": ", ".join(key for key in task.soft_links if key in predecessors),
        "baseline_finish": task.baseline_finish_date,
        "lead": task.lead_days,
        "float": task.float_days,
        "not_before": task.not_before_date,
        "deadline": task.deadline_date,
        "fixed": "yes" if task.fixed_length else "",
        "off_site": "yes" if task.off_site else "",
        "aliases": "; ".join(task.aliases),
        "done": "yes" if progress.done and not progress.finish_date else "",
        "actual_start": progress.started_date,
        "actual_finish": progress.finish_date if progress.done else None,
        "remaining": format_duration(progress.remaining_days, task.elapsed),
        "percent": "100%" if progress.done else "",
        "expected_start": progress.expected_start_date,
        "expected_finish": None if progress.done else progress.finish_date,
        "baseline_started": _possible_start(task, progress),
        "baseline_done": task.done_date,
    }


def _possible_start(task: Task, progress: Progress) -> date | None:
    """An allowance's start moves nothing, so it may be after its finish, which no file can say."""
    start, finish = task.started_date, progress.finish_date or task.done_date
    return None if start and finish and finish < start else start


def _settings(plan: Plan, name: str, kind: str) -> dict[str, Sequence[Value]]:
    """By field, the cells at the top of its column."""
    calendar = plan.calendar
    own_calendar = calendar != WorkCalendar() or plan.start_date or plan.target_date
    return {
        "plan_name": [name],
        "plan_kind": [kind],
        "plan_method": [plan.method.value],
        "plan_start": [plan.start_date],
        "plan_target": [plan.target_date],
        "plan_end": [plan.end_key],
        "plan_chain": [NO_CHAIN if plan.chain is None else " -> ".join(plan.chain)],
        "plan_weekdays": [format_weekdays(calendar.weekdays) if own_calendar else ""],
        "plan_holidays": ["-".join(filter(None, (calendar.country, calendar.region)))],
        "plan_closed": _spread(calendar.closed_dates, len(plan.tasks)),
        "plan_extra": _spread(calendar.extra_dates, len(plan.tasks)),
    }


def _spread(dates: frozenset[date], rows: int) -> list[str]:
    """A cell holds only so much, so a long list of days runs on down its column."""
    return _down_a_column([day.isoformat() for day in sorted(dates)], rows, at_least=2000)


def _down_a_column(texts: Sequence[str], rows: int, *, at_least: int) -> list[str]:
    """Cells of `at_least` texts each, or of as many more as will fit them all into the rows."""
    size = max(at_least, -(-len(texts) // max(rows, 1)))
    return [" ".join(texts[at : at + size]) for at in range(0, len(texts) or 1, size)]
