"""Setting a programme live, on hold or cancelled, and having it reviewed."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404
from django.template.defaultfilters import pluralize
from django.utils import timezone

from openclose_site.desk.base import ActionView, ProgrammeActionView
from openclose_site.desk.effects import TakenOver
from openclose_site.desk.fields import ReasonField
from programmes.access import Action, require, writable_by_user
from programmes.actions.programmes import NEXT_STATUSES, put_on_schedule, set_status
from programmes.models import Programme
from programmes.scheduling.check import check_plan
from reviews.actions.weekly import review_programme, run_review
from reviews.models import Reading
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_of
from reviews.timetable import scheduled, slots_of

Status = Programme.Status

# The button, and what follows.
STATUS_WORDS: dict[str, tuple[str, str]] = {
    Status.LIVE: (
        "Set it live",
        "It is reviewed each week from now on, and owners hear when their task moves the date.",
    ),
    Status.ON_HOLD: (
        "Put it on hold",
        "Reviews stop until it is resumed. Its target stays, and changes are still recorded. "
        "If work has stopped but the date still matters, record the site as blocked instead.",
    ),
    Status.CANCELLED: (
        "Cancel the programme",
        "Reviews stop and nothing more is recorded. Its history stays, and it can be revived.",
    ),
}


class StatusForm(forms.Form):
    reason = ReasonField(label="Reason (optional)", required=False)


class SetStatus(ProgrammeActionView):
    template_name = "desk/set_status.html"
    form_class = StatusForm

    def load(self) -> None:
        super().load()
        self.status = self.kwargs["status"]
        if self.status not in STATUS_WORDS:
            raise Http404
        self.button, self.explanation = STATUS_WORDS[self.status]
        if self.status == Status.LIVE and self.programme.status == Status.ON_HOLD:
            self.button = "Resume it"
        self.title, self.is_drastic = self.button, self.status == Status.CANCELLED

    def context(self) -> dict[str, Any]:
        if self.status not in NEXT_STATUSES[self.programme.status]:
            return {"closed": f"This programme is {self.programme.get_status_display().lower()}."}
        goes_live = self.status == Status.LIVE
        problems = check_plan(snapshot_of(self.programme).current_plan) if goes_live else []
        return {"summary": summary_of(self.programme), "problems": problems}

    def act(self, form: StatusForm) -> str:
        taken_over = TakenOver(self.programme)
        programme = set_status(
            programme=self.programme,
            status=self.status,
            author=self.person,
            reason=form.cleaned_data["reason"],
            actor=self.request.user,
        )
        last = programme.status_changes.last()
        self.say_not_recorded(form.cleaned_data["reason"], on_file=last.reason if last else "")
        return f"{programme} is {programme.get_status_display().lower()}.{taken_over.said()}"


class PutOnSchedule(ProgrammeActionView):
    title = "Review it weekly"
    button = "Put it on the weekly schedule"

    @property
    def explanation(self) -> str:
        return (
            f"It will be reviewed each {self.programme.get_review_weekday_display()} while it is "
            "live, without waiting for an extract, and its escalations will be sent."
        )

    def act(self, form: forms.Form) -> str:
        put_on_schedule(programme=self.programme, actor=self.request.user)
        return f"{self.programme} is on the weekly schedule."


class ReviewProgramme(ProgrammeActionView):
    template_name = "desk/set_status.html"
    title = "Review it now"
    button = "Publish today's reading"
    explanation = "A programme has one reading a day. Any escalation in it is sent."
    message_level = messages.INFO  # The news may be bad, so it is not shown in green.

    def context(self) -> dict[str, Any]:
        return {"summary": summary_of(self.programme)}

    def act(self, form: forms.Form) -> str:
        started_at = timezone.now()
        reading = review_programme(programme=self.programme, actor=self.request.user)
        if reading.created_at < started_at:
            said = "It has already been read today, so later changes count in its next reading."
            news = "; ".join(summary_of(self.programme).news)
            return f"{said} New since the review: {news}." if news else said
        return f"{reading.badge.label}. {reading.explanation}"


class RunReview(ActionView):
    template_name = "desk/run_review.html"
    title = "Run the review"
    button = "Run the review"

    def load(self) -> None:
        require(self.request.user, Action.MANAGE)
        self.programmes = writable_by_user(self.request.user)

    def context(self) -> dict[str, Any]:
        now, slots = timezone.now(), slots_of(scheduled(self.programmes))
        unread = [slot.programme_id for slot in slots if slot.is_unread(slot.today(now))]
        return {
            "unread": self.programmes.filter(pk__in=unread).select_related("manager"),
            "read_count": len(slots) - len(unread),
        }

    def act(self, form: forms.Form) -> str:
        started_at = timezone.now()
        result = run_review(actor=self.request.user)
        for programme, cause in result.missing.items():
            messages.error(self.request, f"{programme} has no reading. {cause}")
        return _summary([each for each in result.readings if each.created_at >= started_at])


def _summary(readings: list[Reading]) -> str:
    if not readings:
        return "No new readings: a programme is read once in its week."
    escalated = sum(reading.escalate_now for reading in readings)
    return f"Read {len(readings)} programme{pluralize(len(readings))}; {escalated} escalated."
