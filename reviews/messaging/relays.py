"""Carrying a reply between a manager's copy of an escalation and its owner's thread."""

from programmes.models import Person
from reviews.messaging import routing
from reviews.messaging.briefs import Letter, Line, Part
from reviews.models import Delivery, Escalation, Note
from reviews.rules import SITE

Role, Status = Delivery.Role, Delivery.Status


def relay(note: Note, thread: list[Delivery], *, to_owner: bool = False) -> Person | None:
    """Queue a note that was written under these messages for whoever it is meant for, if anyone.

    A manager's reply to a copy is for the owner, and what the owner says after it is for them.
    `to_owner` is for a manager who has said that it is, whatever it was written under.
    """
    about = [each for each in thread if each.escalation_id]
    if not (about and note.author and (escalation := about[-1].escalation)):
        return None
    manager = note.programme.manager
    if note.author == manager:
        is_copy = about[0].role == Role.COPY or about[0].kind == Delivery.Kind.RELAY
        reader = _owner_of(escalation) if is_copy or to_owner else None
    else:
        asked = any(e.kind == Delivery.Kind.RELAY and e.person == note.author for e in about)
        reader = manager if asked else None
    if reader is None or reader == note.author or not routing.may_hear(reader, note.programme):
        return None
    fields = {"person": reader, "programme": note.programme, "escalation": escalation, "note": note}
    routing.queue(f"relay:{note.pk}", Delivery.Kind.RELAY, **fields)
    return reader


def owner_to_write_to(delivery: Delivery) -> Person | None:
    """Whom the manager would reach by writing from this message of theirs, if anyone."""
    escalation = delivery.escalation
    if not (escalation and delivery.person_id == escalation.programme.manager_id):
        return None
    owner = _owner_of(escalation)
    if owner is None or owner.pk == delivery.person_id or not owner.is_active:
        return None
    is_lost = escalation.deliveries.filter(person=owner, role=Role.OWNER, status=Status.FAILED)
    return owner if routing.may_hear(owner, escalation.programme) and not is_lost.exists() else None


def letter(delivery: Delivery) -> Letter:
    note, escalation = delivery.note, delivery.escalation
    assert note
    assert escalation
    notice = escalation.notice
    about = "the stoppage" if routing.subject_of(notice) == SITE else notice.task_name or "the plan"
    links = [Line(f"{each['name']}: {each['url']}") for each in note.links]
    return Letter(
        f"{note.author} has written about {about}",
        note.programme,
        f"“{note.text}”" if note.text else "",
        parts=[Part("With it", links)] if links else [],
        follows=routing.last_message(escalation, delivery),
    )


def _owner_of(escalation: Escalation) -> Person | None:
    theirs = escalation.deliveries.filter(role=Role.OWNER).exclude(status=Status.WITHDRAWN)
    last = theirs.last()
    return last.person if last else None
