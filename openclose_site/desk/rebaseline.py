"""Re-baselining: today's forecast, with a person's edits, as the new plan."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms
from django.db import transaction
from django.utils import timezone

from openclose_site.desk.base import ProgrammeActionView
from openclose_site.desk.effects import rehearse
from openclose_site.desk.fields import DayField, DaysField, ReasonField
from openclose_site.desk.playbook_forms import MAX_ROWS
from openclose_site.desk.repeats import RECENT
from programmes.actions.programmes import lock
from programmes.models import Baseline
from programmes.refusals import Refused
from programmes.scheduling.amend import amended
from programmes.scheduling.amendments import Amendment, SetDate, SetDuration, SetFloat
from programmes.scheduling.check import check_plan
from programmes.scheduling.plan import Method, Plan, Task
from reviews import rules
from reviews.actions.baselines import next_baseline_plan, rebaseline
from reviews.actions.changes import refuse_if_ended
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.targets import why_it_moved
from reviews.rules.objections import amendment_objection
from reviews.rules.phrases import listed
from reviews.rules.targets import past_warnings


class RebaselineForm(forms.Form):
    """A task's fields start empty, so that news arriving meanwhile is never typed over."""

    baseline = forms.IntegerField(widget=forms.HiddenInput, required=False)
    target_date = DayField(label="New target date", required=False)
    reason = ReasonField(label="Why")

    def __init__(self, data: Any, *, snapshot: Snapshot, reason: str) -> None:
        self.snapshot, self.forecast = snapshot, next_baseline_plan(snapshot)
        self.is_network = self.forecast.method is Method.NETWORK
        initial = {"baseline": snapshot.baseline.number, "target_date": self.forecast.target_date}
        super().__init__(data, initial=initial | {"reason": reason})
        self.open_tasks = [task for task in self.forecast.tasks if not task.done_date]
        self.editable = self.open_tasks if len(self.open_tasks) <= MAX_ROWS else []
        self.edits: list[Amendment] = []
        for task in self.editable:
            self.fields[f"days:{task.key}"] = DaysField(min_value=0, required=False)
            self.fields[f"date:{task.key}"] = DayField(required=False)

    def clean(self) -> None:
        for task in self.editable:
            for name, edit in self._edits_of(task):
                if reason := amendment_objection(self.forecast, edit):
                    self.add_error(name, reason)
                else:
                    self.edits.append(edit)

    def plan(self) -> Plan:
        """The baseline as it would be, with what has been typed if that is usable."""
        if not self.is_valid():
            return self.forecast
        target_date = self.cleaned_data["target_date"]
        return amended(next_baseline_plan(self.snapshot, target_date=target_date), self.edits)

    def rows(self, plan: Plan) -> Iterator[dict[str, Any]]:
        was = {position.key: position for position in self.snapshot.positions}
        on = self.snapshot.on
        kept = rules.carried_over(self.snapshot.state, plan, on)
        opening = replace(kept, done=rules.opening_state(plan, manager="").done)
        fresh = rules.positions(plan, rules.as_of(opening, on))
        editable = {task.key for task in self.editable}
        for task, position in zip(plan.tasks, fresh, strict=True):
            if task.key in editable:
                inputs = [self[f"days:{task.key}"], self[f"date:{task.key}"]]
                yield {"task": task, "was": was[task.key], "now": position, "inputs": inputs}

    def _edits_of(self, task: Task) -> Iterator[tuple[str, Amendment]]:
        key = task.key
        if (days := self.cleaned_data.get(f"days:{key}")) is not None:
            yield f"days:{key}", SetDuration(key, days) if self.is_network else SetFloat(key, days)
        if day := self.cleaned_data.get(f"date:{key}"):
            if self.is_network:
                yield f"date:{key}", SetDate(key, "not_before_date", day)
            else:
                yield f"date:{key}", SetDate(key, "baseline_finish_date", day)


class Rebaseline(ProgrammeActionView):
    template_name = "desk/rebaseline.html"
    title = "Re-baseline"
    button = "Re-baseline"

    def load(self) -> None:
        super().load()
        self.snapshot, self.closed = snapshot_of(self.programme), ""
        try:
            refuse_if_ended(self.programme)
            next_baseline_plan(self.snapshot)
        except Refused as refusal:
            self.closed = str(refusal)

    def make_form(self, data: Any) -> forms.Form:
        if self.closed:
            return forms.Form()  # Unbound, and so never valid.
        reason = self.request.GET.get("reason") or why_it_moved(self.snapshot.baseline)
        return RebaselineForm(data, snapshot=self.snapshot, reason=reason)

    def render(self, form: Any, **more: Any) -> Any:
        if self.closed:
            return super().render(form, closed=self.closed)
        plan = form.plan()
        return super().render(form, rows=list(form.rows(plan)), problems=check_plan(plan), **more)

    def preview(self, form: RebaselineForm) -> dict[str, Any]:
        effect = rehearse(self.programme, lambda: self._save(form))
        return {"effect": replace(effect, warnings=self._warnings(form))}

    def act(self, form: RebaselineForm) -> str:
        self.ask_about(self._warnings(form))
        return self._save(form)

    def _warnings(self, form: RebaselineForm) -> list[str]:
        today, current = self.snapshot.on, self.snapshot.baseline
        warnings = past_warnings(form.plan().target_date, today)
        if late := [
            task.name or task.key
            for task in form.editable
            if not form.is_network and (form.cleaned_data[f"date:{task.key}"] or today) < today
        ]:
            warnings.append(f"The finish that you gave for {listed(late)} has already passed.")
        # After Back, the browser fills a fresh page with the words that were sent.
        if self._is_repeat(form, current) and current.created_at > timezone.now() - RECENT:
            warnings.append(f"You have already made baseline {current.number} for this reason.")
        return warnings

    def _is_repeat(self, form: RebaselineForm, current: Baseline) -> bool:
        return (current.author, current.reason) == (self.person, form.cleaned_data["reason"])

    @transaction.atomic
    def _save(self, form: RebaselineForm) -> str:
        values = form.cleaned_data
        current = lock(self.programme).baselines.get(is_current=True)
        if values["baseline"] not in (None, current.number):
            raise Refused(
                f"{current.author or 'Someone'} re-baselined it after you opened this page. "
                "Open the page afresh if it needs another baseline."
            )
        baseline = rebaseline(
            programme=self.programme,
            author=self.person,
            reason=values["reason"],
            target_date=values["target_date"],
            edits=form.edits,
            actor=self.request.user,
        )
        return f"Baseline {baseline.number} is now in force. Days spent are back to zero."
