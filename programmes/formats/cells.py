"""A table's cells as typed values, with every fault kept so that all are reported at once."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from typing import TypeVar

from programmes.formats.dates import DateColumns, is_blank
from programmes.formats.imported import Notes
from programmes.formats.languages import merged
from programmes.formats.tables import Record, Table

T = TypeVar("T")

YES, NO = (frozenset(map(str.lower, merged("words")[answer])) for answer in ("yes", "no"))


class Cells:
    """A cell that is empty, undecided or faulty reads as `None`."""

    def __init__(self, table: Table, dates: Iterable[str], *, day_first: bool, notes: Notes):
        self.table, self.notes = table, notes
        self.dates = DateColumns(table, dates, day_first=day_first, notes=notes)
        self._faults: list[tuple[int, str]] = []

    @property
    def problems(self) -> list[str]:
        return [text for _, text in sorted(dict.fromkeys(self._faults), key=lambda f: f[0])]

    def fault(self, record: Record, field: str, cause: str) -> None:
        self._faults.append((record.row.number, f"{self.table.place(record, field)}: {cause}."))

    def read(self, record: Record, field: str, parse: Callable[[str], T]) -> T | None:
        if field not in record.columns or is_blank(record, field, self.table, self.notes):
            return None
        try:
            return parse(record[field])
        except ValueError as error:
            formula = record[field].startswith("=")
            unsaved = "the formula has no saved value; open the file in Excel and save it"
            self.fault(record, field, unsaved if formula else str(error))
            return None

    def date(self, record: Record, field: str) -> date | None:
        return self.read(record, field, lambda _: self.dates.read(record, field))

    def flag(self, record: Record, field: str) -> bool | None:
        return self.read(record, field, parse_flag)


def parse_flag(text: str) -> bool:
    if text.lower() not in YES | NO:
        raise ValueError(f"“{text}” is neither yes nor no")
    return text.lower() in YES


def parse_number(text: str) -> float:
    if not (number := re.fullmatch(r"(\d{1,9}(?:[.,]\d+)?|[.,]\d+) ?%?", text)):
        raise ValueError(f"“{text}” is not a number")
    return float(number[1].replace(",", "."))
