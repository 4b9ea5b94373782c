"""News of one task, or of the whole site."""

from typing import ClassVar

from django import forms

from openclose_site.personal.forms.base import GONE, Day, Id, PersonalForm, Receipt, Words
from openclose_site.personal.scope import Scope
from openclose_site.personal.waiting import standing
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.changes import try_changes
from reviews.actions.notes import post_facts
from reviews.messaging.freshness import block_on
from reviews.messaging.owned_tasks import OwnedTask
from reviews.models import Source
from reviews.queries.snapshots import Snapshot
from reviews.rules import REASONS, SITE, Fact, Kind
from reviews.rules.objections import task_objection


class Report(PersonalForm):
    kind: ClassVar[Kind]

    programme = Id()

    def subject(self, snapshot: Snapshot) -> str:
        return SITE

    def save(self) -> Receipt:
        given = self.cleaned_data
        snapshot = self.workplace(given["programme"])
        fact = Fact(
            self.kind,
            snapshot.on,
            self.subject(snapshot),
            date=given.get("date"),
            reason=given.get("reason", ""),
            quote=given.get("text", ""),
        )
        if fact.date and fact.date < snapshot.on:
            raise Refused("Give today or a later day.")
        try_changes(snapshot, [fact])
        note = post_facts(
            programme=snapshot.programme,
            facts=[fact],
            text=fact.quote or rules.describe(fact, snapshot.current_plan),
            author=self.person,
            source=Source.WEB,
            request_key=self.request_key,
            actor=self.person,
        )
        return Receipt(note)


class Stop(Report):
    kind = Kind.BLOCKED

    reason = forms.ChoiceField(label="Why?", choices=[("", "Choose a reason"), *REASONS.items()])
    text = Words(label="Anything to add (optional)", required=False)


class SiteStopped(Stop):
    name, label, button = "site-stopped", "The site has stopped", "Report the stoppage"


class SiteWorking(Report):
    name, label, kind = "site-working", "The site is working again", Kind.UNBLOCKED


class TaskReport(Report):
    task = forms.CharField(widget=forms.HiddenInput, strip=False)

    @classmethod
    def suits(cls, task: OwnedTask) -> bool:
        snapshot = task.snapshot
        fact = Fact(cls.kind, snapshot.on, task.position.key)
        return not task_objection(snapshot.current_plan, snapshot.state, fact)

    def subject(self, snapshot: Snapshot) -> str:
        """A task of their own, or one that a message still asks them about."""
        pk, key = snapshot.programme.pk, self.cleaned_data["task"]
        task = next((each for each in self.scope.open_tasks(pk) if each.key == (pk, key)), None)
        if task is None:
            asked = (message.letter.task for message in standing(self.scope, pk))
            task = next((each for each in asked if each and each.key == (pk, key)), None)
        if task is None:
            raise Refused(GONE)
        self.about = f"{task.name}, {self.about}"
        return task.position.key


class WorkingAgain(TaskReport):
    name, label, kind = "unblocked", "Working again", Kind.UNBLOCKED

    @classmethod
    def suits(cls, task: OwnedTask) -> bool:
        return block_on(task.position.key, task.snapshot) is not None


class Started(TaskReport):
    name, label, kind = "started", "Started", Kind.STARTED

    @classmethod
    def suits(cls, task: OwnedTask) -> bool:
        return not task.position.started_date and super().suits(task)


class Done(TaskReport):
    name, label, kind = "done", "Done", Kind.DONE


class NewFinish(TaskReport):
    name, label, kind = "forecast", "New finish date", Kind.FORECAST

    date = Day(label="When will it finish?")


class NewStart(TaskReport):
    name, label, kind = "will-start", "New start date", Kind.WILL_START

    date = Day(label="When will it start?")


class Blocked(Stop, TaskReport):
    name, label, button = "blocked", "Blocked", "Report the block"

    @classmethod
    def suits(cls, task: OwnedTask) -> bool:
        return not WorkingAgain.suits(task)


OF_A_TASK: list[type[TaskReport]] = [WorkingAgain, Started, Done, NewFinish, NewStart, Blocked]


def task_forms(scope: Scope, task: OwnedTask) -> list[PersonalForm]:
    pk, key = task.key
    return [form(scope, programme=pk, task=key) for form in OF_A_TASK if form.suits(task)]


def site_form(scope: Scope, snapshot: Snapshot) -> PersonalForm:
    form = SiteWorking if block_on(SITE, snapshot) else SiteStopped
    return form(scope, programme=snapshot.programme.pk)
