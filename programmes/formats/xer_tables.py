"""The tables of an XER file, refused as soon as one passes a limit."""

import re
from collections import defaultdict
from dataclasses import dataclass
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
NUMBER = re.compile(r"-?\d{0,9}[.,]?\d{1,30}")


@dataclass(frozen=True, slots=True)
class Line:
    """A row. A value that cannot be read is added to `problems`, which a file's rows share."""

    number: int
    columns: dict[str, int]
    values: list[str]
    problems: list[str]

    def __getitem__(self, column: str) -> str:
        at = self.columns.get(column, len(self.values))
        return self.values[at].strip() if at < len(self.values) else ""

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
    columns: dict[str, int] = {}
    width = 0
    lines = enumerate(text.split("\n"), start=1)
    for number, line in lines:
        mark, *values = line.split("\t", MAX_COLUMNS + 1)
        match mark.strip():
            case "%T" if values:
                name, columns, width = values[0].strip(), {}, 0
            case "%F":
                check_count(len(values), MAX_COLUMNS, "columns")
                columns = {value.strip(): at for at, value in enumerate(values)}
                width = len(values)
            case "%R" if name in TABLES:
                tables[name].append(Line(number, columns, values, problems))
                check_count(len(tables[name]), *TABLES[name])
                if "".join(values[width:]).strip():
                    problems.append(f"Line {number}: there are more values than columns.")
            case "%E":
                if any(rest.startswith("%R") for _, rest in lines):
                    raise FormatError(f"Line {number} ends the XER file, but more rows follow it.")
                return tables
            case _ if name in TABLES and line.strip():
                raise FormatError(
                    f"Line {number} is not a row of the XER file. A name or a note may hold a line "
                    "break: take it out in P6, and export again."
                )
    raise FormatError("The XER file is cut short: it does not end with %E. Export it again.")


def grouped(lines: list[Line], column: str) -> Tables:
    groups = defaultdict(list)
    for line in lines:
        groups[line[column]].append(line)
    return groups
