"""What is still true at the moment of sending, which may be long after a message was raised."""

from dataclasses import replace

from programmes.models import Person, Programme
from reviews.messaging.routing import may_hear
from reviews.models import Delivery, Escalation
from reviews.queries.snapshots import Snapshot
from reviews.rules import Notice, NoticeKind, OpenBlock, Told, Verdict
from reviews.rules.rationale import outlook
from reviews.rules.told import ABOUT_THE_SLIP

OPENINGS = (NoticeKind.SLIP, NoticeKind.BLOCKED)


class Overtaken(Exception):
    """A message is no longer true, or no longer its recipient's. `for_now` if that may pass."""

    def __init__(self, reason: str, *, for_now: bool = False) -> None:
        super().__init__(reason)
        self.for_now = for_now


class NotAMember(Overtaken):
    """The recipient may not be told of the programme."""


class ChangedHands(Overtaken):
    """The task, or the programme, is now someone else's."""

    def __init__(self, successor: Person) -> None:
        super().__init__(f"It is now for {successor}.")
        self.successor = successor


def check_audience(delivery: Delivery, programme: Programme) -> None:
    person = delivery.person
    if person is None:
        if programme.confidential:
            # Who is in a channel is decided in Slack, and can change after the post.
            raise Overtaken("A confidential programme is never posted to a channel.")
        if delivery.channel != programme.slack_channel:
            raise Overtaken("The programme no longer uses this channel.")
    elif person.is_active and not may_hear(person, programme):
        raise NotAMember(f"{person} is not a member of this confidential programme.")


def check_live(programme: Programme) -> None:
    """Raises `Overtaken` unless it is being watched."""
    if programme.status != Programme.Status.LIVE:
        status = programme.get_status_display().lower()
        raise Overtaken(f"The programme is {status}.", for_now=True)


def current_notice(escalation: Escalation, snapshot: Snapshot) -> Notice:
    """What an escalation would say if it were raised now. Raises `Overtaken` if nothing."""
    programme, notice = snapshot.programme, escalation.notice
    is_withdrawal = notice.kind == NoticeKind.WITHDRAWN
    # A new baseline keeps an open block, and does not tell it again.
    is_blocked = notice.kind == NoticeKind.BLOCKED and block_on(notice.task, snapshot)
    if snapshot.baseline.pk != escalation.baseline_id and not (is_blocked or is_withdrawal):
        raise Overtaken("The programme has been re-baselined since.")
    if notice.kind == NoticeKind.BLOCKED and not is_blocked and _is_first_of_its_cause(escalation):
        # It stood for R-9's escalation, which is still owed if the block has moved the date.
        notice = replace(notice, kind=NoticeKind.SLIP)
    if _has_later_news(escalation, notice.kind):
        raise Overtaken("Later news has taken its place.")
    # The rules raise nothing twice, so one that is withdrawn for good could never be told.
    check_live(programme)
    if fresh := _as_of_now(notice, snapshot):
        return fresh
    raise Overtaken("The programme has changed, and it is no longer true.", for_now=True)


def block_on(task: str, snapshot: Snapshot) -> OpenBlock | None:
    return next((each for each in snapshot.outcome.blocks if each.task == task), None)


def _is_first_of_its_cause(escalation: Escalation) -> bool:
    """Whether it was raised as the escalation of a cause that had no standing one."""
    cause = escalation.notice.cause
    earlier = escalation.baseline.escalations.filter(kind__in=ABOUT_THE_SLIP, pk__lt=escalation.pk)
    last = earlier.last()
    is_told = last and last.kind != NoticeKind.CLEARED and last.notice.cause == cause
    return bool(cause) and not is_told


def _has_later_news(escalation: Escalation, kind: NoticeKind) -> bool:
    later = escalation.programme.escalations.filter(pk__gt=escalation.pk, released=True)
    if kind not in ABOUT_THE_SLIP:
        return later.filter(kind=kind, task=escalation.task).exists()
    return later.filter(kind__in=ABOUT_THE_SLIP).exists()


def _as_of_now(notice: Notice, snapshot: Snapshot) -> Notice | None:
    outcome = snapshot.outcome
    is_slipping = outcome.verdict == Verdict.CRITICAL_PATH_SLIP
    if notice.kind == NoticeKind.WITHDRAWN:
        return None if block_on(notice.task, snapshot) else notice
    if notice.kind == NoticeKind.CLEARED:
        return None if is_slipping or block_on(notice.cause, snapshot) else notice
    task = next((each for each in snapshot.positions if each.key == notice.task), None)
    if notice.kind == NoticeKind.ADDED_DELAY:
        return notice if task and task.spent_days > 0 and (task.float_days or 0) < 0 else None

    # With no memory of what has been said, the rules give everything that is true today.
    for fresh in replace(snapshot, told=Told()).judgement().notices:
        if notice.kind not in ABOUT_THE_SLIP:
            if (fresh.kind, fresh.task) == (notice.kind, notice.task):
                return fresh
        elif is_slipping and fresh.cause == notice.cause and fresh.kind in OPENINGS:
            key, name = outcome.binding_task, outcome.binding_task_name
            return replace(fresh, task=key, task_name=name, text=outcome.rationale)
    if notice.kind == NoticeKind.BLOCKED and (block := block_on(notice.task, snapshot)):
        # It has left the driving path since, and will not be raised again when it is back.
        return replace(
            notice, text=f"It does not set the date today: {outlook(block, snapshot.on)}."
        )
    # A larger overrun has taken the lead since, but the review has yet to tell anyone of that.
    still_over = task and not task.done and (task.float_days or 0) < 0
    return notice if notice.kind in ABOUT_THE_SLIP and is_slipping and still_over else None
