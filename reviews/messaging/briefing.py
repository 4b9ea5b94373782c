"""What a delivery would say if it were sent now. Working that out writes nothing."""

from collections.abc import Callable

from django.conf import settings

from programmes.access import Action, can, visible_to_person
from programmes.scheduling.words import count_days
from reviews.messaging import (
    chasing,
    check_ins,
    escalations,
    head_alerts,
    head_digests,
    moved_starts,
    new_targets,
    queries,
    relays,
    weeks,
)
from reviews.messaging.briefs import (
    Answer,
    Brief,
    Digest,
    Letter,
    Proposal,
    Unanswered,
)
from reviews.messaging.freshness import ChangedHands, Overtaken, check_audience, check_live
from reviews.models import Change, Delivery
from reviews.models.deliveries import ANSWERS
from reviews.queries.summaries import snapshot_now, summaries_of
from reviews.rules.phrases import day
from reviews.settling import is_of_a_stoppage

Kind = Delivery.Kind


def brief_of(delivery: Delivery) -> Brief:
    """Raises `Overtaken` if the message should no longer go to this recipient."""
    if programme := delivery.programme:
        if delivery.role == Delivery.Role.MANAGER and delivery.person_id != programme.manager_id:
            raise ChangedHands(programme.manager)
        check_audience(delivery, programme)
    if delivery.kind in ANSWERS and delivery.kind not in BRIEFS:
        return Answer()
    return BRIEFS[delivery.kind](delivery)


def _proposal(delivery: Delivery) -> Proposal:
    change, person = delivery.change, delivery.person
    assert change
    if change.status != Change.Status.PROPOSED:
        raise Overtaken(f"The proposal has been {change.get_status_display().lower()}.")
    if person and person.is_active and not can(person, Action.DECIDE, change.programme):
        raise Overtaken(f"{person} no longer manages the programme.")
    check_live(change.programme)
    snapshot = snapshot_now(change.programme)
    if snapshot.state.complete_date:
        raise Overtaken("The programme is complete.", for_now=True)
    return Proposal(change, snapshot)


def _unanswered(delivery: Delivery) -> Unanswered:
    note = delivery.note
    assert note
    programme = note.programme
    if delivery.person_id != programme.manager_id:
        raise Overtaken(f"{delivery.person} no longer manages the programme.", for_now=True)
    check_live(programme)
    if not (questions := list(note.questions.waiting().exclude(passed_on_at=None))):
        raise Overtaken("Its questions are answered or settled.", for_now=True)
    what = f"a delay, and has not answered in {count_days(settings.ANSWER_WORKING_DAYS, 'working')}"
    if all(is_of_a_stoppage(row.ask) for row in questions):
        what = "a stoppage of the whole site, and has yet to answer"
    why = (
        f"{note.author or 'Someone'} wrote on {day(note.written_date, programme.today())} of what "
        f"may be {what}. It is not in the forecast until one of you does."
    )
    return Unanswered(note, why, questions)


def _digest(delivery: Delivery) -> Digest:
    week = weeks.latest_week_of(delivery)
    programmes = delivery.covers.all()
    if delivery.person:
        programmes = programmes.filter(manager=delivery.person)
    else:
        programmes = programmes.filter(confidential=False)
    summaries = list(summaries_of(programmes).worst_first().select_related("programme"))
    if not summaries:
        raise Overtaken("None of its programmes is theirs to see any longer.")
    return Digest(week, summaries)


def _held_digest(delivery: Delivery) -> Letter:
    assert delivery.person
    assert delivery.week_date
    if delivery.week_date < weeks.current_week():
        raise Overtaken("Its week is over.")
    programmes = delivery.covers.filter(pk__in=visible_to_person(delivery.person))
    if reason := queries.digest_hold_reason(programmes):
        return Letter(reason)
    raise Overtaken("The digest is no longer held.")


def _test(delivery: Delivery) -> Letter:
    return Letter(
        "This is a test message from Openclose",
        text="If a task of yours moves a store's date, this is how you will hear. "
        "There is nothing to do now.",
    )


BRIEFS: dict[str, Callable[[Delivery], Brief]] = {
    Kind.ESCALATION: escalations.letter,
    Kind.PROPOSAL: _proposal,
    Kind.QUESTIONS: _unanswered,
    Kind.DIGEST: _digest,
    Kind.HELD_DIGEST: _held_digest,
    Kind.TASK_LIST: check_ins.brief,
    Kind.MOVED_STARTS: moved_starts.letter,
    Kind.NEW_DATE: new_targets.letter,
    Kind.LAPSED: chasing.lapsed_letter,
    Kind.BLOCK: chasing.block_letter,
    Kind.RELAY: relays.letter,
    Kind.HEAD_DIGEST: head_digests.letter,
    Kind.HEAD_ALERT: head_alerts.alert_letter,
    Kind.HEAD_CLEAR: head_alerts.all_clear_letter,
    Kind.TEST: _test,
}
