"""Recording, deciding and voiding changes."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from programmes import refusals
from programmes.access import Action, Actor, require
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from programmes.people import find_or_add_person, find_person
from programmes.refusals import Refused
from programmes.scheduling.amendments import AddTask, DropTask, SetOwner
from reviews import leavers
from reviews.actions.completion import keep_status_in_step
from reviews.actions.escalations import tell_of_changes
from reviews.actions.open_questions import expire_questions
from reviews.models import Change, Note, Source
from reviews.models.changes import AMENDMENT_JSON
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.summaries import refresh_summary
from reviews.rules.facts import Fact, Kind
from reviews.rules.trial import Objection, Trial

ENDED = (Programme.Status.CANCELLED, Programme.Status.COMPLETE)


def try_changes(
    snapshot: Snapshot, facts: Sequence[Fact], *, in_turn: bool = False, after: Trial | None = None
) -> Trial:
    """What recording these facts would do, refused as recording them would be. Saves nothing."""
    refuse_if_ended(snapshot.programme)
    facts = [_in_its_place(snapshot, _with_person(fact, adding=False)) for fact in facts]
    leavers.refuse_gifts(snapshot, facts)
    try:
        return (after or snapshot.trial()).tried(facts, in_turn=in_turn)
    except Objection as objection:
        raise Refused(str(objection)) from None


@transaction.atomic
def record_changes(
    *,
    programme: Programme,
    facts: Sequence[Fact],
    author: Person | None,
    source: str,
    in_turn: bool = False,
    remark: str = "",
    actor: Actor = None,
) -> list[Change]:
    """Record facts that count at once, all or none.

    They count as one note's do, where a follower's slip includes the knock-on, unless `in_turn`.
    """
    programme = lock(programme)
    require(actor, Action.CHANGE, programme)
    snapshot = snapshot_of(programme)
    changes = [
        change
        for report in try_changes(snapshot, facts, in_turn=in_turn).reports
        for change in build_changes(snapshot, report.facts, author=author, source=source)
    ]
    for change in changes:
        change.remark = remark
    Change.objects.bulk_create(changes)
    follow_through(programme)
    return changes


@transaction.atomic
def confirm_proposal(
    *,
    change: Change,
    person: Person,
    manager: Person | None = None,
    remark: str = "",
    actor: Actor = None,
) -> Change:
    """Let a proposal count. `manager` says who a proposed manager is, if the name does not."""
    programme, change = _proposal_to_decide(change, person, actor, Change.Status.ACCEPTED)
    if change.status == Change.Status.PROPOSED:
        snapshot = snapshot_of(programme)
        if change.kind == Kind.MANAGER:
            change.person = manager or change.person or find_or_add_person(change.name)
            change.name = change.person.name
        try_changes(
            snapshot, [replace(change.as_fact(), on=min(change.reported_date, snapshot.on))]
        )
        change.baseline = snapshot.baseline
        _decide(change, Change.Status.ACCEPTED, person, remark)
        follow_through(programme)
    return change


@transaction.atomic
def reject_proposal(
    *, change: Change, person: Person, remark: str = "", actor: Actor = None
) -> Change:
    programme, change = _proposal_to_decide(change, person, actor, Change.Status.REJECTED)
    if change.status == Change.Status.PROPOSED:
        _decide(change, Change.Status.REJECTED, person, remark)
        refresh_summary(programme)
    return change


@transaction.atomic
def void_change(*, change: Change, person: Person, reason: str, actor: Actor = None) -> Change:
    """Take a change out of the sum. Published readings stay; the next one says what changed."""
    programme = lock(change.programme)
    change, is_new = mark_voided(programme, change, person, reason, actor)
    if is_new:
        follow_void(programme, change, person)
    return change


def follow_void(programme: Programme, change: Change, person: Person) -> None:
    """As `follow_through`, having first seen that the void leaves no work with a leaver."""
    if change.kind in leavers.MAY_RETURN_WORK and _has_counted(change):
        snapshot = snapshot_of(programme)
        keep_status_in_step(snapshot)
        if programme.status not in ENDED:
            take_over(snapshot, leavers.returned_by_voiding(change, snapshot), person)
    follow_through(programme)


def take_over(
    snapshot: Snapshot, stranded: leavers.Stranded, author: Person | None, source: str = Source.WEB
) -> list[Change]:
    """Record who has what leavers held. The caller holds the lock and follows through."""
    facts = leavers.taking_over(snapshot, stranded, author)
    return Change.objects.bulk_create(build_changes(snapshot, facts, author=author, source=source))


def take_over_on_revival(*, programme: Programme, author: Person | None, **signal: Any) -> None:
    """A hand-over passes over a cancelled programme, on which nothing can be recorded."""
    snapshot = snapshot_of(programme)
    if take_over(snapshot, leavers.stranded_in(snapshot), author):
        follow_through(programme, telling=False)


def mark_voided(
    programme: Programme, change: Change, person: Person, reason: str, actor: Actor
) -> tuple[Change, bool]:
    """The change, and whether this voided it. The caller holds the lock and follows through."""
    change = Change.objects.select_related("baseline").get(pk=change.pk)
    # Once the manager has confirmed a proposal, it is no longer its writer's to undo.
    whose = None if change.decided_by_id else change.author
    for each in (person, actor):
        require(each, Action.CORRECT, programme, whose=whose)
    if change.status in (Change.Status.VOIDED, Change.Status.REJECTED):
        return change, False
    if not reason.strip():
        raise Refused("Say why the change is being voided.")
    if change.status == Change.Status.ACCEPTED and not change.baseline.is_current:
        raise Refused(
            "The programme has been re-baselined since, so this change is part of the plan. "
            "Record a new change instead."
        )
    change.status, change.void_reason = Change.Status.VOIDED, reason.strip()
    change.voided_by, change.voided_at = person, timezone.now()
    change.save()
    return change, True


def refuse_if_ended(programme: Programme) -> None:
    if programme.status in ENDED:
        status = programme.get_status_display().lower()
        raise Refused(f"{programme.reference} is {status}, so nothing more is recorded on it.")


def build_changes(
    ledger: Snapshot,
    facts: Sequence[Fact],
    *,
    author: Person | None,
    source: str,
    note: Note | None = None,
) -> list[Change]:
    """Unsaved rows for facts reported together, each accepted or proposed as its source allows."""
    arrived_at = note.created_at if note else timezone.now()
    report_id = note.pk if note else -secrets.randbits(52)
    changes = []
    for fact in facts:
        proposed = note is not None and _is_only_proposed(fact, note)
        fact = _in_its_place(ledger, fact if proposed else _with_person(fact, adding=True))
        amendment = fact.amendment and AMENDMENT_JSON.dump_python(fact.amendment, mode="json")
        changes.append(
            Change(
                programme=ledger.programme,
                baseline=ledger.baseline,
                kind=fact.kind.value,
                reported_date=fact.on,
                task=fact.subject,
                days=fact.days,
                unit=fact.unit.value,
                new_date=fact.date,
                name=fact.name[:200],
                person_id=fact.person_id,
                amendment=amendment,
                caveat=fact.caveat,
                percent=fact.percent,
                reason=fact.reason,
                guard_date=fact.guard_date,
                source=source,
                author=author,
                note=note,
                quote=fact.quote,
                task_words=fact.task_words,
                reader=note.reader if note else "",
                arrived_at=arrived_at,
                report_id=report_id,
                status=Change.Status.PROPOSED if proposed else Change.Status.ACCEPTED,
            )
        )
    return changes


def follow_through(programme: Programme, *, telling: bool = True) -> None:
    """Do what cannot wait for the review, once a locked programme's changes have altered."""
    snapshot = snapshot_of(programme)
    keep_status_in_step(snapshot)
    programme.manager_id = snapshot.state.manager_id or programme.manager_id
    programme.save(update_fields=["manager", "updated_at"])
    expire_questions(snapshot)
    if telling:
        tell_of_changes(snapshot)
    refresh_summary(programme)


def _in_its_place(snapshot: Snapshot, fact: Fact) -> Fact:
    """Dated no earlier than its task was last added or dropped, or it would find no task."""
    edits, task = snapshot.state.amendments, fact.subject
    if not any(isinstance(edit, AddTask | DropTask) and edit.task == task for edit in edits):
        return fact
    latest = snapshot.baseline.changes.filter(
        status=Change.Status.ACCEPTED, task=task, amendment__op__in=("add_task", "drop_task")
    ).last()
    return replace(fact, on=max(fact.on, latest.reported_date)) if latest else fact


def _is_only_proposed(fact: Fact, note: Note) -> bool:
    if note.source == Source.EXTRACT_NOTES:
        return True
    return fact.spec.needs_authority and note.source != Source.EXTRACT


def _has_counted(change: Change) -> bool:
    is_proposal = change.note is not None and _is_only_proposed(change.as_fact(), change.note)
    return change.decided_by_id is not None or not is_proposal


def _with_person(fact: Fact, *, adding: bool) -> Fact:
    """Say who on file a new manager or owner is, so that they can be told and looked up."""
    match fact.amendment:
        case SetOwner(owner=name, owner_id=known) as edit if name:
            name, pk = _person(name, known, adding)
            edit = replace(edit, owner=name, owner_id=pk)
            return replace(fact, name=name, person_id=pk, amendment=edit)
        case AddTask(added=task) as addition if task.owner:
            name, pk = _person(task.owner, task.owner_id, adding)
            addition = replace(addition, added=replace(task, owner=name, owner_id=pk))
            return replace(fact, name=name, person_id=pk, amendment=addition)
    if fact.kind == Kind.MANAGER and fact.name.strip():
        name, pk = _person(fact.name, fact.person_id, adding)
        return replace(fact, name=name, person_id=pk)
    return fact


def _person(name: str, pk: int | None, adding: bool) -> tuple[str, int | None]:
    if pk is None:
        person = find_or_add_person(name) if adding else find_person(name)
        return person.name, person.pk
    if known := Person.objects.filter(pk=pk).first():
        return known.name, pk
    raise Refused(f"There is no person with the id {pk}.")


def _proposal_to_decide(
    change: Change, person: Person, actor: Actor, wanted: str
) -> tuple[Programme, Change]:
    programme = lock(change.programme)
    change = Change.objects.get(pk=change.pk)
    # A second click finds it decided, though a manager who has handed on could no longer decide.
    whose = change.decided_by if change.status == wanted else None
    for each in (person, actor):
        require(each, Action.DECIDE, programme, whose=whose)
    if change.status not in (Change.Status.PROPOSED, wanted):
        raise Refused(f"This change has already been {change.get_status_display().lower()}.")
    return programme, change


def _decide(change: Change, status: str, person: Person, remark: str) -> None:
    change.remark = remark
    change.status, change.decided_by, change.decided_at = status, person, timezone.now()
    change.save()


# Released names.
NotPermitted = refusals.NotPermitted


def refuse_objections(ledger: Snapshot, facts: Sequence[Fact]) -> None:
    try_changes(ledger, facts)
