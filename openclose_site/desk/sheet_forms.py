"""The update sheet's form: a row for the site, and one for each task that is due or under way."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.http import QueryDict

from openclose_site.desk.change_forms import KindForm
from openclose_site.desk.change_kinds import KINDS, facts_of
from programmes.scheduling.plan import Method
from reviews.queries.snapshots import Snapshot
from reviews.queries.updates import DueTask, due_tasks, put_in_doubt
from reviews.rules import SITE, Fact, Kind, TaskPosition
from reviews.rules.kinds import About
from reviews.rules.phrases import day

AS_PLANNED = "as_planned"
MAX_ROWS = 200


class RowForm(KindForm):
    """The news of one task, or of the site."""

    def __init__(
        self,
        data: QueryDict | None,
        snapshot: Snapshot,
        position: TaskPosition | None = None,
        due: DueTask | None = None,
    ) -> None:
        self.snapshot, self.position, self.due = snapshot, position, due
        self.key = position.key if position else SITE
        self.name = (position.name or position.key) if position else "The whole site"
        super().__init__(data, prefix=f"row:{self.key}")
        outcome = snapshot.outcome
        self.block = next((each for each in outcome.blocks if each.task == self.key), None)
        self.risk = next((each for each in outcome.risks if each.task == self.key), None)
        self.last_days = snapshot.last_days.get(self.key)
        # What was chosen stays on offer, so that a sheet which is held loses none of it.
        self.chosen = self["kind"].data or ""
        self.kinds = {
            name: kind
            for name, kind in KINDS.items()
            if kind.about == About.TASK and (name == self.chosen or self._offers(Kind(name)))
        }
        choices = [(name, kind.label) for name, kind in self.kinds.items()]
        if (due and not due.is_stopped) or self.chosen == AS_PLANNED:
            choices.insert(0, (AS_PLANNED, self._as_planned_label()))
        self.set_choices("kind", [("", "No news"), *choices])
        self.fields["kind"].required = False
        is_working = position is None or position.in_working_days
        self.fields["days"].label = "Working days" if is_working else "Calendar days"

    @property
    def as_planned(self) -> Fact | None:
        return self.due.as_planned if self.due else None

    def facts(self) -> list[Fact]:
        if self.chosen == AS_PLANNED:
            return [self.as_planned] if self.as_planned else []
        values = self.cleaned_data | {"task": self.key}
        plan, on = self.snapshot.current_plan, self.snapshot.on
        return facts_of(self.chosen, values, plan, on) if self.chosen else []

    def _offers(self, kind: Kind) -> bool:
        task = self.position
        if kind in (Kind.BLOCKED, Kind.UNBLOCKED):
            return (kind == Kind.UNBLOCKED) == bool(self.block)
        if task is None:
            return KINDS[kind].whole_site and not self.block
        if kind in (Kind.RISK, Kind.RISK_CLOSED):
            return (kind == Kind.RISK_CLOSED) == bool(self.risk)
        if kind in (Kind.STARTED, Kind.WILL_START):
            return self.snapshot.current_plan.method is Method.NETWORK and not task.started_date
        return True

    def _as_planned_label(self) -> str:
        if (fact := self.as_planned) and fact.date:
            return f"As planned: {fact.kind.value} on {day(fact.date, fact.on)}"
        return "As planned: nothing to record"


class SheetForm(forms.Form):
    # What the sheet was drawn from. Its day is part of it, since "as planned" moves with the day.
    version = forms.CharField(widget=forms.HiddenInput)
    last_change = forms.IntegerField(widget=forms.HiddenInput, min_value=0, max_value=2**62)

    def __init__(self, data: QueryDict | None, *, snapshot: Snapshot, version: str) -> None:
        self.snapshot, self.due = snapshot, due_tasks(snapshot)
        self.unlisted_count = len(self.due[MAX_ROWS:])
        del self.due[MAX_ROWS:]
        self.is_stale = data is not None and data.get("version") != version
        self.needs_checking = False
        if data is not None and "all_as_planned" in data:
            data = self._with_the_rest_as_planned(data)
        latest = snapshot.programme.changes.order_by("pk").last()
        self.drawn_from = {"version": version, "last_change": latest.pk if latest else 0}
        super().__init__(data)
        self.site = RowForm(data, snapshot)
        self.tasks = [RowForm(data, snapshot, each.position, each) for each in self.due]
        listed = {row.key for row in self.tasks}
        self.tasks += [
            RowForm(data, snapshot, task)
            for task in snapshot.positions
            if task.key not in listed and _has_news(data, task.key)
        ]

    @property
    def rows(self) -> list[RowForm]:
        return [self.site, *self.tasks]

    @property
    def has_news(self) -> bool:
        return any(_has_news(self.data, row.key) for row in self.rows)

    def as_planned(self) -> Iterator[Fact]:
        return (each.as_planned for each in self.due if each.as_planned)

    def stopped_count(self) -> int:
        return sum(each.is_stopped for each in self.due)

    def facts(self) -> list[Fact]:
        return [fact for row in self.rows for fact in row.facts()]

    def clean(self) -> None:
        if self.is_stale:
            raise forms.ValidationError(
                "The programme or the day has changed since you opened this sheet, so nothing "
                "was saved. What you entered is kept: check it against the rows, and save again."
            )
        if not self.faulty_rows():
            rows = {row.key: row for row in self.rows}
            for fact, cause in self.snapshot.trial().objections(self.facts()):
                rows[fact.task].add_error(None, cause)
        if self.faulty_rows():
            raise forms.ValidationError("Nothing is saved until these rows are mended:")

    def faulty_rows(self) -> list[RowForm]:
        return [row for row in self.rows if row.errors]

    def _with_the_rest_as_planned(self, data: QueryDict) -> QueryDict:
        """Beside other news, it only fills in the rows, to be checked before they are saved."""
        plan, data = self.snapshot.current_plan, data.copy()
        news = [key for key in (SITE, *(task.key for task in plan.tasks)) if _has_news(data, key)]
        self.needs_checking, doubted = bool(news), put_in_doubt(plan, news)
        for each in self.due:
            if not each.is_stopped and each.position.key not in doubted:
                data[f"row:{each.position.key}-kind"] = AS_PLANNED
        return data


def _has_news(data: Any, key: str) -> bool:
    return data is not None and data.get(f"row:{key}-kind", "") not in ("", AS_PLANNED)
