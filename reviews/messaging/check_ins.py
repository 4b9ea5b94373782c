"""Asking before judging: one message to each owner, the working day before a review."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import islice

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from programmes.access import visible_to_person
from programmes.models import Person, Programme
from reviews.messaging import moved_starts, rounds, routing, weeks
from reviews.messaging.briefs import ASSUMED_JSON, CheckIn, CheckInRow
from reviews.messaging.freshness import Overtaken
from reviews.messaging.owned_tasks import OwnedTask, open_tasks
from reviews.messaging.rounds import Occasion, Round
from reviews.models import Change, Delivery, Escalation, MovedStart
from reviews.queries.summaries import BATCH_SIZE
from reviews.rules import Fact, Kind, NoticeKind
from reviews.rules.phrases import day
from reviews.timetable import WEEK

logger = logging.getLogger(__name__)

Status = Delivery.Status

# Every channel shows this many, so that one tap never answers for a task that was not seen.
MOST_ROWS = 40
# After this, the next one is nearly due.
STALE_AFTER = timedelta(days=4)
# Each takes about 7 ms, and a pass that outlasts its job would start again for ever.
MOST_PER_PASS = 2000
WAIT_FOR_THE_REST = timedelta(minutes=10)
# Nobody is asked at midweek so soon after a check-in, or after news of the task.
TOO_SOON = timedelta(days=2)


@dataclass
class _List:
    tasks: list[tuple[int, str]] = field(default_factory=list)
    moved: list[MovedStart] = field(default_factory=list)
    # The programmes that are a reason to write. A task that float covers is only listed.
    needed_for: set[int] = field(default_factory=set)


def draw_up() -> None:
    """A large estate takes several passes, and its check-ins wait until they are whole."""
    owed = rounds.owed()
    if weeks.review_is_under_way():
        owed = {pk: each for pk, each in owed.items() if each.occasion != Occasion.LATE}
    taken = dict(islice(owed.items(), MOST_PER_PASS))
    late = {pk: each for pk, each in taken.items() if each.occasion == Occasion.LATE}
    if timely := {pk: each for pk, each in taken.items() if pk not in late}:
        _queue(timely, "")
    if late:
        _queue(late, ":late")
    if taken and len(taken) == len(owed):
        _unclaimed().update(due_at=timezone.now())


def are_still_to_come() -> bool:
    """Whether any is owed for a review that has been made."""
    return any(each.occasion == Occasion.LATE for each in rounds.owed().values())


def brief(delivery: Delivery) -> CheckIn:
    assert delivery.week_date
    if timezone.localdate() > delivery.week_date + STALE_AFTER:
        raise Overtaken("Its week is over.")
    rows, moved = rows_in(delivery), moved_starts.parts_of(delivery)
    if not (rows or moved):
        raise Overtaken("None of its tasks is open and theirs any longer.")
    shown = rows[:MOST_ROWS]
    asked = "is this task" if len(shown) == 1 else f"are these {len(shown)} tasks"
    headline = f"Check-in: {asked} as planned?" if rows else moved_starts.HEADLINE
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
    return any(_asks_about(each, escalation, due_date) for each in recent)


def _asks_about(check_in: Delivery, escalation: Escalation, due_date: date) -> bool:
    key = (escalation.programme_id, escalation.task)
    if not check_in.assumed:  # It has yet to be worded.
        return list(key) in check_in.tasks[:MOST_ROWS]
    shown = ASSUMED_JSON.validate_python(check_in.assumed)
    return any((e.programme_id, e.task) == key and (e.date or date.min) >= due_date for e in shown)


def _queue(owed: dict[int, Round], suffix: str) -> None:
    lists = _lists(owed)
    for person in Person.objects.filter(pk__in=lists, is_active=True):
        key = f"check-in:{timezone.localdate()}:{person.pk}{suffix}"
        _queue_one(key, person, lists[person.pk], owed)
    rounds.record(owed)


@transaction.atomic
def _queue_one(key: str, person: Person, theirs: _List, owed: dict[int, Round]) -> None:
    named = {pk for pk, _ in theirs.tasks} | {each.programme_id for each in theirs.moved}
    covers = set(visible_to_person(person).filter(pk__in=named).values_list("pk", flat=True))
    if covers & theirs.needed_for:
        routing.queue(key, Delivery.Kind.TASK_LIST, person=person)
    if covers and (delivery := _unclaimed().select_for_update().filter(key=key).first()):
        listed = {tuple(each) for each in delivery.tasks}
        delivery.tasks += [list(e) for e in theirs.tasks if e[0] in covers and e not in listed]
        delivery.week_date = max(delivery.week_date or date.min, *(owed[pk].on for pk in covers))
        delivery.due_at = timezone.now() + WAIT_FOR_THE_REST
        delivery.save(update_fields=["tasks", "week_date", "due_at"])
        delivery.covers.add(*covers)
        moved = [each.pk for each in theirs.moved if each.programme_id in covers]
        MovedStart.objects.filter(pk__in=moved).update(delivery=delivery)


def _unclaimed() -> QuerySet[Delivery]:
    return Delivery.objects.filter(kind=Delivery.Kind.TASK_LIST, status=Status.WAITING, claims=0)


def _lists(owed: dict[int, Round]) -> dict[int, _List]:
    """By owner. A task that has a message of its own today, or a block, is left out."""
    told, is_worth_asking = _escalated(owed), _worth_asking(owed)
    lists: dict[int, _List] = defaultdict(_List)
    found = []
    for task in _tasks_of(owed):
        owner_id = task.position.owner_id
        is_due = task.threatens_date or task.unconfirmed
        if owner_id and is_due and not task.block and (owner_id, *task.key) not in told:
            found.append((task.urgency, owner_id, task.key))
            if is_worth_asking(task):
                lists[owner_id].needed_for.add(task.key[0])
    for _, owner_id, key in sorted(found):
        lists[owner_id].tasks.append(key)
    for row in MovedStart.objects.unqueued():
        if (its := owed.get(row.programme_id)) is not None:
            lists[row.person_id].moved.append(row)
            if its.occasion != Occasion.MIDWEEK:
                lists[row.person_id].needed_for.add(row.programme_id)
    return lists


def _escalated(owed: dict[int, Round]) -> set[tuple[int, int, str]]:
    first_date = min(each.on for each in owed.values())
    today_at = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    fresh = Q(created_at__gte=today_at) | Q(reading__review_date__gte=first_date)
    escalated = Escalation.objects.filter(fresh, released=True).exclude(kind=NoticeKind.UNCONFIRMED)
    return set(escalated.values_list("person", "programme", "task"))


def _worth_asking(owed: dict[int, Round]) -> Callable[[OwnedTask], bool]:
    since_date = timezone.localdate() - TOO_SOON
    check_ins = Delivery.objects.filter(kind=Delivery.Kind.TASK_LIST, week_date__gte=since_date)
    asked = set(check_ins.filter(sent_at__date__gt=since_date).values_list("person", flat=True))

    def is_worth_asking(task: OwnedTask) -> bool:
        if not task.threatens_date or owed[task.key[0]].occasion != Occasion.MIDWEEK:
            return task.threatens_date
        news = (each for each in task.snapshot.new_changes if each.task == task.position.key)
        has_news = any(each.reported_date > since_date for each in news)
        return not has_news and task.position.owner_id not in asked

    return is_worth_asking


def _tasks_of(owed: dict[int, Round]) -> Iterator[OwnedTask]:
    by_date = defaultdict(list)
    for pk, each in owed.items():
        by_date[each.on if each.occasion == Occasion.EVE else None].append(pk)
    for on, ids in by_date.items():
        for start in range(0, len(ids), BATCH_SIZE):
            batch = Programme.objects.filter(pk__in=ids[start : start + BATCH_SIZE])
            yield from _open_tasks(list(batch), on)


def _open_tasks(programmes: Sequence[Programme], on: date | None) -> list[OwnedTask]:
    """A programme whose plan cannot be worked out holds up no other. Its review reports it."""
    try:
        return open_tasks(programmes, on)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        if len(programmes) > 1:
            return [task for programme in programmes for task in _open_tasks([programme], on)]
        logger.exception("The tasks of %s are on no check-in", programmes[0].reference)
        return []
