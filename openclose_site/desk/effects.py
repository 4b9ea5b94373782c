"""What an action would do to a programme, shown before it is done."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils.formats import date_format

from programmes.models import Programme
from reviews import rules
from reviews.models import Summary
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.summaries import summary_if, summary_of
from reviews.rules.phrases import listed
from reviews.rules.trial import Trial


@dataclass(frozen=True)
class Effect:
    before: Summary
    after: Summary
    # Whatever would not count just as it was given.
    caveats: Sequence[str] = ()
    # What is unlikely to have been meant, and so is asked about first.
    warnings: Sequence[str] = ()

    def rows(self) -> list[tuple[str, Any, Any]]:
        was, now = _figures(self.before), _figures(self.after)
        return [(label, was[label], now[label]) for label in was]


class TakenOver:
    """Made before an action, to say afterwards what it passed on from people who have left."""

    def __init__(self, programme: Programme) -> None:
        self.programme = programme
        self.last = programme.changes.aggregate(last=Max("pk"))["last"] or 0

    def said(self) -> str:
        newer = self.programme.changes.filter(pk__gt=self.last, person__isnull=False)
        changes = list(newer.exclude(caveat=""))
        if not changes:
            return ""
        plan = snapshot_of(self.programme).current_plan
        causes = " ".join(dict.fromkeys(change.caveat for change in changes))
        moves = [f"“{rules.describe(change.as_fact(), plan)}”" for change in changes]
        return f" {causes} Recorded {listed(moves, 8)}."


def effect_of(snapshot: Snapshot, trial: Trial) -> Effect:
    after = summary_if(snapshot, trial.outcome(snapshot.told), trial.state)
    caveats = [each for each in trial.caveats if each not in trial.warnings]
    return Effect(summary_of(snapshot.programme), after, caveats, trial.warnings)


def rehearse(programme: Programme, action: Callable[[], object]) -> Effect:
    """For what is more than new changes, such as a void: run the action, and roll it back."""
    with transaction.atomic():
        before = summary_of(programme)
        action()
        after = summary_of(programme)
        transaction.set_rollback(True)
    return Effect(before, after)


def forecast_of(summary: Summary) -> str | None:
    if summary.forecast_date is None:
        return None
    shown = date_format(summary.forecast_date)
    return f"No earlier than {shown}" if summary.no_earlier_than else shown


def _figures(summary: Summary) -> dict[str, Any]:
    return {
        "Verdict": summary.badge.label,
        "Target": summary.target_date,
        "Forecast": forecast_of(summary),
        "Impact, in calendar days": summary.impact_days if summary.is_judged else "Unknown",
        "Binding task": summary.binding_task_name or None,
        "Owner": summary.owner_name,
    }
