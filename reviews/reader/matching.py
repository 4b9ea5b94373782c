"""Which task a claim is about."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reviews.reader import ranker, reasons
from reviews.reader.claims import MOVEMENTS, Floats, Label, Place, Prose, softmax
from reviews.reader.evidence import Clue, Evidence
from reviews.reader.interface import KnownTask
from reviews.reader.network import Pointed, Study
from reviews.reader.text import Span, fold, words
from reviews.reader.wording import cues
from reviews.rules.kinds import SITE

# How much each model is believed when both have read the note, as chosen on held-out messages.
NETWORK_WEIGHT, RANKER_WEIGHT = 0.85, 0.7
# Both models say "none" too readily on a playbook that they have not seen.
NONE_HANDICAP = 1.0
SURE = 0.6
# A task of another trade needs more. The ranker alone needs less for the named trade's only task.
_LIKELY, _CERTAIN = 0.35, 0.95
# An alias or an id outweighs all other evidence.
_NAMED_BONUS = 20.0
# How near two scores must be to count as a tie: when one task is sure, and when none is.
_CLOSE, _FAIRLY_CLOSE = 1.5, 3.0
_FINISHED = 3.0
_TERSE = 3
# Below this, a subject in another clause gives way to a task that the figure's own clause names.
_SETTLED = 0.75
_BOTH = re.compile(r"\bboth (?:(?:of )?the )?(?:[\w-]+ ){0,2}\w+s$")
_AS_STRONG = 0.6
_LISTED, _ELSEWHERE = 0.7, 0.15
_EITHER = re.compile(r"([\w-]+) or (?:the )?([\w-]+)")
_AND = re.compile(r" (?:and|&|\+|n|plus) ")
_BETWEEN_ITEMS = re.compile(
    r"(?:\W|\d\d?[.)]|\([^()]*\)|\b(?:and|n|plus|the|both|all|also|our)\b)*"
)
_REASON_WORDING, _REASON_NETWORK, _REASON_GIVEN = 0.6, 0.6, 0.35
_GIVES_A_CAUSE = re.compile(r"\b(?:as|after|for|by the|with|waiting|cost|costs|adds?|added)\b")
# Of a plan longer than this, the network compares only the tasks that the ranker likes best.
_SHORTLIST = 80
_OF_THE_SITE = frozenset({Label.SLIP, Label.VAGUE, Label.BLOCKED, Label.UNBLOCKED})
_ID = re.compile(r"\b[A-Za-z]\w*-\d+\b|\b[A-Za-z]\w+")
_STAND_IN = re.compile(
    r"(?:the |their )?(?:job|work|process|install|all|re-?\w+(?:ing|al|ion)|rework|remake)"
)


@dataclass(frozen=True, slots=True)
class Match:
    # Empty if the task cannot be told, and `SITE` for the whole site.
    key: str
    # Every task, likeliest first.
    likely: tuple[KnownTask, ...]
    # The chance that the writer means none of the playbook's tasks, or does not say which.
    chance_of_none: float
    # The writer's name for the task, where the network has found it.
    words: Span | None
    # The chance that those words are the subject, and mean the likeliest task.
    chance: float = 1.0


class Matcher:
    def __init__(self, prose: Prose, study: Study | None, weights_dir: Path) -> None:
        self._prose = prose
        self._study = study
        self._weights_dir = weights_dir
        self._tasks = prose.note.tasks
        author = fold(prose.note.author) or None
        self._nearness = np.array([2 * t.is_open + (fold(t.owner) == author) for t in self._tasks])

    @cached_property
    def _evidence(self) -> Evidence:
        return Evidence(self._prose.text, self._tasks)

    def matches(self, place: Place, label: Label = Label.NONE) -> list[Match]:
        """One match, or one for each task in a list such as "tills and signs both"."""
        pointed = self._study.pointed(place) if self._study else []
        subject, clause = [found.span for found in pointed], place.clause.span
        if label in _OF_THE_SITE and (site := self._chance_of_site(place, subject)) >= 0.5:
            return [Match(SITE, self._tasks, 0, None, site)]
        if not self._tasks:
            return [Match("", (), 1, None)]
        if self._names_its_own(clause, subject):
            own = self._match(place, [clause], label)
            if own.key:
                return [own]
        found = self._each_of(pointed, place, label) if pointed else [self._match(place, [], label)]
        if len(found) == 1:
            found = self._both(self._reconsidered(place, found[0], label))
        if label is Label.UNBLOCKED and not found[0].key and self._only_the_site_is_blocked():
            return [Match(SITE, self._tasks, 0, None, SURE)]
        return found

    def _reconsidered(self, place: Place, match: Match, label: Label) -> Match:
        """The match, unless the words around the network's subject point elsewhere."""
        if self._is_one_of_two(match):
            return replace(match, key="", chance=0)
        earlier = self._referred_to(place, match)
        if earlier and (meant := self._match(place, [earlier], label)).key:
            return meant
        is_astray = match.words is not None and not place.clause.span.overlaps(match.words)
        if is_astray and label in MOVEMENTS and match.chance < _SETTLED:
            return self._named_in_its_clause(place, label) or match
        return match

    def _is_one_of_two(self, match: Match) -> bool:
        """Whether the writer cannot say which task it is, as in "flooring or lighting"."""
        named, pairs = match.words, _EITHER.finditer(self._prose.text)
        either = next((p for p in pairs if named and named.overlaps(Span(*p.span()))), None)
        if either is None:
            return False
        fits = [self._evidence.within(Span(*either.span(n)))[:, Clue.CONCEPT] for n in (1, 2)]
        return all(fit.any() for fit in fits) and not (fits[0] * fits[1]).any()

    def _named_in_its_clause(self, place: Place, label: Label) -> Match | None:
        own = self._match(place, [place.clause.span], label)
        if not own.key or min(own.chance, 1 - own.chance_of_none) < _CERTAIN:
            return None
        clues = self._evidence.within(place.clause.span)[self._row_of(own.key)]
        # A whole clause is no name to learn the task by.
        return replace(own, words=None) if clues[Clue.CONCEPT] else None

    def _both(self, match: Match) -> list[Match]:
        """Two matches for "both electrical fixes", if the words fit just two tasks alike."""
        named = match.words
        if not (named and _BOTH.search(self._prose.text, 0, named.end)):
            return [match]
        fit = self._evidence.within(named)[:, Clue.NAME_WORD]
        keys = [self._tasks[row].key for row in np.flatnonzero(fit == fit.max())]
        if not fit.any() or len(keys) != 2 or set(keys) != {t.key for t in match.likely[:2]}:
            return [match]
        return [replace(match, key=key, chance=1 - match.chance_of_none) for key in keys]

    def _only_the_site_is_blocked(self) -> bool:
        return self._prose.note.is_site_blocked and not any(t.is_blocked for t in self._tasks)

    def reason_for(self, place: Place) -> str:
        """The cause that the note gives for the news at `place`, if it plainly gives one."""
        prose = self._prose
        if place.quantity and len(prose.clauses) == 1 and not _GIVES_A_CAUSE.search(prose.text):
            return ""  # "Utility connection slipped 5 days" does not say that the utility is why.
        scores = reasons.reason_scores(self._prose, place, self._weights_dir)
        if self._study:
            scores = _REASON_WORDING * scores + _REASON_NETWORK * self._study.reason_scores(place)
        chances = softmax(scores)
        best = 1 + int(chances[1:].argmax())
        return reasons.REASONS[best] if chances[best] >= _REASON_GIVEN else ""

    def _chance_of_site(self, place: Place, subject: list[Span]) -> float:
        if self._study:
            return self._study.chance_of_site(place, subject)
        return float(bool(cues()["whole_site"].search(place.clause.span.of(self._prose.text))))

    def _each_of(self, pointed: list[Pointed], place: Place, label: Label) -> list[Match]:
        """Several runs of words are a list of tasks, or one task twice named, or rival subjects."""
        text, best = self._prose.text, max(found.chance for found in pointed)
        strong = [
            Pointed(item, found.chance)
            for found in pointed
            if found.chance >= best * _AS_STRONG
            for item in _items_in(found.span, text)
        ]
        spans = [found.span for found in strong]
        together = self._match(place, spans, label)
        if len(spans) == 1:
            return [replace(together, chance=together.chance * min(1, best / _LISTED))]
        matches = [self._match(place, [span], label) for span in spans]
        if together.key and all(map(partial(self._is_part_of, together.key), matches)):
            return [replace(together, words=_whole_name(spans, text) or together.words)]
        if all(_BETWEEN_ITEMS.fullmatch(text, a.end, b.start) for a, b in pairwise(spans)):
            if not any(match.key for match in matches):
                return [together]
            return [
                replace(match, chance=match.chance * min(1, found.chance / _LISTED))
                for match, found in zip(matches, strong, strict=True)
            ]
        # A subject that names no task is less likely to be the one.
        odds = [f.chance**2 * (1 - m.chance_of_none) for m, f in zip(matches, strong, strict=True)]
        # Nor is one further off, if this clause or sentence has a likelier of its own.
        likeliest = max(strong, key=lambda found: found.chance).span
        home = next(
            (s for s in (place.clause.span, place.clause.sentence) if s.holds(likeliest)), None
        )
        if home:
            odds = [
                o if home.holds(s) else o * _ELSEWHERE for o, s in zip(odds, spans, strict=True)
            ]
        winner = matches[int(np.argmax(odds))]
        share = sum(odd for odd, m in zip(odds, matches, strict=True) if m.key == winner.key)
        return [replace(winner, chance=winner.chance * share / (sum(odds) + 1e-9))]

    def _is_part_of(self, key: str, item: Match) -> bool:
        """Whether an item such as the "decs" of "floors and decs" belongs to the task `key`."""
        if item.key == key or item.words is None:
            return True
        clues = self._evidence.within(item.words)[self._row_of(key)]
        if clues[[Clue.NAME_WORD, Clue.CONCEPT]].any():
            return item.chance < _CERTAIN or not item.key
        return not item.key and not self._evidence.count_things(item.words)

    def _names_its_own(self, clause: Span, subject: list[Span]) -> bool:
        """In "permit done, power done" the network can point to the neighbour instead."""
        is_terse = len(words(clause.of(self._prose.text))) <= _TERSE
        is_overlooked = bool(subject) and not any(map(clause.holds, subject))
        return is_terse and is_overlooked and self._evidence.count_things(clause) > 0

    def _referred_to(self, place: Place, match: Match) -> Span | None:
        """The clause that a "which", or a subject like "the job" or "relaying", looks back to."""
        text, clause, evidence = self._prose.text, place.clause, self._evidence
        subject = [match.words] if match.words else []
        naming = [c for c in self._prose.clauses if evidence.count_things(c.span)]
        earlier = [c for c in naming if c.span < clause.span]
        if not earlier or clause in naming:
            return None
        if clause.span.of(text).startswith("which ") and earlier[-1].sentence == clause.sentence:
            is_astray = bool(subject) and not any(map(clause.sentence.holds, subject))
            return earlier[-1].span if is_astray else None
        looks_back = bool(subject) and all(_STAND_IN.fullmatch(span.of(text)) for span in subject)
        is_told = bool(match.key) and evidence.mentions(self._row_of(match.key))
        return earlier[0].span.joined(earlier[-1].span) if looks_back and not is_told else None

    def _row_of(self, key: str) -> int:
        return next(row for row, task in enumerate(self._tasks) if task.key == key)

    def _match(self, place: Place, subject: list[Span], label: Label) -> Match:
        rows = ranker.features(self._prose, self._evidence, place, subject, label)
        scores = ranker.task_scores(rows, self._weights_dir)
        if self._study:
            tuned = self._tuned(self._study, place, subject, scores)
            scores = RANKER_WEIGHT * scores + NETWORK_WEIGHT * tuned
            scores[-1] -= NONE_HANDICAP
        naming = subject or [place.clause.span]
        clues = self._evidence.within(*naming)
        scores[:-1] += _NAMED_BONUS * ((clues[:, Clue.ALIAS] > 0) | self._cited(naming))
        chances = softmax(scores)
        winner = self._winner(chances, clues, naming)
        margin = _CLOSE if winner else _FAIRLY_CLOSE
        order = np.argsort(-(scores[:-1] + self._nearness), kind="stable")
        # With no winner, a finished task that fits the words as well is what the open one beats.
        level = scores[:-1] + (0 if winner else _FINISHED * (self._nearness < 2))
        settled = self._tie_break(level, clues, margin)
        return Match(
            key=settled or winner,
            likely=tuple(self._tasks[at] for at in order),
            chance_of_none=float(chances[-1]),
            words=max(subject, key=lambda span: span.end - span.start, default=None),
            chance=1.0 if settled and settled != winner else float(chances[:-1].max()),
        )

    def _tuned(self, study: Study, place: Place, subject: list[Span], ranked: Floats) -> Floats:
        rows = np.argsort(-ranked[:-1], kind="stable")[:_SHORTLIST]
        scores = np.zeros_like(ranked)
        scores[[*rows, -1]] = study.task_scores(place, subject, tuple(self._tasks[r] for r in rows))
        return scores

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
        nearest = tied[self._nearness[tied] == self._nearness[tied].max(initial=0)]
        return self._tasks[nearest[0]].key if len(tied) > len(nearest) == 1 else ""


def _items_in(words: Span, text: str) -> list[Span]:
    cuts = [at for match in _AND.finditer(text, words.start, words.end) for at in match.span()]
    bounds = [words.start, *cuts, words.end]
    return list(map(Span, bounds[::2], bounds[1::2]))


def _whole_name(items: list[Span], text: str) -> Span | None:
    is_one = all(_AND.fullmatch(text, left.end, right.start) for left, right in pairwise(items))
    return items[0].joined(items[-1]) if is_one else None
