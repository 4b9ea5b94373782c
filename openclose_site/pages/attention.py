"""Everything that waits for a person, each with the button that settles it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import zip_longest
from typing import Any

from django.db.models import Prefetch, Q, QuerySet
from django.urls import reverse
from django.utils.text import Truncator

from programmes.access import AnyUser, writable_by_user
from programmes.models import Person, Programme
from programmes.scheduling.plan import Plan
from reviews import rules
from reviews.actions.changes import ENDED
from reviews.models import Change, Escalation, Note, Question, Reading, RunEntry
from reviews.rules import Unconfirmed
from reviews.rules.phrases import counted, day, listed
from reviews.timetable import scheduled
from slackbot.models import Delivery
from slackbot.queries import hold_reason, uncollected, unsent


@dataclass(frozen=True)
class Button:
    """`posts` acts at once. Otherwise it opens a form."""

    label: str
    url: str
    posts: bool = False


@dataclass(frozen=True)
class Item:
    title: str
    icon: str
    text: str
    programme: Programme | None
    button: Button | None = None
    # Someone who may press the button without managing the programme.
    writer: Person | None = None


@dataclass(frozen=True)
class Attention:
    # One of each kind first, so that no kind hides the others.
    items: list[Item]
    # As in "3 open questions".
    summary: list[str]
    total: int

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

    `flags` is false for a page that lists the unconfirmed tasks itself.
    """
    running = programmes.exclude(status__in=ENDED).order_by()
    failures, held = _failures(running, due_ids), cache(lambda: hold_reason(running))
    sources: list[tuple[str, QuerySet[Any], Callable[[Any], Item]]] = [
        ("failed review", failures, _failed_review),
        (
            "unconfirmed programme",
            _flagged(running) if flags else Reading.objects.none(),
            _unconfirmed,
        ),
        ("waiting proposal", _proposals(running), _proposal),
        ("open question", _open_questions(running), _question),
        ("unread note", _unread_notes(running), _unread_note),
        ("unsent escalation", _unsent(running), partial(_unsent_escalation, user=user, held=held)),
    ]
    writable = set(writable_by_user(user).order_by().values_list("pk", flat=True))
    overdue = sorted(set(due_ids) - set(failures.values_list("programme", flat=True)))
    groups = [[_overdue(overdue, may_run=not writable.isdisjoint(overdue))]] if overdue else []
    summary = [counted(len(overdue), "overdue review")] if overdue else []
    total = len(groups)
    for noun, rows, build in sources:
        if number := rows.count():
            groups.append([_offered(build(row), user, writable) for row in rows[:most]])
            summary.append(counted(number, noun))
            total += number
    items = [item for turn in zip_longest(*groups) for item in turn if item]
    return Attention(items, summary, total)


def _open_questions(programmes: QuerySet[Programme]) -> QuerySet[Question]:
    asking = Note.objects.filter(programme__in=programmes, status=Note.Status.ASKING)
    questions = Question.objects.filter(note__in=asking, answered_at=None)
    return questions.select_related("note__programme__manager", "note__author")


def _offered(item: Item, user: AnyUser, writable: set[int]) -> Item:
    """Keep the button only for someone whom it would obey."""
    manages = item.programme is not None and item.programme.pk in writable
    wrote = item.writer is not None and item.writer.user_id == user.pk
    return item if manages or wrote else replace(item, button=None)


def _overdue(ids: list[int], *, may_run: bool) -> Item:
    named = Programme.objects.filter(pk__in=ids[:3]).values_list("store", flat=True)
    stores = listed([*named, *([f"{len(ids) - 3} more"] if len(ids) > 3 else [])])
    text = f"{stores} {'is' if len(ids) == 1 else 'are'} owed this week's reading."
    button = Button("Run the review", reverse("run-review"), posts=True) if may_run else None
    return Item("Review overdue", "schedule", text, None, button)


def _failures(running: QuerySet[Programme], due_ids: Sequence[int]) -> QuerySet[RunEntry]:
    """The latest failure of each programme that is still unread."""
    failed = RunEntry.objects.filter(
        status=RunEntry.Status.FAILED, programme__in=scheduled(running)
    )
    latest = dict(failed.order_by("run__review_date").values_list("programme", "pk"))
    ids = [latest[pk] for pk in due_ids if pk in latest]
    return RunEntry.objects.filter(pk__in=ids).select_related("programme__manager").order_by("pk")


def _failed_review(entry: RunEntry) -> Item:
    url = reverse("review-programme", args=[entry.programme.reference])
    button = Button("Review again", url, posts=True)
    return Item("Review failed", "report", _short(entry.error), entry.programme, button)


def _flagged(running: QuerySet[Programme]) -> QuerySet[Reading]:
    """Flagged readings, but for those whose tasks have all been reported on since."""
    live = running.filter(status=Programme.Status.LIVE)
    readings = Reading.objects.latest_of(live).filter(flagged=True, baseline__is_current=True)
    ids = dict(readings.values_list("programme", "pk"))
    reported = _reported_since(list(ids))
    for reading in Reading.objects.filter(pk__in=[ids[pk] for pk in reported]):
        if all(task.task in reported[reading.programme_id] for task in _threats(reading)):
            del ids[reading.programme_id]
    return (
        Reading.objects.filter(pk__in=ids.values())
        .select_related("programme__manager")
        .order_by("pk")
    )


def _reported_since(programme_ids: list[int]) -> dict[int, set[str]]:
    changes = Change.objects.filter(
        programme__in=programme_ids, status=Change.Status.ACCEPTED, counted_in=None
    )
    tasks = defaultdict(set)
    for programme_id, task in changes.values_list("programme", "task"):
        tasks[programme_id].add(task)
    return tasks


def _threats(reading: Reading) -> Iterator[Unconfirmed]:
    return (task for task in reading.unconfirmed_tasks if task.moves_target)


def _unconfirmed(reading: Reading) -> Item:
    tasks, on = list(_threats(reading)), reading.review_date
    first, url = tasks[0], reverse("programme", args=[reading.programme.reference])
    text = f"{first.name} was due on {day(first.finish_date, on)}"
    if first.would_end_date:
        text += f"; if it is still open, the date moves to {day(first.would_end_date, on)}"
    if len(tasks) > 1:
        text += f". {counted(len(tasks) - 1, 'more task')} like it"
        button = Button("Confirm tasks", f"{url}#unconfirmed")
    else:
        query = {"kind": "done", "task": first.task}
        url = reverse("record-change", args=[reading.programme.reference], query=query)
        button = Button("Confirm", url)
    return Item("Unconfirmed", "help", f"{text}.", reading.programme, button)


def _proposals(running: QuerySet[Programme]) -> QuerySet[Change]:
    proposed = Change.objects.filter(programme__in=running, status=Change.Status.PROPOSED)
    return proposed.select_related("programme__manager", "author")


def _proposal(change: Change) -> Item:
    said = rules.describe(change.as_fact(), Plan(()))
    text = f"{said}, says {change.author}." if change.author else f"{said}."
    button = Button("Decide", reverse("decide-proposal", args=[change.pk]))
    return Item("Proposal", "approval", text, change.programme, button)


def _question(question: Question) -> Item:
    note, button = question.note, Button("Answer", reverse("answer-question", args=[question.pk]))
    return Item(
        "Question", "contact_support", question.ask.text, note.programme, button, note.author
    )


def _unread_notes(running: QuerySet[Programme]) -> QuerySet[Note]:
    unread = (Note.Status.UNREAD, Note.Status.FAILED)
    notes = Note.objects.filter(programme__in=running, status__in=unread)
    return notes.select_related("programme__manager").order_by("pk")


def _unread_note(note: Note) -> Item:
    text = f"“{_short(note.text)}” {note.remark}".strip()
    label = "Read again" if note.status == Note.Status.FAILED else "Read now"
    button = Button(label, reverse("retry-note", args=[note.pk]), posts=True)
    return Item("Unread note", "mark_email_unread", text, note.programme, button)


def _unsent(running: QuerySet[Programme]) -> QuerySet[Escalation]:
    """Escalations with a message that has not gone, or with no message yet."""
    waiting = Q(pk__in=unsent(running).values("escalation"))
    untaken = Q(pk__in=uncollected().filter(programme__in=running).values("pk"))
    messages = Prefetch("deliveries", unsent(running), to_attr="unsent")
    escalations = Escalation.objects.filter(waiting | untaken).select_related(
        "programme__manager", "person"
    )
    return escalations.prefetch_related(messages).order_by("-pk")


def _unsent_escalation(escalation: Any, *, user: AnyUser, held: Callable[[], str]) -> Item:
    """`held` says why the whole queue is waiting, if it is."""
    messages: list[Delivery] = escalation.unsent
    failed = next((each for each in messages if each.status == Delivery.Status.FAILED), None)
    message = failed or next(iter(messages), None)
    who = message.recipient if message else escalation.person.name
    reason = failed.reason if failed else held() or (message.reason if message else "")
    if failed and failed.person_id and user.has_perm("programmes.change_person"):
        url = reverse("admin:programmes_person_change", args=[failed.person_id])
        button = Button("Fix their details", url)
    else:
        reference, query = escalation.programme.reference, {"show": "messages"}
        button = Button(
            "See the message", reverse("programme-history", args=[reference], query=query)
        )
    text = f"{who} has not been told. {reason}".strip()
    return Item("Not sent", "outbox", text, escalation.programme, button)


def _short(text: str) -> str:
    return Truncator(" ".join(text.split())).chars(140)
