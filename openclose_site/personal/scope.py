"""All that one person's link may see or touch. It is worked out afresh for each request."""

from collections.abc import Collection, Iterable
from functools import cached_property

from django.db.models import Q, QuerySet

from openclose_site.personal.veil import Veil
from programmes.access import joined_by
from programmes.models import Person, Programme
from reviews.messaging.owned_tasks import OwnedTask
from reviews.messaging.routing import subject_of
from reviews.models import Delivery, Note
from reviews.models.notes import WRITTEN_BY_HAND
from reviews.queries.involvement import giving_work_to, put_to, worked_on_by
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshots_now
from reviews.rules import SITE

Status = Programme.Status


class Scope:
    def __init__(self, person: Person) -> None:
        self.person = person
        self._snapshots: dict[int, Snapshot] = {}

    @cached_property
    def programmes(self) -> dict[int, Programme]:
        """The running ones in which they have, or had, a part."""
        # Not `visible_to_person`: a link does not carry an administrator's rights.
        open_to_them = Q(confidential=False) | Q(pk__in=self.joined)
        running = worked_on_by(self.person).filter(
            open_to_them, status__in=[Status.LIVE, Status.ON_HOLD]
        )
        running = running.exclude(summary__status=Status.COMPLETE)
        return running.select_related("manager").order_by("store", "pk").in_bulk()

    @cached_property
    def joined(self) -> set[int]:
        return set(joined_by(self.person).values_list("pk", flat=True))

    @cached_property
    def given_work(self) -> set[int]:
        return self.programmes.keys() & giving_work_to(self.person).values_list("pk", flat=True)

    @cached_property
    def messages(self) -> list[Delivery]:
        """Those that asked them for an answer, newest first."""
        theirs = put_to(self.person).filter(programme__in=self.programmes)
        related = theirs.select_related("programme__manager", "escalation__programme", "note")
        return list(related.reverse())

    @cached_property
    def copies(self) -> list[Delivery]:
        """Of other people's escalations, on the programmes that they manage, newest first."""
        managed = [pk for pk, each in self.programmes.items() if each.manager_id == self.person.pk]
        theirs = self.person.deliveries.filter(role=Delivery.Role.COPY, programme__in=managed)
        kept = theirs.exclude(status=Delivery.Status.WITHDRAWN)
        return list(kept.select_related("programme__manager", "escalation__programme").reverse())

    def load(self, ids: Iterable[int]) -> None:
        """Fetch several snapshots in one go."""
        if wanted := [self.programmes[pk] for pk in set(ids) - self._snapshots.keys()]:
            self._snapshots |= {each.programme.pk: each for each in snapshots_now(wanted)}

    def snapshot(self, pk: int) -> Snapshot:
        self.load([pk])
        return self._snapshots[pk]

    def owned(self, pk: int) -> list[OwnedTask]:
        """Their tasks on one programme, finished or not."""
        if pk not in self.given_work:
            return []
        snapshot = self.snapshot(pk)
        theirs = (each for each in snapshot.positions if each.owner_id == self.person.pk)
        return [OwnedTask(snapshot, position) for position in theirs]

    def open_tasks(self, pk: int) -> list[OwnedTask]:
        return [task for task in self.owned(pk) if not task.position.done]

    def may_report_on(self, pk: int, asked: Collection[int]) -> bool:
        """`asked` are the programmes on which a message to them still stands."""
        return pk in self.joined or pk in asked or bool(self.open_tasks(pk))

    def veil(self, pk: int) -> Veil:
        sent = (*self.messages, *self.copies)
        asked = {subject_in(each) for each in sent if each.programme_id == pk}
        owned = {task.position.key for task in self.owned(pk)}
        return Veil(self.snapshot(pk), self.person, frozenset({SITE, *asked, *owned}))

    @cached_property
    def notes(self) -> QuerySet[Note]:
        """Their own. One that finished their last task is here too, so that it can be undone."""
        self.load(self.given_work)
        asked = {each.programme_id for each in self.messages}
        ids = [pk for pk in self.programmes if pk in self.joined or pk in asked or self.owned(pk)]
        return self.person.notes.filter(programme__in=ids, source__in=WRITTEN_BY_HAND)


def subject_in(delivery: Delivery) -> str:
    """The task that a message asks about, or `SITE`, or "" for the whole plan."""
    if delivery.kind == Delivery.Kind.BLOCK:
        [[_, key]] = delivery.tasks
        return str(key)
    return subject_of(delivery.escalation.notice) if delivery.escalation else ""
