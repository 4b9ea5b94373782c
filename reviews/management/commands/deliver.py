import json
import math
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db.models import Max, Min
from django.utils import timezone

from programmes.models import Programme
from programmes.scheduling.words import counted
from programmes.terminal import TerminalCommand, one_line
from reviews.messaging import collect, outbox, queries, routing
from reviews.models import Delivery, Note, Outbox

PATIENCE_SECONDS, POLL_SECONDS = 3, 0.1


class Command(TerminalCommand):
    help = "Send the messages that are due, in one pass. Fails if any is left undelivered."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print one JSON object a message.")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            collect.collect()
        finally:  # What is already queued goes, whatever went wrong with the rest.
            tried = list(outbox.deliver().tried.values())
        for delivery in tried:
            self.stdout.write(
                _as_json(delivery) if options["json"] else one_line(_as_line(delivery))
            )
        counts = Counter(delivery.status for delivery in tried)
        summary = ", ".join(f"{count} {status}" for status, count in counts.items())
        self.stderr.write(f"{summary}." if tried else "Nothing was sent.", style_func=str)
        replies = Delivery.objects.filter(kind=Delivery.Kind.REPLY)
        if unread := replies.filter(note__status=Note.Status.UNREAD).count():
            text = f"Replies to {counted(unread, 'note')} will go once qcluster has read them."
            self.stderr.write(text, style_func=str)
        _let_other_workers_finish()
        if causes := list(_left_undone(tried)):
            raise CommandError("\n".join(["Not everything has been delivered.", *causes]))


def _let_other_workers_finish() -> None:
    """What a live worker has in hand is not undone, and only waiting tells it from a dead one."""
    in_hand = Delivery.objects.filter(status=Delivery.Status.SENDING)
    if in_hand.exists():
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (in_hand.exists() or outbox.due().exists()) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def _left_undone(tried: list[Delivery]) -> Iterator[str]:
    """Waiting for working hours is not undone, nor is an escalation that reached someone else."""
    waiting = Counter(queries.overdue().values_list("reason", flat=True))
    hold = queries.queue_hold_reason()
    if waiting and hold:
        yield f"{hold} Waiting: {waiting.total()}."
    elif waiting:
        yield from (f"{count} waiting. {reason}" for reason, count in waiting.items())
        yield _next_try()
    for delivery in tried:
        if delivery.status == Delivery.Status.FAILED and not delivery.escalation:
            yield _as_line(delivery)
    live = Programme.objects.filter(status=Programme.Status.LIVE)
    failed = queries.unsent(live).filter(status=Delivery.Status.FAILED)
    for escalation in dict.fromkeys(delivery.escalation for delivery in failed):
        if escalation and routing.has_reached_nobody(escalation):
            yield f"Nobody has been told of {escalation}."
    if held := queries.digest_hold_reason(Programme.objects.all()):
        yield held


def _next_try() -> str:
    now = timezone.now()
    due_at = queries.overdue().aggregate(at=Min("due_at"))["at"] or now
    paused_until_at = Outbox.objects.aggregate(at=Max("paused_until_at"))["at"]
    wait = max(due_at, paused_until_at or now, now) - now
    seconds = math.ceil(wait.total_seconds())
    when = f"in {counted(seconds, 'second')}" if seconds else "now"
    return f"The next try is due {when}."


def _as_line(delivery: Delivery) -> str:
    about = f" on {delivery.programme.reference}" if delivery.programme else ""
    return f"{delivery.get_status_display()}: {delivery}{about}. {delivery.reason}".strip()


def _as_json(delivery: Delivery) -> str:
    return json.dumps(
        {
            "id": delivery.pk,
            "kind": delivery.kind,
            "programme": delivery.programme and delivery.programme.reference,
            "recipient": delivery.recipient,
            "medium": delivery.medium,
            "status": delivery.status,
            "reason": delivery.reason,
        }
    )
