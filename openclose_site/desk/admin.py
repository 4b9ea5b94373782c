"""The model admin's ways into the desk. The apps beneath the site name none of its pages."""

from collections.abc import Callable, Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse

from openclose_site.desk.effects import forecast_of
from openclose_site.templatetags.pages import day
from programmes.access import Action, can
from programmes.actions.programmes import NEXT_STATUSES
from programmes.admin import people, playbooks, programmes
from programmes.admin.base import Button
from programmes.models import Calendar, Person, Playbook, PlaybookRevision, Programme
from reviews.actions.changes import ENDED
from reviews.actions.links import revoking
from reviews.admin import calendars, changes, notes, readings
from reviews.models import Change, Note, Question, Reading, ReviewRun
from reviews.queries.summaries import refresh_stale
from reviews.rules import Field

Status = Programme.Status
STATUS_BUTTONS = {
    Status.LIVE: "Set live",
    Status.ON_HOLD: "Put on hold",
    Status.CANCELLED: "Cancel the programme",
}


def instead_for(model: type[Model]) -> Callable[[Any], Any]:
    admin.site.unregister(model)
    return admin.register(model)


class RunsTheReview:
    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if can(request.user, Action.MANAGE):
            yield Button.to("Run the review", "run-review", back=request.get_full_path())


class StatusFilter(admin.SimpleListFilter):
    """By the summary's status, which is complete as soon as the store has opened."""

    title = "status"
    parameter_name = "status__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Any:
        return Status.choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(summary__status=self.value()) if self.value() else queryset


@instead_for(Person)
class PersonAdmin(people.PersonAdmin):
    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if can(request.user, Action.EDIT_PEOPLE):
            yield Button.to("Import people", "import-people")
            yield Button.to("Give missing emails", "give-emails")

    def detail_buttons(self, request: HttpRequest, obj: Person) -> Iterator[Button]:
        if obj.is_active and can(request.user, *revoking(obj, request.user)):
            yield Button.to("Email them their link", "send-link", obj.pk)
            yield Button.to("Revoke their links", "revoke-links", obj.pk)
        if obj.is_active and not obj.user_id and can(request.user, Action.MANAGE_LOGINS):
            yield Button.to("Give them a login", "admin:auth_user_add", known_as=obj.pk)
        if can(request.user, Action.HAND_OVER) and obj.user_id != request.user.pk:
            yield Button.to("They are leaving: hand over", "hand-over", obj.pk)


@instead_for(Calendar)
class CalendarAdmin(calendars.CalendarAdmin):
    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if can(request.user, Action.EDIT_CALENDAR):
            yield Button.to("Pick a country", "pick-calendar")


@instead_for(Playbook)
class PlaybookAdmin(playbooks.PlaybookAdmin):
    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if can(request.user, Action.ADD_PLAYBOOK):
            yield Button.to("Import a playbook", "import-plan")
            yield Button.to("Add a shipped one", "shipped-playbooks")
            yield Button.to("Write a new one", "new-playbook")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("new-playbook")

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: Any) -> HttpResponse:
        if playbook := self.get_object(request, object_id):
            return redirect("edit-playbook", playbook.pk)
        return super().change_view(request, object_id, **kwargs)


@instead_for(PlaybookRevision)
class PlaybookRevisionAdmin(playbooks.PlaybookRevisionAdmin):
    def detail_buttons(self, request: HttpRequest, obj: PlaybookRevision) -> Iterator[Button]:
        yield Button.to(
            "View it whole, or restore it", "playbook-revision", obj.playbook_id, obj.number
        )


@instead_for(Programme)
class ProgrammeAdmin(RunsTheReview, programmes.ProgrammeAdmin):
    list_display = [
        "reference",
        "store",
        "kind",
        "state",
        "target",
        "forecast",
        "manager",
        "access",
    ]
    list_filter = [StatusFilter, *programmes.ProgrammeAdmin.list_filter]
    list_select_related = ["manager", "summary"]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        refresh_stale(self.get_queryset(request))
        return super().get_changelist_instance(request)

    @admin.display(ordering="summary__rank")
    def state(self, programme: Programme) -> str:
        return render_to_string("desk/state.html", {"summary": programme.summary})

    @admin.display(ordering="summary__target_date")
    def target(self, programme: Programme) -> str:
        return day(programme.summary.target_date)

    @admin.display(ordering="summary__forecast_date")
    def forecast(self, programme: Programme) -> str | None:
        return forecast_of(programme.summary)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("start-programme")

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        if can(request.user, Action.START):
            yield Button.to("Start a programme", "start-programme")
            yield Button.to("Import programmes", "import-plan")
        yield from super().list_buttons(request)

    def detail_buttons(self, request: HttpRequest, obj: Programme) -> Iterator[Button]:
        yield Button.to_programme(obj)
        if can(request.user, Action.CHANGE, obj):
            yield from _action_buttons(obj, request.path)
        yield Button.to("Export XLSX", "export-programme", obj.reference, "xlsx")


@instead_for(Change)
class ChangeAdmin(changes.ChangeAdmin):
    list_display = [*changes.ChangeAdmin.list_display, "action"]

    def action(self, change: Change) -> str:
        button = _next_step(change, reverse("admin:reviews_change_changelist"))
        return button.in_cell() if button else ""

    def detail_buttons(self, request: HttpRequest, obj: Any) -> Iterator[Button]:
        yield from super().detail_buttons(request, obj)
        is_counted = obj.status == Change.Status.ACCEPTED
        if obj.is_writable and is_counted and Field.REASON in obj.as_fact().spec.fields:
            yield Button.to("Give the reason", "change-reason", obj.pk, back=request.path)
        if button := _next_step(obj, request.path):
            yield button


@instead_for(Note)
class NoteAdmin(notes.NoteAdmin):
    def detail_buttons(self, request: HttpRequest, obj: Any) -> Iterator[Button]:
        yield from super().detail_buttons(request, obj)
        if obj.is_writable and obj.status == Note.Status.FAILED:
            yield Button.to("Read it again", "retry-note", obj.pk, back=request.path)
        if obj.is_writable and (question := obj.questions.waiting().first()):
            yield Button.to("Answer", "answer-question", question.pk, back=request.path)


@instead_for(Question)
class QuestionAdmin(notes.QuestionAdmin):
    @admin.display(description="Answer")
    def outcome(self, question: Any) -> str:
        if question.answered_at or not question.is_writable:
            return super().outcome(question)
        back = reverse("admin:reviews_question_changelist")
        return Button.to("Answer", "answer-question", question.pk, back=back).in_cell()


@instead_for(Reading)
class ReadingAdmin(RunsTheReview, readings.ReadingAdmin):
    pass


@instead_for(ReviewRun)
class ReviewRunAdmin(RunsTheReview, readings.ReviewRunAdmin):
    pass


def _action_buttons(programme: Programme, back: str) -> Iterator[Button]:
    reference = programme.reference
    if programme.status not in ENDED:
        yield Button.to("Update sheet", "update-sheet", reference, back=back)
        yield Button.to("Record a change", "record-change", reference, back=back)
        yield Button.to("Add a note", "admin:reviews_note_add", programme=programme.pk)
        yield Button.to("Re-baseline", "rebaseline", reference, back=back)
        if not programme.on_schedule:
            yield Button.to("Review weekly", "put-on-schedule", reference, back=back)
    if programme.status == Status.LIVE:
        yield Button.to("Review now", "review-programme", reference, back=back)
    for status, label in STATUS_BUTTONS.items():
        if status in NEXT_STATUSES[programme.status]:
            resumes = (programme.status, status) == (Status.ON_HOLD, Status.LIVE)
            yield Button.to(
                "Resume" if resumes else label, "set-status", reference, status, back=back
            )


def _next_step(change: Any, back: str) -> Button | None:
    if change.is_writable and change.status == Change.Status.PROPOSED:
        return Button.to("Decide", "decide-proposal", change.pk, back=back)
    if (
        change.is_writable
        and change.status == Change.Status.ACCEPTED
        and change.baseline.is_current
    ):
        return Button.to("Void", "void-change", change.pk, back=back)
    return None
