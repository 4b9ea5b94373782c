"""Answering an escalation in words, or by saying that it is someone else's."""

from collections.abc import Sequence
from datetime import date

from django.conf import settings
from django.db import transaction

from programmes.access import Action, Actor, require
from programmes.models import Person
from programmes.refusals import Refused
from reviews.actions.escalations import answer_escalation
from reviews.errands import promise_remark
from reviews.messaging import outbox, relays, routing
from reviews.messaging.answer_words import is_only_assent, promised_date
from reviews.models import Delivery, Escalation, Note

Answer = Escalation.Answer
NOT_AN_ANSWER = (
    "That does not count as an answer. Say what has happened, or what you will do by when."
)


@transaction.atomic
def answer_with_note(*, escalations: Sequence[Escalation], note: Note, actor: Actor = None) -> None:
    """Take a note as a promise, an update or, if it only says "ok", as no answer at all."""
    if not (escalations and note.author and note.text):
        return
    if is_only_assent(note.text):
        if any(_awaits_answer(each, note.written_date) for each in escalations):
            _remark(note, NOT_AN_ANSWER)
        return
    by_date = promised_date(note.text, note.written_date, day_first=settings.DAY_FIRST)
    for escalation in escalations:
        is_promise = by_date is not None and escalation == escalations[-1]
        answer_escalation(
            escalation=escalation,
            person=note.author,
            answer=Answer.ON_IT if is_promise else Answer.UPDATED,
            promise=note.text if is_promise else "",
            promise_date=by_date if is_promise else None,
            actor=actor,
        )
    if by_date:
        _remark(note, promise_remark(by_date, note.written_date))


@transaction.atomic
def pass_reply_on(
    *, note: Note, thread: Sequence[Delivery], to_owner: bool = False, actor: Actor = None
) -> None:
    """Send a reply on to the owner or the manager, if it was written in a thread of theirs."""
    require(actor, Action.REPORT, note.programme)
    if reader := relays.relay(note, list(thread), to_owner=to_owner):
        _remark(note, f"It is being passed on to {reader}.")
        outbox.wake()


@transaction.atomic
def say_not_mine(*, escalation: Escalation, person: Person, actor: Actor = None) -> Escalation:
    """Pass it to the manager, still open. Who owns the task is for them to change."""
    if person == escalation.programme.manager:
        raise Refused("You manage this programme, so there is nobody to pass it to.")
    escalation = answer_escalation(
        escalation=escalation, person=person, answer=Answer.NOT_MINE, actor=actor
    )
    if routing.pass_on(
        escalation, person, f"{person} says that it is not theirs.", to_deputy=False
    ):
        outbox.wake()
    return escalation


def _awaits_answer(escalation: Escalation, on: date) -> bool:
    return not routing.is_taken_up(escalation) or (escalation.promise_date or on) < on


def _remark(note: Note, text: str) -> None:
    """For its writer, with the reply. The note may have been stored by an earlier try."""
    if text not in note.remark:
        note.remark = f"{note.remark} {text}".strip()
        note.save(update_fields=["remark"])
