"""Sentences that are not in English, which get a question instead of silence."""

import re
from dataclasses import replace
from functools import lru_cache

from reviews.reader.amounts import find_amounts
from reviews.reader.interface import Ask, KnownTask, NoteToRead
from reviews.reader.lexicon import trades, word_list
from reviews.reader.questions import ask_in_english
from reviews.reader.text import fold, split_sentences, stem, stems, words

_LAST_LATIN = "\u024f"
_SHORTEST_PHRASE = 4
_FOREIGN_AMOUNT = re.compile(
    r"\d ?(?:dias?|semanas?|jours?|semaines?|tagen?|wochen?|dni|tygodnie?)\b"
)


def take_foreign(note: NoteToRead) -> tuple[list[Ask], NoteToRead]:
    """One question about the note's foreign sentences, and the note with blanks in their place."""
    named = _named_in(note.tasks)
    text, quotes = note.text, []
    for span in split_sentences(fold(text), protected=set()):
        if _is_foreign(span.of(text), named):
            quotes.append(span.of(text))
            text = text[: span.start] + "\n" * len(quotes[-1]) + text[span.end :]
    return [ask_in_english(quotes[0])] if quotes else [], replace(note, text=text)


@lru_cache(maxsize=64)
def _named_in(tasks: tuple[KnownTask, ...]) -> set[str]:
    return {word for task in tasks for word in stems(f"{task.name} {task.owner}")}


def _is_foreign(sentence: str, named: set[str]) -> bool:
    letters = [character for character in fold(sentence) if character.isalpha()]
    if 2 * sum(letter > _LAST_LATIN for letter in letters) > len(letters):
        return True
    found = [word for word, _ in words(fold(sentence)) if word.isalpha() and len(word) > 1]
    foreign = sum(word in word_list("foreign-words.txt") for word in found)
    english = sum(_is_english(word) or stem(word) in named for word in found)
    if (english and not foreign) or any(not each.is_bare for each in find_amounts(sentence)):
        return False
    if foreign:
        counts_time = bool(_FOREIGN_AMOUNT.search(fold(sentence)))
        return counts_time or (
            len(found) > 1 and (2 * english < len(found) or foreign > max(1, english - 1))
        )
    if all(word[0].isupper() for word in re.findall(r"[^\W\d_]+", sentence)):
        return False  # Names, as in a signature or a list of brands.
    has_figure_or_accent = any(c.isdigit() or (c.isalpha() and not c.isascii()) for c in sentence)
    return len(found) >= _SHORTEST_PHRASE - has_figure_or_accent


def _is_english(word: str) -> bool:
    return word in word_list("english-words.txt") or stem(word) in trades().vocabulary
