"""Turning the rows that other apps leave into deliveries. Any step may run twice, or at once."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from programmes.access import is_administrator
from programmes.models import Person, Programme
from reviews.actions.open_questions import pass_on_questions
from reviews.messaging import (
    channels,
    chasing,
    check_ins,
    head_alerts,
    head_digests,
    known_dates,
    moved_starts,
    queries,
    routing,
    weeks,
)
from reviews.messaging.outbox import requeue
from reviews.messaging.routing import queue
from reviews.models import Change, Delivery, Escalation, Question
from reviews.models.notes import WRITTEN_BY_HAND
from reviews.rules import NoticeKind

# After an outage, the review is about to catch up with what a digest lacks.
CATCH_UP = timedelta(minutes=10)


def collect() -> None:
    """Queue every message that is owed. It needs no server, so staff can preview them without."""
    _run_all(
        collect_news,
        known_dates.compare,
        check_ins.draw_up,  # It takes the moved starts that there are, to save a second message.
        moved_starts.queue_soonest,
        _ask_about_unconfirmed,
        _queue_digests,
        head_digests.queue,
        chasing.ask_about_promises,
        chasing.pass_on_silence,
        chasing.ask_about_blocks,
        _revive,
        *(channel.collect for channel in channels.installed()),
    )


def collect_news() -> None:
    """The part of `collect` that someone may be waiting for."""
    _run_all(_route_escalations, _queue_proposals, _ask_managers, head_alerts.alert)


def _run_all(*steps: Callable[[], None]) -> None:
    """One that fails holds up no other, and its error is raised at the end."""
    with ExitStack() as stack:
        for step in reversed(steps):
            stack.callback(step)


def _route_escalations() -> None:
    waiting = queries.uncollected().exclude(kind=NoticeKind.UNCONFIRMED)
    for escalation in waiting.select_related("programme__manager", "person"):
        routing.route(escalation)


def _queue_proposals() -> None:
    told = Delivery.objects.filter(change=OuterRef("pk"), person=OuterRef("programme__manager"))
    proposals = Change.objects.filter(
        ~Exists(told),
        programme__status=Programme.Status.LIVE,
        status=Change.Status.PROPOSED,
        source__in=WRITTEN_BY_HAND,
    )
    for change in proposals.select_related("programme__manager"):
        manager = change.programme.manager
        fields = {"person": manager, "programme": change.programme, "change": change}
        queue(f"proposal:{change.pk}:{manager.pk}", Delivery.Kind.PROPOSAL, **fields)


def _ask_about_unconfirmed() -> None:
    """An unconfirmed task gets a message of its own only if its owner is not otherwise asked."""
    waiting = queries.uncollected().filter(kind=NoticeKind.UNCONFIRMED)
    if not waiting.exists() or weeks.review_is_under_way() or check_ins.are_still_to_come():
        return
    for escalation in waiting.select_related("programme__manager", "person"):
        with transaction.atomic():
            delivery = routing.route(escalation)
            if reason := _why_not_ask(escalation):
                unclaimed = Delivery.objects.filter(pk=delivery.pk, claims=0)
                unclaimed.update(status=Delivery.Status.WITHDRAWN, reason=reason)


def _why_not_ask(escalation: Escalation) -> str:
    if not escalation.programme.on_schedule:
        return "The programme is read only from extracts, which do not say what is done."
    if check_ins.has_asked(escalation):
        return "It is on their check-in instead."
    same_review = Escalation.objects.filter(
        reading=escalation.reading_id, person=escalation.person, task=escalation.task
    )
    if escalation.reading_id and same_review.exclude(kind=NoticeKind.UNCONFIRMED).exists():
        return "They have another message about this task from the same review."
    return ""


def _queue_digests() -> None:
    week = weeks.current_week()
    digests = Delivery.objects.filter(kind=Delivery.Kind.DIGEST, week_date=week)
    gone = set(digests.values_list("person", flat=True))
    audiences = [each for each in weeks.audiences(week) if each.manager_id not in gone]
    for audience in audiences:
        if audience.is_ready:
            queue(
                f"digest:{week}:{audience.manager_id or 'channel'}",
                Delivery.Kind.DIGEST,
                audience.covered,
                person_id=audience.manager_id,
                channel="" if audience.manager_id else settings.SLACK_DIGEST_CHANNEL,
                week_date=week,
            )
    if missing := {pk for audience in audiences for pk in audience.missing}:
        _tell_administrators(week, missing)


def _tell_administrators(week: date, missing: set[int]) -> None:
    for person in Person.objects.filter(is_active=True, user__is_staff=True).select_related("user"):
        if is_administrator(person.user):
            fields = {"person": person, "week_date": week, "due_at": timezone.now() + CATCH_UP}
            queue(f"held:{week}:{person.pk}", Delivery.Kind.HELD_DIGEST, missing, **fields)


def _ask_managers() -> None:
    """One message for a note's questions that have become its manager's to answer."""
    pass_on_questions()
    told = Delivery.objects.filter(
        kind=Delivery.Kind.QUESTIONS,
        note=OuterRef("note"),
        person=OuterRef("note__programme__manager"),
        created_at__gte=OuterRef("passed_on_at"),
    )
    untold = Question.objects.waiting().filter(
        ~Exists(told), passed_on_at__isnull=False, note__programme__status=Programme.Status.LIVE
    )
    latest = {row.note: row.pk for row in untold.select_related("note__programme__manager")}
    for note, pk in latest.items():
        manager = note.programme.manager
        fields = {"person": manager, "programme": note.programme, "note": note}
        queue(f"questions:{pk}:{manager.pk}", Delivery.Kind.QUESTIONS, **fields)


def _revive() -> None:
    """Look again at what was set aside, if its programme or its recipient has since changed."""
    dormant = Delivery.objects.filter(dormant_since_at__isnull=False)
    requeue(dormant.exclude(dormant_since_at=F("programme__updated_at")))
    failed = Delivery.objects.filter(status=Delivery.Status.FAILED, person__is_active=True)
    unreached = failed.exclude(failed_address="")
    requeue(unreached.exclude(failed_address=queries.address_in_sql("person__")))
