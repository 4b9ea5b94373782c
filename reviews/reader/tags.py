"""Tags typed in a note, such as `TAG: SLIP UTIL 3d`. They need no reading."""

import re
from dataclasses import replace

from reviews.reader.amounts import find_amounts
from reviews.reader.dates import find_dates
from reviews.reader.interface import Ask, NoteToRead, Option, Unclear
from reviews.reader.questions import ask_amount, ask_task
from reviews.reader.text import Span, blank, fold, words
from reviews.rules.facts import Fact, Kind

_TAG = re.compile(
    r"\bTAG: {0,3}(?:(?P<verb>SLIP|RECOVERED) {1,3}(?P<task>\S{1,60})"
    r"(?P<amount> {1,3}\+?\d{1,4} ?(?:d|days?|wd|w|weeks?)\b)?"
    r"|DATE[- _]MOVED\b(?P<move>(?:(?!TAG:)[^\n;]){0,120})"
    r"|COMPLETED?\b(?P<subject>(?:(?!TAG:|[.!?](?:\s|$))[^\n;]){0,200}))",
    re.IGNORECASE,
)
_LISTING = re.compile(r",|&| and ", re.IGNORECASE)
# Where the programme's own reference is not known.
_LIKE_A_REFERENCE = re.compile(r"\W*[a-z]{2,}-\d+\b", re.IGNORECASE)
_THE_WHOLE = ("programme", "program", "project")


def take_tags(note: NoteToRead) -> tuple[list[Fact | Ask], NoteToRead]:
    """What the note's tags say, and the note with blanks in their place."""
    found: list[Fact | Ask] = []
    spans = []
    for match in _TAG.finditer(note.text):
        if match["subject"] is None:
            said, end = [_read(match, note)], match.end()
        else:
            said, end = _completed(match, note)
        found += said
        spans.append(Span(match.start(), end))
    return found, replace(note, text=blank(note.text, spans))


def _read(match: re.Match[str], note: NoteToRead) -> Fact | Ask:
    draft = Fact(Kind.DATE_MOVED, note.written_date, quote=match[0].strip())
    keys = {task.key.casefold(): task.key for task in note.tasks}
    if match["move"] is not None:
        return _date_move(match["move"], draft, note)
    kind = Kind.SLIP if match["verb"].upper() == "SLIP" else Kind.RECOVERY
    draft = replace(draft, kind=kind, task=keys.get(match["task"].casefold(), ""))
    amounts = find_amounts(match["amount"] or "")
    if not amounts:
        return ask_amount(draft, note.tasks)
    draft = replace(draft, days=amounts[0].high, unit=amounts[0].unit)
    return draft if draft.task else ask_task(draft, note.tasks, task_words=match["task"])


def _completed(match: re.Match[str], note: NoteToRead) -> tuple[list[Fact | Ask], int]:
    """What is complete, and where the tag ends. Only its own name completes the programme."""
    subject, names = match["subject"], _names_in(note)
    listed = [_words_of(part) for part in _LISTING.split(subject) if _words_of(part)]
    keys, length = [names[name] for name in listed if name in names], len(subject)
    if len(keys) < len(listed):
        keys, length = _opening_name(subject, names, note)
    end = match.start("subject") + length
    done = Fact(Kind.DONE, note.written_date, quote=note.text[match.start() : end].strip())
    whole = replace(done, kind=Kind.COMPLETE)
    if keys or not listed:
        return [replace(done, task=key) if key else whole for key in keys or [""]], end
    written = {word for name in listed for word in name}
    likely = sorted(
        (task for task in note.tasks if task.is_open),
        key=lambda task: (written.isdisjoint(_words_of(task.name)), not task.is_under_way),
    )
    ask = ask_task(done, likely, task_words=subject.strip(" :,-()"))
    options = (*ask.options[:-1], Option("The whole programme", (whole,)), ask.options[-1])
    return [replace(ask, options=options)], end


def _names_in(note: NoteToRead) -> dict[tuple[str, ...], str]:
    """The id of the task that each name can only mean, or "" for the programme."""
    meant: dict[tuple[str, ...], set[str]] = {}
    for task in note.tasks:
        for name in (task.name, *task.aliases):
            meant.setdefault(_words_of(name), set()).add(task.key)
    names = {_words_of(name): "" for name in (*_THE_WHOLE, note.store, note.reference)}
    names |= {name: min(keys) for name, keys in meant.items() if len(keys) == 1}
    return names | {_words_of(task.key): task.key for task in note.tasks}


def _opening_name(
    subject: str, names: dict[tuple[str, ...], str], note: NoteToRead
) -> tuple[list[str], int]:
    """The longest name that the words begin with, and where it ends. What follows is prose."""
    found = words(fold(subject))
    for count in range(len(found), 0, -1):
        name, end = tuple(word for word, _ in found[:count]), found[count - 1][1].end
        key = names.get(name)
        # "Project handover" is not the project, nor "UTIL-2" the task UTIL.
        is_cut_short = re.match(r"[-_./]\w", subject[end:]) or (
            key == "" and name != _words_of(note.reference)
        )
        if key is not None and not is_cut_short:
            return [key], end
    if not note.reference and (reference := _LIKE_A_REFERENCE.match(subject)):
        return [""], reference.end()
    return [], len(subject)


def _words_of(name: str) -> tuple[str, ...]:
    return tuple(word for word, _ in words(fold(name)))


def _date_move(move: str, draft: Fact, note: NoteToRead) -> Fact | Ask:
    dates = find_dates(move, written_date=note.written_date, day_first=note.day_first)
    if dates and dates[-1].date:
        return replace(draft, date=dates[-1].date)
    if days := re.search(r"(?<![\w-])([+-]?\d{1,4}) ?d(?:ays?)?\b", move):
        return replace(draft, days=int(days[1]))
    return Ask(Unclear.AMOUNT, "What is the new target date?", draft.quote, draft=draft)
