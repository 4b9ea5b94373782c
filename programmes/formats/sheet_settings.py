"""What a sheet says of the whole plan: in columns that begin `Plan`, or above its header."""

import re
from datetime import date
from itertools import pairwise

from programmes.formats.cells import YES, Cells
from programmes.formats.dates import WEEKDAYS, parse_date, readings, with_time
from programmes.formats.outline import Outline
from programmes.formats.tables import Record, Table, squash
from programmes.scheduling.calendars import MONDAY_TO_FRIDAY, WorkCalendar
from programmes.scheduling.plan import Method

NO_CHAIN = "not on file"
PLAN_KINDS = ("opening", "closure", "refit")
LABELS = {
    "start_date": re.compile(r"(project|programme|program|plan)?start(date)?"),
    "target_date": re.compile(r"(project|programme|program|plan)?target(date)?|openingdate"),
    "status_date": re.compile(r"(project|plan)?(status|data)date|(status|progress)as(of|at)"),
}


def parse_weekdays(text: str) -> frozenset[int]:
    """`mon-fri`, `sun-thu`, `all` or `mon,wed,fri`."""
    if text.strip().lower() == "all":
        return frozenset(range(7))
    days: set[int] = set()
    for span in re.split(r"[,;\s]+", re.sub(r"\s*(-|–|\bto\b)\s*", "-", text.strip().lower())):
        ends = [end[:3] for end in span.split("-")]
        if len(ends) > 2 or not set(ends) <= set(WEEKDAYS):
            raise ValueError(f"“{text}” is not a working week such as mon-fri, mon-sat or all")
        first, last = WEEKDAYS.index(ends[0]), WEEKDAYS.index(ends[-1])
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return frozenset(days)


def format_weekdays(weekdays: frozenset[int]) -> str:
    return " ".join(WEEKDAYS[day].title() for day in sorted(weekdays))


def setting(table: Table, field: str) -> Record:
    """The first row that fills in a column."""
    return next((record for record in table.records if record[field]), table.records[0])


def is_export(table: Table) -> bool:
    """In a sheet that we wrote, every row with an ID is a task, whatever it looks like."""
    return "plan_method" in table.columns


def read_settings(cells: Cells, outline: Outline, *, linked: bool) -> None:
    table = cells.table
    outline.name = setting(table, "plan_name")["plan_name"] or outline.name
    outline.method = Method.NETWORK if linked else _method(cells)
    outline.kind = cells.read(setting(table, "plan_kind"), "plan_kind", _parse_kind) or ""
    outline.calendar = _calendar(cells)
    _read_lines_above(cells, outline)
    outline.start_date = (
        cells.date(setting(table, "plan_start"), "plan_start") or outline.start_date
    )
    outline.target_date = (
        cells.date(setting(table, "plan_target"), "plan_target") or outline.target_date
    )
    outline.status_date = _status_date(cells) or outline.status_date
    mark = setting(table, "plan_confidential")["plan_confidential"]
    outline.confidential = mark.lower() in YES | {"confidential"}
    chain = setting(table, "plan_chain")["plan_chain"]
    keys = tuple(filter(None, map(str.strip, chain.split("->"))))
    outline.chain = None if chain.lower() == NO_CHAIN else keys


def _parse_kind(text: str) -> str:
    if text.lower() not in PLAN_KINDS:
        raise ValueError(f"“{text}” is not one of {', '.join(PLAN_KINDS)}")
    return text.lower()


def _status_date(cells: Cells) -> date | None:
    found = {
        with_time(day, record["plan_status"]): f"{day} (row {record.row.number})"
        for record in reversed(cells.table.records)
        if (day := cells.date(record, "plan_status"))
    }
    if len(found) > 1:
        text = f"The column “{cells.table.title('plan_status')}”, as a plan has only one"
        cells.notes.ignored(text, *reversed(found.values()))
        return None
    return next(iter(found), None)


def _method(cells: Cells) -> Method:
    def parse(text: str) -> Method:
        if text.lower() not in set(Method):
            raise ValueError(f"“{text}” is neither network nor allowance")
        return Method(text.lower())

    def filled(*fields: str) -> bool:
        return any(record[field].strip("-") for record in cells.table.records for field in fields)

    if stated := cells.read(setting(cells.table, "plan_method"), "plan_method", parse):
        return stated
    if filled("links", "successors") or not filled("finish", "baseline_finish", "lead", "timeline"):
        return Method.NETWORK
    spanned = filled("start", "baseline_start", "timeline")
    if filled("float") or not (spanned or (filled("duration") and not filled("lead"))):
        cells.notes.assumed("With finish dates and no links, float is each task's own allowance")
        return Method.ALLOWANCE
    return Method.NETWORK


def _calendar(cells: Cells) -> WorkCalendar | None:
    def dates(field: str) -> frozenset[date]:
        def parse(text: str) -> frozenset[date]:
            days = re.split(r"[,;\s]+", text)
            return frozenset(parse_date(day, day_first=cells.dates.day_first) for day in days)

        return frozenset().union(*(cells.read(r, field, parse) or () for r in table.records))

    table = cells.table
    weekdays = cells.read(setting(table, "plan_weekdays"), "plan_weekdays", parse_weekdays)
    country, _, region = setting(table, "plan_holidays")["plan_holidays"].partition("-")
    closed, extra = dates("plan_closed"), dates("plan_extra")
    if not (weekdays or country or closed or extra):
        return None
    try:
        return WorkCalendar(weekdays or MONDAY_TO_FRIDAY, country, region, closed, extra)
    except ValueError as error:
        cells.fault(setting(table, "plan_holidays"), "plan_holidays", str(error).rstrip("."))
        return None


def _read_lines_above(cells: Cells, outline: Outline) -> None:
    """`Target date: 12 August 2027`, in one cell or two."""
    for row in cells.table.above:
        parts = [part.strip() for cell in row.cells for part in cell.split(": ") if part.strip()]
        for label, value in pairwise(parts):
            for field, pattern in LABELS.items():
                is_status = field == "status_date"
                if pattern.fullmatch(squash(label)) and readings(value):
                    day = parse_date(value, day_first=cells.dates.day_first)
                    setattr(outline, field, with_time(day, value) if is_status else day)
                    cells.notes.assumed(f"“{label}” in row {row.number} is the plan's, {day}")
                elif is_status and pattern.fullmatch(squash(label)):
                    cells.notes.ignored(f"“{label}” in row {row.number}, as “{value}” is no date")
