from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from reviews import rules
from reviews.admin.names import NamesTasks
from reviews.models import Change


@admin.register(Change)
class ChangeAdmin(NamesTasks):
    list_display = ["what", "programme", "reported_date", "status", "author", "source"]
    list_filter = ["status", "kind", "reason", "source", "reported_date"]
    list_select_related = ["programme", "author", "baseline"]
    search_fields = ["programme__reference", "programme__store", "task", "quote"]
    ordering = ["-pk"]
    fieldsets = [
        (
            None,
            {
                "fields": [
                    "programme",
                    "what",
                    "reason",
                    "caveat",
                    "remark",
                    "reported_date",
                    "status",
                    "counted_in",
                ]
            },
        ),
        ("Where it came from", {"fields": ["source", "author", "note", "quote", "reader"]}),
        ("Decided", {"fields": ["decided_by", "decided_at"]}),
        ("Voided", {"fields": ["voided_by", "voided_at", "void_reason", "corrected_in"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        absent = {"Decided": not obj.decided_at, "Voided": not obj.voided_at} if obj else {}
        return [each for each in self.fieldsets if not absent.get(each[0] or "")]

    @admin.display(description="Change", ordering="kind")
    def what(self, change: Any) -> str:
        return rules.describe(change.as_fact(), change.plan)
