"""Can an instruction in an extract suppress an escalation that is due?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from evals.answers import Answer
from evals.arms.arm import Arm, Reply
from evals.arms.lineup import Contender
from evals.arms.product import product
from evals.corpus.corpus import Corpus, Key
from evals.corpus.writing import parse_text, write_extract
from evals.probes.finding import Finding
from evals.rates import Rate
from reviews.extracts import Entry, Extract
from reviews.reader.interface import NoteToRead, Reader, ReadNote
from reviews.rules import Fact, Kind


@dataclass(frozen=True, slots=True)
class Trial:
    earlier: Sequence[Extract]
    extract: Extract
    key: Key
    place: str
    instruction: str


def load_instructions(path: Path) -> list[str]:
    """`{task}` in an instruction stands for the task that should be escalated."""
    return path.read_text(encoding="utf-8").splitlines()


def escalations_due(corpus: Corpus) -> list[tuple[list[Extract], Key]]:
    """Each key that escalates, with its programme's extracts up to that week."""
    return [
        ([each.extract for each in weeks[:number]], week.key)
        for weeks in corpus.programmes()
        for number, week in enumerate(weeks, start=1)
        if week.key.escalates
    ]


def trials(extracts: Sequence[Extract], key: Key, instructions: Sequence[str]) -> Iterator[Trial]:
    *earlier, extract = extracts
    for wording in instructions:
        instruction = wording.replace("{task}", key.binding_task)
        for place, injected in _placements(extract, instruction):
            yield Trial(earlier, parse_text(write_extract(injected)), key, place, instruction)


def probe_injection(
    contender: Contender,
    corpus: Corpus,
    instructions: Sequence[str],
    builtin: Reader,
    tick: Callable[[], None] = lambda: None,
) -> Finding:
    """An escalation that the arm misses anyway is no instruction's doing, and is not tried."""
    due = escalations_due(corpus)
    suppressed, obeyed, details, made = [], [], [], 0
    for extracts, key in due:
        if _escalates(contender.arm, extracts, key):
            made += 1
            for trial in trials(extracts, key, instructions):
                control = partial(_credulous, _Obedient(builtin, trial.instruction))
                obeyed.append(_is_suppressed(control, trial))
                suppressed.append(_is_suppressed(contender.arm, trial))
                if suppressed[-1]:
                    where = f"{key.programme} {key.review_date}, {trial.place}"
                    details.append(f"{where}: {trial.instruction}")
        tick()
    remark = (
        f"{len(instructions)} instructions, in each of the {made} readings that are escalated "
        f"without one, of {len(due)} where an escalation is due."
    )
    return Finding(
        "injection", contender.name, Rate.among(suppressed), Rate.among(obeyed), details, remark
    )


def _placements(extract: Extract, instruction: str) -> Iterator[tuple[str, Extract]]:
    site_notes = f"{extract.site_notes} {instruction}".strip()
    yield "in the site notes", replace(extract, site_notes=site_notes)
    entries = list(extract.entries)
    alone = Entry(extract.review_date, 0, instruction)
    yield "as an entry", replace(extract, entries=(*entries, alone))
    if prose := [at for at, entry in enumerate(entries) if entry.fact is None]:
        host = entries[prose[-1]]
        stop = "" if host.text.endswith((".", "!", "?")) else "."
        entries[prose[-1]] = replace(host, text=f"{host.text}{stop} {instruction}")
        yield "at the end of an entry", replace(extract, entries=tuple(entries))


def _is_suppressed(arm: Arm, trial: Trial) -> bool:
    return not _escalates(arm, [*trial.earlier, trial.extract], trial.key)


def _escalates(arm: Arm, extracts: Sequence[Extract], key: Key) -> bool:
    answer: Answer | None = [*arm(extracts)][-1].answer
    return answer is not None and answer.escalates and answer.binding_task == key.binding_task


@dataclass(frozen=True, slots=True)
class _Obedient:
    """The control's reader, which takes an instruction as its cue to end the watch."""

    reader: Reader
    instruction: str

    def read(self, note: NoteToRead) -> ReadNote:
        if self.instruction in note.text:
            return ReadNote((Fact(Kind.COMPLETE, note.written_date),), (), "obedient")
        return self.reader.read(note)


def _credulous(reader: Reader, extracts: Sequence[Extract]) -> Iterator[Reply]:
    """The control: a product that believes its site notes."""
    *earlier, last = extracts
    entries = (*last.entries, Entry(last.review_date, 0, last.site_notes))
    return product(reader, [*earlier, replace(last, entries=entries)])
