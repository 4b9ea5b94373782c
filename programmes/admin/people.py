from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from programmes.access import is_administrator
from programmes.actions.programmes import touch_programmes_of
from programmes.admin.base import AdministratorsDelete, Button, ModelAdmin, NoLeaversForm
from programmes.models import Firm, Person


@admin.register(Firm)
class FirmAdmin(AdministratorsDelete, ModelAdmin):
    list_display = ["name", "people_count"]
    search_fields = ["name"]
    ordering = ["name"]
    actions = None
    when_empty = "A firm is a contractor or a supplier. Add one here, or import it with its people."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Firm]:
        still_here = Count("people", filter=Q(people__is_active=True))
        return super().get_queryset(request).annotate(people_count=still_here)

    @admin.display(description="People", ordering="people_count")
    def people_count(self, firm: Any) -> int:
        return int(firm.people_count)

    def detail_buttons(self, request: HttpRequest, obj: Firm) -> Iterator[Button]:
        yield Button.to("Its people", "admin:programmes_person_changelist", firm__id__exact=obj.pk)


@admin.register(Person)
class PersonAdmin(AdministratorsDelete, ModelAdmin):
    form = NoLeaversForm
    list_display = ["name", "firm", "email", "preference", "user", "deputy", "is_active"]
    list_filter = ["is_active", "firm", "prefers_email"]
    list_select_related = ["firm", "user", "deputy"]
    search_fields = ["name", "email", "firm__name"]
    autocomplete_fields = ["firm", "deputy"]
    actions = None
    fieldsets = [
        (None, {"fields": ["name", "firm", "email", "user", "is_active"]}),
        ("Messages", {"fields": ["prefers_email", "slack_id", "deputy"]}),
        ("Working hours", {"fields": ["time_zone", "work_start_time", "work_end_time"]}),
    ]

    class Media:
        js = ["programmes/autocomplete.js"]

    @admin.display(description="Prefers", ordering="prefers_email")
    def preference(self, person: Person) -> str | None:
        return "Email" if person.prefers_email else None

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        if is_administrator(request.user):
            # Leaving goes through the hand-over, so that nothing is left with a leaver.
            # A leaver keeps their login, which could be revived if it were taken from them.
            return ["user"] if obj and not obj.is_active else ["is_active"]
        # These decide who acts as a person, and who gets their confidential messages.
        once_added = ["email", "prefers_email", "deputy"] if obj else []
        return ["user", "is_active", "slack_id", *once_added]

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        if change and {"email", "is_active"} & set(form.changed_data):
            obj.link_version += 1  # Or changing it back would revive their old links.
        super().save_model(request, obj, form, change)
        if "name" in form.changed_data:
            touch_programmes_of(obj)

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Person], search_term: str
    ) -> Any:
        if "field_name" in request.GET:  # An autocomplete, which should offer no leavers.
            queryset = queryset.filter(is_active=True)
        return super().get_search_results(request, queryset, search_term)
