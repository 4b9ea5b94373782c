"""The playbook editor's form: settings, and a row for each task as in a spreadsheet."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from django import forms
from django.http import QueryDict

from openclose_site.desk.change_kinds import parse_chain
from openclose_site.desk.fields import DaysField, DurationField
from programmes.formats.spelling import format_duration, format_links, scan_links
from programmes.models import Playbook
from programmes.scheduling.check import Problem, check_plan
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import (
    KEY_LENGTH,
    NAME_LENGTH,
    ROLE_LENGTH,
    Link,
    Method,
    Plan,
    Task,
)

# DATA_UPLOAD_MAX_NUMBER_FIELDS allows for this many.
MAX_ROWS = 1000
# A playbook has no dates, so it is tried out from a Monday, on a week of five days.
TRIAL_START = date(2024, 1, 1)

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
    },
    Method.ALLOWANCE: _COMMON
    | {"lead_days": DaysField(required=False), "float_days": DaysField(required=False)},
}
COLUMNS = {*CELLS[Method.NETWORK], *CELLS[Method.ALLOWANCE], "was"}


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

    @classmethod
    def of(cls, token: str, task: Task) -> "Row":
        typed = {
            "key": task.key,
            "was": task.key,
            "name": task.name,
            "role": task.role,
            "duration": format_duration(task.duration_days, task.elapsed),
            "links": format_links(task.links),
            "lead_days": "" if task.lead_days is None else str(task.lead_days),
            "float_days": "" if task.float_days is None else str(task.float_days),
            "aliases": _format_aliases(task.aliases),
            "fixed_length": "on" if task.fixed_length else "",
            "off_site": "on" if task.off_site else "",
        }
        return cls(token, typed)


class PlaybookForm(forms.ModelForm):
    opened_revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0)
    chain_text = forms.CharField(
        label="Dependency chain",
        required=False,
        max_length=20_000,
        help_text="Ids, upstream first, as in LEASE -> UTIL. It settles ties.",
    )

    class Meta:
        model = Playbook
        fields = [
            "name",
            "kind",
            "method",
            "end_key",
            "description",
            "follow_up_days",
            "deadline_warning_days",
            "same_day_notice",
        ]
        widgets = {"description": forms.Textarea(attrs={"rows": 2})}
        help_texts = {"method": "Saving keeps only the columns of this method."}

    def __init__(self, data: QueryDict | None, *, playbook: Playbook, plan: Plan) -> None:
        initial = {
            "opened_revision": playbook.revision,
            "chain_text": " -> ".join(plan.chain or ()),
        }
        super().__init__(data, instance=playbook, initial=initial)
        self.plan = plan
        self.problems: list[Problem] = []
        self.length_days: int | None = None
        self.critical_path: tuple[str, ...] = ()
        if data is None:
            self.rows = [Row.of(f"r{at}", task) for at, task in enumerate(plan.tasks)]
            if plan.tasks:
                self._check()
        else:
            rows = (_typed_row(data, token) for token in dict.fromkeys(data.getlist("row")))
            self.rows = [row for row in rows if any(map(str.strip, row.typed.values()))]

    def faulty_rows(self) -> list[tuple[int, Row]]:
        return [(number, row) for number, row in enumerate(self.rows, 1) if row.errors]

    def has_faulty_settings(self) -> bool:
        return any(field.errors for field in self)

    def clean(self) -> None:
        super().clean()
        if len(self.rows) > MAX_ROWS:
            raise forms.ValidationError(f"The editor takes at most {MAX_ROWS:,} tasks.")
        if "method" not in self.cleaned_data:
            return
        self.plan = self._typed_plan(Method(self.cleaned_data["method"]))
        self._check()
        if self.faulty_rows() or any(problem.blocking for problem in self.problems):
            raise forms.ValidationError("Nothing is saved until the errors below are mended.")
        # Links typed as row numbers or names become ids, which survive a reordering.
        if self.plan.method is Method.NETWORK:
            for row, task in zip(self.rows, self.plan.tasks, strict=True):
                row.typed["links"] = format_links(task.links)

    def _typed_plan(self, method: Method) -> Plan:
        values = [_cleaned(row, method) for row in self.rows]
        keys = [each.get("key", "") for each in values]
        counts = Counter(key.casefold() for key in keys)
        for row, key in zip(self.rows, keys, strict=True):
            if key and counts[key.casefold()] > 1:
                row.errors["key"] = f"Another row has the id {key}."
        finder = _Finder(self.rows, keys)
        tasks = tuple(_task(row, each, finder) for row, each in zip(self.rows, values, strict=True))
        if method is Method.NETWORK:
            end = self.cleaned_data.get("end_key", "")
            if end and finder.by_id(end) is None:
                self.add_error("end_key", f"No row has the id {end}.")
            return Plan(tasks, end_key=finder.by_id(end) or "")
        named = parse_chain(self.cleaned_data.get("chain_text", ""), keys)
        chain = tuple(finder.by_id(name) or name for name in named)
        # An empty box says nothing new about a chain that is not on file.
        return Plan(tasks, method, chain=None if self.plan.chain is None and not chain else chain)

    def _check(self) -> None:
        """Put each of the plan check's findings, and each task's float, on its row."""
        if any("key" in row.errors for row in self.rows):
            return
        rows = {task.key: row for task, row in zip(self.plan.tasks, self.rows, strict=True)}
        half_read = bool(self.faulty_rows())
        for problem in check_plan(self.plan):
            if half_read and not problem.blocking:
                continue  # It may only be an echo of a cell that could not be read.
            self.problems.append(problem)
            if (row := rows.get(problem.task)) and problem.blocking:
                row.errors.setdefault("links", problem.message)
            elif row:
                row.warnings.append(problem.message)
        if self.plan.method is Method.NETWORK and not self.faulty_rows():
            self._time(rows)

    def _time(self, rows: dict[str, Row]) -> None:
        try:
            trial = schedule(replace(self.plan, start_date=TRIAL_START))
        except ValueError as error:
            if not self.problems:
                self.problems.append(Problem("", str(error), False))
            return

        def day_number(day: date) -> int:
            return self.plan.calendar.working_days_between(TRIAL_START, day) + 1

        self.length_days, self.critical_path = day_number(trial.finish_date), trial.critical_path
        for key, timing in trial.tasks.items():
            rows[key].finish_day = day_number(timing.finish_date)
            rows[key].float_days = timing.total_float_days
        for key in trial.critical_path:
            rows[key].is_critical = True


class _Finder:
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


def _typed_row(data: QueryDict, token: str) -> Row:
    return Row(token, {column: str(data.get(f"{token}-{column}", "")) for column in COLUMNS})


def _cleaned(row: Row, method: Method) -> dict[str, Any]:
    values = {}
    for column, cell in CELLS[method].items():
        try:
            values[column] = cell.clean(row.typed[column])
        except forms.ValidationError as error:
            row.errors[column] = " ".join(error.messages)
    return values


def _task(row: Row, values: dict[str, Any], finder: _Finder) -> Task:
    days, elapsed = values.get("duration", (None, False))
    typed, faults = scan_links(values.get("links", ""), finder)
    if any(link.percent for link in typed):
        faults.append("Give the lag in days, not as a percentage")
    if faults:
        row.errors["links"] = " ".join(f"{fault}." for fault in faults)
    links = (Link(x.predecessor, x.kind, x.lag.whole_days, x.lag.elapsed) for x in typed)
    return Task(
        key=values.get("key", ""),
        name=values.get("name", ""),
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
