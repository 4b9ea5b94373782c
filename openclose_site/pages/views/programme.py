from uuid import uuid4

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from openclose_site.pages.attention import attention_for
from openclose_site.pages.badges import verdict_badge
from openclose_site.pages.gantt import gantt_of
from openclose_site.pages.history import SHELVES, events_of, marks_of, notes_in_full
from openclose_site.pages.rows import doubts_about
from openclose_site.pages.trend import trend_of
from openclose_site.pages.views.frame import find_programme, render_tab
from openclose_site.pages.whatif import ways_from
from openclose_site.pages.working import counted_changes, effect_of, task_to_explain, working_of
from programmes.models import Programme
from reviews.actions.readings import build_reading
from reviews.caveats import caveats_of
from reviews.queries.snapshots import snapshot_of
from reviews.timetable import due_slots

LATEST_EVENTS, PAGE_SIZE, ATTENTION_SHOWN = 6, 40, 50


@require_safe
def overview(request: HttpRequest, reference: str) -> HttpResponse:
    return render_overview(request, find_programme(request, reference))


def render_overview(
    request: HttpRequest, programme: Programme, *, draft: str = "", refusal: str = ""
) -> HttpResponse:
    """`draft` is a note that was refused, given back to its writer with the `refusal`."""
    snapshot, alone = snapshot_of(programme), Programme.objects.filter(pk=programme.pk)
    now = build_reading(snapshot, snapshot.outcome)
    now.caveats = caveats_of([snapshot])[programme.pk]
    badge = verdict_badge(now.verdict, flagged=now.flagged)
    unwatched = programme.status != Programme.Status.LIVE or snapshot.last_reading is None
    changes = counted_changes(snapshot)
    task = task_to_explain(snapshot, request.GET.get("task", ""))
    note_id = request.GET.get("note", "")[:18]
    note = notes_in_full(programme).filter(pk=note_id).first() if note_id.isdecimal() else None
    due_ids = [slot.programme_id for slot in due_slots(alone)]
    targets = programme.baselines.exclude(target_date=None).values_list("target_date", flat=True)
    first_date = targets.first()
    return render_tab(
        request,
        snapshot,
        "overview",
        status=400 if refusal else 200,
        here=reverse("programme", args=[programme.reference], query=request.GET),
        now=now,
        badge=badge.doubted() if unwatched or doubts_about(now) else badge,
        first_target_date=first_date,
        drift_days=(now.target_date - first_date).days if now.target_date and first_date else 0,
        unconfirmed=sorted(snapshot.outcome.unconfirmed, key=lambda each: not each.moves_target),
        attention=attention_for(request.user, alone, due_ids, most=ATTENTION_SHOWN, flags=False),
        working=working_of(snapshot, task, changes) if task else None,
        ways=ways_from(snapshot, snapshot.state)[:3],
        gantt=gantt_of(
            snapshot.current_plan,
            snapshot.positions,
            snapshot.outcome,
            snapshot.on,
            request.GET.get("tasks", ""),
        ),
        trend=trend_of(programme),
        events=events_of(programme, marks_of(programme)[:LATEST_EVENTS]),
        note=note,
        effect=effect_of(note, snapshot, changes) if note else "",
        note_box={"key": uuid4().hex, "text": draft, "refusal": refusal},
    )


@require_safe
def history(request: HttpRequest, reference: str) -> HttpResponse:
    programme = find_programme(request, reference)
    shelf = request.GET.get("show", "")
    page = Paginator(marks_of(programme, shelf), PAGE_SIZE).get_page(request.GET.get("page"))
    return render_tab(
        request,
        snapshot_of(programme),
        "history",
        shelves=list(SHELVES),
        shelf=shelf if shelf in SHELVES else "",
        page=page,
        events=events_of(programme, page),
    )
