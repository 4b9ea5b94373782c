"""Tags typed in a note, such as `TAG: SLIP UTIL 3d`. They need no reading."""

import re
from dataclasses import replace

from reviews.reader.amounts import find_amounts
from reviews.reader.dates import find_dates
from reviews.reader.interface import Ask, NoteToRead, Unclear
from reviews.reader.questions import ask_amount, ask_task
from reviews.rules.facts import Fact, Kind

_TAG = re.compile(
    r"\bTAG: {0,3}(?:(?P<verb>SLIP|RECOVERED) {1,3}(?P<task>\S{1,60})"
    r"(?P<amount> {1,3}\+?\d{1,4} ?(?:d|days?|wd|w|weeks?)\b)?"
    r"|DATE[- _]MOVED\b(?P<move>(?:(?!TAG:)[^\n;]){0,120})"
    r"|COMPLETE\b(?: (?P<subject>(?-i:[A-Z0-9][A-Z0-9_-]{1,40}))\b)?)",
    re.IGNORECASE,
)


def take_tags(note: NoteToRead) -> tuple[list[Fact | Ask], NoteToRead]:
    """What the note's tags say, and the note with blanks in their place."""
    found = [_read(match, note) for match in _TAG.finditer(note.text)]
    rest = _TAG.sub(lambda match: "\n" * len(match[0]), note.text)
    return found, replace(note, text=rest)


def _read(match: re.Match[str], note: NoteToRead) -> Fact | Ask:
    draft = Fact(Kind.COMPLETE, note.written_date, quote=match[0].strip())
    keys = {task.key.casefold(): task.key for task in note.tasks}
    if match["move"] is not None:
        return _date_move(match["move"], replace(draft, kind=Kind.DATE_MOVED), note)
    if not match["verb"]:
        task = keys.get((match["subject"] or "").casefold())
        return replace(draft, kind=Kind.DONE, task=task) if task else draft
    kind = Kind.SLIP if match["verb"].upper() == "SLIP" else Kind.RECOVERY
    draft = replace(draft, kind=kind, task=keys.get(match["task"].casefold(), ""))
    amounts = find_amounts(match["amount"] or "")
    if not amounts:
        return ask_amount(draft, note.tasks)
    draft = replace(draft, days=amounts[0].high, unit=amounts[0].unit)
    return draft if draft.task else ask_task(draft, note.tasks, task_words=match["task"])


def _date_move(words: str, draft: Fact, note: NoteToRead) -> Fact | Ask:
    dates = find_dates(words, written_date=note.written_date, day_first=note.day_first)
    if dates and dates[-1].date:
        return replace(draft, date=dates[-1].date)
    if days := re.search(r"(?<![\w-])([+-]?\d{1,4}) ?d(?:ays?)?\b", words):
        return replace(draft, days=int(days[1]))
    return Ask(Unclear.AMOUNT, "What is the new target date?", draft.quote, draft=draft)
