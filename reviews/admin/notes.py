from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator

from programmes.access import Actor, writable_by_user
from programmes.admin.base import RecordAdmin
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews import rules
from reviews.actions.changes import ENDED
from reviews.actions.notes import post_note
from reviews.models import Note, Question, Source
from reviews.other_stores import refuse_news_of_others
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import MAX_NOTE_LENGTH


class NoteForm(forms.ModelForm):
    writer: Actor = None

    def clean_text(self) -> str:
        text = self.cleaned_data["text"]
        if len(text) > MAX_NOTE_LENGTH:
            raise forms.ValidationError(
                f"The limit is {MAX_NOTE_LENGTH:,} characters. Send it in parts."
            )
        if programme := self.cleaned_data.get("programme"):
            try:
                refuse_news_of_others(text, programme, self.writer)
            except Refused as refusal:
                raise forms.ValidationError(str(refusal)) from None
        return text


@admin.register(Note)
class NoteAdmin(RecordAdmin):
    form = NoteForm
    list_display = ["beginning", "programme", "written_date", "status", "author", "source"]
    list_filter = ["status", "source", "written_date"]
    list_select_related = ["programme", "author"]
    search_fields = ["programme__reference", "programme__store", "text"]
    add_fieldsets = [(None, {"fields": ["programme", "text"]})]
    fieldsets = [
        (None, {"fields": ["programme", "text", "author", "written_date", "source"]}),
        ("How it was read", {"fields": ["status", "read_as", "asked", "remark", "reader"]}),
    ]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("reviews.add_note")

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.writer = request.user  # The class is made afresh for each request.
        return form

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "programme":
            kwargs["queryset"] = writable_by_user(request.user).exclude(status__in=ENDED)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Note, form: Any, change: bool) -> None:
        author = person_for_user(request.user)
        obj.pk = post_note(
            programme=obj.programme,
            text=obj.text,
            author=author,
            source=Source.WEB,
            actor=request.user,
        ).pk
        obj.refresh_from_db()

    @admin.display(description="Note")
    def beginning(self, note: Note) -> str:
        return Truncator(note.text or ", ".join(link["name"] for link in note.links)).chars(80)

    def read_as(self, note: Note) -> str:
        plan = snapshot_of(note.programme).current_plan
        return "\n".join(
            f"{rules.describe(change.as_fact(), plan)} ({change.status})"
            for change in note.changes.all()
        )

    def asked(self, note: Note) -> str:
        return "\n".join(
            f"{each} ({each.answer or ('passed over' if each.is_passed_over else 'not answered')})"
            for each in note.questions.all()
        )


class OpenFilter(admin.SimpleListFilter):
    title = "status"
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("open", "Open"), ("answered", "Answered"), ("passed_over", "Passed over")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Question]) -> QuerySet[Question]:
        if self.value() is None:
            return queryset
        if self.value() == "answered":
            return queryset.exclude(answered_at=None)
        return queryset.filter(answered_at=None, is_passed_over=self.value() == "passed_over")


@admin.register(Question)
class QuestionAdmin(RecordAdmin):
    programme_path = "note__programme"
    list_display = ["question", "programme", "asked_of", "outcome"]
    list_filter = [OpenFilter]
    list_select_related = ["note__programme", "note__author"]
    search_fields = ["note__programme__reference", "note__programme__store", "note__text"]
    ordering = ["-pk"]
    fields = ["programme", "note", "question", "asked_of", "outcome", "answered_by", "answered_at"]

    def question(self, question: Question) -> str:
        return question.ask.text

    @admin.display(ordering="note__programme")
    def programme(self, question: Question) -> str:
        return str(question.note.programme)

    def asked_of(self, question: Question) -> Any:
        return question.note.author

    @admin.display(description="Answer")
    def outcome(self, question: Question) -> str:
        return question.answer or ("None needed" if question.is_passed_over else "Not yet")
