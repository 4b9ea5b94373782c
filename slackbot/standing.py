"""Where things stand at the moment of sending, which may be long after they were raised."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta

from django.conf import settings
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from programmes.models import Person, Programme, Task
from reviews.models import Change, Escalation, Reading
from reviews.queries.snapshots import Snapshot, snapshot_of, snapshots_of
from reviews.rules import Notice, NoticeKind, TaskPosition, Told, Verdict
from slackbot.routing import ABOUT_THE_SLIP

# A plan of allowances has no start dates, so a task counts as under way this long before its end.
ASSUMED_LENGTH = timedelta(days=14)


class Overtaken(Exception):
    """A message is no longer true, or no longer its recipient's. `for_now` if that may pass."""

    def __init__(self, reason: str, *, for_now: bool = False) -> None:
        super().__init__(reason)
        self.for_now = for_now


@dataclass(frozen=True)
class OwnedTask:
    snapshot: Snapshot
    position: TaskPosition

    @property
    def key(self) -> tuple[int, str]:
        return self.snapshot.programme.pk, self.position.key

    @property
    def is_overdue(self) -> bool:
        finish_date = self.position.finish_date
        return finish_date is not None and finish_date < self.snapshot.on

    @property
    def threatens_date(self) -> bool:
        """Unconfirmed where that would move the target, or short of float and due to have begun."""
        task = self.position
        if any(u.task == task.key and u.moves_target for u in self.snapshot.outcome.unconfirmed):
            return True
        start_date = task.start_date or (task.finish_date and task.finish_date - ASSUMED_LENGTH)
        if task.float_days is None or start_date is None:
            return False
        return task.float_days <= settings.SHORT_FLOAT_DAYS and start_date <= self.snapshot.on


def snapshot_now(programme: Programme) -> Snapshot:
    """Today's snapshot, or that of the last reading if it was made ahead of time."""
    snapshot = snapshot_of(programme)
    if snapshot.last_reading and snapshot.last_reading.review_date > snapshot.on:
        return snapshot_of(programme, snapshot.last_reading.review_date)
    return snapshot


def current_notice(escalation: Escalation, snapshot: Snapshot) -> Notice:
    """What an escalation would say if it were raised now. Raises `Overtaken` if nothing."""
    programme, notice = snapshot.programme, escalation.notice
    if snapshot.baseline.pk != escalation.baseline_id:
        raise Overtaken("The programme has been re-baselined since.")
    if _later_news(escalation).exists():
        raise Overtaken("Later news has taken its place.")
    # The rules raise nothing twice, so one that is withdrawn for good could never be told.
    if programme.status != Programme.Status.LIVE:
        status = programme.get_status_display().lower()
        raise Overtaken(f"The programme is {status}.", for_now=True)
    if fresh := _as_of_now(notice, snapshot):
        return fresh
    raise Overtaken("The programme has changed, and it is no longer true.", for_now=True)


def open_tasks(programmes: Collection[Programme]) -> list[OwnedTask]:
    """The unfinished tasks of these programmes, least float first."""
    tasks = [
        OwnedTask(snapshot, position)
        for snapshot in snapshots_of(programmes)
        if snapshot.state.complete_date is None
        for position in snapshot.positions
        if not position.done
    ]
    return sorted(tasks, key=_urgency)


def with_tasks_of(person: Person, programmes: QuerySet[Programme]) -> QuerySet[Programme]:
    """The live ones of `programmes` in which a person has been given a task, tightest first."""
    planned = Task.objects.filter(owner=person, baseline__is_current=True, done_date=None)
    handed_over = Change.objects.filter(person=person, baseline__is_current=True)
    newest = Reading.objects.filter(programme=OuterRef("pk")).order_by("-review_date")
    return (
        programmes.filter(status=Programme.Status.LIVE)
        .filter(
            Q(pk__in=planned.values("baseline__programme"))
            | Q(pk__in=handed_over.values("programme"))
        )
        .annotate(least_float=Subquery(newest.values("least_float_days")[:1]))
        .order_by(F("least_float").asc(nulls_first=True), "reference")
    )


def _later_news(escalation: Escalation) -> QuerySet[Escalation]:
    later = Escalation.objects.filter(
        baseline=escalation.baseline_id, pk__gt=escalation.pk, released=True
    )
    if escalation.kind in ABOUT_THE_SLIP:
        return later.filter(kind__in=ABOUT_THE_SLIP)
    return later.filter(kind=escalation.kind, task=escalation.task)


def _as_of_now(notice: Notice, snapshot: Snapshot) -> Notice | None:
    is_slipping = snapshot.outcome.verdict == Verdict.CRITICAL_PATH_SLIP
    if notice.kind == NoticeKind.CLEARED:
        return None if is_slipping else notice
    task = next((each for each in snapshot.positions if each.key == notice.task), None)
    if notice.kind == NoticeKind.ADDED_DELAY:
        return notice if task and task.spent_days > 0 and (task.float_days or 0) < 0 else None

    # With no memory of what has been said, the rules give everything that is true today.
    for fresh in replace(snapshot, told=Told()).judgement().notices:
        if notice.kind not in ABOUT_THE_SLIP:
            if (fresh.kind, fresh.task) == (notice.kind, notice.task):
                return fresh
        elif fresh.kind == NoticeKind.SLIP and fresh.cause == notice.cause:
            return fresh
    # A larger overrun has taken the lead since, but the review has yet to tell anyone of that.
    still_over = task and not task.done and (task.float_days or 0) < 0
    return notice if notice.kind in ABOUT_THE_SLIP and is_slipping and still_over else None


def _urgency(task: OwnedTask) -> tuple[bool, int, str, str]:
    position = task.position
    finish = str(position.finish_date)
    reference = task.snapshot.programme.reference
    return position.float_days is None, position.float_days or 0, finish, reference
