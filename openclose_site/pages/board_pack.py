"""The portfolio for the board: as a sheet, and with the reasons that its page prints."""

from collections.abc import Sequence

from openclose_site.pages.rows import Row
from programmes.access import AnyUser
from programmes.formats.tables import Value, write_csv, write_xlsx
from programmes.money import cost_of, sees_costs
from reviews.odds_words import OTHER_FIRMS, percentage
from reviews.rules import OpenBlock
from reviews.rules.phrases import because

# Programs read these by position, so a new column goes last.
HEADER = (
    *("Reference", "Store", "Kind", "Region", "Manager", "Standing"),
    *("Target", "First target", "Drift (days)"),
    *("Forecast", "Impact (days)", "Late tasks", "Binding task", "Owner", "Since last week"),
    *("Owner's answer", "Promise", "Promised by"),
    *("Read on", "Verdict", "Why", "Caveats"),
    *("Confidential", "Warnings", "New since the review", "As of", "Binding task is finished"),
    *("Cause", "Tasks with own delay", "Tasks waiting", "Completed on", "Completed late (days)"),
    *("Forecast is the earliest", "Blocked", "Blocked since", "Days lost to the block"),
    *("Days lost are", "Block reason", "Open risks"),
    *("Chance on time (%)", "80% date", "Odds"),
)
COSTS = ("Cost of a day late", "Cost of being late")
CONFIDENTIAL = "This pack names programmes that only their members may know of."
KEY = (
    "Impact and drift are in calendar days. A late task finishes after its baseline, "
    "whether or not that moves the date."
)


def reasons_of(rows: Sequence[Row]) -> list[Row]:
    """The rows that are not plain good news."""
    return [
        row
        for row in rows
        if row.standing and (row.badge.tone in ("bad", "warn", "info") or row.standing.caveat_lines)
    ]


def write_pack(
    rows: Sequence[Row],
    file_format: str,
    *,
    headline: str,
    scope: str,
    all_odds: bool = False,
    user: AnyUser | None = None,
) -> bytes:
    """A header and a line for each programme. What is not known is left empty, never zero."""
    header = (*HEADER, *COSTS) if user and sees_costs(user) else HEADER
    lines = (_line(row) | _odds_cells(row, all_odds) | _cost_cells(row, user) for row in rows)
    table = [header, *([line.get(title) for title in header] for line in lines)]
    if file_format == "csv":
        return write_csv(table)
    about = [("Board pack", headline), ("Covers", scope), ("Key", KEY)]
    if any(row.programme.confidential for row in rows):
        about.append(("Confidential", CONFIDENTIAL))
        return write_xlsx({"Portfolio": table, "About (Confidential)": about}, confidential=True)
    return write_xlsx({"Portfolio": table, "About": about})


def _line(row: Row) -> dict[str, Value]:
    programme, standing = row.programme, row.standing
    line: dict[str, Value] = {
        "Reference": programme.reference,
        "Store": programme.store,
        "Kind": programme.get_kind_display(),
        "Region": programme.region,
        "Standing": row.badge.label,
        "Confidential": "Confidential" if programme.confidential else "",
        "Warnings": "; ".join(row.doubts),
    }
    if standing is None:
        return line
    if standing.is_judged:
        line |= {"Impact (days)": standing.impact_days, "Late tasks": standing.late_count}
    if standing.is_judged and standing.waiting_count is not None:
        line["Tasks with own delay"] = len(standing.delayed)
        line["Tasks waiting"] = standing.waiting_count
    if standing.blocks:
        line |= _block_cells(standing.open_blocks)
    return line | {
        "Manager": standing.manager_name,
        "Target": standing.target_date,
        "First target": standing.first_target_date,
        "Drift (days)": standing.drift_days,
        "Forecast": standing.forecast_date,
        "Binding task": standing.binding_task_name,
        "Binding task is finished": "Yes" if standing.binding_task_done else "",
        "Owner": standing.owner_name,
        "Since last week": "; ".join(row.movement),
        "Owner's answer": row.reply.said,
        "Promise": row.reply.promise,
        "Promised by": row.reply.promise_date,
        "Read on": row.read_date,
        "Verdict": standing.verdict,
        "Why": standing.explanation,
        "Caveats": " ".join(standing.caveat_lines),
        "New since the review": "; ".join(row.news),
        "As of": standing.as_of_date,
        "Cause": standing.cause_name,
        "Completed on": standing.complete_date,
        "Completed late (days)": standing.days_late,
        "Forecast is the earliest": "Yes" if standing.no_earlier_than else "",
        "Open risks": "; ".join(each.name + because(each.reason) for each in standing.open_risks),
    }


def _odds_cells(row: Row, all_odds: bool) -> dict[str, Value]:
    if row.standing is None:
        return {}
    if row.has_borrowed_odds and not all_odds:
        return {"Odds": f"Left off, as they are from {OTHER_FIRMS}."}
    chance = row.standing.chance_on_time
    return {
        "Chance on time (%)": None if chance is None else percentage(chance),
        "80% date": row.standing.p80_date,
        "Odds": row.standing.odds_line,
    }


def _cost_cells(row: Row, user: AnyUser | None) -> dict[str, Value]:
    if user is None:
        return {}
    days = row.standing.costly_days if row.standing else None
    return dict(zip(COSTS, (cost_of(n, row.programme, user) for n in (1, days)), strict=True))


def _block_cells(blocks: Sequence[OpenBlock]) -> dict[str, Value]:
    """The figures are those of the block that matters most. The caveats have every one's."""
    first = blocks[0]
    return {
        "Blocked": "; ".join(each.name for each in blocks),
        "Blocked since": first.since_date,
        "Days lost to the block": first.lost_days,
        "Days lost are": "working days" if first.in_working_days else "calendar days",
        "Block reason": first.reason,
    }
