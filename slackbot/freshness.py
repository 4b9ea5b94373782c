"""What is still true at the moment of sending, which may be long after a message was raised."""

from dataclasses import replace

from django.db.models import QuerySet

from programmes.models import Programme
from reviews.models import Escalation
from reviews.queries.snapshots import Snapshot
from reviews.rules import Notice, NoticeKind, Told, Verdict
from slackbot.routing import ABOUT_THE_SLIP


class Overtaken(Exception):
    """A message is no longer true, or no longer its recipient's. `for_now` if that may pass."""

    def __init__(self, reason: str, *, for_now: bool = False) -> None:
        super().__init__(reason)
        self.for_now = for_now


def current_notice(escalation: Escalation, snapshot: Snapshot) -> Notice:
    """What an escalation would say if it were raised now. Raises `Overtaken` if nothing."""
    programme, notice = snapshot.programme, escalation.notice
    if snapshot.baseline.pk != escalation.baseline_id:
        raise Overtaken("The programme has been re-baselined since.")
    if _later_news(escalation).exists():
        raise Overtaken("Later news has taken its place.")
    # The rules raise nothing twice, so one that is withdrawn for good could never be told.
    if programme.status != Programme.Status.LIVE:
        status = programme.get_status_display().lower()
        raise Overtaken(f"The programme is {status}.", for_now=True)
    if fresh := _as_of_now(notice, snapshot):
        return fresh
    raise Overtaken("The programme has changed, and it is no longer true.", for_now=True)


def _later_news(escalation: Escalation) -> QuerySet[Escalation]:
    later = Escalation.objects.filter(
        baseline=escalation.baseline_id, pk__gt=escalation.pk, released=True
    )
    if escalation.kind in ABOUT_THE_SLIP:
        return later.filter(kind__in=ABOUT_THE_SLIP)
    return later.filter(kind=escalation.kind, task=escalation.task)


def _as_of_now(notice: Notice, snapshot: Snapshot) -> Notice | None:
    is_slipping = snapshot.outcome.verdict == Verdict.CRITICAL_PATH_SLIP
    if notice.kind == NoticeKind.CLEARED:
        return None if is_slipping else notice
    task = next((each for each in snapshot.positions if each.key == notice.task), None)
    if notice.kind == NoticeKind.ADDED_DELAY:
        return notice if task and task.spent_days > 0 and (task.float_days or 0) < 0 else None

    # With no memory of what has been said, the rules give everything that is true today.
    for fresh in replace(snapshot, told=Told()).judgement().notices:
        if notice.kind not in ABOUT_THE_SLIP:
            if (fresh.kind, fresh.task) == (notice.kind, notice.task):
                return fresh
        elif fresh.kind == NoticeKind.SLIP and fresh.cause == notice.cause:
            return fresh
    # A larger overrun has taken the lead since, but the review has yet to tell anyone of that.
    still_over = task and not task.done and (task.float_days or 0) < 0
    return notice if notice.kind in ABOUT_THE_SLIP and is_slipping and still_over else None
