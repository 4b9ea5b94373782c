"""Recording, deciding and voiding changes, and settling the notes behind them."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db import transaction
from django.urls import reverse

from openclose_site.desk.base import ProgrammeActionView
from openclose_site.desk.change_forms import (
    EDIT_FIRST,
    NOW,
    AnswerForm,
    ChangeForm,
    CorrectionForm,
    RebaselineOffer,
)
from openclose_site.desk.effects import TakenOver, rehearse
from openclose_site.desk.fields import DelayReasonField, PersonChoiceField, ReasonField
from openclose_site.desk.progress import RecordsChanges
from programmes.access import Action, visible_to_user
from programmes.actions.programmes import lock, use_calendar
from programmes.people import people_named
from programmes.refusals import Refused
from programmes.scheduling.plan import Method
from reviews import rules
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import (
    confirm_proposal,
    reject_proposal,
    void_change,
)
from reviews.actions.notes import read_note, retry_note
from reviews.actions.questions import answer_question, correct_change
from reviews.actions.reasons import set_reason
from reviews.models import Change, Note, Question
from reviews.queries.snapshots import snapshot_of
from reviews.queries.targets import proposal_warnings, why_it_moved
from reviews.readers import reading_is_quick
from reviews.rules import Field, Kind

MOVED = "The target date moved."


class MayMoveTheDate(ProgrammeActionView):
    """Follows a date move with what its form's `RebaselineOffer` chose."""

    def rebaseline_if_chosen(self, form: forms.Form) -> str:
        if form.cleaned_data.get("rebaseline") != NOW:
            return ""
        baseline = rebaseline(
            programme=self.programme,
            author=self.person,
            reason=why_it_moved(snapshot_of(self.programme).baseline) or MOVED,
            actor=self.request.user,
        )
        return f" Baseline {baseline.number} starts from today's forecast."

    def onward(self, form: forms.Form) -> str:
        if form.cleaned_data.get("rebaseline") == EDIT_FIRST:
            # Its page finds a remark for itself, since that may be too long for an address.
            query = urlencode({"next": self.back} | ({} if _remark(form) else {"reason": MOVED}))
            return f"{reverse('rebaseline', args=[self.programme.reference])}?{query}"
        is_visible = visible_to_user(self.request.user).filter(pk=self.programme.pk).exists()
        return self.back if is_visible else "/"


class RecordChange(RecordsChanges, MayMoveTheDate):
    template_name = "desk/record_change.html"
    title = "Record a change"
    button = "Record it"

    def make_form(self, data: Any) -> ChangeForm:
        snapshot = snapshot_of(self.programme)
        kind = self.request.GET.get("kind", "")
        if kind == Kind.PLAN_AMENDED:
            kind = "set_owner"
        elif kind == "add_task" and snapshot.baseline_plan.method is Method.ALLOWANCE:
            kind = "add_tracked_task"
        initial = {"kind": kind, "task": self.request.GET.get("task", "")}
        return ChangeForm(data, snapshot=snapshot, initial=initial)

    def preview(self, form: ChangeForm) -> dict[str, Any]:
        shown = super().preview(form)
        if form.cleaned_data.get("rebaseline") == NOW and not shown["effect"].warnings:
            shown["effect"] = rehearse(self.programme, lambda: self.act(form))
        return shown

    @transaction.atomic
    def act(self, form: ChangeForm) -> str:
        self.record_entered(form, remark=_remark(form))
        if "calendar" in form.cleaned_data:
            use_calendar(
                programme=self.programme,
                calendar=form.cleaned_data["calendar"],
                actor=self.request.user,
            )
        return f"Recorded: {self.said(form)}.{self.rebaseline_if_chosen(form)}"


class AboutAChange(ProgrammeActionView):
    def load(self) -> None:
        self.change = self.find(Change.objects.select_related("programme", "author", "note"))
        self.programme = self.change.programme
        self.said = rules.describe(self.change.as_fact(), snapshot_of(self.programme).current_plan)


class DecideProposal(AboutAChange, MayMoveTheDate):
    template_name = "desk/decide_proposal.html"
    title = "Decide a proposal"

    def load(self) -> None:
        super().load()
        self.require(Action.DECIDE)
        self.rejecting = (
            self.request.method == "POST" and self.request.POST.get("decision") == "reject"
        )

    def make_form(self, data: Any) -> forms.Form:
        form = RebaselineOffer(data) if self.change.kind == Kind.DATE_MOVED else forms.Form(data)
        form.fields["decision"] = forms.ChoiceField(
            choices=[("confirm", "Confirm"), ("reject", "Reject")], widget=forms.HiddenInput
        )
        if self.change.kind == Kind.MANAGER and not self.rejecting:
            named = people_named(self.change.name)
            form.fields["manager"] = PersonChoiceField(
                label="New manager",
                required=False,
                empty_label=f"{self.change.name}, as written",
                initial=named[0] if len(named) == 1 else None,
                help_text="A name that is not on file is added as a new person.",
            )
        return form

    def context(self) -> dict[str, Any]:
        if self.change.status != Change.Status.PROPOSED:
            return {"closed": f"This change is already {self.change.get_status_display().lower()}."}
        shown: dict[str, Any] = {"warnings": proposal_warnings(self.change)}
        with suppress(Refused):  # Confirming gives the cause, which the form may yet mend.
            said = "Confirmed and re-baselined" if self.change.kind == Kind.DATE_MOVED else ""
            shown |= {"effect": rehearse(self.programme, self._confirm_as_offered), "said": said}
        return shown

    def _confirm_as_offered(self) -> None:
        confirm_proposal(change=self.change, person=self.person, actor=self.request.user)
        if self.change.kind == Kind.DATE_MOVED:
            rebaseline(
                programme=self.programme,
                author=self.person,
                reason="A preview",
                actor=self.request.user,
            )

    @transaction.atomic
    def act(self, form: forms.Form) -> str:
        lock(self.programme)
        self.change.refresh_from_db()
        was_waiting, remark = self.change.status == Change.Status.PROPOSED, _remark(form)
        change, person, actor = self.change, self.person, self.request.user
        if self.rejecting:
            decided = reject_proposal(change=change, person=person, remark=remark, actor=actor)
        else:
            self.ask_about(proposal_warnings(self.change))
            manager = form.cleaned_data.get("manager")
            decided = confirm_proposal(
                change=change, person=person, manager=manager, remark=remark, actor=actor
            )
        self.say_not_recorded(remark, on_file=decided.remark)
        if self.rejecting or not was_waiting:
            form.cleaned_data.pop("rebaseline", None)
        verb = "Rejected" if self.rejecting else "Confirmed"
        return f"{verb}: {self.said}.{self.rebaseline_if_chosen(form)}"


class VoidForm(forms.Form):
    reason = ReasonField(label="Why it is wrong")


class VoidChange(AboutAChange):
    template_name = "desk/void_change.html"
    form_class = VoidForm
    title = "Void a change"
    button = "Void it"
    is_drastic = True

    def load(self) -> None:
        super().load()
        self.require(Action.CORRECT, self.change.author)

    def context(self) -> dict[str, Any]:
        if self.change.status in (Change.Status.VOIDED, Change.Status.REJECTED):
            return {"closed": f"This change is already {self.change.get_status_display().lower()}."}
        try:
            return {"effect": rehearse(self.programme, lambda: self._void("A preview"))}
        except Refused as refusal:
            return {"closed": str(refusal)}

    def act(self, form: VoidForm) -> str:
        taken_over = TakenOver(self.programme)
        reason = form.cleaned_data["reason"]
        self.say_not_recorded(reason, on_file=self._void(reason).void_reason)
        return f"Voided: {self.said}.{taken_over.said()}"

    def _void(self, reason: str) -> Change:
        return void_change(
            change=self.change, person=self.person, reason=reason, actor=self.request.user
        )


class CorrectChange(AboutAChange):
    template_name = "desk/correct_change.html"
    title = "Correct a change"
    button = "Correct it"

    def load(self) -> None:
        super().load()
        self.require(Action.CORRECT, self.change.author)
        if self.change.note is None:
            self.require(Action.CHANGE)

    def make_form(self, data: Any) -> CorrectionForm:
        snapshot = snapshot_of(self.programme)
        return CorrectionForm(data, snapshot=snapshot, draft=self.change.as_fact())

    def context(self) -> dict[str, Any]:
        if self.change.status in (Change.Status.VOIDED, Change.Status.REJECTED):
            return {"closed": f"This change is already {self.change.get_status_display().lower()}."}
        if self.change.note is None and self.change.amendment:
            return {"closed": "An amendment is not corrected. Record another, or void this one."}
        return {}

    def act(self, form: CorrectionForm) -> str:
        if closed := self.context().get("closed"):
            raise Refused(closed)
        (fact,), taken_over = form.facts(), TakenOver(self.programme)
        correct_change(change=self.change, person=self.person, fact=fact, actor=self.request.user)
        return f"Corrected: {self.said}.{taken_over.said()}"


class ReasonForm(forms.Form):
    reason = DelayReasonField()


class ChangeReason(AboutAChange):
    template_name = "desk/change_reason.html"
    title = "Give the reason"
    button = "Save the reason"

    def load(self) -> None:
        super().load()
        self.require(Action.CORRECT, self.change.author)

    def make_form(self, data: Any) -> ReasonForm:
        return ReasonForm(data, initial={"reason": self.change.reason})

    def context(self) -> dict[str, Any]:
        if Field.REASON not in self.change.as_fact().spec.fields:
            return {"closed": "Only a delay, a block or a risk has a reason."}
        if self.change.status != Change.Status.ACCEPTED:
            return {"closed": f"This change is {self.change.get_status_display().lower()}."}
        return {"edits": self.change.reason_edits.select_related("author")}

    def act(self, form: ReasonForm) -> str:
        reason = form.cleaned_data["reason"]
        set_reason(change=self.change, reason=reason, person=self.person, actor=self.request.user)
        return f"The reason is now “{reason}”." if reason else "It now has no reason."


class AnswerQuestion(ProgrammeActionView):
    template_name = "desk/answer_question.html"
    title = "Answer a question"
    button = "Answer"

    def load(self) -> None:
        questions = Question.objects.select_related("note__programme", "note__author")
        self.question = self.find(questions, "note__programme")
        self.programme = self.question.note.programme
        self.require(Action.ANSWER, self.question.note.author)

    def make_form(self, data: Any) -> AnswerForm:
        return AnswerForm(data, snapshot=snapshot_of(self.programme), ask=self.question.ask)

    def context(self) -> dict[str, Any]:
        return {"closed": self.question.ending}

    def act(self, form: AnswerForm) -> str:
        if self.question.ending:
            raise Refused(self.question.ending)
        answered = answer_question(
            question=self.question, person=self.person, actor=self.request.user, **form.answer()
        )
        return f"Answered: {answered.answer}."


class RetryNote(ProgrammeActionView):
    template_name = "desk/retry_note.html"
    title = "Read a note again"
    button = "Read it again"

    def load(self) -> None:
        self.note = self.find(Note.objects.select_related("programme", "author"))
        self.programme = self.note.programme
        self.require(Action.CHANGE, self.note.author)

    def context(self) -> dict[str, Any]:
        has_failed = self.note.status == Note.Status.FAILED
        return {} if has_failed else {"closed": "Only a note that failed is read again."}

    def act(self, form: forms.Form) -> str:
        note = retry_note(note=self.note, actor=self.request.user)
        if reading_is_quick():
            note = read_note(note_id=note.pk)
        if note.status == Note.Status.FAILED:
            raise Refused(note.remark)
        if note.status == Note.Status.UNREAD:
            return "The note is waiting to be read."
        return "The note has been read."


def _remark(form: forms.Form) -> str:
    return form.cleaned_data.get("reason", "")
