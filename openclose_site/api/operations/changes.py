from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Query, Router

from openclose_site.api.finding import (
    find_programme,
    find_row,
    find_writable_programme,
    require_writable,
    visible_rows,
)
from openclose_site.api.idempotency import idempotent
from openclose_site.api.paging import paged
from openclose_site.api.schemas import changes as schemas
from openclose_site.api.schemas.plans import tasks_of
from openclose_site.api.schemas.programmes import Supposition, WhatIf
from openclose_site.api.schemas.ways import ways_of
from programmes.people import person_for_user
from reviews.actions import changes as actions
from reviews.actions import questions, reasons
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_if, summary_of
from reviews.queries.targets import move_warnings, proposal_warnings
from reviews.rules import Kind

router = Router(tags=["Changes"])

CHANGES = Change.objects.select_related("programme", "author")


@router.post("/programmes/{reference}/changes", response={201: schemas.Recorded})
@idempotent
def record_changes(
    request: HttpRequest, reference: str, body: schemas.NewChanges
) -> dict[str, Any]:
    """Record facts that your system holds. They count at once, a moved date included."""
    programme = find_writable_programme(request, reference)
    facts = [change.fact(programme.today()) for change in body.changes]
    moves = [fact for fact in facts if fact.kind == Kind.DATE_MOVED]
    warnings = [each for move in moves for each in move_warnings(snapshot_of(programme), move)]
    changes = actions.record_changes(
        programme=programme,
        facts=facts,
        author=person_for_user(request.user),
        source=Source.API,
        in_turn=True,
        actor=request.user,
    )
    return {
        "changes": changes,
        "warnings": warnings,
        "now": summary_of(programme),
        "done_as_planned": snapshot_of(programme).overdue_before(changes),
    }


@router.post("/programmes/{reference}/what-if", response=WhatIf)
def what_if(request: HttpRequest, reference: str, body: Supposition) -> dict[str, Any]:
    """Try changes without saving them. To apply them, send the same body to `changes`."""
    snapshot = snapshot_of(find_programme(request, reference))
    facts = [change.fact(snapshot.on) for change in body.changes]
    trial = actions.try_changes(snapshot, facts, in_turn=True)
    before = {task["key"]: task for task in tasks_of(snapshot.current_plan, snapshot.outcome)}
    then = trial.outcome(snapshot.told)
    moved = {t["key"] for t in tasks_of(trial.current_plan, then) if t != before.get(t["key"])}
    after = tasks_of(trial.current_plan, then, trial.last_days)
    return {
        "now": summary_of(snapshot.programme),
        "then": summary_if(snapshot, then, trial.state),
        "caveats": trial.caveats,
        "moved_tasks": [task for task in after if task["key"] in moved],
        **ways_of(snapshot, trial.state, request.user),
    }


@router.get("/changes", response=list[schemas.Change])
@paged
def list_changes(request: HttpRequest, filters: Query[schemas.ChangeFilters]) -> QuerySet[Change]:
    return filters.filter(visible_rows(request, CHANGES, filters.programme))


@router.get("/changes/{id}", response=schemas.Change)
def get_change(request: HttpRequest, id: int) -> Change:
    return find_row(request, CHANGES, id)


@router.post("/changes/{id}/confirm", response=schemas.ConfirmedChange)
@idempotent
def confirm_proposal(request: HttpRequest, id: int) -> Change:
    """Let a moved date, a completion or a new manager from a site note count."""
    change = _writable_change(request, id)
    warnings = proposal_warnings(change)
    confirmed = actions.confirm_proposal(
        change=change, person=person_for_user(request.user), actor=request.user
    )
    confirmed.warnings = warnings  # type: ignore[attr-defined]
    return confirmed


@router.post("/changes/{id}/reject", response=schemas.Change)
@idempotent
def reject_proposal(request: HttpRequest, id: int) -> Change:
    change = _writable_change(request, id)
    return actions.reject_proposal(
        change=change, person=person_for_user(request.user), actor=request.user
    )


@router.post("/changes/{id}/void", response=schemas.Change)
@idempotent
def void_change(request: HttpRequest, id: int, body: schemas.Voiding) -> Change:
    """Take a change out of the sum. Published readings stay; the next says what was corrected."""
    change, person = _writable_change(request, id), person_for_user(request.user)
    if body.instead is None:
        return actions.void_change(
            change=change, person=person, reason=body.reason, actor=request.user
        )
    fact = body.instead.fact(change.reported_date)
    questions.correct_change(
        change=change, person=person, fact=fact, reason=body.reason, actor=request.user
    )
    return CHANGES.get(pk=change.pk)


@router.post("/changes/{id}/reason", response=schemas.Change)
@idempotent
def set_reason(request: HttpRequest, id: int, body: schemas.NewReason) -> Change:
    """Add a reason to a delay, a block or a risk, or change it. Who did is recorded."""
    change, person = _writable_change(request, id), person_for_user(request.user)
    return reasons.set_reason(
        change=change, reason=body.reason or "", person=person, actor=request.user
    )


def _writable_change(request: HttpRequest, pk: int) -> Change:
    change = find_row(request, CHANGES, pk)
    require_writable(request, change.programme)
    return change
