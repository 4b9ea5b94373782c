"""Publishing readings: each with its carried state and escalations, in one transaction."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from programmes.actions.programmes import record_status
from programmes.models import Programme
from reviews import rules
from reviews.actions.escalations import build_escalation
from reviews.caveats import Caveat, caveats_of
from reviews.models import CarriedState, Change, Escalation, Reading
from reviews.models.readings import STATE_JSON, TOLD_JSON, UNCONFIRMED_JSON, VERDICT_LABELS
from reviews.queries.snapshots import Snapshot
from reviews.rules import Outcome

# A flagged programme comes straight after the slips, which have rank 0.
FLAGGED_RANK = 1
RANKS = {verdict: 2 * place for place, verdict in enumerate(VERDICT_LABELS)}


def publish(
    ledgers: Sequence[Snapshot],
    *,
    released: bool = True,
    more_caveats: Mapping[int, Sequence[Caveat]] | None = None,
) -> list[Reading]:
    """Judge and store ledgers of one date. The caller holds the programmes' locks.

    `more_caveats` is by programme id. Escalations that are not `released` are never sent.
    """
    if not ledgers:
        return []
    caveats = caveats_of(ledgers)
    judgements = [snapshot.judgement() for snapshot in ledgers]
    readings = [
        build_reading(snapshot, judgement.outcome)
        for snapshot, judgement in zip(ledgers, judgements, strict=True)
    ]
    for reading in readings:
        more = (more_caveats or {}).get(reading.programme_id, ())
        reading.caveats = [*more, *caveats[reading.programme_id]]
    Reading.objects.bulk_create(readings)

    judged = list(zip(ledgers, judgements, readings, strict=True))
    CarriedState.objects.bulk_create(
        CarriedState(
            reading=reading,
            state=STATE_JSON.dump_python(snapshot.state, mode="json"),
            told=TOLD_JSON.dump_python(judgement.told, mode="json"),
        )
        for snapshot, judgement, reading in judged
    )
    Escalation.objects.bulk_create(
        build_escalation(snapshot, judgement.outcome, notice, reading=reading, released=released)
        for snapshot, judgement, reading in judged
        for notice in judgement.notices
    )
    _mark_counted(ledgers, ledgers[0].on)
    for snapshot in ledgers:
        _keep_programme_in_step(snapshot)
    return readings


def build_reading(ledger: Snapshot, outcome: Outcome) -> Reading:
    """An unsaved reading."""
    flagged = any(task.moves_target for task in outcome.unconfirmed)
    rank = RANKS[outcome.verdict]
    return Reading(
        programme=ledger.programme,
        baseline=ledger.baseline,
        review_date=ledger.on,
        verdict=outcome.verdict.value,
        binding_task=outcome.binding_task,
        binding_task_name=outcome.binding_task_name,
        owner_id=outcome.owner_id,
        owner_name=outcome.owner,
        impact_days=outcome.impact_days,
        escalate_now=outcome.escalate_now,
        rationale=outcome.rationale,
        target_date=outcome.target_date,
        forecast_date=outcome.forecast_date,
        cause=outcome.cause,
        late_count=outcome.late_count,
        least_float_days=outcome.least_float_days,
        driving_path=list(outcome.driving_path),
        next_task=outcome.next_task,
        missing=list(outcome.missing),
        unconfirmed=UNCONFIRMED_JSON.dump_python(outcome.unconfirmed, mode="json"),
        flagged=flagged,
        rank=min(rank, FLAGGED_RANK) if flagged else rank,
        rules_version=rules.VERSION,
    )


def _mark_counted(snapshots: Sequence[Snapshot], review_date: date) -> None:
    readings = Reading.objects.filter(programme=OuterRef("programme"), review_date=review_date)

    def mark(rows: QuerySet[Any], field: str, ids: list[int]) -> None:
        if ids:
            rows.filter(pk__in=ids).update(**{field: Subquery(readings.values("pk"))})

    changes, escalations = Change.objects.all(), Escalation.objects.all()
    mark(changes, "counted_in", [row.pk for each in snapshots for row in each.new_changes])
    mark(changes, "corrected_in", [row.pk for each in snapshots for row in each.corrections])
    mark(escalations, "reading", [row.pk for each in snapshots for row in each.new_escalations])
    programmes = Programme.objects.filter(pk__in=[snapshot.programme.pk for snapshot in snapshots])
    programmes.update(updated_at=timezone.now())


def _keep_programme_in_step(snapshot: Snapshot) -> None:
    """A person has recorded the completion; the programme now leaves the weekly schedule."""
    programme = snapshot.programme
    if snapshot.state.complete_date and programme.status == Programme.Status.LIVE:
        reason = f"Reported complete on {snapshot.state.complete_date}."
        record_status(
            programme=programme, status=Programme.Status.COMPLETE, author=None, reason=reason
        )
