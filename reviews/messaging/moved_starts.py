"""Telling owners that a task of theirs now starts on another day."""

from collections import defaultdict
from datetime import date

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from programmes.access import visible_to_person
from programmes.models import Person, Programme
from reviews.messaging import hours, routing
from reviews.messaging.briefs import Letter, Line, Part
from reviews.messaging.causes import Causes
from reviews.messaging.freshness import Overtaken
from reviews.models import Delivery, MovedStart
from reviews.models.deliveries import UNFINISHED
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshots_now
from reviews.rules import TaskPosition
from reviews.rules.phrases import day

Status = Delivery.Status

HEADLINE = "Your dates have moved"
SOON_WORKING_DAYS = 10


def starts_of(snapshot: Snapshot) -> dict[str, str]:
    return {task.key: task.start_date.isoformat() for task in snapshot.positions if task.start_date}


def notice(snapshot: Snapshot, starts: dict[str, str]) -> None:
    """Bring a programme's untold moves up to date, and with them `starts`, the known dates."""
    snapshot.programme.moved_starts.withdrawn().update(delivery=None)
    untold = {row.task: row for row in snapshot.programme.moved_starts.untold()}
    causes = Causes(snapshot)
    for task in snapshot.positions:
        row = untold.pop(task.key, None)
        if not (first_date := task.baseline_start_date or task.start_date):
            continue
        known = starts.setdefault(task.key, first_date.isoformat())
        old_date = row.old_date if row else date.fromisoformat(known)
        new_date = _moved_to(task, old_date, snapshot)
        if new_date and not _gave_it_themselves(task, snapshot):
            _record(row, task, old_date, new_date, causes)
        elif row:
            row.delete()
        starts[task.key] = (new_date or old_date).isoformat()
    for row in untold.values():  # Their tasks have been dropped.
        row.delete()


def queue_soonest() -> None:
    """One message a person a day. What moves after it has gone waits for tomorrow's."""
    soon = MovedStart.objects.unqueued().filter(is_soon=True)
    for person in Person.objects.filter(pk__in=soon.values("person"), is_active=True):
        with transaction.atomic():
            rows = _theirs(person, soon)
            if rows.exists() and (delivery := _todays_message(person, rows)):
                delivery.covers.add(*rows.values_list("programme", flat=True))
                rows.update(delivery=delivery)


def letter(delivery: Delivery) -> Letter:
    if not (parts := parts_of(delivery)):
        raise Overtaken("The dates have moved back, or the tasks are no longer theirs.")
    return Letter(HEADLINE, parts=parts)


def parts_of(delivery: Delivery) -> list[Part]:
    """The moves that a message carries and that still hold, by cause."""
    assert delivery.person
    rows = list(_theirs(delivery.person, delivery.moved_starts.all()).select_related("programme"))
    snapshots = {each.programme: each for each in snapshots_now({row.programme for row in rows})}
    said = defaultdict(list)
    for row in sorted(rows, key=lambda row: min(row.old_date, row.new_date)):
        snapshot = snapshots[row.programme]
        task = next((each for each in snapshot.positions if each.key == row.task), None)
        if task and task.owner_id == row.person_id and _moved_to(task, row.old_date, snapshot):
            said[row.programme, row.why].append(_move(task, row.old_date, snapshot))
    lines = [Line(text, each) for (each, why), moves in said.items() for text in _told(moves, why)]
    return [Part("Starts that have moved", lines)] if lines else []


def _moved_to(task: TaskPosition, old_date: date, snapshot: Snapshot) -> date | None:
    """Its start, if that is still to come and has moved by the playbook's threshold."""
    if task.done or task.started_date or not (task.owner_id and task.start_date):
        return None
    if snapshot.state.complete_date or max(task.start_date, old_date) < snapshot.on:
        return None
    if task.blocked_since_date:
        return None  # Its start is only "today, if the block ends", and it may have begun already.
    days = abs((task.start_date - old_date).days)
    return task.start_date if days >= max(1, snapshot.policy.follow_up_days) else None


def _gave_it_themselves(task: TaskPosition, snapshot: Snapshot) -> bool:
    if task.will_start_date != task.start_date:
        return False
    theirs = (task.key, task.owner_id, task.start_date)
    return any((c.task, c.author_id, c.new_date) == theirs for c in snapshot.counted_changes)


def _record(
    row: MovedStart | None, task: TaskPosition, old_date: date, new_date: date, causes: Causes
) -> None:
    snapshot = causes.snapshot
    programme, calendar = snapshot.programme, snapshot.current_plan.calendar
    near_date = calendar.add_working_days(snapshot.on, SOON_WORKING_DAYS)
    if row and (row.new_date, row.person_id) == (new_date, task.owner_id) and row.is_soon:
        return
    told = (
        programme.moved_starts.filter(task=task.key).exclude(pk__in=[row.pk] if row else []).last()
    )
    why = causes.of(task.key, since_at=told.updated_at if told else None)
    # A crew that was booked for tomorrow must hear today, however far off its new day is.
    is_near = min(old_date, new_date) <= near_date or not programme.on_schedule
    # They know that it is "no earlier than", so a block's drift can wait for their check-in.
    is_drift = told is not None and (told.why, told.person_id) == (why, task.owner_id)
    is_soon = is_near and not (is_drift and causes.is_open_ended(task.key))
    if row is None or (row.person_id, row.is_soon) != (task.owner_id, is_soon):
        # With no delivery, since it now belongs in another message.
        pk = row.pk if row else None
        row = MovedStart(pk=pk, programme=programme, task=task.key, old_date=old_date)
    assert task.owner_id
    row.person_id, row.new_date, row.is_soon, row.why = task.owner_id, new_date, is_soon, why
    row.save()


def _theirs(person: Person, rows: QuerySet[MovedStart]) -> QuerySet[MovedStart]:
    watched = visible_to_person(person).filter(status=Programme.Status.LIVE)
    return rows.filter(person=person, programme__in=watched)


def _todays_message(person: Person, rows: QuerySet[MovedStart]) -> Delivery | None:
    """One that has yet to go, and cannot be claimed until this transaction ends."""
    theirs = person.deliveries.filter(kind=Delivery.Kind.MOVED_STARTS)
    if pending := theirs.filter(status__in=UNFINISHED).select_for_update().last():
        return pending if pending.status == Status.WAITING else None
    if unreached := theirs.filter(status=Status.FAILED).exclude(failed_address="").last():
        return unreached  # It goes, with all that has moved since, once their address is mended.
    today = hours.local_date(person, timezone.now())
    last = theirs.exclude(status=Status.WITHDRAWN).last()
    if last and hours.local_date(person, last.posted_at or last.created_at) >= today:
        return None
    key = f"moved:{person.pk}:{theirs.count() + 1}"
    # What is left from yesterday, or is only a block's drift, waits for a working morning.
    changed_at = rows.aggregate(at=Max("programme__updated_at"))["at"]
    due_at = timezone.now()
    if hours.local_date(person, changed_at) < today:
        due_at = max(due_at, hours.working_morning(person, today))
    return routing.queue(key, Delivery.Kind.MOVED_STARTS, person=person, due_at=due_at)


def _told(moves: list[str], why: str) -> list[str]:
    """The cause comes before a list, where a message that runs out of room cannot lose it."""
    if len(moves) == 1:
        return [f"{moves[0]} Why: {why}."]
    return [f"{len(moves)} of your tasks have moved. Why: {why}.", *moves]


def _move(task: TaskPosition, old_date: date, snapshot: Snapshot) -> str:
    assert task.start_date
    when = "no earlier than" if Causes(snapshot).is_open_ended(task.key) else "on"
    new, old = day(task.start_date, snapshot.on), day(old_date, snapshot.on)
    if task.start_date < snapshot.on:
        return f"{task.name or task.key} was free to start on {new}; it was to be {old}."
    return f"{task.name or task.key} now starts {when} {new}; it was {old}."
