"""Draining the queue. Any number of workers may do so at once."""

import time
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, QuerySet, When
from django.utils import timezone
from django_q.tasks import async_task

from programmes.access import Action, Actor, require
from reviews.messaging import channels, claims, sending
from reviews.messaging.troubles import (
    NeedsOperator,
    NoClearAnswer,
    NotConnected,
    RateLimited,
    Trouble,
)
from reviews.models import Delivery, Medium, Note, Outbox
from reviews.models.deliveries import ANSWERS, HOLDERS, UNFINISHED

Status = Delivery.Status

# After this many tries in a row get nowhere, a server is down and the rest of its work can wait.
MAX_SILENCES = 3
# A pass with no time limit of its own waits out a pause that is no longer than this.
PATIENCE_SECONDS = 10


@dataclass
class Pass:
    """What one pass did: each delivery that it tried, as it was left."""

    tried: dict[int, Delivery] = field(default_factory=dict)
    ran_out_of_time: bool = False
    # The media that it has given up on, and how many tries in a row have got nowhere by each.
    closed: set[str] = field(default_factory=set)
    silences: Counter[str] = field(default_factory=Counter)
    # The deliveries that a hold stopped, with their media. None is tried twice in one pass.
    held: dict[int, str] = field(default_factory=dict)

    def count(self, delivery: Delivery, trouble: Trouble | None) -> None:
        self.tried[delivery.pk] = delivery
        channel = channels.channel_of(delivery)
        medium = channel.medium
        is_silent = isinstance(trouble, NoClearAnswer | NotConnected | RateLimited)
        self.silences[medium] = self.silences[medium] + 1 if is_silent else 0
        if isinstance(trouble, NeedsOperator):
            self.held[delivery.pk] = medium
        stops_all = isinstance(trouble, NeedsOperator) and channel.stops_all(trouble)
        if stops_all or self.silences[medium] >= MAX_SILENCES:
            self.closed.add(medium)
        # A reply in place of a command goes with no token, so shows nothing about a hold.
        got_through = delivery.status == Status.SENT and (delivery.ts or medium != Medium.SLACK)
        if got_through and medium not in self.held.values():
            lift_hold(medium)


def deliver(*, seconds: float | None = None) -> Pass:
    """Send what is due, for at most about `seconds`. Call it outside any transaction."""
    done, deadline = Pass(), None if seconds is None else time.monotonic() + seconds
    if not (media := {channel.medium for channel in channels.set_up()}):
        reason = "Neither Slack nor email is set up."
        Delivery.objects.filter(status=Status.WAITING).exclude(reason=reason).update(reason=reason)
        return done
    _free_for_email(media)
    while usable := media - done.closed:
        pauses = _pauses(usable)
        closed = done.closed | set(pauses)
        left = PATIENCE_SECONDS if deadline is None else deadline - time.monotonic()
        if media <= closed or not due(closed).exclude(pk__in=done.held).exists():
            if not _waited_out(pauses.values(), left):
                break
        elif left < 0:
            done.ran_out_of_time = True
            break
        elif delivery := _claim_next(closed, done.held):
            done.count(delivery, sending.attempt(delivery, closed))
        else:
            time.sleep(0.1)
    _lift_idle_holds(done.closed | set(done.held.values()))
    return done


def due(closed: Collection[str] = ()) -> QuerySet[Delivery]:
    """What a worker may take now. That includes any whose worker died and whose lease is up."""
    waiting = Delivery.objects.filter(status__in=UNFINISHED, due_at__lte=timezone.now())
    # If the owner turns out to be unreachable, the manager is passed the message, not a copy.
    original = Delivery.objects.filter(
        Q(status=Status.SENDING) | Q(status=Status.WAITING, claims=0),
        escalation=OuterRef("escalation"),
        role__in=HOLDERS,
    )
    behind_original = Q(Exists(original), role=Delivery.Role.COPY)
    ready = waiting.exclude(behind_original).exclude(note__status=Note.Status.UNREAD)
    return ready.exclude(medium__in=closed)


def lift_hold(medium: str = Medium.SLACK) -> None:
    if Outbox.load(medium).hold_reason:
        Outbox.record(medium, hold_reason="")


def wake(**signal: object) -> None:
    """Have a worker look now. If this job is lost, the schedule's next pass does the same."""
    if channels.set_up():
        async_task("reviews.jobs.deliver_news", save=False)


@transaction.atomic
def retry(*, delivery: Delivery, actor: Actor = None) -> bool:
    """Try a failed or postponed message again now. False if it is sent, withdrawn or in hand."""
    require(actor, retrying(delivery), delivery.programme)
    row = Delivery.objects.filter(pk=delivery.pk)
    postponed = row.filter(status__in=[Status.WAITING, Status.UNCERTAIN])
    if not (requeue(row.filter(status=Status.FAILED)) or postponed.update(due_at=timezone.now())):
        return False
    wake()
    return True


def retrying(delivery: Delivery) -> Action:
    """The right that `retry` asks for."""
    return Action.CHANGE if delivery.programme else Action.RESEND


def requeue(deliveries: QuerySet[Delivery]) -> int:
    """Put failed or withdrawn messages back in the queue. Each is checked again before it goes."""
    ended = [Status.FAILED, Status.WITHDRAWN]
    ids = list(deliveries.values_list("pk", flat=True))
    return Delivery.objects.filter(pk__in=ids, status__in=ended).update(
        status=Status.WAITING,
        reason="It is to be tried again.",
        due_at=timezone.now(),
        setbacks=0,
        # One that was only withdrawn may still have arrived, so has no more repeats than it had.
        lost_posts=Case(
            When(status=Status.WITHDRAWN, then=F("lost_posts")),
            default=0,
            output_field=IntegerField(),
        ),
        failed_address="",
        dormant_since_at=None,
    )


def _free_for_email(media: Collection[str]) -> None:
    """Stop waiting for a Slack that is held, for those who have since come to prefer email."""
    if Medium.EMAIL in media and Outbox.load(Medium.SLACK).hold_reason:
        waiting = Delivery.objects.filter(status=Status.WAITING, medium=Medium.SLACK)
        unposted = waiting.filter(posted_at=None, lost_posts=0).exclude(kind__in=ANSWERS)
        unposted.filter(person__prefers_email=True).update(medium="")


def _pauses(media: Collection[str]) -> dict[str, datetime]:
    paused = Outbox.objects.filter(medium__in=media, paused_until_at__gt=timezone.now())
    return {row.medium: row.paused_until_at for row in paused if row.paused_until_at}


def _waited_out(pauses: Collection[datetime], most_seconds: float) -> bool:
    """Sleep through the shortest, if there is time: the next pass may be a minute away."""
    if not pauses:
        return False
    seconds = (min(pauses) - timezone.now()).total_seconds()
    waiting = Delivery.objects.filter(status__in=UNFINISHED, due_at__lte=min(pauses))
    if seconds > most_seconds or not waiting.exists():
        return False
    time.sleep(max(seconds, 0))
    return True


def _lift_idle_holds(closed: Collection[str]) -> None:
    for channel in channels.set_up():
        is_held = channel.medium not in closed and Outbox.load(channel.medium).hold_reason
        if is_held and not due(closed).exists() and channel.is_mended():
            lift_hold(channel.medium)


def _claim_next(closed: Collection[str] = (), held: Collection[int] = ()) -> Delivery | None:
    """Take a lease on the next message, with a conditional update that one worker alone wins."""
    candidates = _not_too_soon(due(closed).exclude(pk__in=held))
    # Someone is watching for a reply, so it goes ahead of a review's worth of escalations.
    row = candidates.filter(kind__in=ANSWERS).first() or candidates.first()
    if row is None:
        return None
    unclaimed = Delivery.objects.filter(pk=row.pk, claims=row.claims, status=row.status)
    won = unclaimed.filter(due_at__lte=timezone.now()).update(
        status=Status.SENDING,
        reason="A worker is sending it.",
        claims=F("claims") + 1,
        due_at=timezone.now() + claims.lease(),
    )
    if not won:
        return _claim_next(closed, held)
    related = ("person__user", "programme", "escalation__programme", "note__programme", "change")
    return (
        Delivery.objects.select_related(*related).filter(claims=row.claims + 1, pk=row.pk).first()
    )


def _not_too_soon(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    now, lately = timezone.now(), Q(pk__in=[])
    for channel in channels.set_up():
        lately |= Q(medium=channel.medium, posted_at__gt=now - channel.gap())
    recent = Delivery.objects.filter(lately, posted_at__lte=now)
    people = recent.exclude(person=None).values("person")
    rooms = recent.exclude(channel="").values("channel")
    return deliveries.exclude(Q(person__in=people) | Q(channel__in=rooms), response_url="")
