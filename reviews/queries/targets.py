"""How a programme's target has moved, and what to ask before it moves again."""

from collections.abc import Iterator
from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.utils import timezone

from programmes.models import Baseline, Person, Programme
from reviews.models import Change
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.rules.facts import Fact, Kind
from reviews.rules.plans import target_in_force
from reviews.rules.targets import Move, moved_to, past_warnings, repeat_warnings


def move_warnings(snapshot: Snapshot, fact: Fact, reported_at: datetime | None = None) -> list[str]:
    """For a fact that does not count yet. Only a date move has any."""
    if fact.kind != Kind.DATE_MOVED:
        return []
    target, today = target_in_force(snapshot.baseline_plan, snapshot.state), snapshot.on
    moves = list(_moves_of(snapshot.programme))
    at = reported_at or timezone.now()
    repeats = repeat_warnings(fact, at, target=target, moves=moves, today=today)
    return repeats + past_warnings(moved_to(target, fact), today)


def proposal_warnings(change: Change) -> list[str]:
    """What to know before confirming it. There is nothing to know once it is decided."""
    if (change.kind, change.status) != (Kind.DATE_MOVED, Change.Status.PROPOSED):
        return []
    return move_warnings(snapshot_of(change.programme), change.as_fact(), change.arrived_at)


def why_it_moved(baseline: Baseline) -> str:
    """What was said of the moves since this baseline, which is the reason for the next."""
    moves = baseline.changes.filter(kind=Kind.DATE_MOVED, status=Change.Status.ACCEPTED)
    return "\n".join(dict.fromkeys(moves.exclude(remark="").values_list("remark", flat=True)))


def _moves_of(programme: Programme) -> Iterator[Move]:
    counted = programme.changes.filter(kind=Kind.DATE_MOVED, status=Change.Status.ACCEPTED)
    changes = list(counted.select_related("author", "decided_by"))

    def move(was: date | None, now: date, who: Person | None, at: datetime) -> Move:
        on = at.astimezone(ZoneInfo(programme.time_zone)).date()
        return Move(was, now, who.name if who else "someone", on, at)

    target = None
    for baseline in programme.baselines.select_related("author"):
        if target and baseline.target_date and baseline.target_date != target:
            yield move(target, baseline.target_date, baseline.author, baseline.created_at)
        target = baseline.target_date
        for change in (each for each in changes if each.baseline_id == baseline.pk):
            if (new := moved_to(target, change.as_fact())) and new != target:
                at = change.decided_at or change.arrived_at
                yield move(target, new, change.decided_by or change.author, at)
                target = new
