"""What the pages of one programme share: finding it, and the heading above their tabs."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from openclose_site.pages.rendering import render_page
from programmes.access import Action, can, require, visible_to_user
from programmes.models import Programme
from reviews.actions.changes import ENDED
from reviews.models import Summary
from reviews.queries.names import plans_for_names
from reviews.queries.roll_out import is_behind
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import summary_of


def find_programme(request: HttpRequest, reference: str) -> Programme:
    """A confidential programme is as absent to a non-member as one that was never started."""
    if "\0" in reference:
        raise Http404
    visible = visible_to_user(request.user).select_related("manager", "playbook")
    return get_object_or_404(visible, reference=reference)


def find_writable_programme(request: HttpRequest, reference: str) -> Programme:
    programme = find_programme(request, reference)
    require(request.user, Action.CHANGE, programme)
    return programme


def render_tab(
    request: HttpRequest,
    snapshot: Snapshot,
    tab: str,
    *,
    status: int = 200,
    summary: Summary | None = None,
    **context: Any,
) -> HttpResponse:
    programme = snapshot.programme
    manages, summary = can(request.user, Action.CHANGE, programme), summary or summary_of(programme)
    has_ended = summary.status in ENDED
    return render_page(
        request,
        f"pages/programme/{tab}.html",
        programme.store,
        status=status,
        tab=tab,
        programme=programme,
        snapshot=snapshot,
        plan=plans_for_names([snapshot])[programme.pk],
        summary=summary,
        manages=manages,
        has_ended=has_ended,
        is_behind=is_behind(programme),
        may_record=manages and not has_ended,
        **context,
    )
