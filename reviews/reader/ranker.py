"""Scores for a playbook's tasks from the evidence in a note, by a small learned network.

It sees only kinds of clue and never the words themselves, so it serves any playbook.
"""

from functools import cache
from pathlib import Path

import numpy as np

from reviews.reader.claims import Floats, Place, Prose
from reviews.reader.evidence import Clue, Evidence
from reviews.reader.text import Span

WEIGHTS_FILE = "ranker.npz"
# Aliases are the company's own word, and are obeyed instead of being weighed.
_WEIGHED = [clue for clue in Clue if clue is not Clue.ALIAS]
_NOWHERE = Span(0, 0)


def features(prose: Prose, evidence: Evidence, place: Place, subject: list[Span]) -> Floats:
    """A row for each task: its clues in each part of the note, and its lead over its rivals."""
    clause = place.clause.span
    naming = [c.span for c in prose.clauses if evidence.count_things(c.span)]
    scopes = [
        subject,
        [Span(clause.start, place.span.end)],
        [clause],
        [max((span for span in naming if span < clause), default=_NOWHERE)],
        [min((span for span in naming if span > clause), default=_NOWHERE)],
        [Span(0, len(prose.text))],
    ]
    clues = np.log1p(np.hstack([evidence.within(*spans)[:, _WEIGHED] for spans in scopes]))
    best, second = np.sort(np.vstack([clues, clues[:1] * 0]), axis=0)[[-1, -2]]
    lead = clues - np.where(clues == best, second, best)
    things = [min(evidence.count_things(*spans), 3) / 3 for spans in scopes]
    setting = np.tile([bool(subject), *things], (len(clues), 1))
    return np.hstack([clues, lead, setting]).astype(np.float32)


def task_scores(rows: Floats, weights_dir: Path) -> Floats:
    """A score for each task, and a last one for none of them."""
    weights = _weights(weights_dir)
    hidden = np.maximum(rows @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    return np.append(hidden @ weights["score.weight"][0] + weights["score.bias"], np.float32(0))


@cache
def _weights(weights_dir: Path) -> dict[str, Floats]:
    with np.load(weights_dir / WEIGHTS_FILE) as stored:
        return dict(stored)
