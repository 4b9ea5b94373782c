from uuid import uuid4

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from openclose_site.pages.attention import attention_for
from openclose_site.pages.blocks import blocks_of
from openclose_site.pages.gantt import gantt_of
from openclose_site.pages.history import SHELVES, events_of, marks_of, notes_in_full
from openclose_site.pages.trend import trend_of
from openclose_site.pages.views.frame import find_programme, render_tab
from openclose_site.pages.ways import offer_from
from openclose_site.pages.working import task_to_explain, working_of
from openclose_site.unsaved.giving_back import is_giving_back
from programmes.models import Programme
from reviews.actions.changes import ENDED
from reviews.queries.summaries import snapshot_now, summary_of
from reviews.rules.last_days import last_calls

LATEST_EVENTS, PAGE_SIZE, ATTENTION_SHOWN = 6, 40, 50


@require_safe
def overview(request: HttpRequest, reference: str) -> HttpResponse:
    draft = request.POST.get("text", "") if is_giving_back(request) else ""
    return render_overview(request, find_programme(request, reference), draft=draft)


def render_overview(
    request: HttpRequest, programme: Programme, *, draft: str = "", refusal: str = ""
) -> HttpResponse:
    """`draft` is a note that was not saved, given back to its writer with any `refusal`."""
    summary, snapshot = summary_of(programme), snapshot_now(programme)
    task = task_to_explain(snapshot, request.GET.get("task", ""))
    note_id = request.GET.get("note", "")[:18]
    note = notes_in_full(programme).filter(pk=note_id).first() if note_id.isdecimal() else None
    alone = Programme.objects.filter(pk=programme.pk)
    due_ids = [programme.pk] if summary.is_review_overdue else []
    return render_tab(
        request,
        snapshot,
        "overview",
        status=400 if refusal else 200,
        here=reverse("programme", args=[programme.reference], query=request.GET),
        summary=summary,
        blocks=blocks_of(summary, snapshot),
        unconfirmed=sorted(summary.unconfirmed_tasks, key=lambda each: not each.moves_target),
        attention=attention_for(request.user, alone, due_ids, most=ATTENTION_SHOWN, flags=False),
        working=working_of(snapshot, task) if task else None,
        offer=None if summary.status in ENDED else offer_from(snapshot, snapshot.state),
        last_calls=last_calls(
            snapshot.current_plan,
            snapshot.outcome.positions,
            snapshot.last_days,
            snapshot.on,
            (change.as_fact() for change in snapshot.counted_changes),
        ),
        gantt=gantt_of(
            snapshot.current_plan,
            snapshot.outcome,
            snapshot.on,
            request.GET.get("tasks", ""),
            snapshot.last_days,
        ),
        trend=trend_of(programme),
        events=events_of(programme, marks_of(programme)[:LATEST_EVENTS]),
        note=note,
        effect=snapshot.effect_of(note) if note else "",
        note_box={"key": uuid4().hex, "text": draft, "refusal": refusal},
    )


@require_safe
def history(request: HttpRequest, reference: str) -> HttpResponse:
    programme = find_programme(request, reference)
    shelf = request.GET.get("show", "")
    page = Paginator(marks_of(programme, shelf), PAGE_SIZE).get_page(request.GET.get("page"))
    return render_tab(
        request,
        snapshot_now(programme),
        "history",
        shelves=list(SHELVES),
        shelf=shelf if shelf in SHELVES else "",
        page=page,
        events=events_of(programme, page),
    )
