"""What the review wrote. None of it can be edited."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from programmes.access import visible_to_user
from programmes.admin.base import Button, ModelAdmin, ReadOnly, RecordAdmin
from reviews import rules
from reviews.admin.names import NamesTasks, task_name
from reviews.badges import QUERIED
from reviews.models import CarriedState, Escalation, Reading, ReviewRun, RunEntry

BY_PROGRAMME = ["programme__reference", "programme__store"]


@admin.register(Reading)
class ReadingAdmin(NamesTasks):
    list_display = [
        "programme",
        "review_date",
        "judged",
        "bound_by",
        "owned_by",
        "impact_days",
        "escalated",
    ]
    list_filter = ["verdict", "escalate_now", "review_date"]
    list_select_related = ["programme"]
    search_fields = [*BY_PROGRAMME, "binding_task", "binding_task_name", "owner_name"]
    ordering = ["-review_date", "rank", "-impact_days"]
    show_full_result_count = False
    fieldsets = [
        (None, {"fields": [*list_display, "rationale", "qualified_by"]}),
        (
            "The working",
            {
                "fields": [
                    "target_date",
                    "forecast_date",
                    "late_count",
                    "least_float_days",
                    "path",
                    "next_up",
                    "changes_counted",
                    "baseline",
                    "rules_version",
                    "created_at",
                ]
            },
        ),
    ]

    @admin.display(description="Verdict", ordering="rank")
    def judged(self, reading: Reading) -> str:
        doubt = ", but an unconfirmed task would move the date" if reading.flagged else ""
        if reading.plain_badge == QUERIED:
            return QUERIED.label
        return reading.get_verdict_display() + doubt

    @admin.display(description="Binding task", ordering="binding_task_name")
    def bound_by(self, reading: Reading) -> str:
        return reading.binding_task_name or reading.binding_task

    @admin.display(description="Next task")
    def next_up(self, reading: Reading) -> str:
        return task_name(reading, reading.next_task)

    @admin.display(description="Owner", ordering="owner_name")
    def owned_by(self, reading: Reading) -> str:
        return reading.owner_name

    @admin.display(ordering="escalate_now")
    def escalated(self, reading: Reading) -> str:
        return "Yes" if reading.escalate_now else "No"

    @admin.display(description="Caveats")
    def qualified_by(self, reading: Reading) -> str:
        return "\n".join(reading.caveat_lines) or "None"

    @admin.display(description="Driving path")
    def path(self, reading: Reading) -> str:
        return ", ".join(task_name(reading, key) for key in reading.driving_path) or "None"

    def changes_counted(self, reading: Any) -> str:
        facts = (change.as_fact() for change in reading.counted_changes.all())
        return (
            "\n".join(f"{fact.on}: {rules.describe(fact, reading.plan)}" for fact in facts)
            or "None"
        )

    def detail_buttons(self, request: HttpRequest, obj: Reading) -> Iterator[Button]:
        yield from super().detail_buttons(request, obj)
        yield Button.to("Its carried state", "admin:reviews_carriedstate_change", obj.pk)


@admin.register(CarriedState)
class CarriedStateAdmin(RecordAdmin):
    in_menu = False
    programme_path = "reading__programme"
    list_display = ["reading"]
    list_select_related = ["reading__programme"]
    search_fields = [f"reading__{field}" for field in BY_PROGRAMME]
    ordering = ["-pk"]
    show_full_result_count = False
    fields = ["reading", "sum_of_changes", "already_told"]

    def sum_of_changes(self, carried: CarriedState) -> str:
        return _laid_out(carried.state)

    def already_told(self, carried: CarriedState) -> str:
        return _laid_out(carried.told)


@admin.register(Escalation)
class EscalationAdmin(NamesTasks):
    list_display = ["programme", "kind", "about", "person", "impact_days", "created_at", "answer"]
    list_filter = ["kind", "answer", "released"]
    list_select_related = ["programme", "person"]
    search_fields = [*BY_PROGRAMME, "task", "person__name"]
    ordering = ["-pk"]
    fieldsets = [
        (
            None,
            {"fields": [*list_display[:-1], "target_date", "forecast_date", "reading", "released"]},
        ),
        (
            "The answer",
            {"fields": ["answer", "promise", "promise_date", "answered_by", "answered_at"]},
        ),
    ]

    @admin.display(description="Task", ordering="task")
    def about(self, escalation: Escalation) -> str:
        return task_name(escalation, escalation.task)


@admin.register(ReviewRun)
class ReviewRunAdmin(ReadOnly, ModelAdmin):
    """Counts only the programmes that this user may see, and hides a run that has none."""

    list_display = ["review_date", "read", "due", "failed", "missed"]
    fields = list_display

    def get_queryset(self, request: HttpRequest) -> QuerySet[ReviewRun]:
        counts = {
            f"{status}_count": Count("entries", filter=Q(entries__status=status))
            for status in RunEntry.Status.values
        }
        runs = ReviewRun.objects.filter(entries__programme__in=visible_to_user(request.user))
        return runs.annotate(**counts).order_by("-review_date")

    def read(self, run: Any) -> int:
        return run.read_count

    @admin.display(description="Still due")
    def due(self, run: Any) -> int:
        return run.due_count

    def failed(self, run: Any) -> int:
        return run.failed_count

    def missed(self, run: Any) -> int:
        return run.missed_count

    def detail_buttons(self, request: HttpRequest, obj: ReviewRun) -> Iterator[Button]:
        yield Button.to("Its programmes", "admin:reviews_runentry_changelist", run=obj.pk)
        day = obj.review_date.isoformat()
        yield Button.to("Its readings", "admin:reviews_reading_changelist", review_date=day)


@admin.register(RunEntry)
class RunEntryAdmin(RecordAdmin):
    in_menu = False
    list_display = fields = ["programme", "run", "status", "error"]
    list_filter = ["status"]
    list_select_related = ["programme", "run"]
    search_fields = BY_PROGRAMME
    ordering = ["-pk"]
    show_full_result_count = False


def _laid_out(value: Any) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return format_html('<pre style="white-space: pre-wrap">{}</pre>', text)
