"""Draining the queue. Any number of workers may do so at once."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django_q.tasks import async_task

from programmes.access import Action, Actor, require
from programmes.models import Person, Programme
from reviews.models import Note
from slackbot import client, sending
from slackbot.client import NeedsOperator, NoClearAnswer, NotConnected, SlackTrouble
from slackbot.layouts.blocks import Message
from slackbot.models import UNFINISHED, Delivery, Outbox

Status = Delivery.Status

# After this many tries in a row go unanswered, Slack is down and the rest can wait.
MAX_SILENCES = 3


@dataclass
class Pass:
    """What one pass did: each delivery that it tried, as it was left."""

    tried: dict[int, Delivery] = field(default_factory=dict)
    ran_out_of_time: bool = False


def deliver(*, seconds: float | None = None) -> Pass:
    """Send what is due, for at most about `seconds`. Call it outside any transaction."""
    done, silences = Pass(), 0
    deadline = None if seconds is None else time.monotonic() + seconds
    if not settings.SLACK_BOT_TOKEN:
        reason = "Slack is not set up."
        Delivery.objects.filter(status=Status.WAITING).exclude(reason=reason).update(reason=reason)
        return done
    while silences < MAX_SILENCES and not _is_paused() and due().exists():
        if deadline and time.monotonic() > deadline:
            done.ran_out_of_time = True
            break
        if (delivery := _claim_next()) is None:
            time.sleep(0.1)
            continue
        trouble = sending.attempt(delivery)
        done.tried[delivery.pk] = delivery
        if isinstance(trouble, NeedsOperator) and delivery.status != Status.FAILED:
            return done
        if delivery.status == Status.SENT and delivery.ts:
            lift_hold()
        silences = silences + 1 if isinstance(trouble, NoClearAnswer | NotConnected) else 0
    if Outbox.load().hold_reason and not due().exists():
        with suppress(SlackTrouble):
            client.ask("auth.test")
            lift_hold()
    return done


def due() -> QuerySet[Delivery]:
    """What a worker may take now. That includes any whose worker died and whose lease is up."""
    waiting = Delivery.objects.filter(status__in=UNFINISHED, due_at__lte=timezone.now())
    # If the owner turns out to be unreachable, the manager is passed the message, not a copy.
    original = Delivery.objects.filter(
        Q(status=Status.SENDING) | Q(status=Status.WAITING, claims=0),
        escalation=OuterRef("escalation"),
    ).exclude(role=Delivery.Role.COPY)
    behind_original = Q(Exists(original), role=Delivery.Role.COPY)
    return waiting.exclude(behind_original).exclude(note__status=Note.Status.UNREAD)


def lift_hold() -> None:
    if Outbox.load().hold_reason:
        Outbox.record(hold_reason="")


def queue_reply(
    note: Note, *, response_url: str = "", thread_ts: str = "", channel: str = ""
) -> None:
    """Owe a note's writer the reply, which goes once the note has been read."""
    reply = Delivery(
        key=f"reply:{note.pk}",
        kind=Delivery.Kind.REPLY,
        person=None if channel else note.author,
        channel=channel,
        programme=note.programme,
        note=note,
        response_url=response_url,
        thread_ts=thread_ts,
    )
    Delivery.objects.bulk_create([reply], ignore_conflicts=True)
    if note.status != Note.Status.UNREAD:
        wake()


def queue_remark(key: str, to: Person | Programme, message: Message) -> None:
    """Owe a person, or a programme's channel, an answer that is already written."""
    in_channel = isinstance(to, Programme) and {"programme": to, "channel": to.slack_channel}
    defaults = {
        "kind": Delivery.Kind.REMARK,
        **(in_channel or {"person": to}),
        "message": message.as_json(),
        "thread_ts": message.thread_ts,
    }
    if Delivery.objects.get_or_create(key=f"remark:{key}", defaults=defaults)[1]:
        wake()


def wake(**signal: object) -> None:
    """Have a worker look now. If this job is lost, the schedule's next pass does the same."""
    if settings.SLACK_BOT_TOKEN:
        async_task("slackbot.jobs.deliver_news", save=False)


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
        lost_posts=0,
        failed_address="",
        dormant_since_at=None,
    )


def _is_paused() -> bool:
    until = Outbox.load().paused_until_at
    return until is not None and until > timezone.now()


def _claim_next() -> Delivery | None:
    """Take a lease on the next message, with a conditional update that one worker alone wins."""
    candidates = _not_too_soon(due())
    # Someone is watching for a reply, so it goes ahead of a review's worth of escalations.
    row = candidates.filter(kind__in=sending.ANSWERS).first() or candidates.first()
    if row is None:
        return None
    unclaimed = Delivery.objects.filter(pk=row.pk, claims=row.claims, status=row.status)
    won = unclaimed.filter(due_at__lte=timezone.now()).update(
        status=Status.SENDING,
        reason="A worker is sending it.",
        claims=F("claims") + 1,
        due_at=timezone.now() + sending.lease(),
    )
    if not won:
        return _claim_next()
    related = ("person__user", "programme", "escalation__programme", "note__programme", "change")
    return (
        Delivery.objects.select_related(*related).filter(claims=row.claims + 1, pk=row.pk).first()
    )


def _not_too_soon(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    """Slack takes about one post a second in each conversation."""
    now = timezone.now()
    gap = timedelta(seconds=settings.SLACK_POST_GAP_SECONDS)
    recent = Delivery.objects.filter(posted_at__gt=now - gap, posted_at__lte=now)
    people = recent.exclude(person=None).values("person")
    channels = recent.exclude(channel="").values("channel")
    return deliveries.exclude(Q(person__in=people) | Q(channel__in=channels), response_url="")
