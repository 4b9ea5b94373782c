"""The built-in reader's accuracy, speed and memory, on notes that it was not trained on.

Times are CPU time. The target for memory is 1 GB.
"""

import resource
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser

from reviews.reader.builtin import BuiltinReader
from reviews.reader.cases import BadCases, load_cases, load_playbooks
from reviews.reader.interface import MAX_NOTE_LENGTH, NoteToRead, ReadNote
from reviews.reader.scoring import grade, score

# Each is repeated up to the length limit.
_AWKWARD = (
    "tills slipped 3 days, ",
    "The fire alarm test and the signs slipped 3 days, sorry. ",
    "till ",
    "1d ",
    "1,",
    "a",
    "a. ",
    "done; ",
    "put ",
    "1/1 ",
    "é😀",
    "2 ",
)


def add_arguments(parser: CommandParser) -> None:
    parser.add_argument(
        "--notes",
        type=Path,
        default=settings.FIXTURES_DIR / "notes" / "test",
        help="A folder of labelled cases (*.jsonl) and their playbooks (*.json).",
    )
    parser.add_argument("--no-model", action="store_true", help="Without the sentence model.")


def run(options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    folder = options["notes"]
    try:
        known = settings.FIXTURES_DIR / "notes" / "playbooks.json"
        playbooks = load_playbooks(known, *sorted(folder.glob("*.json")))
        sets = {path.stem: load_cases(path, playbooks) for path in sorted(folder.glob("*.jsonl"))}
    except BadCases as error:
        raise CommandError(str(error)) from error
    if not sets or any(case.changes is None for cases in sets.values() for case in cases):
        raise CommandError(f"{folder} must hold .jsonl files of cases that all carry labels.")

    reader = BuiltinReader(None if options["no_model"] else settings.READER_MODEL_DIR)
    notes = [case.note for cases in sets.values() for case in cases]
    first, seconds = _timed(reader, notes[0])
    yield {"reader": first.reader, "first_note_ms": round(1000 * seconds)}

    for name, cases in sets.items():
        reads, times = zip(*(_timed(reader, case.note) for case in cases), strict=True)
        figures = score(map(grade, cases, reads)).figures()
        yield {"set": name, **figures, "ms_a_note": round(1000 * sum(times) / len(times), 1)}

    largest = max(notes, key=lambda note: len(note.tasks))
    texts = [(piece * MAX_NOTE_LENGTH)[:MAX_NOTE_LENGTH] for piece in _AWKWARD]
    slowest = max(_timed(reader, replace(largest, text=text))[1] for text in texts)
    yield {"slowest_text_ms": round(1000 * slowest), "peak_memory_mb": _peak_megabytes()}


def _timed(reader: BuiltinReader, note: NoteToRead) -> tuple[ReadNote, float]:
    started = time.process_time()
    return reader.read(note), time.process_time() - started


def _peak_megabytes() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return round(peak / (2**20 if sys.platform == "darwin" else 2**10))
