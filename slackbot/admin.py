from collections.abc import Iterator
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.views.decorators.http import require_POST

from programmes.access import can, is_administrator, visible_to_user
from programmes.admin.base import Button, ModelAdmin, ReadOnly
from programmes.models import Person
from reviews.messaging import outbox, queries
from reviews.messaging.previews import preview
from slackbot.models import Delivery, UnreachablePerson
from slackbot.queries import unreachable_people, why_unreachable

RETRIED = (Delivery.Status.WAITING, Delivery.Status.UNCERTAIN, Delivery.Status.FAILED)


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, ModelAdmin):
    when_empty = "The worker lists each message here within a minute of its cause."
    change_form_outer_before_template = "slackbot/retry.html"
    list_display = ["__str__", "programme", "medium", "status", "reason", "created_at"]
    list_filter = ["status", "kind", "medium"]
    list_select_related = ["programme", "person"]
    search_fields = ["programme__reference", "programme__store", "person__name"]
    ordering = ["-pk"]
    fieldsets = [
        (
            None,
            {"fields": ["recipient", "role", "medium", "programme", "status", "reason", "preview"]},
        ),
        ("When", {"fields": ["created_at", "due_at", "sent_at", "pass_on_at"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Delivery]:
        if is_administrator(request.user):
            return super().get_queryset(request).filter(drafts=None)
        # A remark is on no programme, yet may quote or name any that its recipient can see.
        within = queries.deliveries_within(visible_to_user(request.user))
        shown = within.exclude(kind=Delivery.Kind.REMARK).values("pk")
        return super().get_queryset(request).filter(pk__in=shown)

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest) -> bool:
        """A response URL is a credential, and a filter could spell it out."""
        return "response_url" not in lookup and super().lookup_allowed(lookup, value, request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if self.has_view_permission(request) and (
            reason := queries.hold_reason(visible_to_user(request.user))
        ):
            messages.warning(request, reason)
        return super().changelist_view(request, extra_context)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        delivery = context["original"]
        may_retry = can(request.user, outbox.retrying(delivery), delivery.programme)
        if delivery.status in RETRIED and may_retry:
            context["retry_url"] = reverse("admin:slackbot_delivery_retry", args=[delivery.pk])
        return super().render_change_form(request, context, *args, **kwargs)

    def detail_buttons(self, request: HttpRequest, obj: Delivery) -> Iterator[Button]:
        if obj.programme:
            yield Button.to_programme(obj.programme)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.retry))
        return [path("<int:pk>/retry/", view, name="slackbot_delivery_retry"), *super().get_urls()]

    def retry(self, request: HttpRequest, pk: int) -> HttpResponse:
        delivery = get_object_or_404(self.get_queryset(request), pk=pk)
        if outbox.retry(delivery=delivery, actor=request.user):
            messages.success(request, "It is back in the queue.")
        else:
            messages.info(request, f"It is {delivery.status}, so there is nothing to try again.")
        return redirect("admin:slackbot_delivery_change", pk)

    @admin.display(description="Message")
    def preview(self, delivery: Delivery) -> str:
        return preview(delivery)


@admin.register(UnreachablePerson)
class UnreachablePersonAdmin(ReadOnly, ModelAdmin):
    list_display = ["name", "email", "why", "deputy"]
    list_select_related = ["deputy"]
    search_fields = ["name", "email"]
    fields = ["name", "email", "slack_id", "why", "deputy"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        people = unreachable_people(visible_to_user(request.user))
        return super().get_queryset(request).filter(pk__in=people)

    def why(self, person: Person) -> str:
        return capfirst(why_unreachable(person))

    def detail_buttons(self, request: HttpRequest, obj: Person) -> Iterator[Button]:
        yield Button.to("Their details", "admin:programmes_person_change", obj.pk)
