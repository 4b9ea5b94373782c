"""Reading words as their programme's writers have said that they are meant.

A lesson chooses a task or a kind. Every number and date still comes from the new note.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

from reviews.reader import questions
from reviews.reader.amounts import find_amounts
from reviews.reader.dates import find_dates
from reviews.reader.evidence import names_another
from reviews.reader.interface import Ask, KnownLesson, NoteToRead, ReadNote, Unclear
from reviews.reader.percents import find_percents
from reviews.reader.text import fold, stems
from reviews.rules.facts import Fact, Kind, Unit
from reviews.rules.kinds import SITE, About, Field
from reviews.task_words import task_words, trimmed

Item = Fact | Ask
Figure = dict[str, Any]

# Signs, ticks and question marks change what words say. Stops and Slack's emphasis do not.
_TOKEN = re.compile(r"[^\W_]+|[^\w\s.,!;:*]")
_FIGURES = (Field.DAYS, Field.DATE, Field.PERCENT)


def with_learnt_names(note: NoteToRead) -> NoteToRead:
    """The note, with its writers' words for each task as an alias of that task and no other."""
    if not (names := _names(note)):
        return note
    tasks = []
    for task in note.tasks:
        kept = (alias for alias in task.aliases if _name_key(alias) not in names)
        learnt = (words for key, words in names.values() if key == task.key)
        tasks.append(replace(task, aliases=(*kept, *learnt)))
    return replace(note, tasks=tuple(tasks))


def as_learnt(reading: ReadNote, note: NoteToRead) -> ReadNote:
    """The reading, with the task and the kind that were chosen for the same words before."""
    if not note.lessons:
        return reading
    names, tasks = _names(note), with_learnt_names(note).tasks
    items: list[Item] = [*reading.facts, *reading.asks, *reading.passed_over]
    sharing = Counter(item.quote for item in items)
    tasks_named = Counter(quote for quote, _ in {(i.quote, _task_of(i)) for i in items})

    def learnt(item: Item, *, is_news: bool) -> Item:
        words = item.task_words or (task_words(item.quote) if tasks_named[item.quote] == 1 else "")
        task, name = names.get(_name_key(words), ("", ""))
        if task and names_another(item.quote, name, task, tasks):
            task = ""
        lesson = _lesson_on(item, note, is_alone=sharing[item.quote] == 1)
        meant = lesson and _as_meant(item, task, lesson, note)
        return meant or (_on_task(item, task) if is_news else item)

    facts = [learnt(item, is_news=True) for item in reading.facts]
    asks = [learnt(item, is_news=True) for item in reading.asks]
    # Knowing its task does not show that a sentence which was passed over is news.
    passed_over = [learnt(item, is_news=False) for item in reading.passed_over]
    return replace(
        reading,
        facts=tuple(item for item in (*facts, *asks, *passed_over) if isinstance(item, Fact)),
        asks=tuple(item for item in asks if isinstance(item, Ask)),
        passed_over=tuple(item for item in passed_over if isinstance(item, Ask)),
    )


def without_dismissed(reading: ReadNote, note: NoteToRead) -> ReadNote:
    """Words that were said to be no change are not asked about again. No fact is ever dropped.

    A question is still shown, as passed over, since the same words may one day be new news.
    """
    quiet = [ask for ask in reading.asks if _is_dismissed(ask, note)]
    shown = [ask for ask in reading.passed_over if not _is_dismissed(ask, note)]
    asks = tuple(ask for ask in reading.asks if ask not in quiet)
    return replace(reading, asks=asks, passed_over=(*shown, *quiet))


def _names(note: NoteToRead) -> Mapping[tuple[str, ...], tuple[str, str]]:
    """The task and the words as written, for each name. It lapses once that task is done."""
    latest = {
        _name_key(lesson.task_words): (lesson.meant.task, lesson.task_words)
        for lesson in note.lessons
        if lesson.meant and lesson.task_words
    }
    still_open = {task.key for task in note.tasks if task.is_open} if latest else set()
    return {name: pair for name, pair in latest.items() if name and pair[0] in still_open}


def _lesson_on(item: Item, note: NoteToRead, *, is_alone: bool) -> KnownLesson | None:
    """The latest on the same sentence. Where that gave several things, on the same one of them."""
    shape, now = _shape(item.quote), _fact_of(item)
    for lesson in reversed(note.lessons):
        then = lesson.read
        is_same = then and now and (then.kind, then.task) == (now.kind, now.task)
        if (is_alone or is_same) and _shape(lesson.quote) == shape:
            return lesson
    return None


def _as_meant(item: Item, named: str, lesson: KnownLesson, note: NoteToRead) -> Fact | None:
    meant, read = lesson.meant, _fact_of(item)
    if meant is None or meant.spec.about is not About.TASK:
        return None
    task = named or _task_of(item)
    # "It slipped 3 days" will be about another task next time, so it teaches none.
    if meant.task == SITE or task == SITE or (not task and task_words(item.quote)):
        task = meant.task
    is_open = task == SITE or any(each.key == task and each.is_open for each in note.tasks)
    if not is_open or (figure := _figure(item, lesson, meant, note)) is None:
        return None
    reason = meant.reason or (read.reason if read and Field.REASON in meant.spec.fields else "")
    fact = Fact(meant.kind, note.written_date, task, reason=reason, **figure)
    return replace(fact, quote=item.quote, task_words=item.task_words)


def _figure(item: Item, lesson: KnownLesson, meant: Fact, note: NoteToRead) -> Figure | None:
    """The new sentence's figure from the place in which the writer's stood in the old one."""
    field = next((each for each in _FIGURES if getattr(meant, each) is not None), None)
    if field is None or meant.days == 0:
        # With a figure left unused, another one may be other news: "60% done" is not "100% done".
        read = _fact_of(item)
        has_figure = read and any(getattr(read, each) is not None for each in _FIGURES)
        is_stoppage = meant.kind is Kind.BLOCKED and not has_figure
        is_same = _tokens(item.quote) == _tokens(lesson.quote)
        return {"days": meant.days} if is_same or is_stoppage else None
    old = _figures_in(lesson.quote, lesson.written_date, meant, field, note.day_first)
    new = _figures_in(item.quote, note.written_date, meant, field, note.day_first)
    for was, now in zip(old, new, strict=False):
        if was[field] == getattr(meant, field) and now[field] is not None:
            # "3 days" may have been said to mean working days.
            is_plain = was.get("unit") == now.get("unit") == Unit.DAYS
            return now | {"unit": meant.unit} if is_plain else now
    # The writer's figure was not in the words, so theirs is not the kind of the one that is.
    return None


def _figures_in(text: str, on: date, meant: Fact, field: Field, day_first: bool) -> list[Figure]:
    if field is Field.DAYS:
        return [{"days": a.days_for(meant.kind), "unit": a.unit} for a in find_amounts(text)]
    if field is Field.PERCENT:
        return [{"percent": p.value if 0 < p.value < 100 else None} for p in find_percents(text)]
    dates = find_dates(text, written_date=on, day_first=day_first)
    return [{"date": each.past if meant.spec.happened else each.date} for each in dates]


def _on_task(item: Item, task: str) -> Item:
    """A fact goes to the task that its words name, and so does a question on that alone."""
    fact = _fact_of(item)
    if not task or fact is None or fact.spec.about is not About.TASK or fact.task == SITE:
        return item
    fact = replace(fact, task=task, quote=item.quote, task_words=item.task_words)
    if isinstance(item, Ask) and (
        item.about != Unclear.TASK or any(map(fact.lacks, fact.spec.needs))
    ):
        return item
    return fact


def _is_dismissed(ask: Ask, note: NoteToRead) -> bool:
    """Only the very same words are, on the same task: another figure is other news."""
    if ask.text == questions.ask_for_fewer("").text:
        return False  # It quotes only the opening of what it could not read.
    if _may_happen_again(ask):
        return False
    lesson = _lesson_on(ask, note, is_alone=True)
    if lesson is None or lesson.meant or _tokens(lesson.quote) != _tokens(ask.quote):
        return False
    return (lesson.read.task if lesson.read else "") == _task_of(ask)


def _may_happen_again(ask: Ask) -> bool:
    """Work stops twice in the same words, and "another 2 days" is of another task next time."""
    if ask.draft is None or ask.draft.spec.about is not About.TASK:
        return False
    if ask.draft.task:
        return ask.draft.kind is Kind.BLOCKED
    return ask.about == Unclear.TASK and not task_words(ask.task_words or ask.quote)


def _fact_of(item: Item) -> Fact | None:
    return item if isinstance(item, Fact) else item.draft


def _task_of(item: Item) -> str:
    return fact.task if (fact := _fact_of(item)) else ""


def _name_key(words: str) -> tuple[str, ...]:
    return tuple(stems(trimmed(words)))


def _tokens(text: str) -> Sequence[str]:
    return tuple(_TOKEN.findall(fold(text)))


@lru_cache(maxsize=4096)
def _shape(quote: str) -> Sequence[str]:
    """A sentence without its figures, but with where they stand and of what sort they are."""
    # Only where the dates stand is wanted, so any day will do to resolve them.
    spans = [(each.span, "<date>") for each in find_dates(quote, written_date=date(2000, 1, 1))]
    spans += [(each.span, "<days>") for each in find_amounts(quote)]
    spans += [(each.span, "<percent>") for each in find_percents(quote)]
    shape: list[str] = []
    at = 0
    for span, sort in sorted(spans):
        if span.start >= at:
            shape += [*_tokens(quote[at : span.start]), sort]
        at = max(at, span.end)
    return (*shape, *_tokens(quote[at:]))
