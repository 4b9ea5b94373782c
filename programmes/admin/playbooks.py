from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from programmes.admin.base import ModelAdmin, ReadOnly
from programmes.models import Playbook, PlaybookRevision, Programme


@admin.register(Playbook)
class PlaybookAdmin(ModelAdmin):
    """Only the list is here: a playbook is written in the editor."""

    list_display = ["name", "kind", "float_method", "task_count", "revision", "updated_at"]
    list_filter = ["kind"]
    search_fields = ["name"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[Playbook]:
        return super().get_queryset(request).annotate(task_count=Count("tasks")).order_by("name")

    @admin.display(description="Tasks", ordering="task_count")
    def task_count(self, playbook: Any) -> int:
        return playbook.task_count

    @admin.display(ordering="method")
    def float_method(self, playbook: Playbook) -> str:
        return playbook.method.capitalize()

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django's own would name each programme started from it, confidential or not."""
        is_used = Programme.objects.filter(playbook__in=objs).exists()
        protected = ["The programmes that were started from it"] if is_used else []
        return [str(playbook) for playbook in objs], {"playbooks": len(objs)}, set(), protected


@admin.register(PlaybookRevision)
class PlaybookRevisionAdmin(ReadOnly, ModelAdmin):
    in_menu = False
    list_display = ["playbook", "number", "author", "created_at", "summary"]
    list_filter = ["playbook"]
    list_select_related = ["playbook", "author"]
    ordering = ["-pk"]
    fields = ["playbook", "number", "author", "created_at", "what_changed"]

    @admin.display(description="What changed")
    def summary(self, revision: PlaybookRevision) -> str:
        more = len(revision.edits) - 3
        return "; ".join(revision.edits[:3]) + (f"; and {more} more" if more > 0 else "")

    def what_changed(self, revision: PlaybookRevision) -> str:
        return "\n".join(revision.edits)
