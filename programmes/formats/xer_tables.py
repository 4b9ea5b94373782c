"""The tables of an XER file, refused as soon as one passes a limit."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction

from programmes.formats.dates import parse_moment
from programmes.formats.limits import (
    MAX_CALENDARS,
    MAX_COLUMNS,
    MAX_LINES,
    MAX_LINKS,
    MAX_PROJECTS,
    MAX_ROWS,
    MAX_TASKS,
    check_count,
)
from programmes.formats.text import FormatError

# The tables that are read, how many rows each may have, and what to call those.
TABLES = {
    "PROJECT": (MAX_PROJECTS, "projects"),
    "SCHEDOPTIONS": (MAX_PROJECTS, "projects"),
    "CALENDAR": (MAX_CALENDARS, "calendars"),
    "TASK": (MAX_TASKS, "tasks"),
    "TASKPRED": (MAX_LINKS, "links"),
    "RSRC": (MAX_ROWS, "resources"),
    "TASKRSRC": (MAX_LINKS, "assignments"),
}
RECORD_BREAK = re.compile(r"\n(?= *%[TFRE]\b)")
NUMBER = re.compile(r"-?\d{0,9}[.,]?\d{1,30}")


@dataclass(frozen=True, slots=True)
class Line:
    """A row. A value that cannot be read is added to `problems`, which a file's rows share."""

    number: int
    values: dict[str, str]
    problems: list[str] = field(default_factory=list)

    def __getitem__(self, column: str) -> str:
        return self.values.get(column, "").strip()

    def amount(self, column: str) -> Fraction:
        if NUMBER.fullmatch(self[column]):
            return Fraction(self[column].replace(",", "."))
        if self[column]:
            self.fault(column, "is not a number")
        return Fraction(0)

    def moment(self, column: str) -> datetime | None:
        try:
            return parse_moment(self[column]) if self[column] else None
        except ValueError:
            self.fault(column, "is not a date and time")
            return None

    def fault(self, column: str, cause: str) -> None:
        self.problems.append(f"Line {self.number}, column {column}: “{self[column]}” {cause}.")


Tables = defaultdict[str, list[Line]]


def read_tables(text: str, problems: list[str]) -> Tables:
    check_count(text.count("\n"), MAX_LINES, "lines")
    tables: Tables = defaultdict(list)
    name = ""
    columns: list[str] = []
    lines = _records(text)
    for number, line in lines:
        mark, *values = line.split("\t", MAX_COLUMNS + 1)
        match mark.strip():
            case "%T" if values:
                name, columns = values[0].strip(), []
            case "%F":
                check_count(len(values), MAX_COLUMNS, "columns")
                columns = [value.strip() for value in values]
            case "%R" if name in TABLES:
                filled = {column: x for column, x in zip(columns, values, strict=False) if x}
                tables[name].append(Line(number, filled, problems))
                check_count(len(tables[name]), *TABLES[name])
                if "".join(values[len(columns) :]).strip():
                    problems.append(f"Line {number}: there are more values than columns.")
            case "%E":
                if any(rest.startswith("%R") for _, rest in lines):
                    raise FormatError(f"Line {number} ends the XER file, but more rows follow it.")
                return tables
    raise FormatError("The XER file is cut short: it does not end with %E. Export it again.")


def _records(text: str) -> Iterator[tuple[int, str]]:
    """Each with its line number. A value in a row may hold line breaks."""
    number = 1
    for record in RECORD_BREAK.split(text):
        is_row = record.lstrip().startswith("%R")
        yield number, record.replace("\n", " ") if is_row else record.partition("\n")[0]
        number += record.count("\n") + 1


def grouped(lines: list[Line], column: str) -> Tables:
    groups = defaultdict(list)
    for line in lines:
        groups[line[column]].append(line)
    return groups
