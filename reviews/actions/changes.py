"""Recording, deciding and voiding changes."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from django.db import transaction
from django.utils import timezone

from programmes.access import has_authority
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from programmes.people import find_or_add_person
from programmes.refusals import NotPermitted, Refused
from programmes.scheduling.amendments import AddTask, DropTask, SetOwner
from reviews import rules
from reviews.actions.completion import keep_status_in_step
from reviews.actions.escalations import escalate_between_reviews
from reviews.models import Change, Note, Source
from reviews.models.changes import AMENDMENT_JSON
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.queries.summaries import refresh_summary
from reviews.rules.facts import NEEDS_AUTHORITY, Fact, Kind

ENDED = (Programme.Status.CANCELLED, Programme.Status.COMPLETE)


@transaction.atomic
def record_changes(
    *,
    programme: Programme,
    facts: Sequence[Fact],
    author: Person | None,
    source: str,
    in_turn: bool = False,
) -> list[Change]:
    """Record facts that count at once, all or none. The caller has checked the author's right.

    They count as one note's do, where a follower's slip includes the knock-on, unless `in_turn`.
    """
    programme = lock(programme)
    refuse_if_ended(programme)
    snapshot = snapshot_of(programme)
    refuse_objections(snapshot, facts)
    changes = Change.objects.bulk_create(
        change
        for report in ([[fact] for fact in facts] if in_turn else [facts])
        for change in build_changes(snapshot, report, author=author, source=source)
    )
    follow_through(programme)
    return changes


@transaction.atomic
def confirm_proposal(*, change: Change, person: Person, manager: Person | None = None) -> Change:
    """Let a proposal count. `manager` says who a proposed manager is, if the name does not."""
    programme, change = _proposal_to_decide(change, person, Change.Status.ACCEPTED)
    if change.status == Change.Status.PROPOSED:
        refuse_if_ended(programme)
        snapshot = snapshot_of(programme)
        if reason := rules.objection(snapshot.baseline_plan, snapshot.state, change.as_fact()):
            raise Refused(reason)
        if change.kind == Kind.MANAGER:
            change.person = manager or change.person or find_or_add_person(change.name)
            change.name = change.person.name
        change.baseline = snapshot.baseline
        _decide(change, Change.Status.ACCEPTED, person)
        follow_through(programme)
    return change


@transaction.atomic
def reject_proposal(*, change: Change, person: Person) -> Change:
    programme, change = _proposal_to_decide(change, person, Change.Status.REJECTED)
    if change.status == Change.Status.PROPOSED:
        _decide(change, Change.Status.REJECTED, person)
        refresh_summary(programme)
    return change


@transaction.atomic
def void_change(*, change: Change, person: Person, reason: str) -> Change:
    """Take a change out of the sum. Published readings stay; the next one says what changed."""
    programme = lock(change.programme)
    change = Change.objects.select_related("baseline").get(pk=change.pk)
    # Once the manager has confirmed a proposal, it is no longer its writer's to undo.
    own = change.author_id == person.pk and change.decided_by_id is None
    if not (own or has_authority(person, programme)):
        raise NotPermitted("Only its author or the programme manager can void a change.")
    if change.status in (Change.Status.VOIDED, Change.Status.REJECTED):
        return change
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
    follow_through(programme)
    return change


def refuse_if_ended(programme: Programme) -> None:
    if programme.status in ENDED:
        status = programme.get_status_display().lower()
        raise Refused(f"{programme.reference} is {status}, so nothing more is recorded on it.")


def refuse_objections(ledger: Snapshot, facts: Sequence[Fact]) -> None:
    """Refuse, with every cause, unless each fact can follow the ones before it."""
    state, causes = ledger.state, []
    for fact in facts:
        if fact.on > ledger.on:
            causes.append(f"A change cannot be reported on {fact.on}, which is still to come.")
        elif reason := rules.objection(ledger.baseline_plan, state, fact):
            causes.append(reason)
        elif fact.kind == Kind.PLAN_AMENDED:
            state = rules.advance(ledger.baseline_plan, state, [fact])
    if causes:
        raise Refused(" ".join(dict.fromkeys(causes)))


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
        if not proposed:
            fact = _with_person(fact)
        amendment = fact.amendment and AMENDMENT_JSON.dump_python(fact.amendment, mode="json")
        task = fact.task or getattr(fact.amendment, "task", "")
        changes.append(
            Change(
                programme=ledger.programme,
                baseline=ledger.baseline,
                kind=fact.kind.value,
                reported_date=max(fact.on, _joined_or_left_date(ledger, task)),
                task=task,
                days=fact.days,
                unit=fact.unit.value,
                new_date=fact.date,
                name=fact.name[:200],
                person_id=fact.person_id,
                amendment=amendment,
                source=source,
                author=author,
                note=note,
                quote=fact.quote,
                reader=note.reader if note else "",
                arrived_at=arrived_at,
                report_id=report_id,
                status=Change.Status.PROPOSED if proposed else Change.Status.ACCEPTED,
            )
        )
    return changes


def follow_through(programme: Programme) -> None:
    """Do what cannot wait for the review, once a locked programme's changes have altered."""
    snapshot = snapshot_of(programme)
    keep_status_in_step(snapshot)
    programme.manager_id = snapshot.state.manager_id or programme.manager_id
    programme.save(update_fields=["manager", "updated_at"])
    escalate_between_reviews(snapshot)
    refresh_summary(programme)


def _joined_or_left_date(snapshot: Snapshot, task: str) -> date:
    """When a task was last added or dropped. A change dated before that would find no task."""
    edits = snapshot.state.amendments
    if not any(isinstance(edit, AddTask | DropTask) and edit.task == task for edit in edits):
        return date.min
    latest = snapshot.baseline.changes.filter(
        status=Change.Status.ACCEPTED, task=task, amendment__op__in=("add_task", "drop_task")
    ).last()
    return latest.reported_date if latest else date.min


def _is_only_proposed(fact: Fact, note: Note) -> bool:
    if note.source == Source.EXTRACT_NOTES:
        return True
    return fact.kind in NEEDS_AUTHORITY and note.source != Source.EXTRACT


def _with_person(fact: Fact) -> Fact:
    """Say who on file a new manager or owner is, so that they can be told and looked up."""
    match fact.amendment:
        case SetOwner(owner=name, owner_id=known) as edit if name:
            person = _person(name, known)
            edit = replace(edit, owner=person.name, owner_id=person.pk)
            return replace(fact, name=person.name, person_id=person.pk, amendment=edit)
        case AddTask(added=task) as addition if task.owner:
            person = _person(task.owner, task.owner_id)
            addition = replace(addition, added=replace(task, owner=person.name, owner_id=person.pk))
            return replace(fact, name=person.name, person_id=person.pk, amendment=addition)
    if fact.kind == Kind.MANAGER:
        person = _person(fact.name, fact.person_id)
        return replace(fact, name=person.name, person_id=person.pk)
    return fact


def _person(name: str, pk: int | None) -> Person:
    if pk is None:
        return find_or_add_person(name)
    if person := Person.objects.filter(pk=pk).first():
        return person
    raise Refused(f"There is no person with the id {pk}.")


def _proposal_to_decide(change: Change, person: Person, wanted: str) -> tuple[Programme, Change]:
    programme = lock(change.programme)
    change = Change.objects.get(pk=change.pk)
    decided_it = change.decided_by_id == person.pk and change.status == wanted
    if not (decided_it or has_authority(person, programme)):
        raise NotPermitted("Only the programme manager or an administrator can decide a proposal.")
    if change.status not in (Change.Status.PROPOSED, wanted):
        raise Refused(f"This change has already been {change.get_status_display().lower()}.")
    return programme, change


def _decide(change: Change, status: str, person: Person) -> None:
    change.status, change.decided_by, change.decided_at = status, person, timezone.now()
    change.save()
