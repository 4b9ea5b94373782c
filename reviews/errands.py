"""Of a slip or a block, "on it, by Friday" is a promise to act, and not the task's finish."""

import re
from dataclasses import replace
from datetime import date

from django.db.models import Q

from reviews.messaging.answer_words import errand_in
from reviews.models import Note, Question
from reviews.queries.snapshots import Snapshot
from reviews.reader.interface import Ask, Option, Reader, ReadNote, Unclear
from reviews.readers import note_to_read
from reviews.rules import Fact, Kind
from reviews.rules.phrases import day

ON_IT, ALSO_WHEN = "You are down as on it by", "also when"


def read_without_errand(reader: Reader, note: Note, snapshot: Snapshot) -> ReadNote:
    """The reader is not shown such a day. Its writer can make it the finish with one tap."""
    words = note_to_read(note, snapshot)
    errand = errand_in(words.text, words.written_date, day_first=words.day_first)
    if not (errand and errand.date and _was_asked_about(note, snapshot)):
        return reader.read(words)
    start, end = errand.span.start, errand.span.end
    read = reader.read(replace(words, text=words.text[:start].ljust(end) + words.text[end:]))
    if (task := snapshot.current_plan.task(note.about_task)) is None:
        return read
    finish = Fact(Kind.FORECAST, note.written_date, task.key, date=errand.date, quote=note.text)
    text = f"Is {day(errand.date, finish.on)} {ALSO_WHEN} {task.name or task.key} will finish?"
    offer = Ask(Unclear.MEANING, text, note.text, (Option("Yes", (finish,)),), draft=finish)
    return replace(read, passed_over=(*read.passed_over, offer))


def is_offer(question: Question) -> bool:
    """It is stored as a passed-over sentence, since nothing waits for it, but it was understood."""
    ask = question.ask
    return question.is_passed_over and ask.about == Unclear.MEANING and ALSO_WHEN in ask.text


def promise_remark(by_date: date, today: date) -> str:
    return f"{ON_IT} {day(by_date, today)}."


def split_remark(remark: str) -> tuple[str, str]:
    """The promise in a note's remark, or "", and the rest of it."""
    found = re.search(rf"{ON_IT} [^.]+\. ?", remark)
    return (found[0].strip(), remark.replace(found[0], "").strip()) if found else ("", remark)


def _was_asked_about(note: Note, snapshot: Snapshot) -> bool:
    if not note.about_task:
        return False
    about = Q(task=note.about_task) | Q(noticed__cause=note.about_task)
    is_blocked = snapshot.state.open_block(note.about_task) is not None
    return is_blocked or note.programme.escalations.filter(about).exists()
