import json

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from programmes.access import is_administrator
from programmes.admin.base import ModelAdmin, ReadOnly
from reviews.models import ModelCall
from reviews.reader.llm.checks import PASSED


@admin.register(ModelCall)
class ModelCallAdmin(ReadOnly, ModelAdmin):
    """For administrators only: a request may hold a confidential programme's note."""

    when_empty = "If a language model is set up to read notes, each call to it is kept here."
    list_display = ["started_at", "model", "outcome", "input_tokens", "output_tokens", "took"]
    list_filter = ["model", "prompt_version"]
    search_fields = ["request", "error"]
    fields = [
        ("started_at", "took"),
        "address",
        ("model", "prompt_version"),
        ("input_tokens", "output_tokens"),
        ("outcome", "paused_until_at"),
        "checked",
        "sent",
        "received",
    ]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user)

    def has_view_permission(self, request: HttpRequest, obj: ModelCall | None = None) -> bool:
        return is_administrator(request.user)

    def get_queryset(self, request: HttpRequest) -> QuerySet[ModelCall]:
        calls = super().get_queryset(request).defer("request", "response")
        return calls if is_administrator(request.user) else calls.none()

    def outcome(self, call: ModelCall) -> str:
        if call.seconds is None:
            return "Under way, or interrupted"
        if call.error:
            return f"The model {call.error}"
        passed = all(line.endswith(PASSED) for line in call.checks)
        return "Answered" if passed else "Failed a check"

    @admin.display(ordering="seconds")
    def took(self, call: ModelCall) -> str | None:
        return None if call.seconds is None else f"{call.seconds:.1f} s"

    @admin.display(description="Checks")
    def checked(self, call: ModelCall) -> str:
        return _block("\n".join(call.checks) or "None were made.")

    @admin.display(description="Request")
    def sent(self, call: ModelCall) -> str:
        return _block(json.dumps(json.loads(call.request), indent=2))

    @admin.display(description="Answer")
    def received(self, call: ModelCall) -> str:
        return _block(call.response or "Nothing came back.")


def _block(text: str) -> str:
    return format_html('<pre style="white-space: pre-wrap; overflow-wrap: anywhere">{}</pre>', text)
