from calendar import day_name
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from unfold.admin import TabularInline
from unfold.widgets import (
    INPUT_CLASSES,
    UnfoldAdminCheckboxSelectMultipleWidget,
    UnfoldAdminTextInputWidget,
)

from programmes.access import Action, can
from programmes.admin.base import AdministratorsDelete, ModelAdmin
from programmes.models import Calendar, ClosedDay
from programmes.models.calendars import monday_to_friday
from programmes.people import person_for_user
from reviews.actions.baselines import follow_calendar


class CalendarForm(forms.ModelForm):
    weekdays = forms.TypedMultipleChoiceField(
        label="Working weekdays",
        choices=list(enumerate(day_name)),
        coerce=int,
        initial=monday_to_friday,
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )


class ClosedDayForm(forms.ModelForm):
    # The browser's own picker, since 03/04 is another day in another country.
    date = forms.DateField(
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput(
            {"type": "date", "aria-label": "Closed day", "class": " ".join(INPUT_CLASSES)},
            format="%Y-%m-%d",
        ),
    )
    name = forms.CharField(
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget({"aria-label": "Name of the closed day"}),
    )


class ClosedDayInline(TabularInline):
    form = ClosedDayForm
    model = ClosedDay
    extra = 1
    hide_title = True


@admin.register(Calendar)
class CalendarAdmin(AdministratorsDelete, ModelAdmin):
    form = CalendarForm
    list_display = ["name", "working_days"]
    search_fields = ["name"]
    inlines = [ClosedDayInline]
    actions = None

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("closed_days")

    def get_fields(self, request: HttpRequest, obj: Calendar | None = None) -> list[str]:
        is_viewed = obj and not self.has_change_permission(request, obj)
        return ["name", "working_days" if is_viewed else "weekdays", "country", "region"]

    def has_change_permission(self, request: HttpRequest, obj: Calendar | None = None) -> bool:
        return can(request.user, Action.EDIT_CALENDAR)

    def working_days(self, calendar: Calendar) -> str:
        return str(calendar.as_work_calendar())

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if not change:
            return
        saved = Calendar.objects.get(pk=form.instance.pk)  # The form's has its old closed days.
        author = person_for_user(request.user)
        if count := follow_calendar(calendar=saved, author=author, actor=request.user):
            messages.info(request, f"Amended {count} running programme{pluralize(count)} to match.")
