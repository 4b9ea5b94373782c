"""Who hears of an escalation, and who hears next when they cannot or do not answer."""

from collections.abc import Collection
from datetime import datetime
from itertools import takewhile

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from programmes.access import visible_to_person
from programmes.models import Person, Programme
from reviews.messaging import hours
from reviews.messaging.answer_words import is_only_assent
from reviews.models import Change, Delivery, Escalation
from reviews.models.deliveries import HOLDERS, UNFINISHED
from reviews.rules import FOLLOW_UPS, SITE, Notice, NoticeKind
from reviews.rules.told import ABOUT_THE_SLIP

Role, Status = Delivery.Role, Delivery.Status

# How the request key of a note from "All as planned" begins.
CHECK_IN_ANSWER = "check-in:"
ALL_CLEARS = {NoticeKind.CLEARED, NoticeKind.WITHDRAWN}
COPIED = {
    NoticeKind.BLOCKED,
    NoticeKind.SLIP,
    NoticeKind.MOVED_DATE_OVERRUN,
    NoticeKind.DEADLINE_NEAR,
    NoticeKind.DEADLINE_PASSED,
}
CHASED = (ABOUT_THE_SLIP - {NoticeKind.CLEARED}) | {
    NoticeKind.BLOCKED,
    NoticeKind.MOVED_DATE_OVERRUN,
    NoticeKind.DEADLINE_PASSED,
}


def may_hear(person: Person, programme: Programme) -> bool:
    return visible_to_person(person).filter(pk=programme.pk).exists()


@transaction.atomic
def queue(key: str, kind: str, covers: Collection[int] = (), /, **fields: object) -> Delivery:
    """Owe a message, unless one with this key has ever been owed."""
    delivery, is_new = Delivery.objects.get_or_create(key=key, defaults={"kind": kind, **fields})
    if is_new and covers:
        delivery.covers.set(covers)
    return delivery


@transaction.atomic
def route(escalation: Escalation) -> Delivery:
    """Queue an escalation's messages, and give the owner's. Doing it twice adds nothing."""
    programme = escalation.programme
    owners = add(escalation, Role.OWNER, escalation.person)
    earlier = earlier_messages(escalation)
    if escalation.kind in ALL_CLEARS:
        for told in earlier.exclude(person=escalation.person):
            add(escalation, Role.COPY, told.person, channel=told.channel)
        return owners
    if not (escalation.kind in FOLLOW_UPS or escalation.kind in COPIED):
        return owners

    # A follow-up is for the owner and for anyone who has had the slip passed to them. It is copied
    # only to those who have heard nothing, or who last heard that all was clear.
    passed_to = earlier.filter(role__in=[Role.DEPUTY, Role.MANAGER]).values_list("person")
    copied = list(Person.objects.filter(pk__in=passed_to, is_active=True))
    if _needs_copy(earlier.filter(person=programme.manager)):
        copied.append(programme.manager)
    for person in copied:
        if person != escalation.person:
            add(escalation, Role.COPY, person)
    channel = programme.slack_channel
    if channel and _needs_copy(earlier.filter(channel=channel)):
        add(escalation, Role.COPY, None, channel=channel)
    return owners


def _needs_copy(earlier: QuerySet[Delivery]) -> bool:
    last_kind = earlier.values_list("escalation__kind", flat=True).last()
    return last_kind is None or last_kind in ALL_CLEARS


def add(
    escalation: Escalation, role: str, person: Person | None, *, channel: str = "", why: str = ""
) -> Delivery:
    return queue(
        f"escalation:{escalation.pk}:{role}:{person.pk if person else channel}",
        Delivery.Kind.ESCALATION,
        role=role,
        person=person,
        channel=channel,
        programme=escalation.programme,
        escalation=escalation,
        passed_because=why,
    )


def subject_of(notice: Notice) -> str:
    """The task that an answer is about. For a stoppage it is the site, whichever task binds."""
    return SITE if notice.cause == SITE and notice.kind != NoticeKind.ADDED_DELAY else notice.task


def followed_by(escalation: Escalation) -> list[Escalation]:
    """The slip or the block that a follow-up follows, and then its earlier follow-ups."""
    is_withdrawal = escalation.kind == NoticeKind.WITHDRAWN
    if not (is_withdrawal or escalation.kind in FOLLOW_UPS):
        return []
    cause, story = escalation.task if is_withdrawal else escalation.notice.cause, []
    # A block is not told again on a new baseline, so its first message may be on an earlier one.
    before = escalation.programme.escalations.filter(
        Q(baseline=escalation.baseline_id, kind__in=ABOUT_THE_SLIP)
        | Q(kind=NoticeKind.BLOCKED, task=cause),
        pk__lt=escalation.pk,
    )
    for each in before.reverse():
        if each.kind == NoticeKind.BLOCKED or each.notice.cause == cause:
            story.append(each)
            if each.kind == NoticeKind.BLOCKED or not (is_withdrawal or each.kind in FOLLOW_UPS):
                break
    return story[::-1]


def _ended_by(escalation: Escalation) -> list[Escalation]:
    """An all-clear ends every slip since the last one, whatever its cause."""
    if escalation.kind != NoticeKind.CLEARED:
        return []
    before = escalation.baseline.escalations.filter(pk__lt=escalation.pk).reverse()
    since = takewhile(lambda each: each.kind != NoticeKind.CLEARED, before)
    return [each for each in since if each.notice.cause and each.impact_days]


def earlier_messages(escalation: Escalation) -> QuerySet[Delivery]:
    """What has gone out about the slip or the block that a follow-up follows."""
    return Delivery.objects.filter(
        kind=Delivery.Kind.ESCALATION,
        escalation__in=[*followed_by(escalation), *_ended_by(escalation)],
        status__in=[Status.SENT, Status.SENDING, Status.UNCERTAIN],
        posted_at__isnull=False,
    )


def last_message(escalation: Escalation, delivery: Delivery) -> Delivery | None:
    """What a delivery's recipient last had about an escalation, or about what it follows."""
    recipient = {"person": delivery.person_id, "channel": delivery.channel}
    same_news = escalation.deliveries.filter(status=Status.SENT).exclude(pk=delivery.pk)
    earlier = earlier_messages(escalation)
    return same_news.filter(**recipient).last() or earlier.filter(**recipient).last()


def is_taken_up(escalation: Escalation) -> bool:
    """Whether someone who is still here has it in hand."""
    taken_up = escalation.answer in (Escalation.Answer.ON_IT, Escalation.Answer.UPDATED)
    return taken_up and not (escalation.answered_by and not escalation.answered_by.is_active)


def answer_due_at(delivery: Delivery, sent_at: datetime) -> datetime | None:
    """When it goes to the next in line, if it is of a kind that does and has no answer."""
    escalation = delivery.escalation
    is_held = delivery.role in (Role.OWNER, Role.DEPUTY)
    is_chased = escalation and is_held and escalation.kind in CHASED
    is_lapsed = delivery.kind == Delivery.Kind.LAPSED
    return answer_by(delivery, sent_at) if is_chased or is_lapsed else None


def answer_by(delivery: Delivery, sent_at: datetime) -> datetime:
    assert delivery.person
    return hours.answer_due_at(delivery.person, hours.calendar_of(delivery.programme), sent_at)


def go_to_the_next(delivery: Delivery, why: str) -> None:
    """Its recipient cannot or will not answer it, so someone else must."""
    escalation, person = delivery.escalation, delivery.person
    if not (escalation and person):
        return
    if delivery.role in HOLDERS:
        pass_on(escalation, person, why)
    elif delivery.kind == Delivery.Kind.LAPSED and person != escalation.programme.manager:
        ask_about_promise(escalation, escalation.programme.manager, why)


def ask_about_promise(escalation: Escalation, person: Person, why: str = "") -> None:
    assert escalation.answered_at
    key = f"lapsed:{escalation.pk}:{escalation.answered_at.timestamp():.0f}:{person.pk}"
    fields = {"programme": escalation.programme, "escalation": escalation, "passed_because": why}
    queue(key, Delivery.Kind.LAPSED, person=person, **fields)


@transaction.atomic
def hand_on_from(leaver: Person, successor: Person) -> None:
    """Give a successor, at once, what was put to a leaver. Whatever is over by now is not sent."""
    held = leaver.deliveries.filter(
        role__in=HOLDERS,
        escalation__baseline__is_current=True,
        programme__status__in=[Programme.Status.LIVE, Programme.Status.ON_HOLD],
    ).exclude(status=Status.WITHDRAWN)
    for delivery in held.exclude(escalation__kind__in=ALL_CLEARS).select_related("escalation"):
        assert delivery.escalation
        why = f"{leaver} has left, and you have taken over from them."
        hand_to(delivery.escalation, delivery.role, successor, why)
    leaver.deliveries.update(pass_on_at=None)
    leaver.deliveries.filter(status=Status.WAITING, kind=Delivery.Kind.ESCALATION).update(
        status=Status.WITHDRAWN, reason=f"{leaver} has left."
    )


@transaction.atomic
def pass_on(escalation: Escalation, holder: Person, why: str, *, to_deputy: bool = True) -> bool:
    """Give an escalation to the next in line, if there is anyone left who may hear of it.

    The line is the holder's deputy, the manager, and then the manager's deputy.
    """
    programme = escalation.programme
    manager = programme.manager
    holders = escalation.deliveries.filter(role__in=HOLDERS).exclude(status=Status.WITHDRAWN)
    had_it = {holder.pk, *holders.values_list("person", flat=True)}
    is_owner = not escalation.deliveries.filter(person=holder, role=Role.DEPUTY).exists()
    lost = escalation.deliveries.filter(person=manager, status=Status.FAILED).exists()
    line = [
        holder.deputy if to_deputy and is_owner else None,
        manager,
        manager.deputy if lost or not manager.is_active else None,
    ]
    for person in line:
        if person and person.pk not in had_it and may_hear(person, programme):
            hand_to(escalation, Role.MANAGER if person == manager else Role.DEPUTY, person, why)
            return True
    return False


def hand_to(escalation: Escalation, role: str, person: Person, why: str = "") -> None:
    """Make an escalation someone's to answer. A copy that has not gone is not sent as well."""
    add(escalation, role, person, why=why)
    theirs = escalation.deliveries.filter(person=person)
    theirs.filter(role=role, status=Status.WITHDRAWN).update(
        status=Status.WAITING, due_at=timezone.now(), passed_because=why, dormant_since_at=None
    )
    theirs.filter(role=Role.COPY, status=Status.WAITING).update(
        status=Status.WITHDRAWN, reason="It has been passed to them instead."
    )


def has_reached_nobody(escalation: Escalation) -> bool:
    """Whether no person has had it or will, and nothing later on its baseline makes it moot."""
    live = [*UNFINISHED, Status.SENT]
    since = Delivery.objects.filter(
        kind=Delivery.Kind.ESCALATION,
        escalation__baseline=escalation.baseline_id,
        escalation__task=escalation.task,
        escalation__gte=escalation.pk,
    )
    told = since.filter(status__in=live, person__isnull=False).exists()
    return escalation.baseline.is_current and not told


def has_answered(escalation: Escalation, holder: Person) -> bool:
    """Whether it is in hand, or the holder has disowned it or since reported on the task."""
    is_disowned = escalation.answer == Escalation.Answer.NOT_MINE
    if is_taken_up(escalation) or (is_disowned and holder != escalation.programme.manager):
        return True
    return _has_reported(escalation, holder, escalation.created_at)


def is_answered(delivery: Delivery) -> bool:
    """Whether a message that put an escalation to someone has had an answer."""
    escalation, person, since = delivery.escalation, delivery.person, delivery.created_at
    assert escalation
    assert person
    if delivery.kind != Delivery.Kind.LAPSED:
        return has_answered(escalation, person)
    if is_answered_since(escalation, since):
        return True
    about = subject_of(escalation.notice)
    said = escalation.programme.notes.filter(author=person, about_task=about, created_at__gt=since)
    has_said = not all(is_only_assent(note.text) for note in said)
    return has_said or _has_reported(escalation, person, since)


def is_answered_since(escalation: Escalation, at: datetime) -> bool:
    return escalation.answered_at is not None and escalation.answered_at > at


def _has_reported(escalation: Escalation, person: Person, since: datetime) -> bool:
    """One tap on a check-in is not news of this task in particular."""
    reported = escalation.programme.changes.filter(
        author=person,
        task=subject_of(escalation.notice),
        status=Change.Status.ACCEPTED,
        arrived_at__gt=since,
    )
    return reported.exclude(note__request_key__startswith=CHECK_IN_ANSWER).exists()
