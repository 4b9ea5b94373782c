"""Training messages, whose labels are marked in their text. fixtures/messages/README.md has how."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from random import Random
from statistics import median

from reviews.reader.cases import BadCases, Case
from reviews.reader.claims import (
    ABOUT_THE_PROGRAMME,
    FOR_A_CUE,
    TROUBLE,
    Claim,
    Label,
    Place,
    Prose,
)
from reviews.reader.cleaning import clean
from reviews.reader.drafts import draft_of
from reviews.reader.interface import KnownTask, NoteToRead
from reviews.reader.scoring import labelled
from reviews.reader.text import Span
from reviews.reader.training.lessons import Lesson, Mark
from reviews.reader.wording import cues
from reviews.rules.kinds import SITE

_NUMBERS = r"\d+(?:,\d+)*"
_MARK = re.compile(
    rf"\[({_NUMBERS}) ([^\[\]{{}}<>]+)\]|\{{({_NUMBERS}) ([^{{}}\[\]]+)\}}|<({_NUMBERS}) ([^<>]+)>"
)
_MESSAGE = re.compile(r"(?P<text>.*?)^=>(?P<labels>[^\n]*)$", re.DOTALL | re.MULTILINE)
_LABELS = {label.name.lower(): label for label in Label} | {
    "date_moved": Label.TARGET_MOVED,
    "ontime": Label.CAUGHT_UP,
}
_ON_A_DAY = {Label.DONE: Label.DONE_ON, Label.STARTED: Label.STARTED_ON}
_DELAYS = frozenset({Label.SLIP, Label.BEHIND, Label.FORECAST, Label.WILL_START, Label.REMAINING})
_NOT_BEGUN = frozenset({Label.STARTED, Label.STARTED_ON, Label.WILL_START})
_BEGUN = frozenset({Label.PERCENT, Label.REMAINING})
# The shares of messages for which the programme knows nothing, or is some weeks out of date.
_STATELESS, _STALE = 0.1, 0.1


@dataclass(frozen=True, slots=True)
class _Row:
    task: KnownTask
    first: int
    last: int


def load_messages(path: Path, random: Random) -> list[Lesson]:
    """Each message of a file, on a day of its playbook that fits what it says."""
    head, _, body = path.read_text(encoding="utf-8").partition("\n---\n")
    try:
        rows = [_row(line) for line in head.splitlines()]
        lessons = [_lesson(m["text"].strip(), m["labels"], random) for m in _MESSAGE.finditer(body)]
        return [_in_its_programme(lesson, rows, random) for lesson in lessons]
    except (KeyError, ValueError) as error:
        raise BadCases(f"{path} has a bad task or label: {error}.") from error


def case_of(lesson: Lesson, *, playbook: str) -> Case:
    """A message as a case to be scored. Its figures are the grammar's, and so untested."""
    prose = Prose(lesson.note, [mark.span for mark in lesson.marks if not mark.is_quantity])
    tasks = {task.key: task for task in lesson.note.tasks}
    facts, ask = {}, False
    for mark in sorted(lesson.marks, key=lambda mark: mark.is_quantity):
        places = [
            p for p, marks in zip(prose.places, lesson.answers(prose), strict=True) if mark in marks
        ]
        if not places or (mark.task in tasks and not tasks[mark.task].is_open):
            continue
        if mark.label in {Label.VAGUE, Label.PLAN} or not (
            mark.task or mark.label in ABOUT_THE_PROGRAMME
        ):
            ask |= mark.label in TROUBLE
            continue
        draft = draft_of(Claim(places[0], mark.label), prose)
        facts[draft.kind, mark.task] = replace(draft, task=mark.task or "", reason=mark.reason)
    changes = frozenset(map(labelled, facts.values()))
    return Case("", playbook, lesson.note, changes=changes, ask=ask, has_state=True)


def _row(line: str) -> _Row:
    key, name, owner, days = (part.strip() for part in line.split("|"))
    first, last = map(int, days.split("-"))
    return _Row(KnownTask(key, name, owner), first, last)


def _lesson(marked: str, labels: str, random: Random) -> Lesson:
    text, position = "", 0
    spans: dict[str, list[Span]] = defaultdict(list)
    for match in _MARK.finditer(marked):
        numbers, words = filter(None, match.groups())
        text += marked[position : match.start()] + words
        position = match.end()
        for number in numbers.split(","):
            spans[match[0][0] + number].append(Span(len(text) - len(words), len(text)))
    written = date(2027, 1, 4) + timedelta(weeks=random.randrange(50), days=random.randrange(5))
    note = NoteToRead(text + marked[position:], written, ())
    cleaned = clean(note)
    if all(s.of(cleaned.text).strip() for found in spans.values() for s in found):
        note = cleaned
    prose = Prose(note)
    facts = [fact.split() for fact in labels.split(";") if fact.strip()]
    return Lesson(note, tuple(m for f in facts for m in _marks(f, spans, prose)), is_message=True)


def _marks(fact: list[str], spans: dict[str, list[Span]], prose: Prose) -> Iterator[Mark]:
    number, kind, task, reason = [*fact, "", ""][:4]
    label, subject = _LABELS[kind], next(iter(spans[f"[{number}"]), None)
    mark = Mark(Span(0, 0), label, False, None if task in "?-" else task, subject, reason)
    if label in FOR_A_CUE:
        yield from (replace(mark, span=span) for span in spans[f"{{{number}"])
    is_earlier = label is Label.TARGET_MOVED and cues()["earlier"].search(prose.text)
    wanted = [Label.TARGET_EARLIER, label] if is_earlier else [_ON_A_DAY.get(label, label)]
    for value in spans[f"<{number}"]:
        places: list[Place] = [p for p in prose.places if p.quantity and p.span.overlaps(value)]
        if found := [(p.span, each) for p in places for each in wanted if each in p.possible]:
            span, taught = max(found, key=lambda each: each[0].end - each[0].start)
            yield replace(mark, span=span, label=taught, is_quantity=True)
        elif label in _DELAYS:
            # The grammar cannot read the value, so the right thing is to ask for it.
            yield replace(mark, span=value, label=Label.VAGUE)


def _in_its_programme(lesson: Lesson, rows: list[_Row], random: Random) -> Lesson:
    by_key = {row.task.key: row for row in rows}
    said = {mark.task: mark.label for mark in lesson.marks if mark.task}
    days = [_likely_day(by_key[key], label, random) for key, label in said.items() if key != SITE]
    day = median(days) if days else random.choice(rows).first
    if random.random() < _STALE:
        day -= random.uniform(5, 40)
    tasks = [_standing(row, day, said.get(row.task.key), random) for row in rows]
    if random.random() < _STATELESS:
        tasks = [row.task for row in rows]
    is_stopped = said.get(SITE) is Label.UNBLOCKED
    return replace(
        lesson, note=replace(lesson.note, tasks=tuple(tasks), is_site_blocked=is_stopped)
    )


def _likely_day(row: _Row, label: Label, random: Random) -> float:
    if label is Label.WILL_START:
        return row.first - random.uniform(0, 12)
    if label in _NOT_BEGUN:
        return row.first - random.uniform(0, 2)
    if label in {Label.DONE, Label.DONE_ON}:
        return row.last - random.uniform(0, 2)
    return random.uniform(row.first - (0 if label in _BEGUN else 8), row.last)


def _standing(row: _Row, day: float, news: Label | None, random: Random) -> KnownTask:
    """What the programme would know of a task. One in the news is seldom already done."""
    is_done, has_begun = row.last < day, row.first < day
    if news and random.random() < 0.97:
        is_done = False
        has_begun = news not in _NOT_BEGUN and (has_begun or news in _BEGUN)
    is_blocked = news is Label.UNBLOCKED or (has_begun and random.random() < 0.01)
    return replace(
        row.task,
        is_open=not is_done,
        is_under_way=has_begun and not is_done,
        is_blocked=is_blocked and not is_done,
    )
