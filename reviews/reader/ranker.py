"""Scores for a playbook's tasks, from a note's evidence and the programme's state.

It sees only kinds of clue and never the words themselves, so it serves any playbook.
"""

from functools import cache
from pathlib import Path

import numpy as np

from reviews.reader.claims import Floats, Label, Place, Prose
from reviews.reader.evidence import Clue, Evidence
from reviews.reader.interface import KnownTask
from reviews.reader.text import Span

WEIGHTS_FILE = "ranker.npz"
# Aliases are the company's own word, and are obeyed instead of being weighed.
_WEIGHED = [clue for clue in Clue if clue is not Clue.ALIAS]
# The sorts of news that fall on tasks in different states.
_NEWS = (
    {Label.DONE, Label.DONE_ON},
    {Label.STARTED, Label.STARTED_ON},
    {Label.WILL_START},
    {Label.REMAINING, Label.PERCENT},
    {Label.BLOCKED},
    {Label.UNBLOCKED},
    {Label.FORECAST},
)
_NOWHERE = Span(0, 0)


def features(
    prose: Prose, evidence: Evidence, place: Place, subject: list[Span], label: Label = Label.NONE
) -> Floats:
    """A row for each task: its clues in each part of the note, its lead in them, and its state."""
    clause = place.clause.span
    naming = [c.span for c in prose.clauses if evidence.count_things(c.span)]
    scopes = [
        subject,
        [Span(clause.start, place.span.end)],
        [clause],
        [c.span for c in prose.clauses if any(map(c.span.overlaps, subject))],
        [place.clause.sentence],
        [max((span for span in naming if span < clause), default=_NOWHERE)],
        [min((span for span in naming if span > clause), default=_NOWHERE)],
        [Span(0, len(prose.text))],
    ]
    clues = np.log1p(np.hstack([evidence.within(*spans)[:, _WEIGHED] for spans in scopes]))
    best, second = np.sort(np.vstack([clues, clues[:1] * 0]), axis=0)[[-1, -2]]
    lead = clues - np.where(clues == best, second, best)
    things = [min(evidence.count_things(*spans), 3) / 3 for spans in scopes]
    news = [label in labels for labels in _NEWS]
    setting = np.tile([bool(subject), *things, *news], (len(clues), 1))
    return np.hstack([clues, lead, setting, _standing(prose.note.tasks)]).astype(np.float32)


def _standing(tasks: tuple[KnownTask, ...]) -> Floats:
    """Where each task stands, and how far down the plan it is from the work in hand."""
    done, going, blocked = np.array(
        [(not t.is_open, t.is_under_way, t.is_blocked) for t in tasks]
    ).T
    waiting, order = ~done & ~going, np.arange(len(tasks))
    columns = [
        done,
        going,
        blocked,
        waiting,
        waiting * np.log1p(waiting.cumsum()) / 3,
        waiting * np.log1p(np.maximum(order - order[~waiting].max(initial=0), 0)) / 3,
        np.convolve(~waiting, np.ones(5) / 5)[2:-2],
        np.full(len(tasks), blocked.any()),
    ]
    # A programme in which nothing has begun says nothing of which task is near.
    return (np.column_stack(columns) * (blocked | ~waiting).any()).astype(np.float32)


def task_scores(rows: Floats, weights_dir: Path) -> Floats:
    """A score for each task, and a last one for none of them."""
    weights = _weights(weights_dir)
    hidden = np.maximum(rows @ weights["hidden.weight"].T + weights["hidden.bias"], 0)
    return np.append(hidden @ weights["score.weight"][0] + weights["score.bias"], np.float32(0))


@cache
def _weights(weights_dir: Path) -> dict[str, Floats]:
    with np.load(weights_dir / WEIGHTS_FILE) as stored:
        return dict(stored)
