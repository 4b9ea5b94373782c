"""Asking before judging: one message to each owner, the working day before a review."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from programmes.access import visible_to_person
from programmes.models import Calendar, Person, Programme
from programmes.scheduling.calendars import WorkCalendar
from reviews.messaging import hours, moved_starts, routing, weeks
from reviews.messaging.briefs import CheckIn, CheckInRow
from reviews.messaging.freshness import Overtaken
from reviews.messaging.owned_tasks import OwnedTask, open_tasks
from reviews.models import Change, CheckInRound, Delivery, Escalation, MovedStart, Outbox
from reviews.queries.summaries import BATCH_SIZE
from reviews.rules import Fact, Kind, NoticeKind
from reviews.rules.phrases import day
from reviews.timetable import WEEK, Slot, scheduled, slots_of

logger = logging.getLogger(__name__)

Status = Delivery.Status

# Every channel shows this many, so that one tap never answers for a task that was not seen.
MOST_ROWS = 40
# After this, the next one is nearly due.
STALE_AFTER = timedelta(days=4)


@dataclass(frozen=True)
class Round:
    """The review that a programme's check-ins are for."""

    review_date: date
    # It missed its day, by starting late or through an outage, so follows the review instead.
    is_late: bool


@dataclass
class _List:
    tasks: list[tuple[int, str]] = field(default_factory=list)
    moved: list[MovedStart] = field(default_factory=list)
    # A task that float covers is listed beside others, but nobody is written to for it.
    is_needed: bool = False


def draw_up() -> None:
    owed = _rounds_owed()
    for is_late in (False, True):
        rounds = {pk: each.review_date for pk, each in owed.items() if each.is_late == is_late}
        if rounds and not (is_late and weeks.review_is_under_way()):
            _queue(rounds, is_late=is_late)


def brief(delivery: Delivery) -> CheckIn:
    assert delivery.week_date
    if timezone.localdate() > delivery.week_date + STALE_AFTER:
        raise Overtaken("Its week is over.")
    rows, moved = rows_in(delivery), moved_starts.parts_of(delivery)
    if not (rows or moved):
        raise Overtaken("None of its tasks is open and theirs any longer.")
    shown = rows[:MOST_ROWS]
    asked = "is this task" if len(shown) == 1 else f"are these {len(shown)} tasks"
    headline = f"Check-in: {asked} as planned?" if rows else "Check-in: your dates have moved"
    return CheckIn(headline, shown, len(rows) - len(shown), moved)


def rows_in(delivery: Delivery) -> list[CheckInRow]:
    """Its tasks that are still open and theirs, least float first."""
    assert delivery.person
    visible = visible_to_person(delivery.person)
    programmes = delivery.covers.filter(status=Programme.Status.LIVE, pk__in=visible)
    listed = {tuple(key) for key in delivery.tasks}
    return [
        row_of(task)
        for task in open_tasks(list(programmes))
        if task.key in listed and task.position.owner_id == delivery.person_id and not task.block
    ]


def row_of(task: OwnedTask) -> CheckInRow:
    """What is due today counts as done today, or the review would find it unconfirmed."""
    position, on = task.position, task.snapshot.on
    start_date = None if position.started_date else position.start_date
    if (finish_date := position.finish_date) is None:
        return CheckInRow(task, "has no finish date on file", None)
    if finish_date <= on:
        said = "is done today" if finish_date == on else f"was done on {day(finish_date, on)}"
        return CheckInRow(task, said, Fact(Kind.DONE, on, position.key, date=finish_date))
    finishes = f"finishes on {day(finish_date, on)}"
    if start_date is None:
        return CheckInRow(task, finishes, None)
    if start_date > on:
        return CheckInRow(task, f"starts on {day(start_date, on)} and {finishes}", None)
    started = "starts today" if start_date == on else f"started on {day(start_date, on)}"
    fact = Fact(Kind.STARTED, on, position.key, date=start_date)
    return CheckInRow(task, f"{started} and {finishes}", fact)


def answer_key(delivery: Delivery) -> str:
    """The same in every channel, so that it is answered once, and new after an undo."""
    undone = changes_from(delivery).filter(status=Change.Status.VOIDED).count()
    return f"{routing.CHECK_IN_ANSWER}{delivery.pk}:{undone}"


def changes_from(delivery: Delivery) -> QuerySet[Change]:
    ours = Change.objects.filter(programme__in=delivery.covers.all(), author=delivery.person)
    return ours.filter(note__request_key__startswith=f"{routing.CHECK_IN_ANSWER}{delivery.pk}:")


def has_asked(escalation: Escalation) -> bool:
    """Whether a check-in has put an unconfirmed task to its owner since it fell due."""
    due_date = date.fromisoformat(escalation.key.rpartition(":")[2])
    raised_date = timezone.localdate(escalation.created_at)
    recent = escalation.person.deliveries.filter(
        kind=Delivery.Kind.TASK_LIST, week_date__gt=raised_date - WEEK
    ).exclude(status__in=[Status.FAILED, Status.WITHDRAWN])
    return any(
        [escalation.programme_id, escalation.task] in each.tasks[:MOST_ROWS]
        and (each.key.endswith(":late") or due_date <= timezone.localdate(each.created_at))
        for each in recent
    )


def _rounds_owed() -> dict[int, Round]:
    now, listed_week = timezone.now(), Outbox.load().listed_week_date

    @cache
    def opens_at(calendar_id: int | None, review_date: date) -> datetime:
        stored = Calendar.objects.filter(pk=calendar_id).first() if calendar_id else None
        calendar = stored.as_work_calendar() if stored else WorkCalendar()
        # In the site's own zone, so that stores in several make one message.
        return hours.morning_of(calendar.add_working_days(review_date, -1), settings.TIME_ZONE)

    def round_of(slot: Slot, calendar_id: int | None) -> Round | None:
        today = slot.today(now)
        coming = slot.week_start(today) + WEEK
        if slot.is_unread(coming) and now >= opens_at(calendar_id, coming):
            return Round(coming, is_late=False)
        if slot.last_read_date is None or slot.is_unread(today):
            return None
        read = slot.week_start(slot.last_read_date)
        return None if listed_week and read < listed_week + WEEK else Round(read, is_late=True)

    rows = scheduled().values_list("pk", "calendar", "check_in_round__review_date")
    known = {pk: (calendar_id, last or date.min) for pk, calendar_id, last in rows}
    owed = {}
    for slot in slots_of(scheduled()):
        calendar_id, last = known.get(slot.programme_id, (None, date.max))
        if (found := round_of(slot, calendar_id)) and found.review_date > last:
            owed[slot.programme_id] = found
    return owed


def _queue(rounds: dict[int, date], *, is_late: bool) -> None:
    lists = _lists(rounds, is_late=is_late)
    wanted = [pk for pk, each in lists.items() if each.is_needed]
    for person in Person.objects.filter(pk__in=wanted, is_active=True):
        key = f"check-in:{timezone.localdate()}:{person.pk}{':late' if is_late else ''}"
        _queue_one(key, person, lists[person.pk], rounds)
    CheckInRound.objects.bulk_create(
        [CheckInRound(programme_id=pk, review_date=on) for pk, on in sorted(rounds.items())],
        update_conflicts=True,
        unique_fields=["programme"],
        update_fields=["review_date"],
        batch_size=BATCH_SIZE,
    )


@transaction.atomic
def _queue_one(key: str, person: Person, theirs: _List, rounds: dict[int, date]) -> None:
    allowed = set(visible_to_person(person).values_list("pk", flat=True))
    tasks = [each for each in theirs.tasks if each[0] in allowed]
    moved = [each for each in theirs.moved if each.programme_id in allowed]
    covers = {pk for pk, _ in tasks} | {each.programme_id for each in moved}
    if covers and not Delivery.objects.filter(key=key).exists():
        review_date = max(rounds[pk] for pk in covers)
        fields = {"person": person, "week_date": review_date, "tasks": tasks}
        delivery = routing.queue(key, Delivery.Kind.TASK_LIST, covers, **fields)
        MovedStart.objects.filter(pk__in=[each.pk for each in moved]).update(delivery=delivery)


def _lists(rounds: dict[int, date], *, is_late: bool) -> dict[int, _List]:
    """By owner. A task that has a message of its own today, or a block, is left out."""
    today_at = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    fresh = Q(created_at__gte=today_at) | Q(reading__review_date__gte=min(rounds.values()))
    escalated = Escalation.objects.filter(fresh, released=True).exclude(kind=NoticeKind.UNCONFIRMED)
    told = set(escalated.values_list("person", "programme", "task"))
    lists: dict[int, _List] = defaultdict(_List)
    found = []
    for task in _tasks_at_review(rounds, is_late=is_late):
        owner_id = task.position.owner_id
        is_due = task.threatens_date or task.unconfirmed
        if owner_id and is_due and not task.block and (owner_id, *task.key) not in told:
            found.append((task.urgency, owner_id, task.key))
            lists[owner_id].is_needed |= task.threatens_date
    for _, owner_id, key in sorted(found):
        lists[owner_id].tasks.append(key)
    for row in MovedStart.objects.unqueued().filter(is_soon=False):
        if row.programme_id in rounds:
            lists[row.person_id].moved.append(row)
            lists[row.person_id].is_needed = True
    return lists


def _tasks_at_review(rounds: dict[int, date], *, is_late: bool) -> Iterator[OwnedTask]:
    by_date = defaultdict(list)
    for pk, review_date in rounds.items():
        by_date[None if is_late else review_date].append(pk)
    for on, ids in by_date.items():
        for start in range(0, len(ids), BATCH_SIZE):
            yield from _open_tasks(_programmes(ids[start : start + BATCH_SIZE]), on)


def _programmes(ids: Collection[int]) -> list[Programme]:
    return list(Programme.objects.filter(pk__in=ids))


def _open_tasks(programmes: Sequence[Programme], on: date | None) -> list[OwnedTask]:
    """A programme whose plan cannot be worked out holds up no other. Its review reports it."""
    try:
        return open_tasks(programmes, on)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        if len(programmes) > 1:
            return [task for programme in programmes for task in _open_tasks([programme], on)]
        logger.exception("The tasks of %s are on no check-in", programmes[0].reference)
        return []
