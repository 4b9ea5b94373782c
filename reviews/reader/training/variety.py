"""New lessons from old, so that the models learn a note's shape and not its particulars."""

from dataclasses import replace
from random import Random

from reviews.reader.amounts import find_amounts
from reviews.reader.claims import MOVEMENTS
from reviews.reader.text import Span, fold, words
from reviews.reader.training.lessons import Lesson, Mark

_JOINS = (". ", ". ", "\n", ". Also ", "; ", ". Separately, ")


class Variety:
    def __init__(self, lessons: list[Lesson], random: Random) -> None:
        self._random = random
        self._by_playbook: dict[tuple, list[Lesson]] = {}
        for lesson in lessons:
            self._by_playbook.setdefault(lesson.note.tasks, []).append(lesson)
        marks = [(lesson, mark) for lesson in lessons for mark in lesson.marks]
        self._subjects = [(lesson, mark) for lesson, mark in marks if mark.subject and mark.task]
        amounts = [
            mark.span.of(lesson.note.text)
            for lesson, mark in marks
            if mark.is_quantity and mark.label in MOVEMENTS
        ]
        self._amounts = [amount for amount in amounts if _is_plain(amount)]

    def vary(self, lesson: Lesson) -> Lesson:
        steps = (
            (0.25, self._with_another_task),
            (0.15, self._with_another_note),
            (0.4, self._with_other_amounts),
            (0.2, self._with_a_typo),
            (0.15, self._with_less_punctuation),
        )
        for chance, step in steps:
            if self._random.random() < chance:
                lesson = step(lesson)
        return lesson

    def with_fewer_tasks(self, lesson: Lesson) -> Lesson:
        """As an extract tracks only some rows. The note may then be about none of them."""
        if any(mark.task is None for mark in lesson.marks):
            return lesson
        named = {mark.task for mark in lesson.marks if self._random.random() < 0.75}
        tasks = [t for t in lesson.note.tasks if t.key in named or self._random.random() < 0.4]
        return replace(lesson, note=replace(lesson.note, tasks=tuple(tasks) or lesson.note.tasks))

    def _with_another_task(self, lesson: Lesson) -> Lesson:
        subjects = {mark.subject for mark in lesson.marks}
        subject = subjects.pop() if len(subjects) == 1 else None
        if subject is None or any(mark.task is None for mark in lesson.marks):
            return lesson
        donor, given = self._random.choice(self._subjects)
        lesson = lesson.rewritten(subject, (given.subject or given.span).of(donor.note.text))
        marks = tuple(replace(mark, task=given.task) for mark in lesson.marks)
        return Lesson(replace(lesson.note, tasks=donor.note.tasks), marks)

    def _with_another_note(self, lesson: Lesson) -> Lesson:
        other = self._random.choice(self._by_playbook[lesson.note.tasks])
        marks: tuple[Mark, ...] = (*lesson.marks, *other.marks)
        # A note that does not name its task would seem to mean its neighbour's.
        if any(mark.subject is None for mark in marks) or len(lesson.note.text) > 120:
            return lesson
        opening = lesson.note.text.rstrip(". ") + self._random.choice(_JOINS)
        other = other.rewritten(Span(0, 0), opening)
        return Lesson(other.note, (*lesson.marks, *other.marks))

    def _with_other_amounts(self, lesson: Lesson) -> Lesson:
        for amount in reversed(find_amounts(lesson.note.text)):
            if amount.is_whole and _is_plain(amount.span.of(lesson.note.text)):
                lesson = lesson.rewritten(amount.span, self._random.choice(self._amounts))
        return lesson

    def _with_a_typo(self, lesson: Lesson) -> Lesson:
        quantities = [mark.span for mark in lesson.marks if mark.is_quantity]
        long_words = [
            span
            for word, span in words(fold(lesson.note.text))
            if len(word) > 4 and not any(map(span.overlaps, quantities))
        ]
        if not long_words:
            return lesson
        span = self._random.choice(long_words)
        word = span.of(lesson.note.text)
        at = self._random.randrange(1, len(word) - 1)
        slip = self._random.choice(
            (word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2])
        )
        return lesson.rewritten(span, word[:at] + slip + word[at + 2 :])

    def _with_less_punctuation(self, lesson: Lesson) -> Lesson:
        text = lesson.note.text
        for at in reversed(range(len(text))):
            is_stop = text[at] in ",." and not text[at + 1 : at + 2].strip()
            if text[at] in "'’" or (is_stop and self._random.random() < 0.6):
                lesson = lesson.rewritten(Span(at, at + 1), "")
        return lesson


def _is_plain(amount: str) -> bool:
    """True of "3 days", but not of "3 more days" or "5", which cannot stand just anywhere."""
    is_loaded = any(
        word in amount.lower() for word in ("more", "other", "extra", "fur", "add", "lost")
    )
    return not is_loaded and bool(find_amounts(amount))
