"""The open tasks that people own, for their lists."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from programmes.models import Person, Programme, Task
from reviews.models import Change, Reading
from reviews.queries.snapshots import Snapshot, snapshots_of
from reviews.rules import TaskPosition

# A plan of allowances has no start dates, so a task counts as under way this long before its end.
ASSUMED_LENGTH = timedelta(days=14)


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


def _urgency(task: OwnedTask) -> tuple[bool, int, str, str]:
    position = task.position
    finish = str(position.finish_date)
    reference = task.snapshot.programme.reference
    return position.float_days is None, position.float_days or 0, finish, reference
