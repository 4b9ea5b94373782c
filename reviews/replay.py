"""Checking stored readings and carried state against a replay of every change."""

from collections.abc import Iterator
from datetime import date
from functools import reduce
from typing import Any

from programmes.models import Baseline, Programme
from programmes.plans import baseline_plan
from reviews import rules
from reviews.actions.readings import build_reading
from reviews.models import CarriedState, Change, Reading
from reviews.models.readings import STATE_JSON, TOLD_JSON
from reviews.queries.snapshots import Snapshot, opening_state, opening_told
from reviews.rules import State, Told

# Wording is left out: people are renamed, and sentences improve between releases.
COMPARED = (
    "verdict",
    "binding_task",
    "owner_id",
    "impact_days",
    "escalate_now",
    "cause",
    "target_date",
    "forecast_date",
    "late_count",
    "least_float_days",
    "flagged",
    "blocked",
)


def differences(programme: Programme) -> Iterator[dict[str, Any]]:
    """Each stored field of a programme's readings that a replay does not reproduce."""
    for baseline in programme.baselines.select_related("manager"):
        for reading, field, stored, replayed in _compared(programme, baseline):
            if stored != replayed:
                yield {
                    "programme": programme.reference,
                    "review_date": reading.review_date,
                    "rules_version": reading.rules_version,
                    "field": field,
                    "stored": stored,
                    "replayed": replayed,
                }


def _compared(programme: Programme, baseline: Baseline) -> Iterator[tuple[Reading, str, Any, Any]]:
    plan = baseline_plan(baseline)
    opening, told = opening_state(baseline, plan), opening_told(baseline)
    counted = baseline.changes.exclude(counted_in=None)
    changes = list(counted.select_related("counted_in", "corrected_in"))
    readings = baseline.readings.select_related("carried").prefetch_related("escalations")
    for reading in readings.order_by("review_date"):
        on = reading.review_date
        facts = [change.as_fact() for change in changes if _stood(change, on)]
        state = rules.as_of(rules.advance(plan, opening, facts), on)
        said = [row for row in reading.escalations.all() if row.baseline_id == baseline.pk]
        told = reduce(Told.after, [row.notice for row in said if row.between_reviews], told)
        snapshot = Snapshot(programme, on, baseline, plan, None, state, state, told, [], [], [])
        replayed = build_reading(snapshot, snapshot.outcome)
        for field in COMPARED:
            yield reading, field, getattr(reading, field), getattr(replayed, field)

        told = reduce(Told.after, [row.notice for row in said if not row.between_reviews], told)
        stored = _carried(reading)
        for field, value in _fields(state, told).items():
            yield reading, f"carried {field}", stored.get(field, "missing"), value


def _stood(change: Change, on: date) -> bool:
    """Whether the reading of this date had the change in its sum."""
    corrected = change.corrected_in is not None and change.corrected_in.review_date <= on
    return change.counted_in is not None and change.counted_in.review_date <= on and not corrected


def _carried(reading: Reading) -> dict[str, Any]:
    try:
        state, told = reading.carried.state, reading.carried.told
        return _fields(STATE_JSON.validate_python(state), TOLD_JSON.validate_python(told))
    except (CarriedState.DoesNotExist, ValueError):
        return {}


def _fields(state: State, told: Told) -> dict[str, Any]:
    fields = STATE_JSON.dump_python(state, exclude={"manager"})
    return fields | {"told": TOLD_JSON.dump_python(told)}
