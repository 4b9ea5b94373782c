"""What a row of a plan sheet says has happened."""

import re
from datetime import date

from programmes.formats.cells import NO, YES, Cells, parse_number
from programmes.formats.dates import is_no_date, parse_date, readings
from programmes.formats.outline import Item
from programmes.formats.spelling import NOTHING
from programmes.formats.statuses import Status, status_of
from programmes.formats.tables import Record

BARE_NUMBER = re.compile(r"\d*[.,]?\d+")
# P6 puts an A after a start or a finish that has happened.
ACTUAL_MARK = re.compile(r"(?:\d ?|M )A\s?\*?$", re.IGNORECASE)
WORDED = ("status", "done", "blocked")
UNFINISHED = {Status.OPEN, Status.UNDER_WAY, Status.STOPPED}
RAG = {"g": Status.OPEN} | dict.fromkeys("ray", Status.AT_RISK)


class ProgressReader:
    def __init__(self, cells: Cells, *, allowance: bool) -> None:
        self.cells, self.table, self.notes = cells, cells.table, cells.notes
        self.allowance = allowance
        self.fractions = _are_fractions([record["percent"] for record in self.table.records])
        self.worded = [field for field in self.table.columns if field.partition(" ")[0] in WORDED]
        # Beside G or R, a Y is yellow and not yes.
        self.lights = {
            field
            for field in self.worded
            if any(record[field].lower() in ("g", "r") for record in self.table.records)
        }

    def read(self, record: Record, item: Item) -> None:
        said = self._statuses(record, item)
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
        item.percent = self._percent(record, item)
        item.done = bool(finished or item.percent == 100 or Status.DONE in said)
        item.under_way = Status.UNDER_WAY in said or record["started"].lower() in YES
        if item.length is None and item.finish_date and not self.allowance:
            item.start_date = item.start_date or item.started_date
        item.stopped = Status.STOPPED in said
        item.at_risk = Status.AT_RISK in said
        if Status.CANCELLED in said:
            fate = "count as done" if item.done else "still count"
            self.notes.ignored(f"The status “{said[Status.CANCELLED]}”, so these {fate}", item.key)
        elif item.done and Status.DONE not in said and said.keys() & UNFINISHED:
            text = "With an actual finish or 100%, these are done, whatever their status"
            self.notes.assumed(text, item.key)

    def _statuses(self, record: Record, item: Item) -> dict[Status, str]:
        """What the row says in words or with a tick, and how. Words we do not know are noted."""
        said, unknown = {}, []
        for field in (*self.worded, "percent"):
            text = record[field]
            if status := self._status(field, text):
                said[status] = text
            elif field != "percent" and text.lower() not in NOTHING | NO and not is_no_date(text):
                unknown += [] if field == "done" and readings(text) else [field]
        for field in unknown:
            text = f"“{record[field]}” under {self.table.title(field)}"
            if field.startswith("blocked"):
                self.notes.ignored(f"{text}, as it is not known to mean stopped", item.key)
            elif not (Status.DONE in said or record["actual_finish"]):
                self.notes.ignored(f"{text}, as it is not known to mean done", item.key)
        return said

    def _status(self, field: str, text: str) -> Status | None:
        lower = text.lower()
        if field in self.lights and lower in RAG:
            return RAG[lower]
        if field.startswith("blocked") and lower in YES:
            return Status.STOPPED
        # A digit is a tick only in a column for ticks.
        if lower in YES and (field == "done" or not text.isdigit()):
            return Status.DONE
        return status_of(text)

    def _date_among_words(self, record: Record, field: str) -> date | None:
        """From a column that may as well hold yes and no."""
        text = record[field]
        is_date = readings(text) and not is_no_date(text)
        return parse_date(text, day_first=self.cells.dates.day_first) if is_date else None

    def _marked_actuals(self, record: Record, item: Item, finished: date | None) -> date | None:
        """The actual finish."""
        start, finish = (
            self.cells.date(record, field) if ACTUAL_MARK.search(record[field]) else None
            for field in ("start", "finish")
        )
        item.started_date = item.started_date or start
        # A start milestone has no finish to mark.
        if start and not item.finish_date and item.length and not item.length.days:
            finish = item.finish_date = start
        # P6 worked its other dates out around these, whatever the original duration.
        if not self.allowance and finish and finish == item.finish_date:
            item.baseline_done_date = finish
        if not self.allowance and start and item.finish_date and start == item.start_date:
            item.baseline_started_date = start
            item.length = None if item.length is None or item.length.days else item.length
        return finished or finish

    def _percent(self, record: Record, item: Item) -> float | None:
        text, title = record["percent"], self.table.title("percent")
        if not any(letter.isdigit() for letter in text):
            if text.lower() not in NOTHING | YES | NO and not status_of(text):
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
