"""Finding everything that waits for a person."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from django.db.models import Prefetch, QuerySet

from openclose_site.pages import attention_items as wording
from openclose_site.pages.attention_items import Item
from openclose_site.signin import waiting
from programmes.access import Action, AnyUser, can, writable_by_user
from programmes.models import Programme
from programmes.scheduling.words import counted
from reviews.actions.changes import ENDED
from reviews.messaging import channels
from reviews.messaging.queries import queue_hold_reason, uncollected, unsent
from reviews.models import Change, Escalation, Note, Outbox, Question, RunEntry, Summary
from reviews.models.notes import NOT_READ

MANAGER = "programme__manager"


@dataclass(frozen=True)
class Group:
    """All of one kind. `lines` is how many items it has, of which `items` are the first."""

    summary: str
    lines: int
    items: list[Item]


@dataclass(frozen=True)
class Attention:
    groups: list[Group]

    @property
    def items(self) -> list[Item]:
        """One of each kind in turn, so that no kind hides the others."""
        turns = zip_longest(*(group.items for group in self.groups))
        return [item for turn in turns for item in turn if item]

    @property
    def summary(self) -> list[str]:
        return [group.summary for group in self.groups]

    @property
    def total(self) -> int:
        return sum(group.lines for group in self.groups)

    @property
    def left_out(self) -> int:
        return self.total - len(self.items)


def attention_for(
    user: AnyUser,
    programmes: QuerySet[Programme],
    due_ids: Sequence[int],
    *,
    most: int,
    flags: bool = True,
) -> Attention:
    """At most `most` items of each kind, on `programmes`, which the user can see.

    Their summaries must have been read, and so be fresh. `flags` is false for a page that
    lists the unconfirmed tasks itself.
    """
    running = programmes.exclude(status__in=ENDED).order_by()
    writable = set(writable_by_user(user).order_by().values_list("pk", flat=True))

    def group(noun: str, rows: QuerySet[Any], word: Callable[[Any], Item]) -> Iterator[Group]:
        if number := rows.count():
            items = [_offered(word(row), user, writable) for row in rows[:most]]
            yield Group(counted(number, noun), number, items)

    failures = _latest_failures(due_ids)
    overdue = [pk for pk in due_ids if pk not in failures]
    failed = RunEntry.objects.filter(pk__in=failures.values()).select_related(MANAGER)
    flagged = _flagged(running) if flags else Summary.objects.none()
    # A summary has a caveat for each proposal, question and unread note, so few need be searched.
    qualified = Summary.objects.filter(programme__in=running).exclude(caveats=[])
    doubted = list(qualified.values_list("pk", flat=True))
    groups = [
        *_overdue(overdue, may_run=not writable.isdisjoint(overdue)),
        *group("failed review", failed.order_by("pk"), wording.failed_review),
        *group("unconfirmed programme", flagged, wording.unconfirmed_tasks),
        *group("waiting proposal", _proposals(doubted), wording.proposal),
        *group("open question", _open_questions(doubted), wording.open_question),
        *group("unread note", _unread_notes(doubted), wording.unread_note),
    ]
    if ids := _unsent_ids(running):
        summary, held = counted(len(ids), "unsent escalation"), _common_hold(running)
        if held and len(ids) > 1:  # They have one cause, so they take one line.
            groups.append(Group(summary, 1, [wording.held_escalations(len(ids), held)]))
        else:
            rows = _with_unsent_messages(ids[:most], running)
            items = [wording.unsent_escalation(row, user=user, held=held) for row in rows]
            groups.append(Group(summary, len(ids), [_offered(i, user, writable) for i in items]))
    return Attention(groups)


def logins_for(user: AnyUser, *, most: int) -> Iterator[Group]:
    """What an administrator must settle before someone can work. It is on no one programme."""
    if not can(user, Action.MANAGE_LOGINS):
        return
    if twins := waiting.likely_twins():
        items = [wording.likely_twin(*pair) for pair in twins[:most]]
        yield Group(f"{counted(len(twins), 'name')} on file twice", len(twins), items)
    if number := (newcomers := waiting.without_role()).count():
        items = [wording.newcomer(login) for login in newcomers[:most]]
        yield Group(f"{counted(number, 'login')} with no role", number, items)


def _offered(item: Item, user: AnyUser, writable: set[int]) -> Item:
    """Keep the button only for someone whom it would obey."""
    manages = item.programme is not None and item.programme.pk in writable
    wrote = item.writer is not None and item.writer.user_id == user.pk
    return item if manages or wrote else replace(item, button=None)


def _overdue(ids: list[int], *, may_run: bool) -> Iterator[Group]:
    if ids:
        stores = list(Programme.objects.filter(pk__in=ids[:3]).values_list("store", flat=True))
        item = wording.overdue_reviews(stores, len(ids), may_run=may_run)
        yield Group(counted(len(ids), "overdue review"), 1, [item])


def _latest_failures(due_ids: Sequence[int]) -> dict[int, int]:
    """Run entry ids, by programme id. One that has been read since it failed is not due."""
    if not due_ids:
        return {}
    failed = RunEntry.objects.filter(status=RunEntry.Status.FAILED).order_by("run__review_date")
    latest = dict(failed.values_list("programme", "pk"))
    return {pk: latest[pk] for pk in due_ids if pk in latest}


def _flagged(running: QuerySet[Programme]) -> QuerySet[Summary]:
    live = Summary.objects.filter(programme__in=running, status=Programme.Status.LIVE)
    only_blocked = [
        pk
        for pk, tasks in Summary.objects.filter(blocked=True).values_list("pk", "unconfirmed")
        if not any(task["moves_target"] for task in tasks)
    ]
    flagged = live.filter(flagged=True).exclude(pk__in=only_blocked)
    return flagged.select_related(MANAGER).order_by("pk")


def _proposals(ids: list[int]) -> QuerySet[Change]:
    proposed = Change.objects.filter(programme__in=ids, status=Change.Status.PROPOSED)
    return proposed.select_related(MANAGER, "author")


def _open_questions(ids: list[int]) -> QuerySet[Question]:
    asking = Note.objects.filter(programme__in=ids, status=Note.Status.ASKING)
    questions = Question.objects.waiting().filter(note__in=asking)
    return questions.select_related(f"note__{MANAGER}", "note__author")


def _unread_notes(ids: list[int]) -> QuerySet[Note]:
    notes = Note.objects.filter(programme__in=ids, status__in=NOT_READ)
    return notes.select_related(MANAGER, "author").order_by("pk")


def _unsent_ids(running: QuerySet[Programme]) -> list[int]:
    """Escalations with a message that has not gone, or with no message yet. Newest first."""
    queued = unsent(running).order_by().values_list("escalation", flat=True)
    untaken = uncollected().filter(programme__in=running).order_by().values_list("pk", flat=True)
    return sorted({*queued, *untaken}, reverse=True)


def _common_hold(running: QuerySet[Programme]) -> str:
    """Why nothing can go. A hold on one channel does not explain a message that is on another."""
    media = [channel.medium for channel in channels.set_up()]
    working = [medium for medium in media if not Outbox.load(medium).hold_reason]
    return "" if unsent(running).filter(medium__in=working).exists() else queue_hold_reason()


def _with_unsent_messages(ids: list[int], running: QuerySet[Programme]) -> QuerySet[Escalation]:
    messages = Prefetch("deliveries", unsent(running), to_attr="unsent")
    escalations = Escalation.objects.filter(pk__in=ids).select_related(MANAGER, "person")
    return escalations.prefetch_related(messages).order_by("-pk")
