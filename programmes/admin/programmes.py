from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.widgets import AutocompleteSelectMultiple
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from unfold.admin import TabularInline

from programmes.access import Action, can, visible_to_user, writable_by_user
from programmes.actions.programmes import set_status
from programmes.admin.base import Button, ModelAdmin, NoLeaversForm, ReadOnly, RecordAdmin
from programmes.formats.spelling import format_duration, format_links
from programmes.models import Baseline, Programme, StatusChange, Task
from programmes.money import sees_costs
from programmes.people import person_for_user
from programmes.plans import CALENDAR_JSON
from programmes.refusals import Refused
from programmes.scheduling.plan import Link, LinkKind, Method

Status = Programme.Status


class MembersWidget(AutocompleteSelectMultiple):
    """Without the button that would remove every member at one click."""

    def build_attrs(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return super().build_attrs(*args, **kwargs) | {"data-allow-clear": "false"}


class StatusChangeInline(ReadOnly, TabularInline):
    model = StatusChange
    fields = readonly_fields = ["status", "reason", "author", "created_at"]
    verbose_name_plural = "Status history"
    hide_title = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[StatusChange]:
        return super().get_queryset(request).select_related("programme", "author")


class BaselineInline(ReadOnly, TabularInline):
    model = Baseline
    fields = readonly_fields = ["target_date", "reason", "author", "created_at", "plan"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Baseline]:
        return super().get_queryset(request).select_related("programme", "author")

    def plan(self, baseline: Baseline) -> str:
        return Button.to("Its tasks", "admin:programmes_baseline_change", baseline.pk).in_cell()


@admin.register(Programme)
class ProgrammeAdmin(ModelAdmin):
    form = NoLeaversForm
    list_display = ["reference", "store", "kind", "status", "manager", "access"]
    list_display_links = ["reference", "store"]
    list_filter: list[Any] = [
        "kind",
        "confidential",
        "region",
        ("manager", admin.RelatedOnlyFieldListFilter),
        "playbook",
    ]
    list_select_related = ["manager"]
    search_fields = ["reference", "store", "region", "manager__name"]
    actions = ["set_live"]
    inlines = [BaselineInline, StatusChangeInline]
    fieldsets = [
        (None, {"fields": ["store", "region", "reference", "kind", "playbook", "revision"]}),
        ("Changed with the buttons above", {"fields": ["status", "manager", "calendar"]}),
        ("Who sees it", {"fields": ["confidential", "members", "slack_channel"]}),
        ("The weekly review", {"fields": ["review_weekday", "time_zone", "on_schedule"]}),
    ]
    readonly_fields = [
        "reference",
        "kind",
        "playbook",
        "revision",
        "status",
        "manager",
        "calendar",
        "on_schedule",
    ]

    class Media:
        js = ["programmes/autocomplete.js"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Programme]:
        return visible_to_user(request.user)

    def get_fieldsets(self, request: HttpRequest, obj: Programme | None = None) -> list[Any]:
        costs = [("Money", {"fields": ["daily_cost"]})] if sees_costs(request.user) else []
        notice = [] if obj and obj.playbook_id else [("Messages", {"fields": ["same_day_notice"]})]
        return [*super().get_fieldsets(request, obj), *notice, *costs]

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest) -> bool:
        """Django lets a list be filtered by any field, which would give a cost away."""
        is_hidden = lookup.startswith("daily_cost") and not sees_costs(request.user)
        return not is_hidden and super().lookup_allowed(lookup, value, request)

    def has_change_permission(self, request: HttpRequest, obj: Programme | None = None) -> bool:
        if obj is None:
            return super().has_change_permission(request)
        return can(request.user, Action.CHANGE, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Programme | None = None) -> bool:
        return False

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs["widget"] = MembersWidget(db_field, self.admin_site)
        return super().formfield_for_manytomany(db_field, request, **kwargs)

    def save_model(
        self, request: HttpRequest, obj: Programme, form: ModelForm, change: bool
    ) -> None:
        # Saving every column could undo a new status or manager recorded a moment ago.
        edited = [name for name in form.changed_data if name != "members"]
        obj.save(update_fields=[*edited, "updated_at"])

    @admin.display(description="Playbook revision")
    def revision(self, programme: Programme) -> int | str:
        return programme.playbook_revision or ("Not known" if programme.playbook_id else "None")

    @admin.display(ordering="confidential")
    def access(self, programme: Programme) -> str:
        return "Confidential" if programme.confidential else "All staff"

    @admin.action(description="Set the selected drafts live", permissions=["change"])
    def set_live(self, request: HttpRequest, queryset: QuerySet[Programme]) -> None:
        author = person_for_user(request.user)
        drafts = queryset.filter(status=Status.DRAFT, pk__in=writable_by_user(request.user))
        count, selected = 0, queryset.count()
        for programme in drafts:
            try:
                set_status(
                    programme=programme, status=Status.LIVE, author=author, actor=request.user
                )
                count += 1
            except Refused as refusal:
                messages.error(request, str(refusal))
        if count:
            messages.success(request, f"Set {count} programme{pluralize(count)} live.")
        if left := selected - count:
            messages.warning(request, f"Left {left} alone: only your own drafts are set live.")


class TaskInline(ReadOnly, TabularInline):
    model = Task
    hide_title = True
    readonly_fields = ["duration", "predecessors"]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        by_method = (
            ["duration", "predecessors"]
            if obj.method == Method.NETWORK
            else ["baseline_finish_date", "float_days"]
        )
        return ["key", "name", "owner", *by_method, "deadline_date", "done_date"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Task]:
        tasks = super().get_queryset(request).select_related("owner")
        return tasks.prefetch_related("links__predecessor")

    def duration(self, task: Task) -> str:
        return format_duration(task.duration_days, task.elapsed)

    def predecessors(self, task: Task) -> str:
        return format_links(
            Link(link.predecessor.key, LinkKind(link.kind), link.lag_days, link.elapsed)
            for link in (task.links.all() if task.pk else ())
        )


@admin.register(Baseline)
class BaselineAdmin(RecordAdmin):
    in_menu = False
    list_display = ["programme", "number", "is_current", "target_date", "author", "created_at"]
    list_filter = ["is_current"]
    list_select_related = ["programme", "author"]
    search_fields = ["programme__reference", "programme__store"]
    inlines = [TaskInline]
    fields = [
        "programme",
        "number",
        "is_current",
        "method",
        "start_date",
        "target_date",
        "end_task",
        "working_days",
        "reason",
        "author",
        "created_at",
    ]

    def end_task(self, baseline: Baseline) -> str:
        end = baseline.tasks.filter(key=baseline.end_key).first()
        return end.name if end else "The last to finish"

    def working_days(self, baseline: Baseline) -> str:
        return str(CALENDAR_JSON.validate_python(baseline.calendar))
