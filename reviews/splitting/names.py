"""Finding references and stores' names in a text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from reviews.splitting.words import TOKEN, fold, words_of

# A store may be called by what comes before any of these: "Larkmead, unit 23 (convenience)".
STORE_DETAIL = re.compile(r"[,(:/]| [-–—] ")
DASHES = str.maketrans("‐‑‒–—−", "------")
WITHIN_A_NAME = re.compile(r"[^\n;!?|]{0,3}")
WITHIN_A_REFERENCE = re.compile(r"[-_. ]?|[-_.]+")
RUNS_ON = re.compile(r"[^\W_]|[-.]\d")
NUMBERED = re.compile(r"([^\W\d_]+)([-_. ]?)\d{1,9}(?![\w-])")

# A name that fits more stores than this says next to nothing, and the rest are not kept.
MOST_FITTING = 20

Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Store:
    id: int
    reference: str
    name: str
    is_confidential: bool = False
    is_running: bool = True


class Fit(Enum):
    REFERENCE = auto()
    WHOLE = auto()
    # Only the first words of a name.
    PART = auto()


@dataclass(frozen=True, slots=True)
class Name:
    """A place in a text, and the stores that it could mean."""

    start: int
    end: int
    stores: tuple[Store, ...]
    fit: Fit


def too_many_fit(count: int, typed: str) -> str:
    return f"{count}{' or more' * (count >= MOST_FITTING)} programmes fit “{typed}”."


class Names:
    """The names in one text, in order. Where two overlap, the longer is taken."""

    def __init__(self, text: str, stores: Iterable[Store], own: Store | None = None) -> None:
        self._own = own
        self._text = text.translate(DASHES)
        self._tokens = list(TOKEN.finditer(self._text))
        self._words = [fold(token[0]) for token in self._tokens]
        self._references: dict[Key, list[Store]] = defaultdict(list)
        self._beginnings: dict[Key, list[Store]] = defaultdict(list)
        self._series: set[str] = set()
        self._known: dict[Key, tuple[tuple[Store, ...], Fit, int]] = {}
        self._index(stores)
        self.found = self._find()

    def unknown_reference(self, at: int) -> tuple[str, bool]:
        """What looks like a reference here, if anything, and whether any store's is like it."""
        typed = NUMBERED.match(self._text, at)
        if typed is None:
            return "", False
        is_of_a_series = fold(typed[1]) in self._series
        return typed[0] if is_of_a_series or typed[2] == "-" else "", is_of_a_series

    def _index(self, stores: Iterable[Store]) -> None:
        """There may be ten thousand, so only those whose words are in the text are kept."""
        present = set(self._words)
        for store in stores:
            reference = words_of(store.reference)
            if len(reference) == 2 and reference[1].isdecimal():
                self._series.add(reference[0])
            if present.issuperset(reference):
                self._references[tuple(reference)].append(store)
            beginning: Key = ()
            for token in TOKEN.finditer(store.name):
                if (word := fold(token[0])) not in present:
                    break
                beginning += (word,)
                self._beginnings[beginning].append(store)

    def _find(self) -> list[Name]:
        found: list[Name] = []
        longest = max(map(len, self._references), default=0)
        for at, token in enumerate(self._tokens):
            start = token.start()
            if (found and start < found[-1].end) or self._text[start - 1 : start].isalnum():
                continue
            names = filter(None, [self._reference(at, longest), self._store(at)])
            if name := max(names, key=lambda each: each.end, default=None):
                found.append(name)
        return found

    def _reference(self, at: int, longest: int) -> Name | None:
        """As in "prg 42" for PRG-0042."""
        for stop in range(min(at + longest, len(self._tokens)), at, -1):
            stores = self._references.get(tuple(self._words[at:stop]))
            start, end = self._tokens[at].start(), self._tokens[stop - 1].end()
            if not stores or RUNS_ON.match(self._text, end):
                continue
            typed = self._text[start:end].casefold()
            exact = [store for store in stores if store.reference.casefold() == typed]
            gaps = (self._gap(each) for each in range(at + 1, stop))
            if exact or (stop - at > 1 and all(map(WITHIN_A_REFERENCE.fullmatch, gaps))):
                return Name(start, end, tuple(exact or stores), Fit.REFERENCE)
        return None

    def _store(self, at: int) -> Name | None:
        stop = at
        while stop < len(self._words) and tuple(self._words[at : stop + 1]) in self._beginnings:
            if stop > at and not WITHIN_A_NAME.fullmatch(self._gap(stop)):
                break
            stop += 1
        if stop == at:
            return None
        key = tuple(self._words[at:stop])
        if key not in self._known:
            self._known[key] = _best(self._beginnings[key], len(key), self._own)
        stores, fit, length = self._known[key]
        end = self._tokens[at + length - 1].end()
        if self._text[end : end + 1].isalnum():
            return None
        return Name(self._tokens[at].start(), end, stores, fit)

    def _gap(self, at: int) -> str:
        return self._text[self._tokens[at - 1].end() : self._tokens[at].start()]


def _best(
    stores: Sequence[Store], shared: int, own: Store | None
) -> tuple[tuple[Store, ...], Fit, int]:
    """Of stores whose names begin with the same words, those meant, and by how many of them."""
    stores = [store for store in stores if store.is_running] or stores
    lengths = {store: _length_if_whole(store, shared) for store in stores}
    whole = [store for store in stores if lengths[store]]
    meant = whole or stores
    if len(meant) > MOST_FITTING:
        meant = sorted(meant, key=lambda store: (store != own, not store.is_confidential))
    fit, length = (Fit.WHOLE, max(lengths.values())) if whole else (Fit.PART, shared)
    return tuple(meant[:MOST_FITTING]), fit, length


def _length_if_whole(store: Store, shared: int) -> int:
    if shared == len(words_of(store.name)):
        return shared
    short = len(words_of(STORE_DETAIL.split(store.name)[0]))
    return short if shared >= short else 0
