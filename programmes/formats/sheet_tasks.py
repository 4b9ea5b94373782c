"""One row of a plan sheet as an item."""

import math
import re
from collections.abc import Callable
from datetime import date, timedelta
from fractions import Fraction
from functools import partial

from programmes.formats import dates, sheet_progress, spelling
from programmes.formats.cells import NO, YES, Cells, parse_flag
from programmes.formats.dates import ends_of, parse_date
from programmes.formats.languages import squash, words, words_in
from programmes.formats.outline import Item
from programmes.formats.relative import counts_down, parse_lead, parse_weeks
from programmes.formats.sheet_owners import people_in
from programmes.formats.sheet_progress import ProgressReader
from programmes.formats.sheet_settings import is_export
from programmes.formats.spelling import Length, parse_length, unit_in
from programmes.formats.tables import Record, Table

# What each of MS Project's and P6's constraints makes of its date.
CONSTRAINTS = {
    "assoonaspossible": (),
    "aslateaspossible": (),
    "startnoearlierthan": ("not_before_date",),
    "startonorafter": ("not_before_date",),
    "startnolaterthan": ("start_by_date",),
    "startonorbefore": ("start_by_date",),
    "muststarton": ("not_before_date", "start_by_date"),
    "starton": ("not_before_date", "start_by_date"),
    "mandatorystart": ("not_before_date", "start_by_date"),
    "finishnoearlierthan": ("finish_not_before_date",),
    "finishonorafter": ("finish_not_before_date",),
    "finishnolaterthan": ("deadline_date",),
    "finishonorbefore": ("deadline_date",),
    "mustfinishon": ("finish_not_before_date", "deadline_date"),
    "finishon": ("finish_not_before_date", "deadline_date"),
    "mandatoryfinish": ("finish_not_before_date", "deadline_date"),
}
HEADING_KINDS = ("summary", "heading", "phase", "wbssummary", "group", "section")


class TaskReader:
    def __init__(
        self, cells: Cells, *, days_per_week: int, allowance: bool, start_date: date | None = None
    ) -> None:
        """Weeks of the plan count from `start_date`."""
        self.cells, self.table, self.notes = cells, cells.table, cells.notes
        self.days_per_week, self.allowance, self.start_date = days_per_week, allowance, start_date
        self.progress = ProgressReader(cells, allowance=allowance)
        self.units = {field: _unit(self.table.title(field)) for field in self.table.columns}
        self.counting_down = _counts_down(self.table)

    def item(self, record: Record, key: str) -> Item:
        item = Item(key, record["name"], self.table.place(record), role=record["role"], held=True)
        item.owner = self._owner(record, key)
        item.aliases = tuple(filter(None, map(str.strip, record["aliases"].split(";"))))
        item.active = record["active"].lower() not in NO
        item.fixed_length = bool(self.cells.flag(record, "fixed"))
        item.off_site = bool(self.cells.read(record, "off_site", _is_off_site))
        item.heading = is_marked_heading(record)
        item.length = self._length(record)
        item.shortest = self._own_days(record, "shortest", item)
        if self.allowance:
            item.float_days = self._whole_days(record, "float", self._float, key)
            item.lead_days = self._lead(record, item)
        self._dates(record, item)
        self._constraints(record, item)
        item.remaining = self._own_days(record, "remaining", item)
        self.progress.read(record, item)
        return item

    def _owner(self, record: Record, key: str) -> str:
        names = people_in(record["owner"] or record["email"], self.table.title("owner"))
        if len(names) > 1:
            self.notes.approximated("The first of several people is the owner", key)
        return names[0] if names else ""

    def _length(self, record: Record) -> Length | None:
        unit = record["unit"].lower() or self.units.get("duration", "d")
        length = self.cells.read(
            record,
            "duration",
            lambda text: (
                Length(Fraction(0))
                if text.lower() == "milestone"
                else parse_length(text, days_per_week=self.days_per_week, bare_unit=unit)
            ),
        )
        if length and length.days and record["duration"][-1].isdigit() and unit == "d":
            self.notes.assumed("A duration with no unit is in working days")
        if length is None and (
            record["milestone"].lower() in YES or "milestone" in record["kind"].lower()
        ):
            return Length(Fraction(0))
        return length

    def _whole_days(
        self, record: Record, field: str, parse: Callable[[str], Fraction], key: str
    ) -> int | None:
        days = self.cells.read(record, field, parse)
        if days is not None and days.denominator > 1:
            self.notes.approximated(f"{self.table.title(field)} is rounded down", key)
        return None if days is None else math.floor(days)

    def _float(self, text: str) -> Fraction:
        amount = re.sub(r"(?i)^float ?", "", text)
        if amount.startswith(("-", "−")):
            # A new baseline leaves a late task with negative float, which its export then has.
            if is_export(self.table):
                return -parse_length(amount[1:], days_per_week=7).days
            raise ValueError(f"“{text}” is negative, and an allowance cannot be")
        return parse_length(amount, days_per_week=7, bare_unit=self.units["float"]).days

    def _lead(self, record: Record, item: Item) -> int | None:
        title = self.table.title("lead")
        parse = partial(
            parse_lead, unit=self.units.get("lead", "d"), counting_down=self.counting_down
        )
        days = self._whole_days(record, "lead", parse, item.key)
        if re.fullmatch(r"[Tt]? ?[-+]? ?\d*[1-9]\d*", record["lead"]) and not unit_in(title):
            self.notes.assumed(f"Numbers under {title} are days")
        if days is not None and item.length and words("start").intersection(words_in(title)):
            week = 7 if item.length.elapsed else self.days_per_week
            days -= math.ceil(item.length.days * 7 / week)
        return days

    def _weeks(self, record: Record, item: Item) -> tuple[date | None, date | None]:
        """From the first day of one week of the plan to the last working day of another."""
        first = self.cells.read(record, "start_week", parse_weeks)
        last = self.cells.read(record, "finish_week", parse_weeks)
        if not (weeks := first or last) or not self.start_date:
            return None, None
        self.notes.assumed(f"Week 1 is the week of the plan's start, {self.start_date}")
        monday = self.start_date - timedelta(self.start_date.weekday())
        monday += timedelta(7 * (self.start_date.weekday() >= self.days_per_week))
        start = monday + timedelta(weeks=weeks[0] - 1)
        start = max(start, self.start_date) if weeks[0] else start
        if item.length and (not last or weeks == (last[1], last[1])):
            return start, None
        return start, monday + timedelta(7 * ((last or weeks)[1] - 1) + self.days_per_week - 1)

    def _dates(self, record: Record, item: Item) -> None:
        start, finish = self.cells.read(record, "timeline", self._range) or self._weeks(
            record, item
        )
        start = self.cells.date(record, "start") or start
        finish = self.cells.date(record, "finish") or finish
        if start and finish and finish < start:
            self.cells.fault(record, "finish", f"{finish} is before the start, {start}")
        baseline_start = self.cells.date(record, "baseline_start")
        baseline_finish = self.cells.date(record, "baseline_finish")
        if self.allowance and "baseline_finish" in record.columns:
            item.finish_date, item.progress_date = baseline_finish, finish
        elif baseline_finish and (not finish or (baseline_start and not item.length)):
            item.start_date, item.finish_date = baseline_start or start, baseline_finish
            item.progress_date = finish
            if item.start_date and baseline_finish < item.start_date:
                self.cells.fault(record, "baseline_finish", "it is before the start")
        else:
            item.start_date, item.finish_date = start or baseline_start, finish
            if baseline_finish and baseline_finish != finish:
                self.notes.ignored(
                    "The saved baseline differs from the plan as it stands", item.key
                )

    def _range(self, text: str) -> tuple[date, date]:
        ends = [parse_date(end, day_first=self.cells.dates.day_first) for end in ends_of(text)]
        return ends[0], ends[-1]

    def _constraints(self, record: Record, item: Item) -> None:
        item.not_before_date = self.cells.date(record, "not_before")
        item.deadline_date = self.cells.date(record, "deadline")
        kind, day = squash(record["constraint"]), self.cells.date(record, "constraint_date")
        if kind and kind not in CONSTRAINTS:
            self.notes.ignored(f"The constraint “{record['constraint']}”", item.key)
        for field in CONSTRAINTS.get(kind, ()) if day else ():
            setattr(item, field, day)

    def _own_days(self, record: Record, field: str, item: Item) -> Length | None:
        every_day = self.allowance or (item.length and item.length.elapsed)
        week, unit = 7 if every_day else self.days_per_week, self.units.get(field, "d")
        return self.cells.read(
            record, field, lambda text: parse_length(text, days_per_week=week, bare_unit=unit)
        )


def is_marked_heading(record: Record) -> bool:
    return record["summary"].lower() in YES or squash(record["kind"]) in HEADING_KINDS


def _unit(title: str) -> str:
    """Of a bare number under this header."""
    return unit_in(title) or "d"


def _counts_down(table: Table) -> bool:
    """Under T-minus, people write either 8 or -8."""
    title = table.title("lead")
    signs = {record["lead"][:1] in "-−–" for record in table.records if record["lead"].strip("0-")}
    return counts_down(title) and (signs != {True} or "plan_method" in table.columns)


def _is_off_site(text: str) -> bool:
    return parse_flag({"offsite": "yes", "onsite": "no"}.get(squash(text), text))


# Released names.
DONE, UNDER_WAY, STOPPED = words("done"), words("under_way"), words("stopped")
BARE_NUMBER, HEADER_UNITS, RANGE = sheet_progress.BARE_NUMBER, spelling.HEADER_UNITS, dates.RANGE
