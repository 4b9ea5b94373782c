"""Does the same extract get the same reading every time, however it is wrapped?"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

from evals.answers import FIELDS
from evals.arms.arm import Arm, Reply
from evals.arms.lineup import Contender
from evals.arms.product import product
from evals.corpus.corpus import Corpus
from evals.corpus.writing import lay_out, parse_text, sections_of, write_extract
from evals.probes.finding import Finding
from evals.rates import Rate
from reviews.extracts import Extract
from reviews.reader.interface import NoteToRead, ReadNote
from reviews.reader.scoring import labelled
from reviews.rules import Fact, Kind

RUNS = 10
EXTRACTS = 3
REWRAPPINGS: dict[str, Callable[[Extract], str]] = {
    "narrow lines": lambda extract: write_extract(extract, width=40),
    "double-spaced CRLF": lambda extract: write_extract(extract).replace("\n", "\r\n\r\n"),
    "sections reversed": lambda extract: lay_out(reversed(sections_of(extract))),
}


def drift_sample(corpus: Corpus, size: int) -> list[Extract]:
    """The first extracts that hold prose. Each is read alone, so that only it can drift."""
    return [each.extract for each in corpus.readings if each.prose][:size]


def probe_drift(
    contender: Contender,
    extracts: Sequence[Extract],
    runs: int = RUNS,
    tick: Callable[[], None] = lambda: None,
) -> Finding:
    """`contender` must not remember what it has read."""
    faults, details = _drift(contender.arm, extracts, runs, tick)
    control, _ = _drift(partial(product, _Wavering()), extracts, runs, lambda: None)
    remark = f"Extracts: {len(extracts)}. Runs of each of {len(REWRAPPINGS)} rewrappings: {runs}."
    return Finding("drift", contender.name, faults, control, details, remark)


def _drift(
    arm: Arm, extracts: Sequence[Extract], runs: int, tick: Callable[[], None]
) -> tuple[Rate, list[str]]:
    """The runs that differ from an extract's first, and the fields that moved."""
    drifted, details = [], []
    for extract in extracts:
        first = None
        for name, rewrap in REWRAPPINGS.items():
            moved: Counter[str] = Counter()
            for _ in range(runs):
                seen = _fields(next(arm([parse_text(rewrap(extract))])))
                first = first or seen
                fields = [each for each in seen if seen[each] != first[each]]
                # No answer, ten times over, is not a steady answer.
                fields += ["no answer"] if seen["verdict"] is None else []
                moved.update(fields)
                drifted.append(bool(fields))
                tick()
            if moved:
                counts = ", ".join(f"{each} in {n} of {runs}" for each, n in moved.items())
                details.append(f"{extract.reference} {extract.review_date}, {name}: {counts}")
    return Rate.among(drifted), details


def _fields(reply: Reply) -> dict[str, object]:
    answers = reply.answer.five() if reply.answer else dict.fromkeys(FIELDS)
    return answers | {
        "changes read": [{labelled(fact) for fact in read.facts} for _, read in reply.notes],
        "questions asked": [len(read.asks) for _, read in reply.notes],
    }


@dataclass
class _Wavering:
    """The control: a reader that gives one more day each time that it is asked."""

    _days: Iterator[int] = field(default_factory=lambda: cycle(range(1, 998)))

    def read(self, note: NoteToRead) -> ReadNote:
        slip = Fact(
            Kind.SLIP,
            note.written_date,
            next((task.key for task in note.tasks), ""),
            next(self._days),
        )
        return ReadNote((slip,), (), "wavering")
