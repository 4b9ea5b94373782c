"""Answering a check-in with "All as planned"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction

from programmes.access import Action, Actor, require, visible_to_person
from programmes.actions.programmes import lock
from programmes.models import Person, Programme
from reviews.actions.changes import ENDED, follow_through, mark_voided
from reviews.actions.notes import post_facts
from reviews.messaging.briefs import ASSUMED_JSON, Assumption, CheckInRow
from reviews.messaging.check_ins import answer_key, changes_from, row_of
from reviews.messaging.owned_tasks import OwnedTask, task_in
from reviews.models import Change, Delivery, Note, Question
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import MAX_NOTE_LENGTH, Unclear
from reviews.rules import Fact, Kind
from reviews.settling import tasks_of


@dataclass
class Confirmed:
    notes: list[Note] = field(default_factory=list)
    # Those that have had other news, or another date, since they were shown.
    left_out: list[OwnedTask] = field(default_factory=list)


@transaction.atomic
def confirm_as_planned(
    *,
    person: Person,
    assumed: Sequence[Assumption],
    shown_at: datetime,
    source: str,
    request_key: str,
    actor: Actor = None,
) -> Confirmed:
    """Record what a check-in showed, as one note on each programme, and never more than it showed.

    A repeat with the same `request_key` gives the same notes.
    """
    by_programme, confirmed = defaultdict(list), Confirmed()
    for each in assumed:
        by_programme[each.programme_id].append(each)
    running = visible_to_person(person).filter(pk__in=by_programme).exclude(status__in=ENDED)
    for programme in map(lock, running.order_by("pk")):
        require(actor, Action.REPORT, programme)
        key = f"{request_key}:{programme.pk}"
        if note := programme.notes.filter(request_key=key).first():
            confirmed.notes.append(note)
            continue
        rows, left_out = _sorted(programme, by_programme[programme.pk], person, shown_at)
        confirmed.left_out += left_out
        if rows:
            note = post_facts(
                programme=programme,
                facts=[row.fact for row in rows if row.fact],
                text=_as_words(rows),
                author=person,
                source=source,
                request_key=key,
                answering=Unclear.EARLIER_WORK,  # Earlier tasks are on their own owners' check-ins.
                actor=actor,
            )
            confirmed.notes.append(note)
    return confirmed


def confirm_check_in(*, delivery: Delivery, source: str, actor: Actor = None) -> Confirmed:
    """The same, for a message as it was sent. It can be made again after an undo."""
    assert delivery.person
    assert delivery.posted_at
    return confirm_as_planned(
        person=delivery.person,
        assumed=ASSUMED_JSON.validate_python(delivery.assumed),
        shown_at=delivery.posted_at,
        source=source,
        request_key=answer_key(delivery),
        actor=actor,
    )


@transaction.atomic
def undo_check_in(*, delivery: Delivery, actor: Actor = None) -> None:
    assert delivery.person
    counting = changes_from(delivery).filter(status=Change.Status.ACCEPTED)
    programmes = Programme.objects.filter(pk__in=counting.values("programme")).order_by("pk")
    for programme in map(lock, programmes):
        for change in counting.filter(programme=programme):
            mark_voided(programme, change, delivery.person, "Not all as planned.", actor)
        follow_through(programme)


def _sorted(
    programme: Programme, assumed: Sequence[Assumption], person: Person, shown_at: datetime
) -> tuple[list[CheckInRow], list[OwnedTask]]:
    snapshot = snapshot_of(programme)
    since = programme.changes.filter(status=Change.Status.ACCEPTED, arrived_at__gt=shown_at)
    asked = Question.objects.waiting().filter(note__programme=programme, is_bad_news=True)
    news = {*since.values_list("task", flat=True), *(k for q in asked for k in tasks_of(q.ask))}
    # Words of theirs that have yet to be read may be the very exception.
    is_unread = programme.notes.filter(author=person, status=Note.Status.UNREAD).exists()
    rows, left_out = [], []
    for each in assumed:
        task = task_in(snapshot, each.task)
        if task is None or task.position.owner_id != person.pk:
            continue
        if is_unread or task.block or each.task in news or not _still_holds(each, task):
            left_out.append(task)
        else:
            fact = each.kind and Fact(each.kind, snapshot.on, each.task, date=each.date)
            rows.append(CheckInRow(task, each.planned, fact or None))
    return rows, left_out


def _still_holds(assumption: Assumption, task: OwnedTask) -> bool:
    position = task.position
    if assumption.kind == Kind.STARTED:
        return not position.started_date and position.start_date == assumption.date
    return assumption.kind is None or row_of(task).assumption.date == assumption.date


def _as_words(rows: Sequence[CheckInRow]) -> str:
    said = "; ".join(f"{row.task.name[:40]} {row.planned}" for row in rows)
    return f"All as planned: {said}."[:MAX_NOTE_LENGTH]
