"""Rolling a playbook's latest revision out to the programmes that were started from it."""

from dataclasses import dataclass
from hashlib import sha256

from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling.merging import Merge
from reviews.actions.changes import record_changes, refuse_if_ended, try_changes
from reviews.models import Change, Source
from reviews.queries.roll_out import Revisions
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshot_now
from reviews.rules import Fact, Kind
from reviews.rules.trial import Trial


class ChangedMeanwhile(Refused):
    """The programme or its playbook is not as it was in the preview."""


@dataclass(frozen=True)
class Update:
    """What the latest revision would do to one programme."""

    snapshot: Snapshot
    merge: Merge
    trial: Trial
    # Stands for all that the preview rested on, and is given back to `take_update`.
    seal: str


def try_update(snapshot: Snapshot, revisions: Revisions) -> Update:
    """Refused as taking it would be. Saves nothing."""
    merged = _merged(snapshot, revisions)
    trial = try_changes(snapshot, _facts(snapshot, merged, revisions))
    return Update(snapshot, merged, trial, _seal(snapshot, merged, revisions))


@transaction.atomic
def take_update(
    *, programme: Programme, seal: str, author: Person | None, actor: Actor = None
) -> list[Change] | None:
    """Record the previewed amendments. Gives None if the programme has this revision already."""
    programme = lock(programme)
    require(actor, Action.CHANGE, programme)
    if (playbook := programme.playbook) is None:
        raise Refused(f"{programme.reference} was not started from a playbook.")
    if programme.playbook_revision == playbook.revision:
        return None
    snapshot, revisions = snapshot_now(programme), Revisions(playbook)
    merged = _merged(snapshot, revisions)
    if seal != _seal(snapshot, merged, revisions):
        raise ChangedMeanwhile("It, its playbook or the day has changed since the preview.")
    programme.playbook_revision = playbook.revision
    programme.save(update_fields=["playbook_revision"])
    if not (facts := _facts(snapshot, merged, revisions)):
        return []
    return record_changes(
        programme=programme, facts=facts, author=author, source=Source.WEB, actor=actor
    )


def _merged(snapshot: Snapshot, revisions: Revisions) -> Merge:
    refuse_if_ended(snapshot.programme)
    if snapshot.state.complete_date:
        raise Refused(f"{snapshot.programme.reference} is complete, so its plan stays as it was.")
    return revisions.merged_into(snapshot)


def _facts(snapshot: Snapshot, merged: Merge, revisions: Revisions) -> list[Fact]:
    why = f"From revision {revisions.playbook.revision} of {revisions.playbook}"
    return [
        Fact(Kind.PLAN_AMENDED, snapshot.on, amendment=amendment, quote=why)
        for amendment in merged.amendments
    ]


def _seal(snapshot: Snapshot, merged: Merge, revisions: Revisions) -> str:
    programme = snapshot.programme
    seen = (
        (revisions.playbook.revision, programme.playbook_revision, programme.status),
        (snapshot.on, snapshot.baseline.pk, [change.pk for change in snapshot.counted_changes]),
        merged,
    )
    return sha256(repr(seen).encode()).hexdigest()[:20]
