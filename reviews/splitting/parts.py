"""Dividing a message among the stores that it is about."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from reviews.splitting import usage
from reviews.splitting.names import Fit, Name, Names, Store, too_many_fit
from reviews.splitting.sentences import Opening, Sentence, is_located, opening_of, sentences_of
from reviews.splitting.words import NEWS, PROGRESS, TOKEN, is_small_talk, words_of

EITHER = "It could be about either."
MENTIONS = "It mentions another programme."
SEVERAL = "It could be about any of several programmes."
# Slack waits three seconds, and each store that is named may cost a look at its plan.
MOST_NAMES = 200

LABEL = re.compile(r"(\W*)([^\W\d_][\w'’ ]{1,40}?)([*_]*(?::|\s[-–—](?=\s)|\Z)[*_]*)\s*(\S?)")
ALL_OF_THEM = re.compile(
    r"^\W*both\b|\b(?:both|all|each|every|other)(?: \w+)? (?:store|site|shop|job)s?\b|everywhere",
    re.IGNORECASE,
)
# "York has stopped" would lose its sense with its name.
NEEDS_ITS_SUBJECT = frozenset({"is", "has", "was", "will", "isn", "hasn", "won", "can", "lost"})

TaskWords = Callable[[Store], Collection[str]]


@dataclass(frozen=True, slots=True)
class Part:
    """With no `store`, its writer is to be asked, and `doubt` says why if anything does."""

    text: str
    store: Store | None
    likely: tuple[Store, ...] = ()
    doubt: str = ""


def split(
    text: str,
    stores: Iterable[Store],
    *,
    setting: Store | None = None,
    task_words: TaskWords = lambda store: (),
) -> list[Part]:
    """One part for each store, and one for each stretch that cannot be assigned.

    `stores` are those that the writer can see, and `setting` is the one that the thread or the
    channel is about. `task_words` gives the folded words of a store's plan. A text that is only a
    name gives one empty part.
    """
    names = Names(text, stores, setting)
    if len(names.found) > MOST_NAMES:
        return [Part(text, None, doubt=SEVERAL)]
    return _Splitter(text, names, setting, cache(task_words)).parts()


@dataclass(frozen=True, slots=True)
class _Place:
    """Where words go: to each of `stores` or, if there is none, to a question."""

    stores: tuple[Store, ...] = ()
    likely: tuple[Store, ...] = ()
    doubt: str = ""

    def doubted(self, doubt: str, others: Iterable[Store]) -> "_Place":
        likely = tuple(dict.fromkeys([*self.stores, *self.likely, *others]))
        return _Place((), likely, self.doubt or (doubt if self.stores else ""))


@dataclass(slots=True)
class _Piece:
    start: int
    end: int
    place: _Place
    # It began with its store's name.
    is_named: bool = False


class _Splitter:
    """Goes through the sentences once, keeping track of which store is being spoken of."""

    def __init__(
        self, text: str, names: Names, setting: Store | None, task_words: TaskWords
    ) -> None:
        self.text, self.names, self.setting, self.task_words = text, names, setting, task_words
        self.sentences = list(sentences_of(text, names.found))
        self.pieces: list[_Piece] = []
        self.place = _Place((setting,) if setting else ())
        # What the last heading, or else the setting, says. A paragraph's doubt gives way to it.
        self.section = self.place
        self.doubt_is_passing = False
        # The first of the pieces that belong with the current sentence.
        self.passage = 0
        self.heading_shape: tuple[str, str, bool] | None = None
        self.named: dict[Store, None] = {}
        self.located = {} if setting else self._located()

    def parts(self) -> list[Part]:
        for sentence in self.sentences:
            self._take(sentence)
        return _gathered(self.text, self.pieces) or [Part("", self.setting)]

    def _take(self, sentence: Sentence) -> None:
        if sentence.begins_paragraph or sentence.is_item:
            self.passage = len(self.pieces)
            if self.doubt_is_passing:
                self.place, self.doubt_is_passing = self.section, False
        opening = self._opening(sentence)
        if opening:
            piece = self._opened(sentence, opening)
        else:
            self._look_for_a_turn(sentence)
            piece = _Piece(sentence.start, sentence.end, self.place)
        self.pieces.append(piece)
        since = opening.names[-1].end if opening else sentence.start
        others = [
            store
            for name in sentence.names
            if name.start >= since and self._casts_doubt(sentence, name, piece.place)
            for store in name.stores
        ]
        if others:
            self._doubt_the_passage(others)
        if opening:
            self.passage = len(self.pieces)

    def _opening(self, sentence: Sentence) -> Opening | None:
        opening = opening_of(self.text, sentence)
        if opening is None:
            name = None if self.section.stores else self.located.get(sentence.start)
            return Opening((name,), sentence.start, is_set_apart=False) if name else None
        name = opening.names[0]
        if usage.could_be_a_word(self.text, name, self._plan_words()):
            is_phrase = len(words_of(self.text[name.start : name.end])) > 1
            is_first = not self.pieces and (name.fit == Fit.REFERENCE or not self.setting)
            if not ((is_phrase and opening.is_set_apart) or (is_first and name.fit != Fit.PART)):
                return None
        # A name at the very end signs off what came before it.
        is_last = sentence is self.sentences[-1] and opening.rest == sentence.end
        return None if is_last and not is_small_talk(self.text[: sentence.start]) else opening

    def _opened(self, sentence: Sentence, opening: Opening) -> _Piece:
        """Begin a store's section or its sentence, or else ask."""
        self.passage, self.doubt_is_passing = len(self.pieces), False
        first, stores, before = opening.names[0], opening.stores, self.place
        typed = self.text[first.start : opening.names[-1].end]
        said = words_of(self.text[opening.rest : sentence.end])
        keeps_name = not opening.is_set_apart and NEEDS_ITS_SUBJECT.intersection(said[:1])
        start = sentence.start if keeps_name else opening.rest
        own = [store for store in self.section.stores + before.stores if store in stores]

        if own and len(opening.names) == 1 and not (opening.is_set_apart and len(stores) > 1):
            stores = (own[0],)
        elif len(stores) > len(opening.names):
            doubt = too_many_fit(len(stores), typed)
            self.place = self.section = _Place((), stores, doubt)
            return _Piece(
                start if opening.is_set_apart else sentence.start, sentence.end, self.place
            )
        elif not self._is_subject(opening, said):
            self.place = before.doubted(EITHER, stores)
            return _Piece(sentence.start, sentence.end, self.place)

        here = self.place = _Place(stores)
        if opening.is_set_apart or first.fit == Fit.REFERENCE:
            self.section, self.heading_shape = here, self._shape(sentence)
        elif around := self._left_open(stores):
            self.place = here.doubted(EITHER, around)
        self.named |= dict.fromkeys(stores)
        return _Piece(start, sentence.end, here, is_named=True)

    def _is_subject(self, opening: Opening, said: Sequence[str]) -> bool:
        first = opening.names[0]
        is_reference = first.fit == Fit.REFERENCE
        if not (is_reference or all(store.is_running for store in opening.stores)):
            return False
        if opening.is_set_apart:
            return True
        if first.fit == Fit.PART or len(opening.names) > 1:
            return False
        is_one_word = self.text[first.start : first.end].isalnum()
        if is_one_word and self.setting:
            return False
        if not (self.setting or self.named):
            # "Reading the meter", "York lent us a van"
            is_verb = is_one_word and self.text.startswith((" the ", " a "), first.end)
            is_verb = is_verb and not is_located(self.text, first)
            return is_reference or not (is_verb or usage.OWN_SITE.intersection(said[:3]))
        if usage.OWN_SITE.intersection(said) and not (is_reference and not self.pieces):
            return False
        if is_reference:
            return True
        plan = self.task_words(first.stores[0])
        has_news = any(word in NEWS or usage.is_task_word(word, plan) for word in said)
        if any(store.is_confidential for store in self.place.stores):
            # "York takes the staff next week" is still news of the closure.
            has_news = not PROGRESS.isdisjoint(said)
        return has_news and not (self.section.stores and self.text[first.end :][:1] in ("'", "’"))

    def _left_open(self, stores: Collection[Store]) -> list[Store]:
        """The stores to which the words after a sentence on `stores` might go back."""
        secrets = [store for store in self.named if store.is_confidential]
        return [store for store in (*self.section.stores, *secrets) if store not in stores]

    def _look_for_a_turn(self, sentence: Sentence) -> None:
        """With no known name, a sentence may still show that it has left the last store."""
        if sentence.is_quoted:
            return
        if unknown := self._unknown_reference(sentence) or self._unknown_heading(sentence):
            likely = (*self.place.stores, *self.section.stores)
            self.place = self.section = _Place((), likely[:1], f"I cannot find {unknown}.")
            self.passage, self.doubt_is_passing = len(self.pieces), False
        elif len(self.named) > 1:
            under_heading = bool(self.heading_shape and self.heading_shape[2])
            is_apart = sentence.begins_paragraph and not under_heading
            if is_apart or ALL_OF_THEM.search(self.text[sentence.start : sentence.end]):
                self.place = _Place((), tuple(self.named), SEVERAL)

    def _unknown_reference(self, sentence: Sentence) -> str:
        first = TOKEN.search(self.text, sentence.start, sentence.end)
        typed, is_of_a_series = (
            self.names.unknown_reference(first.start()) if first else ("", False)
        )
        if is_of_a_series or not typed:
            return typed
        own = [words_of(store.reference) for store in self.place.stores]
        words = words_of(typed)
        is_known = words in own or usage.is_ordinary(words[:1], self._plan_words())
        return typed if own and not is_known else ""

    def _unknown_heading(self, sentence: Sentence) -> str:
        """A heading like the last store's, which names nothing on a site, may be another store."""
        label = LABEL.match(self.text, sentence.start, sentence.end)
        if not (label and self.heading_shape and self.heading_shape == self._shape(sentence)):
            return ""
        if sentence is self.sentences[-1] and not label[4]:
            return ""
        is_a_name = bool(label[3]) or all(word[0].isupper() for word in label[2].split())
        words = words_of(label[2])
        is_known = all(usage.is_ordinary([word], self._plan_words()) for word in words)
        if not label[2].istitle():
            is_known = usage.is_ordinary(words, self._plan_words())
        return label[2] if is_a_name and len(words) <= 4 and not is_known else ""

    def _shape(self, sentence: Sentence) -> tuple[str, str, bool] | None:
        """The marks before and after a heading, and whether it has its line to itself."""
        if not sentence.begins_line:
            return None
        line = self.text[sentence.start : sentence.end]
        for name in sentence.names[:1]:
            line = (
                self.text[sentence.start : name.start]
                + "X" * 2
                + self.text[name.end : sentence.end]
            )
        label = LABEL.match(line)
        return (label[1].strip(), label[3].strip(), not label[4]) if label else None

    def _casts_doubt(self, sentence: Sentence, name: Name, place: _Place) -> bool:
        if set(place.stores) & set(name.stores):
            return False
        if usage.could_be_a_word(self.text, name, self._plan_words()):
            return False
        if not place.stores:
            return True
        is_secret = any(store.is_confidential for store in name.stores)
        if name.start in sentence.struck:
            return is_secret
        typed = self.text[name.start : name.end]
        is_plain = name.fit == Fit.REFERENCE or (name.fit == Fit.WHOLE and not typed.isalnum())
        if typed.islower() and not (is_plain or is_secret or is_located(self.text, name)):
            return False
        return not usage.is_in_passing(self.text, sentence, name)

    def _doubt_the_passage(self, others: Sequence[Store]) -> None:
        """What is said around another store's name may be about it, before or after."""
        was_sure = bool(self.place.stores)
        self.place = self.pieces[-1].place.doubted(MENTIONS, others)
        for piece in self.pieces[self.passage :]:
            piece.place = self.place
        is_secret = any(store.is_confidential for store in others)
        is_section = was_sure and bool(self.section.stores)
        self.doubt_is_passing = (is_section or self.doubt_is_passing) and not is_secret

    def _located(self) -> dict[int, Name]:
        """By where they start, the sentences like "The meter at Leeds is late".

        One alone may be about where a crew has gone. It takes a reference, or a second store.
        """
        found = {}
        for sentence in self.sentences:
            if len(sentence.names) != 1 or sentence.is_quoted:
                continue
            [name] = sentence.names
            if len(name.stores) > 1 or name.fit == Fit.PART or name.start in sentence.struck:
                continue
            if not is_located(self.text, name) or usage.could_be_a_word(self.text, name, ()):
                continue
            if usage.is_in_passing(self.text, sentence, name):
                continue
            before = words_of(self.text[sentence.start : name.start])
            if name.fit == Fit.REFERENCE or any(
                usage.is_task_word(word, self.task_words(name.stores[0])) for word in before[:-1]
            ):
                found[sentence.start] = name
        openings = filter(None, (opening_of(self.text, each) for each in self.sentences))
        named = {name.stores for name in found.values()} | {each.stores for each in openings}
        if len(named) > 1:
            return found
        return {at: name for at, name in found.items() if name.fit == Fit.REFERENCE}

    def _plan_words(self) -> Collection[str]:
        stores = self.place.stores or self.section.stores
        return self.task_words(stores[0]) if stores else ()


def _gathered(text: str, pieces: Sequence[_Piece]) -> list[Part]:
    runs: list[_Piece] = []
    for piece in pieces:
        last = runs[-1] if runs else None
        if last and last.place == piece.place and not text[last.end : piece.start].strip():
            last.start = piece.start if last.start == last.end else last.start
            last.end = piece.end
        else:
            runs.append(replace(piece))

    said = [run for run in runs if text[run.start : run.end]] or runs[:1]
    news = [run for run in said if run.is_named or not is_small_talk(text[run.start : run.end])]
    if len({run.place for run in news}) == 1:
        # With one place for it all, a greeting is kept with the rest.
        news = [replace(run, place=news[0].place) for run in said]
    elif not news:
        news = [replace(run, place=runs[-1].place) for run in said]

    texts: dict[Store | _Place, list[str]] = {}
    for run in news:
        for key in run.place.stores or [run.place]:
            texts.setdefault(key, []).append(text[run.start : run.end])
    return [
        Part("\n".join(lines), key)
        if isinstance(key, Store)
        else Part("\n".join(lines), None, key.likely, key.doubt)
        for key, lines in texts.items()
    ]
