from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from programmes.access import Action, can, require
from programmes.admin.base import ModelAdmin, ReadOnly
from programmes.models import PlaybookTask
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews.actions.aliases import accept_alias, dismiss_alias
from reviews.models import AliasSuggestion

# The buttons post the list's own form, which carries the CSRF token.
DECISION = (
    '<span class="oc whitespace-nowrap">'
    '<button class="button small primary" formaction="{0}" name="accept" aria-label="Accept {1}">'
    "Accept</button> "
    '<button class="button small" formaction="{0}" name="dismiss" aria-label="Dismiss {1}">'
    "Dismiss</button></span>"
)


@admin.register(AliasSuggestion)
class AliasSuggestionAdmin(ReadOnly, ModelAdmin):
    when_empty = "When someone says which task their words meant, the words are offered here."
    list_display = ["words", "means", "playbook", "created_at", "decision"]
    list_display_links = None
    list_filter = ["status", "playbook"]
    list_select_related = ["playbook"]
    search_fields = ["words", "task"]
    ordering = ["-status", "-pk"]  # Those that are waiting come first.
    actions = ["accept", "dismiss"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AliasSuggestion]:
        tasks = PlaybookTask.objects.filter(playbook=OuterRef("playbook"), key=OuterRef("task"))
        return super().get_queryset(request).annotate(task_name=Subquery(tasks.values("name")))

    def get_urls(self) -> list[URLPattern]:
        decide = self.admin_site.admin_view(require_POST(self.decide_view))
        name = "reviews_aliassuggestion_decide"
        return [path("<int:pk>/decide/", decide, name=name), *super().get_urls()]

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return can(request.user, Action.DECIDE_ALIAS)

    @admin.display(ordering="task")
    def means(self, suggestion: Any) -> str:
        return f"{suggestion.task_name or 'A removed task'} ({suggestion.task})"

    @admin.display(ordering="status")
    def decision(self, suggestion: AliasSuggestion) -> str:
        if suggestion.status != AliasSuggestion.Status.WAITING:
            return suggestion.get_status_display()
        url = reverse("admin:reviews_aliassuggestion_decide", args=[suggestion.pk])
        return format_html(DECISION, url, suggestion)

    def decide_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request.user, Action.DECIDE_ALIAS)
        decide = self.accept if "accept" in request.POST else self.dismiss
        decide(request, [get_object_or_404(AliasSuggestion, pk=pk)])
        return redirect("admin:reviews_aliassuggestion_changelist")

    @admin.action(description="Accept the selected aliases", permissions=["decide"])
    def accept(self, request: HttpRequest, suggestions: Iterable[AliasSuggestion]) -> None:
        for suggestion in suggestions:
            try:
                accept_alias(
                    suggestion=suggestion, person=person_for_user(request.user), actor=request.user
                )
                messages.success(request, f"Accepted {suggestion}.")
            except Refused as refusal:
                messages.error(request, str(refusal))

    @admin.action(description="Dismiss the selected aliases", permissions=["decide"])
    def dismiss(self, request: HttpRequest, suggestions: Iterable[AliasSuggestion]) -> None:
        for suggestion in suggestions:
            if suggestion.status == AliasSuggestion.Status.WAITING:
                dismiss_alias(suggestion=suggestion, actor=request.user)
                messages.success(request, f"Dismissed {suggestion}.")
