"""A row of the playbook editor: what is typed in it, and the task that this means."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from django import forms
from django.http import QueryDict

from openclose_site.desk.fields import DaysField, DurationField
from programmes.formats.spelling import format_duration, format_links, scan_links
from programmes.scheduling.plan import (
    KEY_LENGTH,
    NAME_LENGTH,
    ROLE_LENGTH,
    Link,
    Method,
    Task,
)
from reviews.queries.durations import Overrun

_COMMON: dict[str, forms.Field] = {
    "key": forms.CharField(max_length=KEY_LENGTH, error_messages={"required": "Give it an id."}),
    "name": forms.CharField(max_length=NAME_LENGTH, error_messages={"required": "Give it a name."}),
    "role": forms.CharField(max_length=ROLE_LENGTH, required=False),
    "aliases": forms.CharField(max_length=10_000, required=False),
    "fixed_length": forms.BooleanField(required=False),
    "off_site": forms.BooleanField(required=False),
}
CELLS = {
    Method.NETWORK: _COMMON
    | {
        "duration": DurationField(max_length=40, required=False),
        "links": forms.CharField(max_length=20_000, required=False),
        "shortest": DurationField(max_length=40, required=False),
        "soft_links": forms.CharField(max_length=20_000, required=False),
    },
    Method.ALLOWANCE: _COMMON
    | {"lead_days": DaysField(required=False), "float_days": DaysField(required=False)},
}
COLUMNS = {*CELLS[Method.NETWORK], *CELLS[Method.ALLOWANCE], "was"}
# What a narrow grid shows in place of the schedule's columns.
DETAILS = {"aliases", "shortest", "soft_links"}


@dataclass
class Row:
    """One task as typed. Rows are plain values, as hundreds of bound forms are slow to draw."""

    # Names the row's inputs wherever it is moved to.
    token: str
    # By column. "was" is its id as last saved, which other rows may still use.
    typed: dict[str, str]
    errors: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    finish_day: int | None = None
    float_days: int | None = None
    is_critical: bool = False
    overrun: Overrun | None = None

    @classmethod
    def of(cls, token: str, task: Task) -> "Row":
        typed = {
            "key": task.key,
            "was": task.key,
            "name": task.name,
            "role": task.role,
            "duration": format_duration(task.duration_days, task.elapsed),
            "links": format_links(task.links),
            "shortest": format_duration(task.shortest_days, task.elapsed),
            "soft_links": format_links(map(Link, task.soft_links)),
            "lead_days": "" if task.lead_days is None else str(task.lead_days),
            "float_days": "" if task.float_days is None else str(task.float_days),
            "aliases": _format_aliases(task.aliases),
            "fixed_length": "on" if task.fixed_length else "",
            "off_site": "on" if task.off_site else "",
        }
        return cls(token, typed)


class Finder:
    """The task that a cell names by id, by former id, by row number or by name."""

    def __init__(self, rows: list[Row], keys: list[str]) -> None:
        pairs = [(row, key) for row, key in zip(rows, keys, strict=True) if key]
        self.ids = {row.typed["was"].casefold(): key for row, key in pairs if row.typed["was"]}
        self.ids |= {key.casefold(): key for key in keys if key}
        names = Counter(_folded(row.typed["name"]) for row in rows)
        self.others = {
            name: key for row, key in pairs if names[name := _folded(row.typed["name"])] == 1
        }
        # Where ids are numbers, a number can only be an id.
        if not any(key.isdigit() for key in self.ids):
            self.others |= {str(number): key for number, key in enumerate(keys, 1) if key}

    def by_id(self, text: str) -> str | None:
        return self.ids.get(text.casefold())

    def __call__(self, text: str) -> str | None:
        return self.by_id(text) or self.others.get(_folded(text))


def typed_row(data: QueryDict, token: str) -> Row:
    return Row(token, {column: str(data.get(f"{token}-{column}", "")) for column in COLUMNS})


def cleaned(row: Row, method: Method) -> dict[str, Any]:
    values = {}
    for column, cell in CELLS[method].items():
        try:
            values[column] = cell.clean(row.typed[column])
        except forms.ValidationError as error:
            row.errors[column] = " ".join(error.messages)
    return values


def task_of(row: Row, values: dict[str, Any], finder: Finder) -> Task:
    days, elapsed = values.get("duration", (None, False))
    typed, faults = scan_links(values.get("links", ""), finder)
    if any(link.percent for link in typed):
        faults.append("Give the lag in days, not as a percentage")
    if faults:
        row.errors["links"] = " ".join(f"{fault}." for fault in faults)
    links = (Link(x.predecessor, x.kind, x.lag.whole_days, x.lag.elapsed) for x in typed)
    task = Task(
        key=values.get("key", ""),
        name=" ".join(values.get("name", "").splitlines()),
        role=values.get("role", ""),
        aliases=_parse_aliases(values.get("aliases", "")),
        duration_days=days,
        elapsed=elapsed,
        links=tuple(dict.fromkeys(links)),
        lead_days=values.get("lead_days"),
        float_days=values.get("float_days"),
        fixed_length=values.get("fixed_length", False),
        off_site=values.get("off_site", False),
    )
    return replace(
        task,
        shortest_days=_shortest(row, task, *values.get("shortest", (None, False))),
        soft_links=_soft_links(row, task, values.get("soft_links", ""), finder),
    )


def _shortest(row: Row, task: Task, days: int | None, elapsed: bool) -> int | None:
    if days is None or "duration" in row.errors:
        return None
    duration = format_duration(task.duration_days, task.elapsed)
    if task.fixed_length:
        row.errors["shortest"] = "A fixed-length task cannot be shortened, so clear its shortest."
    elif task.duration_days is None:
        row.errors["shortest"] = "Give it a duration, or clear its shortest."
    elif elapsed != task.elapsed and not row.typed["shortest"].strip().isdigit():
        row.errors["shortest"] = f"Give its shortest in the same days as its duration, {duration}."
    elif days > task.duration_days:
        row.errors["shortest"] = f"Its shortest cannot be more than its duration, {duration}."
    return days


def _soft_links(row: Row, task: Task, text: str, finder: Finder) -> tuple[str, ...]:
    typed, faults = scan_links(text, finder)
    keys = tuple(dict.fromkeys(link.predecessor for link in typed))
    if "links" not in row.errors:
        predecessors = {link.predecessor for link in task.links}
        faults += [
            f"{key} is not one of its predecessors" for key in keys if key not in predecessors
        ]
    if faults:
        row.errors["soft_links"] = " ".join(f"Soft links: {fault}." for fault in faults)
    return keys


def _parse_aliases(text: str) -> tuple[str, ...]:
    """Commas part them, so an alias that holds one goes in quotes."""
    cells = next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return tuple(dict.fromkeys(filter(None, map(str.strip, cells))))


def _format_aliases(aliases: tuple[str, ...]) -> str:
    quoted = io.StringIO()
    csv.writer(quoted, lineterminator="\n").writerows([alias] for alias in aliases)
    return ", ".join(quoted.getvalue().splitlines())


def _folded(text: str) -> str:
    return " ".join(text.split()).casefold()
