from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from programmes.access import is_administrator
from programmes.actions.programmes import touch_programmes_of
from programmes.admin.base import AdministratorsDelete, ModelAdmin, NoLeaversForm
from programmes.models import Person


@admin.register(Person)
class PersonAdmin(AdministratorsDelete, ModelAdmin):
    form = NoLeaversForm
    list_display = ["name", "email", "user", "deputy", "is_active"]
    list_filter = ["is_active"]
    list_select_related = ["user", "deputy"]
    search_fields = ["name", "email"]
    autocomplete_fields = ["deputy"]
    actions = None
    fieldsets = [
        (None, {"fields": ["name", "email", "user", "is_active"]}),
        (
            "Messages",
            {"fields": ["slack_id", "deputy", "time_zone", "work_start_time", "work_end_time"]},
        ),
    ]

    class Media:
        js = ["programmes/autocomplete.js"]

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        if is_administrator(request.user):
            # Leaving goes through the hand-over, so that nothing is left with a leaver.
            return [] if obj and not obj.is_active else ["is_active"]
        # These decide who acts as a person, and who gets their confidential messages.
        return ["user", "is_active", "slack_id", *(["email", "deputy"] if obj else [])]

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "name" in form.changed_data:
            touch_programmes_of(obj)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Person], search_term: str
    ) -> Any:
        if "field_name" in request.GET:  # An autocomplete, which should offer no leavers.
            queryset = queryset.filter(is_active=True)
        return super().get_search_results(request, queryset, search_term)
