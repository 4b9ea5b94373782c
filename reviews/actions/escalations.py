"""Raising escalations and recording the answers. Sending them is another app's job."""

from datetime import date

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from programmes.access import Action, Actor, require
from programmes.models import Person, Programme
from programmes.refusals import Refused
from reviews.actions.releasing import release_standing
from reviews.messaging.answer_words import LONGEST_PROMISE
from reviews.messaging.routing import is_taken_up
from reviews.models import Escalation, Question, Reading
from reviews.models.escalations import NOTICE_JSON
from reviews.queries.snapshots import Snapshot
from reviews.rules import Notice, NoticeKind, Outcome
from reviews.settling import HELD
from reviews.signals import news_to_tell

AT_ONCE = frozenset({NoticeKind.DEADLINE_PASSED, NoticeKind.BLOCKED, NoticeKind.WITHDRAWN})
# Whoever hears of a slip on the day also hears on the day that it has gone, or come back.
WITH_SAME_DAY_NOTICE = AT_ONCE | {NoticeKind.SLIP, NoticeKind.CLEARED, NoticeKind.RETURNED}


def build_escalation(
    ledger: Snapshot, outcome: Outcome, notice: Notice, *, reading: Reading | None, released: bool
) -> Escalation:
    return Escalation(
        programme=ledger.programme,
        baseline=ledger.baseline,
        reading=reading,
        between_reviews=reading is None,
        kind=notice.kind.value,
        key=notice.key,
        task=notice.task,
        person_id=notice.person_id or ledger.programme.manager_id,
        impact_days=notice.impact_days,
        target_date=outcome.target_date,
        forecast_date=outcome.forecast_date,
        noticed=NOTICE_JSON.dump_python(notice, mode="json"),
        released=released,
    )


def escalate_between_reviews(ledger: Snapshot) -> list[Escalation]:
    """Raise what should not wait for the review, which will then not repeat it."""
    programme = ledger.programme
    if programme.status != Programme.Status.LIVE:
        return []
    kinds = WITH_SAME_DAY_NOTICE if programme.has_same_day_notice else AT_ONCE
    judgement = ledger.judgement()
    raised = Escalation.objects.bulk_create(
        build_escalation(ledger, judgement.outcome, notice, reading=None, released=True)
        for notice in judgement.notices
        if notice.kind in kinds
        if not (notice.kind == NoticeKind.CLEARED and _is_half_corrected(programme))
    )
    if raised:
        news_to_tell.send(Escalation)
    return raised


def tell_of_changes(snapshot: Snapshot) -> None:
    """If people hear of what is recorded, they also hear what quiet history has left unsaid."""
    if escalate_between_reviews(snapshot) or snapshot.programme.has_same_day_notice:
        release_standing([snapshot])


def _is_half_corrected(programme: Programme) -> bool:
    """Whether a change has been voided while what was meant is held for its writer's answer."""
    waiting = Question.objects.waiting().filter(
        note__programme=programme, note__changes__voided_at__lte=F("opened_at")
    )
    return any(question.ask.about in HELD for question in waiting)


@transaction.atomic
def answer_escalation(
    *,
    escalation: Escalation,
    person: Person,
    answer: str,
    promise: str = "",
    promise_date: date | None = None,
    actor: Actor = None,
) -> Escalation:
    """Record a recipient's answer. An update never replaces a promise or their own "not mine"."""
    require(actor, Action.REPORT, escalation.programme)
    if promise_date and promise_date > escalation.programme.today() + LONGEST_PROMISE:
        raise Refused("Give a day within the next year.")
    escalation = Escalation.objects.select_for_update().get(pk=escalation.pk)
    stands = is_taken_up(escalation) or escalation.answered_by == person
    if answer == Escalation.Answer.UPDATED and stands:
        return escalation
    escalation.answer, escalation.answered_by = answer, person
    escalation.answered_at = timezone.now()
    escalation.promise, escalation.promise_date = promise.strip(), promise_date
    escalation.save()
    return escalation
