"""Turning the rows that other apps leave into deliveries. Any step may run twice, or at once."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from programmes.access import is_administrator
from programmes.models import Person, Programme
from programmes.scheduling.words import count_days
from reviews.actions.changes import ENDED
from reviews.actions.open_questions import pass_on_questions
from reviews.models import Change, Escalation, Question, Reading
from reviews.models.notes import WRITTEN_BY_HAND
from reviews.rules import NoticeKind
from reviews.timetable import scheduled
from slackbot import accounts, drafts, queries, routing, weeks
from slackbot.layouts.notes import COULD_NOT_READ
from slackbot.models import Delivery, Outbox
from slackbot.outbox import requeue
from slackbot.owned_tasks import OwnedTask, open_tasks

logger = logging.getLogger(__name__)

BATCH_SIZE = 100
# After an outage, the review is about to catch up with what a digest lacks.
CATCH_UP = timedelta(minutes=10)
REPLIES_FOLLOWED_FOR = timedelta(days=14)


def collect() -> None:
    """Queue every message that is owed. It needs no Slack, so staff can preview them without."""
    collect_news()
    if not weeks.review_is_under_way():
        week = weeks.current_week()
        _draw_up_task_lists(week)
        _ask_about_unconfirmed(week)
    _queue_digests(weeks.current_week())
    _chase_silence()
    _revive()
    _reply_again()
    _reply_privately()
    drafts.remind()


def collect_news() -> None:
    """The part of `collect` that someone may be waiting for."""
    waiting = queries.uncollected().exclude(kind=NoticeKind.UNCONFIRMED)
    for escalation in waiting.select_related("programme__manager", "person"):
        routing.route(escalation)

    told = Delivery.objects.filter(change=OuterRef("pk"), person=OuterRef("programme__manager"))
    proposals = Change.objects.filter(
        ~Exists(told),
        programme__in=Programme.objects.exclude(status__in=ENDED),
        status=Change.Status.PROPOSED,
        source__in=WRITTEN_BY_HAND,
    )
    for change in proposals.select_related("programme__manager"):
        manager = change.programme.manager
        fields = {"person": manager, "programme": change.programme, "change": change}
        _add(f"proposal:{change.pk}:{manager.pk}", Delivery.Kind.PROPOSAL, (), **fields)
    _ask_managers()


@transaction.atomic
def _add(key: str, kind: str, covers: Collection[int], **fields: object) -> None:
    delivery, is_new = Delivery.objects.get_or_create(key=key, defaults={"kind": kind, **fields})
    if is_new:
        delivery.covers.set(covers)


def _draw_up_task_lists(week: date) -> None:
    """Once a week, after its first review. A task that has a message of its own is left out."""
    reviewed = Reading.objects.filter(review_date__gte=week, programme__on_schedule=True)
    if (Outbox.load().listed_week_date or date.min) >= week or not reviewed.exists():
        return
    escalated = Escalation.objects.filter(released=True, reading__review_date__gte=week)
    told = set(
        escalated.exclude(kind=NoticeKind.UNCONFIRMED).values_list("person", "programme", "task")
    )
    threats = defaultdict(list)
    programmes = list(scheduled())
    for start in range(0, len(programmes), BATCH_SIZE):
        for task in _open_tasks(programmes[start : start + BATCH_SIZE]):
            owner_id = task.position.owner_id
            if owner_id and task.threatens_date and (owner_id, *task.key) not in told:
                threats[owner_id].append(task.key)

    for person in Person.objects.filter(pk__in=threats, is_active=True):
        allowed = set(accounts.as_sender(person).programmes.values_list("pk", flat=True))
        if tasks := [key for key in threats[person.pk] if key[0] in allowed]:
            fields = {"person": person, "week_date": week, "tasks": tasks}
            covers = {programme_id for programme_id, _ in tasks}
            _add(f"tasks:{week}:{person.pk}", Delivery.Kind.TASK_LIST, covers, **fields)
    Outbox.record(listed_week_date=week)


def _open_tasks(programmes: Sequence[Programme]) -> list[OwnedTask]:
    """A programme whose plan cannot be worked out holds up no other. Its review reports it."""
    try:
        return open_tasks(programmes)
    except (ArithmeticError, LookupError, TypeError, ValueError):
        if len(programmes) > 1:
            return [task for programme in programmes for task in _open_tasks([programme])]
        logger.exception("The tasks of %s are on no list", programmes[0].reference)
        return []


def _ask_about_unconfirmed(week: date) -> None:
    """An unconfirmed task gets a message of its own only if its owner is not otherwise asked."""
    waiting = queries.uncollected().filter(kind=NoticeKind.UNCONFIRMED)
    for escalation in waiting.select_related("programme__manager", "person"):
        with transaction.atomic():
            delivery = routing.route(escalation)
            if reason := _why_not_ask(escalation, week):
                unclaimed = Delivery.objects.filter(pk=delivery.pk, claims=0)
                unclaimed.update(status=Delivery.Status.WITHDRAWN, reason=reason)


def _why_not_ask(escalation: Escalation, week: date) -> str:
    if not escalation.programme.on_schedule:
        return "The programme is read only from extracts, which do not say what is done."
    lists = escalation.person.deliveries.filter(kind=Delivery.Kind.TASK_LIST, week_date=week)
    if any([escalation.programme_id, escalation.task] in each.tasks for each in lists):
        return "It is on their weekly list instead."
    same_review = Escalation.objects.filter(
        reading=escalation.reading_id, person=escalation.person, task=escalation.task
    )
    if escalation.reading_id and same_review.exclude(kind=NoticeKind.UNCONFIRMED).exists():
        return "They have another message about this task from the same review."
    return ""


def _queue_digests(week: date) -> None:
    digests = Delivery.objects.filter(kind=Delivery.Kind.DIGEST, week_date=week)
    gone = set(digests.values_list("person", flat=True))
    audiences = [each for each in weeks.audiences(week) if each.manager_id not in gone]
    for audience in audiences:
        if audience.is_ready:
            _add(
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
            _add(f"held:{week}:{person.pk}", Delivery.Kind.HELD_DIGEST, missing, **fields)


def _chase_silence() -> None:
    silent = Delivery.objects.filter(pass_on_at__lte=timezone.now())
    for delivery in silent.select_related("escalation__programme__manager", "person__deputy"):
        escalation, person = delivery.escalation, delivery.person
        with transaction.atomic():
            if escalation and person and not routing.has_answered(escalation, person):
                waited = count_days(settings.ANSWER_WORKING_DAYS, "working")
                routing.pass_on(escalation, person, f"{person} has not answered in {waited}.")
            Delivery.objects.filter(pk=delivery.pk).update(pass_on_at=None)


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
        _add(f"questions:{pk}:{manager.pk}", Delivery.Kind.QUESTIONS, (), **fields)


def _reply_again() -> None:
    """A writer who was told that their note could not be read hears when at last it has been."""
    recent = Delivery.objects.filter(posted_at__gt=timezone.now() - REPLIES_FOLLOWED_FOR)
    apologies = recent.filter(message__text__icontains=COULD_NOT_READ)
    for reply in apologies.filter(note__read_at__isnull=False):
        fields = ("person", "channel", "programme", "note", "thread_ts")
        same = {name: getattr(reply, name) for name in fields}
        _add(f"reply:{reply.note_id}:read", Delivery.Kind.REPLY, (), **same)


def _reply_privately() -> None:
    """A reply that cannot go to the channel in which its note was written goes to the writer."""
    unsent = Delivery.objects.filter(
        kind=Delivery.Kind.REPLY,
        status__in=[Delivery.Status.FAILED, Delivery.Status.WITHDRAWN],
        created_at__gt=timezone.now() - REPLIES_FOLLOWED_FOR,
        person=None,
    )
    for key, note, programme, author in unsent.values_list(
        "key", "note", "programme", "note__author"
    ):
        fields = {"person_id": author, "programme_id": programme, "note_id": note}
        _add(f"{key}:privately", Delivery.Kind.REPLY, (), **fields)


def _revive() -> None:
    """Look again at what was set aside, if its programme or its recipient has since changed."""
    dormant = Delivery.objects.filter(dormant_since_at__isnull=False)
    requeue(dormant.exclude(dormant_since_at=F("programme__updated_at")))
    failed = Delivery.objects.filter(status=Delivery.Status.FAILED, person__is_active=True)
    unreached = failed.exclude(failed_address="")
    requeue(unreached.exclude(failed_address=queries.address_in_sql("person__")))
