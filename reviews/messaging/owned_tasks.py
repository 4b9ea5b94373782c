"""The open tasks that people own, for their lists."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from operator import attrgetter

from django.conf import settings
from django.db.models import Q, QuerySet

from programmes.models import Person, Programme, Task
from reviews.models import Change
from reviews.queries.snapshots import Snapshot, snapshots_of
from reviews.queries.summaries import snapshots_now
from reviews.rules import OpenBlock, OpenRisk, TaskPosition, Unconfirmed
from reviews.rules.last_days import LastDays
from reviews.rules.spending import UNDER_WAY_FOR


@dataclass(frozen=True)
class OwnedTask:
    snapshot: Snapshot
    position: TaskPosition

    @property
    def key(self) -> tuple[int, str]:
        return self.snapshot.programme.pk, self.position.key

    @property
    def name(self) -> str:
        return self.position.name or self.position.key

    @property
    def urgency(self) -> tuple[bool, int, str, str]:
        """Sorts least float first."""
        finish, reference = str(self.position.finish_date), self.snapshot.programme.reference
        return self.float_days is None, self.float_days or 0, finish, reference

    @property
    def is_overdue(self) -> bool:
        finish_date = self.position.finish_date
        return finish_date is not None and finish_date < self.snapshot.on

    @property
    def unconfirmed(self) -> Unconfirmed | None:
        tasks = self.snapshot.outcome.unconfirmed
        return next((each for each in tasks if each.task == self.position.key), None)

    @property
    def float_days(self) -> int | None:
        """As of today: an overdue task has used float that its forecast does not show."""
        return (self.unconfirmed or self.position).float_days

    @property
    def last_days(self) -> LastDays | None:
        return self.snapshot.last_days.get(self.position.key)

    @property
    def block(self) -> OpenBlock | None:
        """The block that holds it: its own, or else the site's."""
        blocks = reversed(self.snapshot.outcome.blocks)  # The site's is first.
        return next((each for each in blocks if self.position.key in each.held), None)

    @property
    def is_blocked_by_name(self) -> bool:
        return self.block is not None and self.block.task == self.position.key

    @property
    def risk(self) -> OpenRisk | None:
        risks = self.snapshot.outcome.risks
        return next((each for each in risks if each.task == self.position.key), None)

    @property
    def may_have_started(self) -> bool:
        """It is due to have started, and nobody has said that it has."""
        start_date = None if self.position.started_date else self.position.start_date
        return start_date is not None and start_date <= self.snapshot.on and not self.is_overdue

    @property
    def threatens_date(self) -> bool:
        """Unconfirmed where that would move the target, or short of float and due to have begun."""
        task = self.position
        if self.block and not self.is_blocked_by_name:
            return False  # A stoppage is the manager's to answer for.
        if self.unconfirmed and self.unconfirmed.moves_target:
            return True
        start_date = task.start_date or (task.finish_date and task.finish_date - UNDER_WAY_FOR)
        if task.float_days is None or start_date is None:
            return False
        return task.float_days <= settings.SHORT_FLOAT_DAYS and start_date <= self.snapshot.on


def task_in(snapshot: Snapshot, key: str) -> OwnedTask | None:
    """The task with this key, if it is still open."""
    position = next((each for each in snapshot.positions if each.key == key), None)
    return OwnedTask(snapshot, position) if position and not position.done else None


def open_tasks(programmes: Collection[Programme], on: date | None = None) -> list[OwnedTask]:
    """The unfinished tasks of these programmes, now or on a day to come, least float first."""
    tasks = [
        OwnedTask(snapshot, position)
        for snapshot in (snapshots_of(programmes, on) if on else snapshots_now(programmes))
        if snapshot.state.complete_date is None
        for position in snapshot.positions
        if not position.done
    ]
    return sorted(tasks, key=attrgetter("urgency"))


def with_tasks_of(person: Person, programmes: QuerySet[Programme]) -> QuerySet[Programme]:
    """The live ones of `programmes` in which a person has been given a task."""
    planned = Task.objects.filter(owner=person, baseline__is_current=True, done_date=None)
    handed_over = Change.objects.filter(person=person, baseline__is_current=True)
    return programmes.filter(
        Q(pk__in=planned.values("baseline__programme")) | Q(pk__in=handed_over.values("programme")),
        status=Programme.Status.LIVE,
    )
