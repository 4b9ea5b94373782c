"""Publishing readings: each with its carried state and escalations, in one transaction."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from programmes.models import Programme
from reviews.actions.completion import keep_status_in_step
from reviews.actions.escalations import build_escalation
from reviews.actions.releasing import release_standing
from reviews.badges import BADGES, FLAGGED
from reviews.caveats import Caveat
from reviews.models import CarriedState, Change, Escalation, Reading
from reviews.models.readings import STATE_JSON, TOLD_JSON
from reviews.queries import summaries
from reviews.queries.odds import give_odds
from reviews.queries.snapshots import Snapshot
from reviews.queries.standings import fields_of, fill_in
from reviews.queries.summarising import summary_after
from reviews.rules import Outcome, Verdict


def publish(
    ledgers: Sequence[Snapshot],
    *,
    released: bool = True,
    more_caveats: Mapping[int, Sequence[Caveat]] | None = None,
) -> list[Reading]:
    """Judge and store ledgers of one date. The caller holds the programmes' locks.

    `more_caveats` is by programme id. Escalations that are not `released` wait, unsent, for a
    publication that is.
    """
    if not ledgers:
        return []
    judgements = [snapshot.judgement() for snapshot in ledgers]
    readings = [
        build_reading(snapshot, judgement.outcome)
        for snapshot, judgement in zip(ledgers, judgements, strict=True)
    ]
    fill_in(readings, ledgers)
    give_odds(readings, ledgers, [judgement.outcome for judgement in judgements])
    for reading in readings:
        more = (more_caveats or {}).get(reading.programme_id, ())
        reading.caveats = [*more, *reading.caveats]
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
    if released:
        release_standing(ledgers)
    _mark_counted(ledgers, ledgers[0].on)
    for snapshot in ledgers:
        keep_status_in_step(snapshot, is_reviewed=True)
    # A reading of an earlier day leaves the summary stale, to be worked out when it is wanted.
    summaries.store(
        [
            summary_after(reading, snapshot, judgement.outcome)
            for snapshot, judgement, reading in judged
            if snapshot.on >= snapshot.programme.today()
        ]
    )
    return readings


def build_reading(ledger: Snapshot, outcome: Outcome) -> Reading:
    """An unsaved reading."""
    return Reading(
        programme=ledger.programme,
        baseline=ledger.baseline,
        review_date=ledger.on,
        **fields_of(outcome),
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
    ids, now = [snapshot.programme.pk for snapshot in snapshots], timezone.now()
    Programme.objects.filter(pk__in=ids).update(updated_at=now)
    for snapshot in snapshots:
        snapshot.programme.updated_at = now


# Released names.
FLAGGED_RANK = FLAGGED.rank
RANKS = {verdict.value: BADGES[verdict].rank for verdict in Verdict}
