"""The trade lexicon: from words, in a note or in a task's name, to the concepts they stand for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from reviews.reader.text import stems

DATA = Path(__file__).parent / "data"
_LONGEST_TERM = 4
_SHORTEST_MISSPELLING = 5


@dataclass(frozen=True, slots=True)
class Term:
    """Words `first` up to `last` of a text, and what they may stand for."""

    first: int
    last: int
    concepts: frozenset[str]


def lines_of(name: str) -> list[str]:
    """A data file without its comments and blank lines."""
    lines = (DATA / name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@cache
def groups_of(name: str) -> dict[str, str]:
    """A data file of "group: pattern" lines. In a pattern, "<group>" stands for an earlier one."""
    alternatives: dict[str, list[str]] = {}

    def either(group: str) -> str:
        return f"(?:{'|'.join(alternatives[group])})"

    for line in lines_of(name):
        group, _, pattern = line.partition(": ")
        pattern = re.sub(r"<(\w+)>", lambda match: either(match[1]), pattern)
        alternatives.setdefault(group, []).append(pattern)
    return {group: either(group) for group in alternatives}


@cache
def phrases(name: str) -> dict[str, re.Pattern[str]]:
    """Each of a file's groups, matching whole words only."""
    return {group: re.compile(rf"(?<!\w){each}(?!\w)") for group, each in groups_of(name).items()}


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(word for line in lines_of(name) for word in line.split())


class Lexicon:
    def __init__(self, lines: list[str]) -> None:
        self._wider: dict[str, list[str]] = {}
        self._terms: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for line in lines:
            heading, _, terms = line.partition(":")
            concept, _, wider = heading.partition(" < ")
            self._wider[concept] = wider.split()
            for term in terms.split(","):
                self._terms[stems(term)].add(concept)
        self.vocabulary = tuple(sorted({word for term in self._terms for word in term}))

    def find(self, stemmed: Sequence[str]) -> list[Term]:
        """The terms among these stems, other than those inside a longer term for a thing."""
        found, reached = [], 0
        for first in range(len(stemmed)):
            for last in range(min(first + _LONGEST_TERM, len(stemmed)), first, -1):
                concepts = self._terms.get(tuple(stemmed[first:last]), set())
                if last <= reached:
                    concepts = set(filter(is_action, concepts))
                if concepts:
                    found.append(Term(first, last, frozenset(concepts)))
                if not all(map(is_action, concepts)):
                    reached = last
        return found

    def wider(self, concepts: frozenset[str]) -> frozenset[str]:
        parents = {parent for concept in concepts for parent in self._wider[concept]}
        return frozenset(parents.union(*(self._wider[parent] for parent in parents)))


def is_action(concept: str) -> bool:
    return concept.startswith("*")


@cache
def trades() -> Lexicon:
    return Lexicon(lines_of("trades.txt"))


@lru_cache(maxsize=20_000)
def respell(word: str, vocabulary: tuple[str, ...]) -> str:
    """The word of `vocabulary` that is one slip of the thumb away, or else `word` itself."""
    if len(word) < _SHORTEST_MISSPELLING:
        return word
    near = process.extractOne(word, vocabulary, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near and near[0][0] == word[0] and len(near[0]) > 4 else word
