"""A plan from a CSV or XLSX file."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from programmes.formats import sheet_columns
from programmes.formats.cells import Cells
from programmes.formats.columns import (
    DATE_FIELDS,
    LINK_SPELLINGS,
)
from programmes.formats.mapping import SheetError
from programmes.formats.outline import Outline
from programmes.formats.sheet_headings import keep_dated_parents, read_headings
from programmes.formats.sheet_links import (
    References,
    Rows,
    loops_among,
    read_link_sheet,
    read_links,
    read_soft_links,
    row_numbers,
)
from programmes.formats.sheet_owners import address_in
from programmes.formats.sheet_settings import is_export, read_settings, setting
from programmes.formats.sheet_table import plan_table
from programmes.formats.sheet_tasks import TaskReader
from programmes.formats.sheets import read_sheets
from programmes.formats.spelling import NOTHING
from programmes.formats.tables import Record, Table, find_tables
from programmes.scheduling.plan import Method

WEEKS = ("start_week", "finish_week")
# The columns that can fill each of these fields of a task or a plan.
SOURCES = {
    "name": ["name"],
    "role": ["role"],
    "owner": ["owner", "email"],
    "aliases": ["aliases", "plan_method"],
    "fixed_length": ["fixed", "plan_method"],
    "off_site": ["off_site"],
    "links": ["links", "successors"],
    "duration_days": ["duration", "start", "timeline", "baseline_start", *WEEKS],
    "not_before_date": [
        "not_before",
        "constraint",
        "start",
        "finish",
        "timeline",
        "plan_method",
        *WEEKS,
    ],
    "deadline_date": ["deadline", "constraint", "plan_method"],
    "baseline_finish_date": ["baseline_finish"],
    "float_days": ["float"],
    "shortest_days": ["shortest"],
    "soft_links": ["soft_links"],
    "chain": ["plan_chain", "plan_method"],
}
TOTAL = re.compile(
    r"((grand|sub)[ -]?)?totals?( days| duration)?:?|summe|gesamt|totale|totaal", re.IGNORECASE
)


def read_spreadsheet(
    data: bytes,
    name: str,
    *,
    day_first: bool,
    weekdays: frozenset[int] | None,
    sheet: str = "",
    columns: Mapping[str, str] | None = None,
    start_date: date | None = None,
) -> Outline:
    """`columns` says, by header, what some of the columns hold. `start_date` is in week 1."""
    outline, sheets = Outline(name), read_sheets(data)
    table, outline.columns = plan_table(sheets, sheet, columns or {}, outline.notes)
    others = [each for each in sheets if each is not table.sheet and each.rows]
    link_tables = (
        [] if "links" in table.columns else find_tables(others, LINK_SPELLINGS, _lists_links)
    )
    cells = Cells(table, DATE_FIELDS, day_first=day_first, notes=outline.notes)
    read_settings(cells, outline, linked=bool(link_tables))
    days_per_week = len(weekdays or (outline.calendar.weekdays if outline.calendar else range(5)))
    if table.columns.keys() & WEEKS:
        outline.start_date = _first_week(start_date, outline)
    reader = TaskReader(
        cells,
        days_per_week=days_per_week,
        allowance=outline.method == Method.ALLOWANCE,
        start_date=outline.start_date,
    )
    rows = _read_rows(cells, reader)
    references = References(table, rows)
    read_links(cells, rows, references, days_per_week=days_per_week)
    link_cells = [Cells(each, (), day_first=day_first, notes=outline.notes) for each in link_tables]
    for each in link_cells:
        read_link_sheet(each, references, days_per_week=days_per_week)
    read_soft_links(cells, rows, references)
    read_headings(cells, rows, references, by_looks=not is_export(table))
    keep_dated_parents(cells, rows, linked=outline.method == Method.NETWORK)
    ending = setting(table, "plan_end")
    if end := ending["plan_end"]:
        outline.end_key = end if end in references.keys else references.key(end) or ""
        if not outline.end_key:
            cells.fault(ending, "plan_end", f"“{end}” is not a task in this plan")
    if problems := [problem for each in (cells, *link_cells) for problem in each.problems]:
        loops = loops_among([item for _, item in rows])
        raise SheetError(*problems, *loops, columns=outline.columns)

    fields = {*table.columns, *(["links"] if link_tables else [])}
    outline.silent_on = frozenset(f for f, columns in SOURCES.items() if fields.isdisjoint(columns))
    outline.items = [item for _, item in rows]
    outline.emails = {
        item.owner: email
        for record, item in rows
        if (email := record["email"] or address_in(record["owner"]))
    }
    if outline.calendar is None and not weekdays:
        _as_calendar_days(outline)
    unread = [each.name for each in others if all(each is not t.sheet for t in link_tables)]
    _note_ignored(outline, table, unread)
    return outline


def _first_week(start_date: date | None, outline: Outline) -> date:
    if day := start_date or outline.start_date:
        return day
    cause = "The sheet counts in weeks of the plan, so give the plan's start date."
    raise SheetError(cause, columns=outline.columns)


def _note_ignored(outline: Outline, table: Table, sheets: list[str]) -> None:
    for title in table.ignored:
        outline.notes.ignored(f"The column “{title}”")
    if outline.method == Method.NETWORK and any(record["float"] for record in table.records):
        outline.notes.ignored(f"The column “{table.title('float')}”, as the links give the float")
    if outline.method == Method.NETWORK and any(record["lead"] for record in table.records):
        outline.notes.ignored(f"The column “{table.title('lead')}”, as the links give the dates")
    if sheets:
        outline.notes.ignored(f"The sheets besides “{table.sheet.name}”", *sheets)


def _as_calendar_days(outline: Outline) -> None:
    """Sheets made by hand often count weekends. Their dates show it: every duration spans them."""
    spans = [
        (item.length.days, item.start_date, item.finish_date)
        for item in outline.items
        if item.length and item.length.days and not (item.length.elapsed or item.heading)
        if item.start_date and item.finish_date
    ]
    if not all(days == (finish - start).days + 1 for days, start, finish in spans):
        return
    if sum(finish.weekday() > 4 or start.weekday() + days > 5 for days, start, finish in spans) > 1:
        outline.notes.assumed("Durations are calendar days, as the start and finish dates show")
        for item in outline.items:
            item.length = item.length and replace(item.length, elapsed=True)


def _lists_links(fields: Collection[str]) -> bool:
    return "before" in fields and "after" in fields


def _read_rows(cells: Cells, reader: TaskReader) -> Rows:
    table = cells.table
    numbers = row_numbers(table)
    key_field = _key_field(table)
    # Some programs write every number with a point. Among WBS codes, 1.0 is a heading's own.
    pointed = all(re.fullmatch(r"(\d+\.0)?", record[key_field]) for record in table.records)
    first_rows: dict[str, int] = {}
    rows = []
    for record in table.records:
        number = record.row.number
        if not _is_task(cells, record):
            continue
        key = record[key_field].removesuffix(".0" if pointed and not is_export(table) else "")
        key = key or (f"row-{number}" if key_field else str(numbers[number]))
        if first_rows.setdefault(key.casefold(), number) != number:
            cause = f"“{key}” is also the ID of row {first_rows[key.casefold()]}"
            cells.fault(record, key_field, cause)
        rows.append((record, reader.item(record, key)))
    return rows


def _key_field(table: Table) -> str:
    """The column that identifies tasks, or "" if only their position does."""
    for field in ("key", "wbs"):
        values = [record[field] for record in table.records if record[field]]
        if values and (field == "key" or len(set(values)) == len(values)):
            return field
    # As in a textbook, a column called Task or Activity may hold codes.
    names = [record["name"] for record in table.records]
    if len(set(names)) == len(names) and all(
        re.fullmatch(r"[A-Z][A-Z\d_-]*|[a-z]", n) for n in names
    ):
        return "name"
    return ""


def _is_task(cells: Cells, record: Record) -> bool:
    table, row = cells.table, f"row {record.row.number}"
    surplus = record.row.cells[len(table.header.cells) :]
    if not table.sheet.name and "".join(surplus).strip():
        cause = "there are more cells than headers; put quotes around text that holds a comma"
        cells.fault(record, "", cause)
    titles = [record[field] for field in ("key", "wbs", "name") if record[field]]
    filled = sum(bool(cell.strip()) for cell in record.row.cells)
    if record["key"] and is_export(table):
        return True
    if titles and TOTAL.fullmatch(titles[0]) and (len(titles) == 1 or not record["name"]):
        cells.notes.ignored("Totals", row)
    elif not titles and record["links"].lower() not in NOTHING:
        cells.fault(record, "name", "the row has links but neither an ID nor a name")
    elif not titles:
        cells.notes.ignored("Rows with neither an ID nor a name", row)
    elif filled == 1 and not record["name"] and "name" in record.columns:
        cells.notes.ignored("Rows with nothing but a number or a remark", row)
    else:
        return True
    return False


# Released names.
NUMBERED_LINKS = sheet_columns.NUMBERED_LINKS
