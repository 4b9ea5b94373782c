"""The rules' outcome in the form in which it is stored and shown. Nothing here is saved."""

from collections.abc import Sequence
from typing import Any

from programmes.models import Baseline, Person
from reviews import rules
from reviews.badges import badge_of
from reviews.caveats import caveats_of
from reviews.models.standings import (
    BLOCKS_JSON,
    DELAYS_JSON,
    RISKS_JSON,
    UNCONFIRMED_JSON,
    Delay,
    Standing,
)
from reviews.queries.snapshots import Snapshot
from reviews.rules import PLAN, SITE, Outcome
from reviews.rules.phrases import STOPPAGE

OTHER_CAUSES = {PLAN: "The plan itself", SITE: STOPPAGE}


def fields_of(outcome: Outcome) -> dict[str, Any]:
    """The fields of a standing that follow from the outcome alone."""
    names = {task.key: task.name for task in outcome.positions} | OTHER_CAUSES
    delays = tuple(
        Delay(task.key, task.name, task.owner, task.own_days, task.in_working_days, task.done)
        for task in outcome.positions
        if task.own_days > 0
    )
    waiting = [t for t in outcome.positions if not t.done and t.own_days <= 0 and t.is_late]
    return {
        "verdict": outcome.verdict.value,
        "binding_task": outcome.binding_task,
        "binding_task_name": outcome.binding_task_name,
        "owner_id": outcome.owner_id,
        "owner_name": outcome.owner,
        "impact_days": outcome.impact_days,
        "escalate_now": outcome.escalate_now,
        "rationale": outcome.rationale,
        "target_date": outcome.target_date,
        "forecast_date": outcome.forecast_date,
        "cause": outcome.cause,
        "cause_name": names.get(outcome.cause, outcome.cause),
        "late_count": outcome.late_count,
        "delayed": DELAYS_JSON.dump_python(delays, mode="json"),
        "waiting_count": len(waiting),
        "stopped_count": sum(task.stopped_days > 0 for task in outcome.positions),
        "least_float_days": outcome.least_float_days,
        "driving_path": list(outcome.driving_path),
        "next_task": outcome.next_task,
        "missing": list(outcome.missing),
        "unconfirmed": UNCONFIRMED_JSON.dump_python(outcome.unconfirmed, mode="json"),
        "blocks": BLOCKS_JSON.dump_python(outcome.blocks, mode="json"),
        "risks": RISKS_JSON.dump_python(outcome.risks, mode="json"),
        "blocked": outcome.blocked,
        "flagged": outcome.flagged,
        "rank": badge_of(outcome.verdict, flagged=outcome.flagged, blocked=outcome.blocked).rank,
        "rules_version": rules.VERSION,
    }


def fill_in(standings: Sequence[Standing], snapshots: Sequence[Snapshot]) -> None:
    """Add to each standing what the rules do not know: caveats, first target and present names."""
    caveats = caveats_of(snapshots)
    ids = {each.owner_id for each in standings} | {each.programme.manager_id for each in snapshots}
    names = dict(Person.objects.filter(pk__in=ids - {None}).values_list("pk", "name"))
    rebaselined = [each.programme.pk for each in snapshots if each.baseline.number > 1]
    dated = Baseline.objects.filter(programme__in=rebaselined).exclude(target_date=None)
    first_targets = dict(dated.order_by("-number").values_list("programme", "target_date"))
    for standing, snapshot in zip(standings, snapshots, strict=True):
        programme = snapshot.programme
        standing.caveats = caveats[programme.pk]
        standing.rank = badge_of(
            standing.verdict,
            flagged=standing.flagged,
            blocked=standing.blocked,
            queried=standing.is_queried,
        ).rank
        standing.manager_name = names[programme.manager_id]
        standing.owner_name = names.get(standing.owner_id or 0, standing.owner_name)
        standing.first_target_date = first_targets.get(programme.pk, snapshot.baseline.target_date)
