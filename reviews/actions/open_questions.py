"""What becomes of a question that nobody answers: it expires, or it goes to the manager."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from programmes.models import Programme, Task
from programmes.scheduling.amendments import DropTask
from programmes.scheduling.calendars import WorkCalendar
from reviews import rules
from reviews.models import Change, Note, Question
from reviews.models.notes import WRITTEN_BY_HAND
from reviews.queries.snapshots import Snapshot
from reviews.rules import SITE, Fact, Kind
from reviews.rules.phrases import day
from reviews.settling import (
    FOLLOW_ON,
    HELD,
    is_of_a_stoppage,
    lost_its_subject,
    settling_news,
    tasks_of,
)


def expire_questions(snapshot: Snapshot) -> None:
    """Close what later news has settled, and reopen what that news no longer does.

    The caller holds the programme's lock, and refreshes its summary afterwards.
    """
    programme = snapshot.programme
    unanswered = Question.objects.filter(
        Q(answered_at=None) | Q(has_expired=True), note__programme=programme
    )
    if not (questions := list(unanswered.select_related("note"))):
        return
    since_at = min(question.note.created_at for question in questions)
    accepted = programme.changes.filter(status=Change.Status.ACCEPTED, arrived_at__gte=since_at)
    changes = [(change, change.as_fact()) for change in accepted]
    drops = list(_dropped_by_baselines(snapshot, questions))
    altered = []
    for question in questions:
        note, ask, cause = question.note, question.ask, ""
        # The product's own questions took account of whatever was on file when they were put.
        after_at = question.opened_at if ask.about in HELD + FOLLOW_ON else note.created_at
        later = [fact for change, fact in changes if _is_later(change, note, after_at)]
        later += [fact for dropped_at, fact in drops if dropped_at > note.created_at]
        if news := settling_news(ask, later):
            said = rules.describe(news, snapshot.current_plan)
            cause = f"Settled by “{said}” of {day(news.on, note.written_date)}"
        cause = cause or lost_its_subject(ask, snapshot.state)
        if cause != question.answer:
            now = timezone.now()
            question.answer, question.answered_at = cause, now if cause else None
            question.has_expired = bool(cause)
            question.opened_at = question.opened_at if cause else now
            altered.append(question)
    Question.objects.bulk_update(altered, ["answer", "answered_at", "has_expired", "opened_at"])
    for note in {question.note for question in altered}:
        Note.objects.filter(pk=note.pk).update(status=status_of(note))


def status_of(note: Note) -> str:
    """Of a note that has been read."""
    return Note.Status.ASKING if note.questions.waiting().exists() else Note.Status.READ


def pass_on_questions() -> None:
    """Make it the manager's to answer each question on bad news that has waited long enough."""
    now = timezone.now()
    waiting = Question.objects.waiting().filter(
        is_bad_news=True,
        passed_on_at=None,
        note__source__in=WRITTEN_BY_HAND,
        note__programme__status=Programme.Status.LIVE,
    )
    old = Q(opened_at__lte=now - timedelta(days=settings.ANSWER_WORKING_DAYS, hours=-1))
    rows = waiting.filter(old | Q(asked__draft__task=rules.SITE))
    due = [
        question.pk
        for question in rows.select_related("note__programme__calendar")
        if _cannot_wait(question) or _due_at(question) <= now
    ]
    waiting.filter(pk__in=due).update(passed_on_at=now)


def _dropped_by_baselines(
    snapshot: Snapshot, questions: Sequence[Question]
) -> Iterator[tuple[datetime, Fact]]:
    """A task that is left out of a new baseline leaves no change behind to say so."""
    programme = snapshot.programme
    older = [each for each in questions if each.note.created_at < snapshot.baseline.created_at]
    asked = {task for each in older for task in tasks_of(each.ask)} - {SITE}
    if not (gone := sorted(task for task in asked if not snapshot.current_plan.task(task))):
        return
    planned = Task.objects.filter(baseline__programme=programme, key__in=gone)
    added = programme.changes.filter(status=Change.Status.ACCEPTED, task__in=gone)
    held = {*planned.values_list("baseline", "key"), *added.values_list("baseline", "task")}
    for before, after in pairwise(programme.baselines.order_by("number")):
        on = timezone.localdate(after.created_at, ZoneInfo(programme.time_zone))
        for task in gone:
            if (before.pk, task) in held and (after.pk, task) not in held:
                yield after.created_at, Fact(Kind.PLAN_AMENDED, on, amendment=DropTask(task))


def _cannot_wait(question: Question) -> bool:
    """The manager would hear of a stoppage on the day. One who wrote of it has been asked."""
    note = question.note
    return is_of_a_stoppage(question.ask) and note.author_id != note.programme.manager_id


def _is_later(change: Change, note: Note, after_at: datetime) -> bool:
    is_after = change.arrived_at > after_at and change.reported_date >= note.written_date
    return is_after and change.note_id != note.pk


def _due_at(question: Question) -> datetime:
    """The same time of day at the store, the allowed number of its working days later."""
    programme = question.note.programme
    calendar = programme.calendar.as_work_calendar() if programme.calendar else WorkCalendar()
    opened = question.opened_at.astimezone(ZoneInfo(programme.time_zone))
    due_date = calendar.add_working_days(opened.date(), settings.ANSWER_WORKING_DAYS)
    return datetime.combine(due_date, opened.timetz())
