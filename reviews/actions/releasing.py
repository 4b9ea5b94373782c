"""Releasing what was loaded quietly, once people are being told about its programme.

The rules remember such a notice as told and never raise it again, so nothing else would send it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from programmes.models import Programme
from reviews.models import Escalation
from reviews.queries.snapshots import Snapshot, by_programme
from reviews.queries.summaries import batches, locked, snapshots_now
from reviews.rules import NoticeKind, Told, Verdict
from reviews.rules.told import ABOUT_THE_SLIP
from reviews.signals import news_to_tell


def release_as_of_today(programme_ids: Collection[int]) -> None:
    """As `release_standing`, for a caller that has published nothing and holds no lock."""
    quiet = Escalation.objects.filter(released=False).values_list("programme", flat=True)
    wanted = set(programme_ids).intersection(quiet.distinct().order_by())
    for ids in batches(Programme.objects.filter(pk__in=wanted, status=Programme.Status.LIVE)):
        with transaction.atomic():
            release_standing(snapshots_now(locked(Programme.objects.filter(pk__in=ids))))


def release_standing(snapshots: Sequence[Snapshot]) -> None:
    """Release each quiet escalation that is still true and is the last word on its subject.

    The caller holds the programmes' locks, and has stored any new escalations.
    """
    live = [each for each in snapshots if each.programme.status == Programme.Status.LIVE]
    quiet = Escalation.objects.filter(programme__in=[each.programme for each in live])
    with_quiet = quiet.filter(released=False).values("programme")
    history = by_programme(Escalation.objects.filter(programme__in=with_quiet))
    owed = [row.pk for each in live for row in _owed(each, history[each.programme.pk])]
    if owed:
        Escalation.objects.filter(pk__in=owed).update(released=True, updated_at=timezone.now())
        news_to_tell.send(Escalation)


def _owed(snapshot: Snapshot, history: Sequence[Escalation]) -> Iterator[Escalation]:
    # A new baseline starts every count again, but keeps an open block and does not retell it.
    rows = [
        row
        for row in history
        if row.baseline_id == snapshot.baseline.pk or row.kind == NoticeKind.BLOCKED
    ]
    last_words = {_subject(row): row for row in rows}
    quiet = [row for row in last_words.values() if not row.released]
    # With no memory of what has been said, the rules give everything that is true today.
    true_today = replace(snapshot, told=Told()).judgement().notices if quiet else ()
    warnings = {(notice.kind.value, notice.task) for notice in true_today}
    return (row for row in quiet if _subject(row) in warnings or _stands(row, snapshot, rows))


def _subject(row: Escalation) -> tuple[str, str]:
    return ("", "") if row.kind in ABOUT_THE_SLIP else (row.kind, row.task)


def _stands(row: Escalation, snapshot: Snapshot, rows: Sequence[Escalation]) -> bool:
    """For the kinds that the rules would not raise afresh, though they are still true."""
    outcome = snapshot.outcome
    is_slipping = outcome.verdict == Verdict.CRITICAL_PATH_SLIP
    is_blocked = any(block.task == row.task for block in outcome.blocks)
    heard = [each for each in rows if each.released]
    match row.kind:
        case NoticeKind.CLEARED:
            return not is_slipping and any(each.notice.cause == row.notice.cause for each in heard)
        case NoticeKind.WITHDRAWN:
            told = (NoticeKind.BLOCKED.value, row.task)
            return not is_blocked and told in map(_subject, heard)
        case NoticeKind.BLOCKED:
            return is_blocked or (is_slipping and _stands_for_the_slip(row, snapshot, rows))
        case NoticeKind.ADDED_DELAY:
            task = next((each for each in snapshot.positions if each.key == row.task), None)
            is_late = task is not None and task.spent_days > 0 and (task.float_days or 0) < 0
            return is_late and is_slipping
    return is_slipping and row.kind in ABOUT_THE_SLIP


def _stands_for_the_slip(block: Escalation, snapshot: Snapshot, rows: Sequence[Escalation]) -> bool:
    """A block that has ended was also R-9's escalation of the days that it cost."""
    is_followed = any(row.pk > block.pk and row.kind in ABOUT_THE_SLIP for row in rows)
    is_current = block.baseline_id == snapshot.baseline.pk
    return is_current and not is_followed and block.notice.cause == snapshot.outcome.cause
