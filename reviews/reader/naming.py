"""Which task someone means by a few words, with no model."""

import numpy as np

from reviews.reader.evidence import Clue, Evidence
from reviews.reader.interface import KnownTask
from reviews.reader.text import Span, stems

_WEIGHTS = {
    Clue.ALIAS: 4,
    Clue.NAME_WORD: 2,
    Clue.NAME_PAIR: 2,
    Clue.CONCEPT: 2,
    Clue.KEY: 1,
    Clue.NAME_SHARE: 1,
    Clue.CONCEPT_SHARE: 1,
    Clue.ACTION: 1,
    Clue.WIDER_CONCEPT: 0.5,
    Clue.NARROWER_CONCEPT: 0.5,
}
# A task that scores this share of the best may as well be the one that is meant.
_AS_LIKELY = 0.75


def tasks_called(words: str, tasks: tuple[KnownTask, ...]) -> list[KnownTask]:
    """Those whose id, whole name or alias it is."""
    said = stems(words)
    called = (t for t in tasks if said and said in map(stems, (t.key, t.name, *t.aliases)))
    return list(called)


def tasks_like(words: str, tasks: tuple[KnownTask, ...]) -> list[KnownTask]:
    """The likeliest first. More than one is a doubt, and an open task is meant before any other."""
    evidence = Evidence(words, tasks)
    scores = evidence.within(Span(0, len(words))) @ np.array([_WEIGHTS.get(c, 0) for c in Clue])
    rows = [row for row in np.argsort(-scores, kind="stable") if scores[row] > 0]
    rows = [row for row in rows[:50] if evidence.mentions(row)]
    likely = [tasks[row] for row in rows if scores[row] >= _AS_LIKELY * scores[rows[0]]]
    return [task for task in likely if task.is_open] or likely
