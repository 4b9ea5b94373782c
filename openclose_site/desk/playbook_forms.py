"""The playbook editor's form: settings, and a row for each task as in a spreadsheet."""

from collections import Counter
from dataclasses import replace
from datetime import date

from django import forms
from django.http import QueryDict

from openclose_site.desk import playbook_rows
from openclose_site.desk.change_kinds import parse_chain
from openclose_site.desk.playbook_rows import Finder, Row, cleaned, task_of, typed_row
from programmes.formats.spelling import format_links
from programmes.models import Playbook
from programmes.scheduling.check import Problem, check_plan
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import (
    Link,
    Method,
    Plan,
)

# DATA_UPLOAD_MAX_NUMBER_FIELDS allows for this many.
MAX_ROWS = 1000
# A playbook has no dates, so it is tried out from a Monday, on a week of five days.
TRIAL_START = date(2024, 1, 1)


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
            rows = (typed_row(data, token) for token in dict.fromkeys(data.getlist("row")))
            self.rows = [row for row in rows if any(map(str.strip, row.typed.values()))]

    def faulty_rows(self) -> list[tuple[int, Row]]:
        return [(number, row) for number, row in enumerate(self.rows, 1) if row.errors]

    def has_faulty_settings(self) -> bool:
        return any(field.errors for field in self)

    def has_faulty_details(self) -> bool:
        return any(playbook_rows.DETAILS & row.errors.keys() for row in self.rows)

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
                row.typed["soft_links"] = format_links(map(Link, task.soft_links))

    def _typed_plan(self, method: Method) -> Plan:
        values = [cleaned(row, method) for row in self.rows]
        keys = [each.get("key", "") for each in values]
        counts = Counter(key.casefold() for key in keys)
        for row, key in zip(self.rows, keys, strict=True):
            if key and counts[key.casefold()] > 1:
                row.errors["key"] = f"Another row has the id {key}."
        finder = Finder(self.rows, keys)
        tasks = tuple(
            task_of(row, each, finder) for row, each in zip(self.rows, values, strict=True)
        )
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


# Released names.
CELLS, COLUMNS = playbook_rows.CELLS, playbook_rows.COLUMNS
