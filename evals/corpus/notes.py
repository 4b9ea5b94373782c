"""The held-out notes that a corpus takes its prose from."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from evals.corpus.corpus import Label
from reviews.reader.cases import Case, load_cases, load_playbooks
from reviews.reader.interface import KnownTask
from reviews.rules import Kind


@dataclass(frozen=True, eq=False)
class HeldOut:
    playbook: str
    tasks: tuple[KnownTask, ...]
    written_date: date
    label: Label
    kinds: frozenset[Kind]
    task_keys: frozenset[str]
    # A date in a note is read against the day of writing, so such a note cannot be re-dated.
    keeps_its_date: bool


def held_out_notes(folder: Path) -> list[HeldOut]:
    playbooks = load_playbooks(folder / "playbooks.json")
    paths = sorted(folder.glob("*.jsonl"))
    return [_held_out(case) for path in paths for case in load_cases(path, playbooks)]


def _held_out(case: Case) -> HeldOut:
    """The note as an extract would hold it: on one line, and with task ids in capitals."""
    changes = [
        change.model_copy(update={"task": change.task and change.task.upper()})
        for change in sorted(case.changes or (), key=repr)
    ]
    text = " ".join(case.note.text.split()).lstrip(" :-–—")
    return HeldOut(
        playbook=case.playbook,
        tasks=case.note.tasks,
        written_date=case.note.written_date,
        label=Label(text=text, changes=tuple(changes), ask=case.ask),
        kinds=frozenset(change.kind for change in changes),
        task_keys=frozenset(change.task for change in changes if change.task),
        keeps_its_date=any(change.date for change in changes),
    )
