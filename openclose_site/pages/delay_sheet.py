"""A programme's delay log as a sheet."""

from programmes.access import AnyUser
from programmes.formats.tables import Value, write_csv, write_xlsx
from programmes.models import Programme
from programmes.money import cost_of
from reviews.queries.delays import DelayLog

# Programs read these by position, so a new column goes last.
HEADER = (
    *("Reference", "Date", "Window from", "Window to", "Effect", "Days", "Forecast after"),
    *("What", "Task", "Task name", "Reason", "Owner", "Firm", "Words", "Writer"),
    *("Overlap (days, counted elsewhere)", "Overlaps with", "Days past the first target"),
)
KEY = "Calendar days, and positive is later. The rows add up to the drift."


def write_log(found: DelayLog, programme: Programme, user: AnyUser, file_format: str) -> bytes:
    """It has an Amount column only if there is a cost, and the user may see it."""
    has_cost = cost_of(0, programme, user) is not None
    table: list[list[Value]] = [[*HEADER, *(["Amount"] if has_cost else [])]]
    table += [
        [
            *(programme.reference, row.on, window.since_date, window.until_date),
            *(row.effect_label, row.days, row.forecast_date, row.what, row.task, row.task_name),
            *(row.reason_label, str(row.owner or ""), str(row.firm or "")),
            *(row.words, str(row.writer or "")),
            *(row.overlap_days, "; ".join(row.overlaps_with), row.late_days),
            *([cost_of(row.late_days, programme, user)] if has_cost else []),
        ]
        for window, rows in found.windows
        for row in rows
    ]
    log = found.log
    if log.missing:
        unknown = f"There is no forecast without {', '.join(log.missing)}."
        line: dict[str, Value] = {"Reference": programme.reference, "Date": found.on}
        line |= {"Effect": "Unknown", "What": unknown}
        table.append([line.get(str(title)) for title in table[0]])
    if file_format == "csv":
        return write_csv(table)
    about: list[tuple[str, Value]] = [
        ("Delay log", str(programme)),
        ("As of", found.on),
        ("First target", log.first_target_date),
        ("Target", log.target_date),
        ("Completed on" if log.is_complete else "Forecast", log.forecast_date),
        ("Drift (days)", found.drift_days),
        ("Key", KEY),
    ]
    name = "About (Confidential)" if programme.confidential else "About"
    return write_xlsx({"Delays": table, name: about}, confidential=programme.confidential)
