"""Notes, messages and playbooks in the formats of fixtures/notes and fixtures/messages."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from programmes.formats.text import FormatError, decode
from reviews.reader.interface import KnownTask, NoteToRead
from reviews.rules.facts import Kind
from reviews.rules.kinds import SITE, Reason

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
    percent: int | None = None
    reason: Reason | None = None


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
    done: frozenset[str] | None = None
    under_way: frozenset[str] | None = None
    blocked: frozenset[str] | None = None
    date_order: Literal["day-first", "month-first"] | None = None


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
    # Whether it says what the programme knows. A short note does not, nor the day of a `done`.
    has_state: bool = False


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
    lines = _text_of(path).split("\n")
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
    tasks = playbooks[row.playbook]
    named = {*(row.done or ()), *(row.under_way or ()), *((row.blocked or frozenset()) - {SITE})}
    if unknown := sorted(named - {task.key for task in tasks}):
        raise BadCases(f"{place}: playbook {row.playbook!r} has no task {unknown[0]!r}.")
    return Case(
        id=row.id,
        playbook=row.playbook,
        note=NoteToRead(
            row.text,
            row.date,
            tuple(_as_it_stands(task, row) for task in tasks) if named else tasks,
            author=row.author,
            day_first=row.date_order == "day-first" if row.date_order else day_first,
            is_site_blocked=SITE in (row.blocked or ()),
        ),
        group=row.group,
        changes=None if row.changes is None else frozenset(row.changes),
        ask=row.ask,
        parts=row.parts,
        has_state=(row.done, row.under_way, row.blocked) != (None, None, None),
    )


def _as_it_stands(task: KnownTask, row: _CaseRow) -> KnownTask:
    is_open = task.key not in (row.done or ())
    return replace(
        task,
        is_open=is_open,
        is_under_way=is_open and task.key in (row.under_way or ()),
        is_blocked=is_open and task.key in (row.blocked or ()),
    )


def _text_of(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise BadCases(f"{path} cannot be read: {error.strerror}.") from error
    except FormatError as error:
        raise BadCases(f"{path}: {error}") from error


def _cause(error: ValidationError) -> str:
    first: Mapping[str, Any] = error.errors()[0]
    field = ".".join(map(str, first["loc"]))
    return f"{field}: {first['msg']}." if field else f"{first['msg']}."
