"""Notes and playbooks in the formats of fixtures/notes/README.md."""

import codecs
import datetime
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from reviews.reader.interface import KnownTask, NoteToRead
from reviews.rules.facts import Kind

Playbooks = Mapping[str, tuple[KnownTask, ...]]


class BadCases(ValueError):
    """A file cannot be used. The message names the file, the place and the cause."""


class _Row(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Change(_Row):
    """A change as it is labelled and compared."""

    kind: Kind
    task: str | None = None
    days: int | None = None
    date: datetime.date | None = None
    name: str | None = None


class Part(_Row):
    """A labelled stretch of a training note, with the writer's `words` for its task."""

    text: str
    label: str
    task: str | None = None
    words: str | None = None


class _TaskRow(_Row):
    id: str = Field(min_length=1)
    name: str
    owner: str | None = None
    aliases: tuple[str, ...] = ()


class _CaseRow(_Row):
    id: str
    playbook: str
    date: datetime.date = Field(ge=datetime.date(1900, 1, 1), le=datetime.date(2999, 1, 1))
    text: str
    group: str = ""
    author: str = ""
    changes: tuple[Change, ...] | None = None
    ask: bool = False
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    playbook: str
    note: NoteToRead
    group: str = ""
    # None where the case carries no labels.
    changes: frozenset[Change] | None = None
    ask: bool = False
    parts: tuple[Part, ...] = ()


def load_playbooks(*paths: Path) -> dict[str, tuple[KnownTask, ...]]:
    playbooks = {}
    for path in paths:
        try:
            rows = TypeAdapter(dict[str, list[_TaskRow]]).validate_json(_text_of(path))
        except ValidationError as error:
            raise BadCases(f"{path}: {_cause(error)}") from error
        for name, tasks in rows.items():
            if len({task.id for task in tasks}) < len(tasks):
                raise BadCases(f"{path}: playbook {name!r} gives two tasks the same id.")
            playbooks[name] = tuple(
                KnownTask(task.id, task.name, task.owner or "", task.aliases) for task in tasks
            )
    return playbooks


def load_cases(path: Path, playbooks: Playbooks, *, day_first: bool = True) -> list[Case]:
    # Not splitlines(), which would also cut at separators that JSON allows inside a string.
    lines = _text_of(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    cases = [
        _case(line, playbooks, place=f"{path}, line {number}", day_first=day_first)
        for number, line in enumerate(lines, start=1)
        if line.strip()
    ]
    if not cases:
        raise BadCases(f"{path} holds no cases.")
    return cases


def _case(line: str, playbooks: Playbooks, *, place: str, day_first: bool) -> Case:
    try:
        row = _CaseRow.model_validate_json(line)
    except ValidationError as error:
        raise BadCases(f"{place}: {_cause(error)}") from error
    if row.playbook not in playbooks:
        known = ", ".join(playbooks) or "none"
        raise BadCases(f"{place}: there is no playbook {row.playbook!r}. Known: {known}.")
    return Case(
        id=row.id,
        playbook=row.playbook,
        note=NoteToRead(
            row.text, row.date, playbooks[row.playbook], author=row.author, day_first=day_first
        ),
        group=row.group,
        changes=None if row.changes is None else frozenset(row.changes),
        ask=row.ask,
        parts=row.parts,
    )


def _text_of(path: Path) -> str:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadCases(f"{path} cannot be read: {error.strerror}.") from error
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadCases(
            f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8."
        ) from error


def _cause(error: ValidationError) -> str:
    first: Mapping[str, Any] = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}." if field else f"{first['msg']}."
