"""Which task a claim is about."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reviews.reader import ranker
from reviews.reader.claims import Floats, Place, Prose, softmax
from reviews.reader.evidence import Clue, Evidence
from reviews.reader.interface import KnownTask
from reviews.reader.network import Study
from reviews.reader.text import Span, fold, words

# How much each model is believed when both have read the note, as chosen on held-out notes.
NETWORK_WEIGHT, RANKER_WEIGHT = 0.55, 0.7
# Both models say "none" too readily on a playbook that they have not seen.
NONE_HANDICAP = 0.5
SURE = 0.6
# A task of another trade needs more. The ranker alone needs less for the named trade's only task.
_LIKELY, _CERTAIN = 0.35, 0.95
# An alias or an id outweighs all other evidence.
_NAMED_BONUS = 20.0
# How near two scores must be to count as a tie: when one task is sure, and when none is.
_CLOSE, _FAIRLY_CLOSE = 1.5, 3.0
_TERSE = 3
_ID = re.compile(r"\b[A-Za-z]\w*-\d+\b|\b[A-Za-z]\w+")
_STAND_IN = re.compile(
    r"(?:the |their )?(?:job|work|process|install|all|re-?\w+(?:ing|al|ion)|rework|remake)"
)
_AND = re.compile(r" ?(?:,? and|,? plus|&|\+|,| n) (?:the )?")


@dataclass(frozen=True, slots=True)
class Match:
    # Empty if the task cannot be told.
    key: str
    # Every task, likeliest first.
    likely: tuple[KnownTask, ...]
    # The chance that the writer means none of the playbook's tasks, or does not say which.
    chance_of_none: float
    # The writer's name for the task, where the network has found it.
    words: Span | None


class Matcher:
    def __init__(self, prose: Prose, study: Study | None, weights_dir: Path) -> None:
        self._prose = prose
        self._study = study
        self._weights_dir = weights_dir
        self._tasks = prose.note.tasks
        self._evidence = Evidence(prose.text, self._tasks)
        author = fold(prose.note.author) or None
        self._nearness = np.array([2 * t.is_open + (fold(t.owner) == author) for t in self._tasks])

    def matches(self, place: Place) -> list[Match]:
        """One match, or one for each task in a list such as "tills and signs both"."""
        if not self._tasks:
            return [Match("", (), 1, None)]
        subject, clause = self._study.subject(place) if self._study else [], place.clause.span
        if self._names_its_own(clause, subject) and (own := self._match(place, [clause])).key:
            return [own]
        whole = self._match(place, subject)
        if (earlier := self._referred_to(place, subject, is_told=bool(whole.key))) and (
            meant := self._match(place, [earlier])
        ).key:
            return [meant]
        listed = [self._match(place, [item]) for item in self._listed(subject)]
        keys = {match.key for match in listed} - {""}
        return [match for match in listed if match.key] if len(keys) > 1 else [whole]

    def _names_its_own(self, clause: Span, subject: list[Span]) -> bool:
        """In "permit done, power done" the network can point to the neighbour instead."""
        is_terse = len(words(clause.of(self._prose.text))) <= _TERSE
        is_overlooked = bool(subject) and not any(map(clause.holds, subject))
        return is_terse and is_overlooked and self._evidence.count_things(clause) > 0

    def _referred_to(self, place: Place, subject: list[Span], *, is_told: bool) -> Span | None:
        """The clause that a "which", or a subject like "the job" or "relaying", looks back to."""
        text, clause, evidence = self._prose.text, place.clause, self._evidence
        naming = [c for c in self._prose.clauses if evidence.count_things(c.span)]
        earlier = [c for c in naming if c.span < clause.span]
        if not earlier or clause in naming:
            return None
        if clause.span.of(text).startswith("which ") and earlier[-1].sentence == clause.sentence:
            is_astray = bool(subject) and not any(map(clause.sentence.holds, subject))
            return earlier[-1].span if is_astray else None
        looks_back = bool(subject) and all(_STAND_IN.fullmatch(span.of(text)) for span in subject)
        return earlier[0].span.joined(earlier[-1].span) if looks_back and not is_told else None

    def _listed(self, subject: list[Span]) -> list[Span]:
        text = self._prose.text
        is_list = len(subject) > 1 and all(
            _AND.fullmatch(text, left.end, right.start) for left, right in pairwise(subject)
        )
        return subject if is_list else []

    def _match(self, place: Place, subject: list[Span]) -> Match:
        rows = ranker.features(self._prose, self._evidence, place, subject)
        scores = ranker.task_scores(rows, self._weights_dir)
        if self._study:
            tuned = self._study.task_scores(place, subject, self._tasks)
            scores = RANKER_WEIGHT * scores + NETWORK_WEIGHT * tuned
            scores[-1] -= NONE_HANDICAP
        naming = subject or [place.clause.span]
        clues = self._evidence.within(*naming)
        scores[:-1] += _NAMED_BONUS * ((clues[:, Clue.ALIAS] > 0) | self._cited(naming))
        chances = softmax(scores)
        winner = self._winner(chances, clues, naming)
        margin = _CLOSE if winner else _FAIRLY_CLOSE
        order = np.argsort(-(scores[:-1] + self._nearness), kind="stable")
        return Match(
            key=self._tie_break(scores[:-1], clues, margin) or winner,
            likely=tuple(self._tasks[at] for at in order),
            chance_of_none=float(chances[-1]),
            words=max(subject, key=lambda span: span.end - span.start, default=None),
        )

    def _winner(self, chances: Floats, clues: Floats, naming: list[Span]) -> str:
        best = int(chances[:-1].argmax())
        # The words are those of a known trade, and nothing in the note is this task's.
        is_stranger = self._evidence.count_things(*naming) and not self._evidence.mentions(best)
        if is_stranger and chances[best] < _CERTAIN:
            return ""
        is_alone = np.flatnonzero(clues[:, Clue.CONCEPT]).tolist() == [best]
        enough = _LIKELY if is_alone and not self._study else SURE
        return self._tasks[best].key if chances[best] >= enough else ""

    def _cited(self, naming: list[Span]) -> NDArray[np.bool_]:
        """Which tasks are named by their ids, as in "UTIL" or "t06", but not in "the sign guy"."""
        text = self._prose.note.text
        typed = {word for span in naming for word in _ID.findall(span.of(text))}
        ids = {w.upper() for w in typed if not w.isalpha() or (w.isupper() and not text.isupper())}
        return np.array([task.key.upper() in ids for task in self._tasks])

    def _tie_break(self, scores: Floats, clues: Floats, margin: float) -> str:
        """Of the tasks that the words fit about equally, the only open one, or the writer's own."""
        tied = np.flatnonzero((scores >= scores.max() - margin) & clues.any(axis=1))
        nearest = [at for at in tied if self._nearness[at] == self._nearness[tied].max()]
        return self._tasks[nearest[0]].key if len(tied) > len(nearest) == 1 else ""
