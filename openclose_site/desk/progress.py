"""Recording progress, and the offers that follow it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from openclose_site.desk.base import ProgrammeActionView, is_id
from openclose_site.desk.effects import effect_of
from openclose_site.desk.repeats import repeat_warnings
from programmes.actions.programmes import lock
from programmes.scheduling.amendments import SetOffSite
from programmes.scheduling.words import counted
from reviews import rules
from reviews.actions.changes import ENDED, record_changes, try_changes
from reviews.models import Change, Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.stoppages import held_tasks
from reviews.queries.targets import move_warnings
from reviews.rules import SITE, Fact, Kind, Trial
from reviews.rules.kinds import is_movement
from reviews.rules.phrases import day

STILL_STOPPED = "The site still counts as stopped. If it is working again, record that too."


def warn_of(request: HttpRequest, recorded: Sequence[Change], *, before: Snapshot) -> None:
    """Say whatever did not count as its writer may suppose."""
    for caveat in filter(None, (change.caveat for change in recorded)):
        messages.warning(request, caveat)
    at_work = {change.task for change in recorded if is_movement(Kind(change.kind))}
    held = {task.key for task in held_tasks(before)}
    if at_work & held and snapshot_of(before.programme).state.open_block(SITE):
        messages.warning(request, STILL_STOPPED)


def by_way_of_offers(address: str, recorded: Sequence[Change]) -> str:
    """The way to `address` through each offer that these changes give rise to."""
    if not recorded:
        return address
    snapshot = snapshot_of(recorded[0].programme)
    reference = [snapshot.programme.reference]
    if snapshot.overdue_before(recorded):
        query = {"after": str(recorded[0].pk), "next": address}
        address = reverse("done-as-planned", args=reference, query=query)
    stops_site = any((each.kind, each.task) == (Kind.BLOCKED, SITE) for each in recorded)
    if stops_site and held_tasks(snapshot):
        address = reverse("held-tasks", args=reference, query={"next": address})
    return address


class RecordsChanges(ProgrammeActionView):
    """For a form that has a `snapshot`, and gives `facts()`."""

    recorded: Sequence[Change] = ()

    @transaction.atomic
    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        """The second click of two waits at the lock, and then finds what the first recorded."""
        self.programme = lock(self.programme)
        return super().post(request, **kwargs)

    def preview(self, form: Any) -> dict[str, Any]:
        trial = try_changes(form.snapshot, form.facts())
        effect = replace(effect_of(form.snapshot, trial), warnings=self.warnings(form, trial))
        return {"effect": effect, "said": self.said(form)}

    def warnings(self, form: Any, trial: Trial) -> list[str]:
        return [
            *repeat_warnings(form.snapshot, trial.facts, self.person),
            *(each for fact in trial.facts for each in move_warnings(form.snapshot, fact)),
            *trial.warnings,
        ]

    def said(self, form: Any) -> str:
        plan = form.snapshot.current_plan
        return "; ".join(rules.describe(fact, plan) for fact in form.facts())

    def record_entered(self, form: Any, remark: str = "") -> None:
        self.ask_about(self.warnings(form, try_changes(form.snapshot, form.facts())))
        self.recorded = record_changes(
            programme=self.programme,
            facts=form.facts(),
            author=self.person,
            source=Source.WEB,
            remark=remark,
            actor=self.request.user,
        )
        warn_of(self.request, self.recorded, before=form.snapshot)

    def onward(self, form: Any) -> str:
        return by_way_of_offers(super().onward(form), self.recorded)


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
