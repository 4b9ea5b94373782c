"""Recording progress, and the offers that follow it."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.urls import reverse

from openclose_site.desk.base import AskFirst, ProgrammeActionView, is_id
from openclose_site.desk.effects import effect_of
from programmes.scheduling.amendments import SetOffSite
from programmes.scheduling.words import counted
from reviews import rules
from reviews.actions.changes import ENDED, record_changes, try_changes
from reviews.models import Change, Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.stoppages import held_tasks
from reviews.rules import SITE, Fact, Kind
from reviews.rules.kinds import is_movement
from reviews.rules.phrases import day

STILL_STOPPED = "The site still counts as stopped. If it is working again, record that too."


class RecordsChanges(ProgrammeActionView):
    """For a form that has a `snapshot`, and gives `facts()`."""

    recorded: Sequence[Change] = ()

    def preview(self, form: Any) -> dict[str, Any]:
        trial = try_changes(form.snapshot, form.facts())
        return {"effect": effect_of(form.snapshot, trial), "said": self.said(form)}

    def said(self, form: Any) -> str:
        plan = form.snapshot.current_plan
        return "; ".join(rules.describe(fact, plan) for fact in form.facts())

    def record_entered(self, form: Any) -> None:
        trial = try_changes(form.snapshot, form.facts())
        # The button holds the warning that was shown, so that another one is asked about again.
        if trial.warnings and self.request.POST.get("agreed") != " ".join(trial.warnings):
            raise AskFirst
        self.recorded = record_changes(
            programme=self.programme,
            facts=form.facts(),
            author=self.person,
            source=Source.WEB,
            actor=self.request.user,
        )
        for caveat in filter(None, (change.caveat for change in self.recorded)):
            messages.warning(self.request, caveat)
        held = held_tasks(form.snapshot)
        at_work = {each.task for each in trial.facts if is_movement(each.kind)}
        if trial.state.open_block(SITE) and any(task.key in at_work for task in held):
            messages.warning(self.request, STILL_STOPPED)

    def onward(self, form: Any) -> str:
        address = super().onward(form)
        reference = [self.programme.reference]
        if self.recorded and snapshot_of(self.programme).overdue_before(self.recorded):
            query = {"after": str(self.recorded[0].pk), "next": address}
            address = reverse("done-as-planned", args=reference, query=query)
        if any((each.kind, each.task) == (Kind.BLOCKED, SITE) for each in self.recorded):
            address = reverse("held-tasks", args=reference, query={"next": address})
        return address


class OfferForm(forms.Form):
    def __init__(
        self, data: Any, *, snapshot: Snapshot, label: str, offers: Sequence[tuple[Fact, str, str]]
    ) -> None:
        """Each offer is a fact, the value that stands for it, and its words."""
        super().__init__(data)
        self.snapshot, self.offered = snapshot, {value: fact for fact, value, _ in offers}
        self.fields["chosen"] = forms.MultipleChoiceField(
            label=label,
            choices=[(value, words) for _, value, words in offers],
            widget=forms.CheckboxSelectMultiple,
            required=False,
            error_messages={"invalid_choice": "The list has changed since. Check it again."},
        )

    def facts(self) -> list[Fact]:
        return [
            fact for value, fact in self.offered.items() if value in self.cleaned_data["chosen"]
        ]


class Offer(RecordsChanges):
    """A list of changes, of which those that are ticked are recorded in one step."""

    template_name = "desk/offer.html"
    decline = ""
    when_empty = ""

    def render(self, form: Any, **more: Any) -> Any:
        is_open = form.offered and self.programme.status not in ENDED
        return super().render(form, closed="" if is_open else self.when_empty, **more)

    def act(self, form: OfferForm) -> str:
        if not form.facts():
            return "Nothing was ticked, so nothing more was recorded."
        self.record_entered(form)
        return f"Recorded {counted(len(self.recorded), 'change')}: {self.said(form)}."

    def onward(self, form: OfferForm) -> str:
        return self.back


class DoneAsPlanned(Offer):
    """`after` names a change, and stands for all that were reported with it."""

    title = "Are the tasks before it done?"
    explanation = (
        "Later work suggests that these overdue tasks are finished, but does not prove it. "
        "Untick any that is still open, or that finished on another day."
    )
    button = "Done as planned"
    decline = "Leave them open"
    when_empty = "No task before it is overdue."

    def make_form(self, data: Any) -> OfferForm:
        snapshot = snapshot_of(self.programme)
        ids = [pk for pk in self.request.GET.getlist("after") if is_id(pk)]
        changes = self.programme.changes.filter(status=Change.Status.ACCEPTED)
        later = changes.filter(report_id__in=changes.filter(pk__in=ids).values("report_id"))
        names = {task.key: task.name or task.key for task in snapshot.positions}
        offers = [
            (fact, f"{fact.task}:{fact.date}", f"{names[fact.task]}, on {day(fact.date, fact.on)}")
            for fact in snapshot.overdue_before(later)
            if fact.date
        ]
        form = OfferForm(data, snapshot=snapshot, label="Finished", offers=offers)
        form.initial["chosen"] = list(form.offered)
        return form


class HeldTasks(Offer):
    title = "What the stoppage holds"
    explanation = (
        "Each of these loses a day for each day that the site is stopped. "
        "Tick any that goes on elsewhere, such as a permit or an order."
    )
    button = "Mark as off site"
    decline = "They are all on site"
    when_empty = "No task is held by a stoppage of the site."

    def make_form(self, data: Any) -> OfferForm:
        snapshot = snapshot_of(self.programme)
        offers = [
            (
                Fact(Kind.PLAN_AMENDED, snapshot.on, amendment=SetOffSite(task.key, True)),
                task.key,
                task.name or task.key,
            )
            for task in held_tasks(snapshot)
        ]
        return OfferForm(data, snapshot=snapshot, label="Off site", offers=offers)
