"""The portfolio for the board: as a sheet, and with the reasons that its page prints."""

from collections.abc import Sequence

from openclose_site.pages.rows import Row
from programmes.formats.tables import Value
from reviews.report import caveat_lines

HEADER = (
    *("Reference", "Store", "Kind", "Region", "Manager", "Standing"),
    *("Target", "First target", "Drift (days)"),
    *("Forecast", "Impact (days)", "Late tasks", "Binding task", "Owner", "Since last week"),
    *("Owner's answer", "Promise", "Promised by"),
    *("Read on", "Verdict", "Why", "Caveats"),
)


def reasons_of(rows: Sequence[Row]) -> list[tuple[Row, list[str]]]:
    """The rows that are not plain good news, each with its reading's caveats."""
    return [
        (row, caveat_lines(row.reading))
        for row in rows
        if row.reading and (row.badge.tone in ("bad", "warn", "info") or row.reading.caveats)
    ]


def table_of(rows: Sequence[Row]) -> list[Sequence[Value]]:
    """A header and a line for each programme. What is not known is left empty, never zero."""
    return [HEADER, *(_line(row) for row in rows)]


def _line(row: Row) -> Sequence[Value]:
    programme, reading, escalation = row.programme, row.reading, row.escalation
    line: list[Value] = [
        programme.reference,
        programme.store,
        programme.get_kind_display(),
        programme.region,
        programme.manager.name,
        row.badge.label,
        row.target_date,
        row.first_target_date,
        row.drift_days,
    ]
    if reading:
        line += [
            reading.forecast_date,
            reading.impact_days if row.is_judged else None,
            reading.late_count if row.is_judged else None,
            reading.binding_task_name,
            reading.owner_name,
            "; ".join(row.movement),
            row.answer,
            escalation.promise if escalation else "",
            escalation.promise_date if escalation else None,
            reading.review_date,
            reading.verdict,
            reading.rationale,
            " ".join(caveat_lines(reading)),
        ]
    return line + [None] * (len(HEADER) - len(line))
