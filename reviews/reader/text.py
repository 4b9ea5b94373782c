"""A note's characters, clauses and words. Every position is an offset into the note as typed."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

_PLAIN = {"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "–": "-", "—": "-", "−": "-"}
_NOT_A_STOP = r"(?<!\bapprox)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bmr)(?<!\bmrs)(?<!\bdr)(?<!\best)"
_SENTENCE_END = re.compile(
    rf"{_NOT_A_STOP}\.(?=\s|$)(?! \d\d?(?:st|nd|rd|th)?\b(?! ?[a-z]))|[!?;\n|•]"
)
_CLAUSE_END = re.compile(
    r",(?!\d)|:(?!\d)| -+ |[()\[\]]|\.\.+|[\U0001f300-\U0001faff\u2600-\u27bf]"
    r"|(?<= )(?=(?:but|so(?! far)|because|cos|coz|which|although|though|whereas|while|however"
    r"|and|plus|then|meaning|due to|thanks to|owing to) )"
)
_WORD = re.compile(r"[^\W_]+(?:'[a-z]+)?")
_SHORTCODE = re.compile(r":[a-z][a-z0-9_-]*:")
_WORD_OR_STATUS = re.compile(r"[^\W_]|[✅✔✓☑❌✖✗✘⛔🚫🛑⚠🔴🟠🟡🟢]")
_SUFFIXES = ("ations", "ation", "ings", "ing", "ies", "ied", "ed", "es", "s", "e", "y")
# These mean something other than their stems: planning is not the plan, nor signing a sign.
_OWN_STEMS = frozenset(
    {
        "planning",
        "signed",
        "signing",
        "fittings",
        "marketing",
        "goods",
        "serving",
        "reads",
        "lining",
    }
)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def joined(self, other: "Span") -> "Span":
        return Span(min(self.start, other.start), max(self.end, other.end))


@dataclass(frozen=True, slots=True)
class Clause:
    span: Span
    sentence: Span


def fold(text: str) -> str:
    """Lower case without accents or typographic marks, and of the same length as `text`."""
    return "".join(map(_fold_character, text))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in "\n½":
        return character
    if character.isspace() or unicodedata.category(character) in {"Cc", "Cf", "Cs"}:
        return " "
    if character == "…":
        return "."
    return _PLAIN.get(character) or unicodedata.normalize("NFKD", character)[0].lower()[0]


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with line breaks in the place of `spans`, so that no offset changes."""
    for span in spans:
        text = text[: span.start] + "\n" * (span.end - span.start) + text[span.end :]
    return text


def split_clauses(text: str, *, keep_whole: list[Span]) -> list[Clause]:
    """Cut folded text at stops, commas and conjunctions, but never inside `keep_whole`."""
    keep_whole = [*keep_whole, *(Span(*match.span()) for match in _SHORTCODE.finditer(text))]
    protected = {at for span in keep_whole for at in range(span.start + 1, span.end)}
    return [
        Clause(span, sentence)
        for sentence in split_sentences(text, protected=protected)
        for span in _cut(text, sentence, _CLAUSE_END, protected)
    ]


def split_sentences(text: str, *, protected: set[int]) -> list[Span]:
    return _cut(text, Span(0, len(text)), _SENTENCE_END, protected)


def _cut(text: str, whole: Span, ends: re.Pattern[str], protected: set[int]) -> list[Span]:
    """The pieces of `whole` that hold a word or a tick, each with the mark that ends it."""
    stops = [m.end() for m in ends.finditer(text, whole.start, whole.end)]
    pieces, start = [], whole.start
    for stop in [*(at for at in stops if at not in protected), whole.end]:
        piece = text[start:stop]
        if _WORD_OR_STATUS.search(piece):
            indent = len(piece) - len(piece.lstrip())
            pieces.append(Span(start + indent, start + len(piece.rstrip())))
        start = stop
    return pieces


def words(text: str) -> list[tuple[str, Span]]:
    """Each word of folded text, without its possessive, and where it stands."""
    return [
        (match[0].removesuffix("'s").replace("'", ""), Span(*match.span()))
        for match in _WORD.finditer(text)
    ]


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Enough of a stemmer for "installed", "installs" and "installation" to meet."""
    if word in _OWN_STEMS:
        return word
    for suffix in _SUFFIXES:
        if word.endswith(suffix) and len(word) - len(suffix) >= 3 and not word.endswith("ss"):
            word = word.removesuffix(suffix)
            break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word


def stems(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word, _ in words(fold(text)))
