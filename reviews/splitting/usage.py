"""How a name is used in its sentence: as its subject, in passing, or as an ordinary word."""

import re
from collections.abc import Collection, Iterable

from reviews.splitting.names import Fit, Name, Names, Store
from reviews.splitting.sentences import Sentence
from reviews.splitting.words import ORDINARY, words_of

HIDDEN = "[another store]"
# No cue is further than this from its name.
REACH = 60

_PLACE = r"(?: (?:at|in|on|to|for|with))?(?: the)?\W*\Z"
COMPARED = re.compile(
    rf"\b(?:same\b[^.,;]*\b(?:as|uses?|used|did|had|have)|as(?= (?:at|in|on|with)\b)"
    rf"|like|unlike|than|similar){_PLACE}",
    re.IGNORECASE,
)
ELSEWHERE = re.compile(
    rf"\b(?:from|tied up|busy|still|away|pulled(?: off)?|mov(?:ed|ing)|sent|gone|went|diverted"
    rf"|(?:crew|gang|team|lads|firm|they)(?: is| are| was| were|['’]re)(?: over)?){_PLACE}",
    re.IGNORECASE,
)
CLAUSE_ENDS = re.compile(
    r"(?: (?:job|site|store|closure|refit))?"
    r"(?:[*_]*\s*(?:[,.;!)]|\Z)| (?:till|until|so|on|this)\b)",
    re.IGNORECASE,
)
GOES_ON_ABOUT_IT = re.compile(r"(?: \w+)?[\s,(]+(?:where|which|whose)\b", re.IGNORECASE)
# With these, a sentence that begins with one store may still be about the writer's own.
OWN_SITE = frozenset({"us", "our", "ours", "here", "same", "similar", "too", "lent", "lending"})


def is_in_passing(text: str, sentence: Sentence, name: Name) -> bool:
    """As in "same firm as Swindon", or "the crew is tied up at Swindon"."""
    before = text[max(sentence.start, name.start - REACH) : name.start]
    if GOES_ON_ABOUT_IT.match(text, name.end, sentence.end):
        return False
    if COMPARED.search(before):
        return True
    return bool(ELSEWHERE.search(before) and CLAUSE_ENDS.match(text, name.end, sentence.end))


def is_ordinary(words: Iterable[str], task_words: Collection[str]) -> bool:
    """Whether any is an everyday word on a site, or one of this plan's."""
    return any(word in ORDINARY or is_task_word(word, task_words) for word in words)


def is_task_word(word: str, task_words: Collection[str]) -> bool:
    stems = (word.removesuffix(ending) for ending in ("", "s", "ing", "ers"))
    return any(stem + ending in task_words for stem in stems for ending in ("", "s", "ing"))


def could_be_a_word(text: str, name: Name, task_words: Collection[str]) -> bool:
    """As "Old" is, though a store is called Old Foundry Lane, and as "42" is."""
    words = words_of(text[name.start : name.end])
    if len(words) > 1:
        return name.fit == Fit.PART and all(is_ordinary([word], task_words) for word in words[:2])
    return words[0].isdecimal() or is_ordinary(words, task_words)


def without_secrets(text: str, store: Store, stores: Collection[Store]) -> str:
    """The text as `store` may show it, with no other confidential programme's name."""
    secrets = {each for each in stores if each.is_confidential and each != store}
    if not Names(text, secrets).found:
        return text
    for name in reversed(Names(text, {store, *stores}, store).found):
        is_secret = store not in name.stores and secrets.intersection(name.stores)
        if is_secret and not could_be_a_word(text, name, ()):
            text = text[: name.start] + HIDDEN + text[name.end :]
    return text
