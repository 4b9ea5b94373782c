"""Where a note's words point to a playbook's tasks, and how strongly."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

import numpy as np

from reviews.reader.claims import Floats
from reviews.reader.interface import KnownTask
from reviews.reader.lexicon import is_action, respell, trades, word_list
from reviews.reader.text import Span, fold, stem, stems, words

_LONGEST_HIT = 40
# How many characters a longer name may run on either side of an alias.
_NAME_REACH = 80
# What may stand between two words of one name, as in "inspection of the first fix".
_WITHIN_A_NAME = re.compile(r"(?:'s)?[ /-]+(?:(?:of|for|on|to) )?(?:the )?")


class Clue(IntEnum):
    """The ways in which words can point to a task. Each is a column of `Evidence.within`."""

    NAME_WORD = 0
    NAME_SHARE = 1
    NAME_PAIR = 2
    CONCEPT = 3
    CONCEPT_SHARE = 4
    WIDER_CONCEPT = 5
    NARROWER_CONCEPT = 6
    SISTER_CONCEPT = 7
    ACTION = 8
    KEY = 9
    OWNER = 10
    ALIAS = 11


_DIRECT = frozenset(Clue) - {Clue.NAME_SHARE, Clue.SISTER_CONCEPT, Clue.ACTION}


@dataclass(frozen=True, slots=True)
class Hit:
    span: Span
    task: int
    clue: Clue
    # The word or concept that matched. It counts once, however often it is repeated.
    what: object
    weight: float


class Postings:
    """Which tasks have each word or concept. One that many tasks share says little."""

    def __init__(self, per_task: list[set]) -> None:
        self._tasks: dict[object, list[int]] = {}
        for task, items in enumerate(per_task):
            for item in items:
                self._tasks.setdefault(item, []).append(task)
        self._sizes = Counter(task for tasks in self._tasks.values() for task in tasks)

    def hits(self, item: object, span: Span, clue: Clue) -> list[Hit]:
        tasks = self._tasks.get(item, [])
        return [Hit(span, task, clue, item, len(tasks) ** -0.5) for task in tasks]

    def shares(self, item: object, span: Span, clue: Clue) -> list[Hit]:
        """Hits weighed by how much of the task's name the item is."""
        return [Hit(span, t, clue, item, 1 / self._sizes[t]) for t in self._tasks.get(item, [])]


class TaskIndex:
    """A playbook, arranged for looking words up."""

    def __init__(self, tasks: tuple[KnownTask, ...]) -> None:
        names = [_telling_stems(task.name) for task in tasks]
        concepts = [_concepts_of(task.name) for task in tasks]
        things = [frozenset(c for c in found if not is_action(c)) for found in concepts]
        self.size = len(tasks)
        self.words = Postings([set(name) for name in names])
        self.pairs = Postings([set(pairwise(name)) for name in names])
        self.things = Postings([set(found) for found in things])
        self.wider = Postings([set(trades().wider(found) - found) for found in things])
        self.actions = Postings([set(filter(is_action, found)) for found in concepts])
        self.keys = Postings([{stems(task.key)} for task in tasks])
        self.owners = Postings([set(_telling_stems(task.owner)) for task in tasks])
        self.aliases = Postings([set(map(_alias_stems, task.aliases)) for task in tasks])
        self.vocabulary = tuple(sorted({*trades().vocabulary, *(w for n in names for w in n)}))
        self._titles = [
            [(_alias_stems(each), set(_telling_stems(each))) for each in (task.name, *task.aliases)]
            for task in tasks
        ]

    def is_part_of_another_name(self, task: int, text: str, name: Span) -> bool:
        """Whether the folded text goes on from a task's alias to name another task more fully."""
        found, common = words(text), word_list("common-words.txt")
        typed = tuple(stem(word) for word, _ in found)
        inside = [at for at, (_, span) in enumerate(found) if name.overlaps(span)]
        telling = [(stem(word), span) for word, span in found if word not in common]
        own = set().union(*(title for _, title in self._titles[task]))
        for whole, title in (t for at, ts in enumerate(self._titles) if at != task for t in ts):
            starts = range(max(0, inside[-1] + 1 - len(whole)), inside[0] + 1)
            if len(whole) > len(inside) and any(
                typed[at : at + len(whole)] == whole
                and _is_unbroken(text, found[at:][: len(whole)])
                for at in starts
            ):
                return True
            said = _words_around(name, telling, title, text)
            if len(said & title) > len(said & own):
                return True
        return False


def names_another(text: str, alias: str, key: str, tasks: tuple[KnownTask, ...]) -> bool:
    """Whether an alias of the task `key` stands in the text as part of another task's name."""
    text, name = fold(text), _alias_stems(alias)
    found, row = words(text), [task.key for task in tasks].index(key)
    runs = (found[at : at + len(name)] for at in range(len(found)))
    return any(
        index_of(tasks).is_part_of_another_name(row, text, run[0][1].joined(run[-1][1]))
        for run in runs
        if run and tuple(stem(word) for word, _ in run) == name
    )


def index_of(tasks: tuple[KnownTask, ...]) -> TaskIndex:
    """One index serves a plan however far its tasks have got."""
    return _index_of(tuple((task.key, task.name, task.owner, task.aliases) for task in tasks))


@lru_cache(maxsize=64)
def _index_of(tasks: tuple[tuple[str, str, str, tuple[str, ...]], ...]) -> TaskIndex:
    return TaskIndex(tuple(KnownTask(*task) for task in tasks))


class Evidence:
    def __init__(self, text: str, tasks: tuple[KnownTask, ...]) -> None:
        self._index = index_of(tasks)
        self._text = fold(text)
        found, common = words(self._text), word_list("common-words.txt")
        self._spans = [span for _, span in found]
        self._typed = [stem(word) for word, _ in found]
        self._telling = [at for at, (word, _) in enumerate(found) if word not in common]
        self._stems = list(self._typed)
        for at in self._telling:
            if found[at][0] not in word_list("english-words.txt"):
                self._stems[at] = respell(self._typed[at], self._index.vocabulary)
        self._terms = trades().find(self._stems)
        self._things = [
            self._spans[term.first].start
            for term in self._terms
            if not all(map(is_action, term.concepts))
        ]
        hits = [*self._word_hits(), *self._concept_hits(), *self._phrase_hits()]
        self._hits = sorted(hits, key=lambda hit: hit.span.start)
        self._starts = [hit.span.start for hit in self._hits]
        self._tables: dict[tuple[Span, ...], Floats] = {}

    def within(self, *spans: Span) -> Floats:
        """A row for each task and a column for each clue."""
        if spans not in self._tables:
            self._tables[spans] = self._tabulate(spans)
        return self._tables[spans]

    def count_things(self, *spans: Span) -> int:
        """How many trade terms stand there, whether or not the playbook has a task for them."""
        things = self._things
        return sum(bisect_left(things, s.end) - bisect_left(things, s.start) for s in spans)

    def mentions(self, task: int) -> bool:
        """Whether the note has a word for the task itself, beyond an "install" or a near trade."""
        return any(
            hit.task == task and hit.clue in _DIRECT and not self._is_action_word(hit)
            for hit in self._hits
        )

    def _is_action_word(self, hit: Hit) -> bool:
        terms = trades().find([str(hit.what)]) if hit.clue is Clue.NAME_WORD else []
        return any(all(map(is_action, term.concepts)) for term in terms)

    def _tabulate(self, spans: tuple[Span, ...]) -> Floats:
        distinct = {
            (hit.task, hit.clue, hit.what): hit.weight
            for span in spans
            for hit in self._hits[
                bisect_left(self._starts, span.start - _LONGEST_HIT) : bisect_left(
                    self._starts, span.end
                )
            ]
            if span.overlaps(hit.span)
        }
        table = np.zeros((self._index.size, len(Clue)), dtype=np.float32)
        for (task, clue, _), weight in distinct.items():
            table[task, clue] += weight
        return table

    def _word_hits(self) -> list[Hit]:
        index, hits = self._index, []
        for at in self._telling:
            word, span = self._stems[at], self._spans[at]
            hits += index.words.hits(word, span, Clue.NAME_WORD)
            hits += index.words.shares(word, span, Clue.NAME_SHARE)
            hits += index.owners.hits(self._typed[at], span, Clue.OWNER)
        for left, right in pairwise(self._telling):
            pair = (self._stems[left], self._stems[right])
            hits += index.pairs.hits(pair, self._span(left, right + 1), Clue.NAME_PAIR)
        return hits

    def _concept_hits(self) -> list[Hit]:
        index, hits = self._index, []
        for term in self._terms:
            span = self._span(term.first, term.last)
            for concept in term.concepts:
                hits += index.actions.hits(concept, span, Clue.ACTION)
                hits += index.things.hits(concept, span, Clue.CONCEPT)
                hits += index.things.shares(concept, span, Clue.CONCEPT_SHARE)
                hits += index.wider.hits(concept, span, Clue.NARROWER_CONCEPT)
            for concept in trades().wider(term.concepts):
                hits += index.things.hits(concept, span, Clue.WIDER_CONCEPT)
                hits += index.wider.hits(concept, span, Clue.SISTER_CONCEPT)
        return hits

    def _phrase_hits(self) -> list[Hit]:
        hits = []
        for first in range(len(self._typed)):
            for last in range(first + 1, min(first + 7, len(self._typed) + 1)):
                phrase, span = tuple(self._typed[first:last]), self._span(first, last)
                hits += self._index.keys.hits(phrase, span, Clue.KEY)
                hits += filter(self._stands, self._index.aliases.hits(phrase, span, Clue.ALIAS))
        return hits

    def _stands(self, alias: Hit) -> bool:
        start = max(0, alias.span.start - _NAME_REACH)
        near = self._text[start : alias.span.end + _NAME_REACH]
        name = Span(alias.span.start - start, alias.span.end - start)
        return not self._index.is_part_of_another_name(alias.task, near, name)

    def _span(self, first: int, last: int) -> Span:
        return self._spans[first].joined(self._spans[last - 1])


def _is_unbroken(text: str, run: list[tuple[str, Span]]) -> bool:
    return not re.search(r"[.;!?\n]\s|\n", run[0][1].joined(run[-1][1]).of(text))


def _words_around(
    name: Span, telling: list[tuple[str, Span]], title: set[str], text: str
) -> set[str]:
    """The words of `name`, and its neighbours for as long as they are words of `title`."""
    said = {word for word, span in telling if name.overlaps(span)}
    before = [each for each in telling if each[1].end <= name.start]
    for side in (before[::-1], [each for each in telling if each[1].start >= name.end]):
        for word, span in side:
            left, right = sorted([name, span])
            if word not in title or not _WITHIN_A_NAME.fullmatch(text, left.end, right.start):
                break
            said.add(word)
            name = name.joined(span)
    return said


def _telling_stems(text: str) -> list[str]:
    return [stem(w) for w, _ in words(fold(text)) if w not in word_list("common-words.txt")]


def _alias_stems(alias: str) -> tuple[str, ...]:
    return stems(fold(alias).removeprefix("the "))


def _concepts_of(name: str) -> set[str]:
    # In a task's name, "IT" is never the pronoun.
    named = {"it"} if "IT" in name.replace(",", " ").split() else set()
    return named.union(*(term.concepts for term in trades().find(stems(name))))
