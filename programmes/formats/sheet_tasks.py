"""One row of a plan sheet as an item."""

import math
import re
from datetime import date
from fractions import Fraction

from programmes.formats.cells import NO, YES, Cells, parse_flag, parse_number
from programmes.formats.dates import parse_date, readings
from programmes.formats.outline import Item
from programmes.formats.spelling import NOTHING, Length, parse_length
from programmes.formats.tables import Record, squash

DONE = frozenset({"done", "complete", "completed", "finished", "closed", "100percent", "erledigt"})
UNDER_WAY = frozenset({"inprogress", "started", "underway", "ongoing", "workingonit", "doing"})
STOPPED = frozenset({"blocked", "stuck", "stopped", "stalled", "suspended", "paused", "onhold"})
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
HEADER_UNITS = (
    (re.compile(r"week|wks"), "w"),
    (re.compile(r"month"), "mo"),
    (re.compile(r"hour|hrs|\(h\)"), "h"),
    (re.compile(r"calendar|elapsed"), "ed"),
)
BARE_NUMBER = re.compile(r"\d*[.,]?\d+")
RANGE = re.compile(r" (?:-|–|—|to) ")


class TaskReader:
    def __init__(self, cells: Cells, *, days_per_week: int, allowance: bool) -> None:
        self.cells, self.table, self.notes = cells, cells.table, cells.notes
        self.days_per_week, self.allowance = days_per_week, allowance
        self.fractions = _are_fractions([record["percent"] for record in self.table.records])

    def item(self, record: Record, key: str) -> Item:
        item = Item(key, record["name"], self.table.place(record), role=record["role"], held=True)
        item.owner = self._owner(record, key)
        item.aliases = tuple(filter(None, map(str.strip, record["aliases"].split(";"))))
        item.active = record["active"].lower() not in NO
        item.fixed_length = bool(self.cells.flag(record, "fixed"))
        item.off_site = bool(self.cells.read(record, "off_site", _is_off_site))
        item.heading = record["summary"].lower() in YES or squash(record["kind"]) in (
            "summary",
            "heading",
            "phase",
            "wbssummary",
        )
        item.length = self._length(record)
        item.shortest = self._own_days(record, "shortest", item)
        if self.allowance:
            item.float_days = self._calendar_days(record, "float", key)
            item.lead_days = self._calendar_days(record, "lead", key)
        self._dates(record, item)
        self._constraints(record, item)
        self._progress(record, item)
        return item

    def _owner(self, record: Record, key: str) -> str:
        typed = re.sub(r"\[[^\[\]]*\]", "", record["owner"]) or record["email"]
        names = [name.strip() for name in re.split(r"[,;]", typed) if name.strip()]
        if typed.lower() in NOTHING | {"tbc", "tbd", "unassigned"} or not names:
            return ""
        title = squash(self.table.title("owner"))
        is_list = title.endswith("s") or title.startswith(("res", "people", "noms")) or ";" in typed
        # In a column for one owner, "Chu, Rosalind" is one person.
        if len(names) == 1 or not (is_list or all(" " in name or "@" in name for name in names)):
            return typed.strip()
        self.notes.approximated("The first of several people is the owner", key)
        return names[0]

    def _length(self, record: Record) -> Length | None:
        unit = self._unit("duration")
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

    def _unit(self, field: str) -> str:
        title = self.table.title(field).lower()
        return next((unit for pattern, unit in HEADER_UNITS if pattern.search(title)), "d")

    def _calendar_days(self, record: Record, field: str, key: str) -> int | None:
        def parse(text: str) -> int:
            amount = re.sub(r"(?i)^float ?", "", text)
            negative = amount.startswith(("-", "−"))
            if negative and field == "float":
                raise ValueError(f"“{text}” is negative, and an allowance cannot be")
            days = parse_length(
                amount[negative:], days_per_week=7, bare_unit=self._unit(field)
            ).days
            if days.denominator > 1:
                self.notes.approximated(f"{self.table.title(field)} is rounded down", key)
            return math.floor(-days if negative else days)

        return self.cells.read(record, field, parse)

    def _dates(self, record: Record, item: Item) -> None:
        start, finish = self.cells.read(record, "timeline", self._range) or (None, None)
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
        ends = [parse_date(end, day_first=self.cells.dates.day_first) for end in RANGE.split(text)]
        return ends[0], ends[-1]

    def _constraints(self, record: Record, item: Item) -> None:
        item.not_before_date = self.cells.date(record, "not_before")
        item.deadline_date = self.cells.date(record, "deadline")
        kind, day = squash(record["constraint"]), self.cells.date(record, "constraint_date")
        if kind and kind not in CONSTRAINTS:
            self.notes.ignored(f"The constraint “{record['constraint']}”", item.key)
        for field in CONSTRAINTS.get(kind, ()) if day else ():
            setattr(item, field, day)

    def _progress(self, record: Record, item: Item) -> None:
        said = {squash(record[field]) for field in ("status", "percent", "done")}
        item.baseline_started_date = self.cells.date(record, "baseline_started")
        item.baseline_done_date = self.cells.date(record, "baseline_done")
        item.started_date = (
            self.cells.date(record, "actual_start")
            or self._date_among_words(record, "started")
            or item.baseline_started_date
        )
        finished = (
            self.cells.date(record, "actual_finish")
            or item.baseline_done_date
            or self._date_among_words(record, "done")
        )
        finished = self._marked_actuals(record, item, finished)
        item.progress_date = (
            finished or self.cells.date(record, "expected_finish") or item.progress_date
        )
        item.expected_start_date = self.cells.date(record, "expected_start")
        item.remaining = self._own_days(record, "remaining", item)
        item.percent = self._percent(record, item)
        item.done = bool(
            finished or item.percent == 100 or said & DONE or record["done"].lower() in YES
        )
        item.under_way = bool(said & UNDER_WAY) or record["started"].lower() in YES
        if item.length is None and item.finish_date and not self.allowance:
            item.start_date = item.start_date or item.started_date
        if said & {"cancelled", "canceled", "notapplicable", "notrequired"}:
            self.notes.ignored(f"The status “{record['status']}”, so these still count", item.key)
        if said & STOPPED or "atrisk" in said:
            text = "Statuses that say stopped or at risk, as a file records no block and no risk"
            self.notes.ignored(text, item.key)

    def _date_among_words(self, record: Record, field: str) -> date | None:
        """From a column that may as well hold yes and no."""
        text = record[field]
        return parse_date(text, day_first=self.cells.dates.day_first) if readings(text) else None

    def _marked_actuals(self, record: Record, item: Item, finished: date | None) -> date | None:
        """The actual finish. P6 puts an A after a start or a finish that has happened."""
        start, finish = (
            self.cells.date(record, field) if record[field].upper().endswith(" A") else None
            for field in ("start", "finish")
        )
        item.started_date = item.started_date or start
        # P6 worked its other dates out around these, whatever the original duration.
        if not self.allowance and finish and finish == item.finish_date:
            item.baseline_done_date = finish
        if not self.allowance and start and item.finish_date and start == item.start_date:
            item.baseline_started_date = start
            item.length = None if item.length is None or item.length.days else item.length
        return finished or finish

    def _own_days(self, record: Record, field: str, item: Item) -> Length | None:
        every_day = self.allowance or (item.length and item.length.elapsed)
        week, unit = 7 if every_day else self.days_per_week, self._unit(field)
        return self.cells.read(
            record, field, lambda text: parse_length(text, days_per_week=week, bare_unit=unit)
        )

    def _percent(self, record: Record, item: Item) -> float | None:
        text, title = record["percent"], self.table.title("percent")
        if not any(letter.isdigit() for letter in text):
            if text.lower() not in NOTHING and squash(text) not in DONE | {"notstarted"}:
                self.notes.ignored(f"“{text}” under {title}, as it is no number", item.key)
            return None
        number = self.cells.read(record, "percent", parse_number)
        if not number or "%" in text:
            return number
        if number == 1 and self.fractions:
            self.notes.assumed(f"“{text}” under {title} is 100%, as none is above 1", item.key)
        elif number <= 1 and not self.fractions:
            self.notes.assumed(f"“{text}” under {title} is {text}%, like the others", item.key)
        return round(number * 100, 6) if self.fractions else number


def _are_fractions(typed: list[str]) -> bool:
    """Whether a column's bare numbers are shares of 1, as Excel stores a percentage."""
    bare = [float(text.replace(",", ".")) for text in typed if BARE_NUMBER.fullmatch(text)]
    signed = any("%" in text for text in typed)
    return all(number <= 1 for number in bare) and (not signed or any(0 < n < 1 for n in bare))


def _is_off_site(text: str) -> bool:
    return parse_flag({"offsite": "yes", "onsite": "no"}.get(squash(text), text))
