"""Who hears of an escalation, and who hears next when they cannot or do not answer."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from programmes.access import visible_to_person
from programmes.models import Person, Programme
from reviews.models import Escalation
from reviews.rules import FOLLOW_UPS, SITE, Notice, NoticeKind
from slackbot.models import UNFINISHED, Delivery

Role, Status = Delivery.Role, Delivery.Status

ABOUT_THE_SLIP = FOLLOW_UPS | {NoticeKind.SLIP}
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
def route(escalation: Escalation) -> Delivery:
    """Queue an escalation's messages, and give the owner's. Doing it twice adds nothing."""
    programme = escalation.programme
    owners = add(escalation, Role.OWNER, escalation.person)
    if escalation.kind == NoticeKind.WITHDRAWN:
        for told in earlier_messages(escalation).exclude(person=escalation.person):
            add(escalation, Role.COPY, told.person, channel=told.channel)
        return owners
    is_follow_up = escalation.kind in FOLLOW_UPS
    if not (is_follow_up or escalation.kind in COPIED):
        return owners

    # A follow-up is for the owner and for anyone who has had the slip passed to them. It is
    # copied only where it overtakes a copy that never went.
    earlier = earlier_messages(escalation)
    passed_to = earlier.filter(role__in=[Role.DEPUTY, Role.MANAGER]).values_list("person")
    copied = list(Person.objects.filter(pk__in=passed_to))
    is_news = escalation.kind != NoticeKind.CLEARED
    if is_news and not earlier.filter(person=programme.manager).exists():
        copied.append(programme.manager)
    for person in copied:
        if person != escalation.person:
            add(escalation, Role.COPY, person)
    channel = programme.slack_channel
    if channel and is_news and not earlier.filter(channel=channel).exists():
        add(escalation, Role.COPY, None, channel=channel)
    return owners


def add(
    escalation: Escalation, role: str, person: Person | None, *, channel: str = "", why: str = ""
) -> Delivery:
    defaults = {
        "kind": Delivery.Kind.ESCALATION,
        "role": role,
        "person": person,
        "channel": channel,
        "programme": escalation.programme,
        "escalation": escalation,
        "passed_because": why,
    }
    key = f"escalation:{escalation.pk}:{role}:{person.pk if person else channel}"
    return Delivery.objects.get_or_create(key=key, defaults=defaults)[0]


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


def earlier_messages(escalation: Escalation) -> QuerySet[Delivery]:
    """What has gone out about the slip or the block that a follow-up follows."""
    return Delivery.objects.filter(
        escalation__in=followed_by(escalation),
        status__in=[Status.SENT, Status.SENDING, Status.UNCERTAIN],
        posted_at__isnull=False,
    )


@transaction.atomic
def pass_on(escalation: Escalation, holder: Person, why: str, *, to_deputy: bool = True) -> bool:
    """Give an escalation to the next in line, if there is anyone left who may hear of it.

    The line is the holder's deputy, the manager, and then the manager's deputy.
    """
    programme = escalation.programme
    manager = programme.manager
    holders = escalation.deliveries.exclude(role=Role.COPY).exclude(status=Status.WITHDRAWN)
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
        escalation__baseline=escalation.baseline_id,
        escalation__task=escalation.task,
        escalation__gte=escalation.pk,
    )
    told = since.filter(status__in=live, person__isnull=False).exists()
    return escalation.baseline.is_current and not told


def has_answered(escalation: Escalation, holder: Person) -> bool:
    """Whether anyone has answered, or the holder has since reported on the task by other means."""
    reported = escalation.programme.changes.filter(
        author=holder, task=subject_of(escalation.notice), arrived_at__gt=escalation.created_at
    )
    return bool(escalation.answer) or reported.exists()
