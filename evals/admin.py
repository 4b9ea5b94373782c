"""Run history, for administrators only: a user's own corpus may be confidential."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join

from evals import guards, history
from evals.grading import TITLES
from evals.models import Failure, Run
from evals.rates import shown
from evals.scorecard import LEGEND, scorecard
from programmes.access import is_administrator
from programmes.admin.base import AdministratorsDelete, Button, ModelAdmin, ReadOnly

_TEXT = '<pre style="white-space: pre-wrap; overflow-wrap: anywhere">{}</pre>'


class HistoryAdmin(ReadOnly, ModelAdmin):
    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user)


@admin.register(Run)
class RunAdmin(AdministratorsDelete, HistoryAdmin):
    when_empty = "Each “manage.py evals run” is scored and kept here."
    list_display = ["__str__", "created_at", "corpus_name", "verdict", "all_five", "outcome"]
    list_filter = ["arm"]
    fields = ["created_at", "corpus_name", "outcome", "measured_on", "figures", "since_last_time"]

    def verdict(self, run: Run) -> str:
        return str(run.rates["verdict"])

    def all_five(self, run: Run) -> str:
        return str(run.rates["all_five"])

    def outcome(self, run: Run) -> str:
        return f"Not finished. {run.interruption}" if run.interruption else "Finished"

    @admin.display(description="Guards")
    def measured_on(self, run: Run) -> str:
        return _table(["Guard", "Value"], sorted(run.guards.items()))

    def figures(self, run: Run) -> str:
        return _table(["Measure", run.arm], scorecard(run.rates, run.spend).items(), LEGEND)

    @admin.display(description="Since the last comparable run")
    def since_last_time(self, run: Run) -> str:
        found = history.last_comparable(run)
        if found is None:
            return "None. Only finished runs on one corpus, one guard apart at most, are compared."
        before, testing = found
        moved = [each for each in history.differences(before, run, testing) if each.points]
        changes = guards.describe_changes(before.guards, run.guards) or "no guard differs"
        if not moved:
            return f"No figure has moved since run {before.pk} ({changes})."
        rows = [(TITLES[d.metric], d.before, d.after, f"{d.points:+}") for d in moved]
        return _table(["Measure", before, run, "Points"], rows, f"Under test: {changes}.")

    def detail_buttons(self, request: HttpRequest, obj: Run) -> Iterator[Button]:
        label = f"Its failures ({obj.failures.count()})"
        yield Button.to(label, "admin:evals_failure_changelist", run=obj.pk)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Failures cannot be deleted one by one, but they go with their run."""
        return [str(run) for run in objs], {Run._meta.verbose_name_plural: len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: Run) -> None:
        history.forget_runs(runs=Run.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        history.forget_runs(runs=queryset)


@admin.register(Failure)
class FailureAdmin(HistoryAdmin):
    list_display = ["extract", "run", "fault"]
    list_filter = ["run__arm"]
    list_select_related = ["extract", "run"]
    search_fields = ["extract__programme", "fault"]
    ordering = ["-run", "pk"]
    fields = [("run", "fault"), "key_and_answer", "its_extract", "earlier_weeks"]

    def key_and_answer(self, failure: Failure) -> str:
        return _table(["Field", "Key", "Answer"], failure.side_by_side(), failure.remark)

    @admin.display(description="Extract")
    def its_extract(self, failure: Failure) -> str:
        return format_html(_TEXT, failure.extract.text)

    def earlier_weeks(self, failure: Failure) -> str:
        folded = f"<details><summary>{{}}</summary>{_TEXT}</details>"
        weeks = ((each, each.text) for each in failure.extract.earlier())
        return format_html_join("", folded, weeks) or "None"


def _table(headings: Sequence[object], rows: Iterable[Sequence[object]], remark: str = "") -> str:
    cells = [[shown(cell) for cell in row] for row in rows]
    context = {"headings": headings, "rows": cells, "remark": remark}
    return render_to_string("evals/table.html", context)
