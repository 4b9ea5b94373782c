"""Keeping what a correction or an answer teaches about a programme's words."""

from collections.abc import Sequence
from dataclasses import replace

from programmes.scheduling.plan import Plan
from reviews.actions.aliases import MAX_ALIAS_LENGTH, suggest_alias
from reviews.actions.notes import FORM
from reviews.models import Change, Lesson, Note
from reviews.models.lessons import LESSON_JSON
from reviews.reader.interface import Ask, KnownLesson, Unclear
from reviews.reader.text import stems
from reviews.rules import Fact
from reviews.settling import FOLLOW_ON, HELD, tasks_of
from reviews.task_words import fits_any_task, task_words, trimmed


def learn_from_answer(note: Note, ask: Ask, facts: Sequence[Fact], plan: Plan) -> None:
    """The product's own questions are about the programme, so only a reader's teach anything."""
    if ask.about in (*HELD, *FOLLOW_ON, Unclear.STORE) or len({fact.task for fact in facts}) > 1:
        return
    meant, read, words = next(iter(facts), None), ask.draft, ""
    was_unsure = ask.about == Unclear.TASK or ask.task_words or len(tasks_of(ask)) > 1
    if meant and (was_unsure or (read and read.task != meant.task)):
        given = ask.task_words or (read.task_words if read else "")
        # In a sentence that gave no draft, any word might be taken for the name.
        words = trimmed(given) or (task_words(ask.quote) if read else "")
    if len(facts) <= 1:
        _keep(note, KnownLesson(ask.quote, note.written_date, read, meant, words), plan)
    if meant and words:
        suggest_alias(programme=note.programme, task=meant.task, words=words)


def learn_from_correction(note: Note, change: Change, meant: Fact, plan: Plan) -> None:
    """Call it before what was meant is recorded."""
    # After an answer or a first correction, what was read is no longer the change itself.
    earlier = note.lessons.filter(quote=change.quote, kind=change.kind, task=change.task).last()
    read = earlier.known.read if earlier else change.as_fact()
    words = earlier.known.task_words if earlier else ""
    if meant.task != change.task:
        words = words or trimmed(change.task_words) or _words_if_its_own(note, change)
        suggest_alias(programme=note.programme, task=meant.task, words=words)
    _keep(note, KnownLesson(change.quote, note.written_date, read, meant, words), plan)


def _words_if_its_own(note: Note, change: Change) -> str:
    """Words that gave news of two tasks do not say which name was which."""
    beside = note.changes.filter(quote=change.quote, status=Change.Status.ACCEPTED)
    return "" if beside.exclude(task=change.task).exists() else task_words(change.quote)


def _keep(note: Note, lesson: KnownLesson, plan: Plan) -> None:
    if note.reader == FORM or not lesson.quote.strip():
        return  # Nothing was read.
    meant = lesson.meant
    if not (meant and _may_name(lesson.task_words, meant.task, plan)):
        lesson = replace(lesson, task_words="")
    Lesson.objects.create(
        note=note,
        quote=meant.quote if meant else lesson.quote,
        kind=meant.kind if meant else "",
        task=meant.task if meant else "",
        learnt=LESSON_JSON.dump_python(lesson, mode="json"),
    )


def _may_name(words: str, key: str, plan: Plan) -> bool:
    """Another task's id or name is no alias: the writer named the wrong task."""
    others = (title for task in plan.tasks if task.key != key for title in (task.key, task.name))
    name = stems(words)
    is_taken = fits_any_task(words) or any(stems(trimmed(title)) == name for title in others)
    return bool(plan.task(key)) and len(words) <= MAX_ALIAS_LENGTH and not is_taken
