"""Which of the people in a note is the new programme manager."""

import re

from reviews.reader.lexicon import word_list
from reviews.reader.text import fold

_WORD = r"[^\W\d_]+(?:['’-][^\W\d_]{2,})*"
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "del", "da", "di", "du", "al", "bin"})
_INCOMING_BEFORE = re.compile(
    r"(?:\b(?:is|to|be|welcome|meet|by|appointed|named|now|with|it's|its)|[:,=-]) +$"
)
_INCOMING_AFTER = re.compile(
    r",? (?:is|has|will|takes?|taking|took|becomes?|replaces|steps|now|as|picks|joins|in)\b"
)
_OUTGOING_AFTER = re.compile(
    r"(?:'s|,)? (?:who )?(?:is |has |will be |having )?(?:left|leav|gone|mov|off\b|out\b|resign"
    r"|retir|hand|no longer|(?:step|stand|stood)\w* (?:down|back|aside)|(?:been )?replaced by|quit)"
)
_OUTGOING_BEFORE = re.compile(r"\b(?:from|replac\w+|succeed\w+|thanks?(?: to| you)?|of|for),? $")


def new_manager(text: str) -> str:
    """The name as typed, with capitals if it had none; or "" if the note names nobody."""
    folded = fold(text)
    scored = []
    for start, end in _name_runs(text):
        before, name = folded[max(0, start - 30) : start], text[start:end]
        score = (
            2 * (" " in name)
            + 2 * name[0].isupper()
            + bool(_INCOMING_BEFORE.search(before))
            + 1.5 * bool(_INCOMING_AFTER.match(folded, end))
            - 4 * bool(_OUTGOING_BEFORE.search(before) or _OUTGOING_AFTER.match(folded, end))
        )
        if score >= 3:
            scored.append((score, -start, name))
    name = max(scored)[2] if scored else ""
    return name.title() if name.islower() else name


def _name_runs(text: str) -> list[tuple[int, int]]:
    """Runs of neighbouring words that could be a name, all capitalised or none."""
    plain = word_list("common-words.txt") | word_list("not-names.txt")
    runs: list[tuple[int, int]] = []
    for match in re.finditer(_WORD, text):
        word = match[0]
        if len(word) < 2 or fold(word).replace("'", "") in plain:
            continue
        start, end = runs[-1] if runs else (0, 0)
        is_alike = text[start].isupper() == word[0].isupper() or word in _PARTICLES
        if runs and text[end : match.start()] == " " and is_alike:
            runs[-1] = (start, match.end())
        else:
            runs.append(match.span())
    return [(start, end) for start, end in runs if text[start:end].count(" ") < 4]
