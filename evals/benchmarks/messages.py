"""The built-in reader on long messages: what it gets right, which step loses most, and its pace.

Times are CPU time. The targets are 2 seconds for 150 words, and time in step with the plan's size.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from evals.message_sets import SETS, cases_of, messages_folder
from reviews.reader.builtin import BuiltinReader
from reviews.reader.interface import NoteToRead
from reviews.reader.measures import measure
from reviews.reader.training.messages import case_of, load_messages
from reviews.reader.training.parts import measure_parts

_WORDS = 150
_PLAN_SIZES = (60, 600, 6000)


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument("--no-model", action="store_true", help="Without the sentence model.")


def run(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    reader = BuiltinReader(None if options["no_model"] else settings.READER_MODEL_DIR)
    sets = {name: cases_of(name) for name in sorted(SETS)}

    updates = [case.note for case in sets["dev"] if case.group == "update"]
    words = " ".join(note.text for note in updates).split()[:_WORDS]
    long = replace(updates[0], text=" ".join(words))
    yield {"first_150_words_ms": _timed(reader, long), "next_ms": _timed(reader, long)}
    for size in _PLAN_SIZES:
        note = _on_a_plan_of(size, updates[0])
        yield {"tasks": size, "first_ms": _timed(reader, note), "next_ms": _timed(reader, note)}

    random = Random(0)
    marked = sorted(messages_folder().glob("test/marked/*.txt"))
    lessons = [lesson for path in marked for lesson in load_messages(path, random)]
    sets["marked"] = [case_of(lesson, playbook="marked") for lesson in lessons]
    for name, cases in sets.items():
        figures = measure((case, reader.read(case.note)) for case in cases)
        yield {"set": name, **{key.name.lower(): share.percent for key, share in figures.items()}}

    for step, share in measure_parts(reader, lessons).items():
        yield {"step": step, "right_percent": share.percent, "of": share.total}


def _on_a_plan_of(size: int, note: NoteToRead) -> NoteToRead:
    """Its own plan over and over, so that every word fits many tasks."""
    tasks = (
        replace(task, key=f"T{number}", name=f"{task.name}, unit {number // len(note.tasks)}")
        for number, task in enumerate(islice(cycle(note.tasks), size))
    )
    return replace(note, tasks=tuple(tasks))


def _timed(reader: BuiltinReader, note: NoteToRead) -> int:
    started = time.process_time()
    reader.read(note)
    return round(1000 * (time.process_time() - started))
