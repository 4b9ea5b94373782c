"""What a header means, from its words alone."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from programmes.formats.columns import LIKENESSES, is_plan_header
from programmes.formats.languages import LANGUAGES, Language, squash, words, words_in
from programmes.formats.relative import is_lead_header
from programmes.formats.tables import BRACKETED

LONGEST = 100
CUSTOM_FIELD = re.compile(r"([^()]+)\((.+)\)\s*")
# Monday adds these to the name of a timeline, whatever that is.
TIMELINE_END = re.compile(r".+ - (Start|End)")
PARTS = re.compile(r"\s[-–—]\s|[/:|\n]|\sor\s")
QUALIFIED = {"actual": "actual_", "baseline": "baseline_", "forecast": "expected_"}
# With no better column, these name the tasks or give their finishes.
STAND_INS = {"summary": "name", "milestone": "name", "other_key": "key", "deadline": "finish"}


@dataclass(frozen=True, slots=True, order=True)
class Meaning:
    """The lowest rank is the best. One that is not `sure` counts only if its cells agree."""

    rank: tuple[int, int]
    field: str
    sure: bool = True


_RANKS: dict[str, tuple[int, str]] = {}
for _language in LANGUAGES.values():
    for _field, _names in _language.headers.items():
        for _rank, _name in enumerate(_names):
            _RANKS.setdefault(squash(_name), (_rank, _field))


@lru_cache(maxsize=4096)
def meaning_of(header: str) -> Meaning | None:
    if not header.strip() or len(header) > 3 * LONGEST:
        return None
    header = unicodedata.normalize("NFKC", header)
    if (custom := CUSTOM_FIELD.fullmatch(header)) and squash(custom[1]) in words("custom_field"):
        return _spelt(custom[2], tier=2)
    header, dated = header[:LONGEST], _as_a_date(header)
    return (
        _spelt(header, tier=0)
        or (Meaning((1, 0), dated, sure=False) if "_" in dated else None)
        or _as_a_lead(header)
        or _spelt(BRACKETED.sub("", header), tier=2)
        or _alike(header)
        or (Meaning((4, 0), dated, sure=False) if dated else None)
        or _spelt(PARTS.split(header)[0], tier=5, sure=False)
    )


def fields_in(headers: Iterable[str], *, sure: bool = False) -> set[str]:
    found = filter(None, map(meaning_of, headers))
    return {meaning.field for meaning in found if meaning.sure or not sure}


def could_head_a_plan(fields: set[str]) -> bool:
    return is_plan_header(fields | {STAND_INS[field] for field in fields & STAND_INS.keys()})


def language_of(headers: Iterable[str]) -> Language:
    """Any language borrows English headers, so only the others tell."""
    squashed = set(map(squash, headers)) - _spellings(LANGUAGES["en"])
    return max(LANGUAGES.values(), key=lambda language: len(squashed & _spellings(language)))


def _spellings(language: Language) -> set[str]:
    return {squash(name) for names in language.headers.values() for name in names}


def _spelt(header: str, *, tier: int, sure: bool = True) -> Meaning | None:
    if not (known := _RANKS.get(squashed := squash(header))):
        return None
    return Meaning((tier, known[0]), known[1], sure and squashed not in words("vague"))


def _alike(header: str) -> Meaning | None:
    squashed = squash(header) if len(header) < 40 else ""
    alike = (field for field, like in LIKENESSES.items() if like.fullmatch(squashed))
    return next((Meaning((3, 0), field, field != "owner") for field in alike), None)


def _as_a_lead(header: str) -> Meaning | None:
    """A lead is to a task's finish, so one to its start is second best."""
    of_start = not words("start").isdisjoint(words_in(header))
    return Meaning((1, of_start), "lead", sure=False) if is_lead_header(header) else None


def _as_a_date(header: str) -> str:
    """The field of a header such as `Start date (actual)`, whatever the order of its words."""
    said = set(words_in(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)))
    kinds = [kind for kind in QUALIFIED if said & words(kind)]
    if timeline := TIMELINE_END.fullmatch(header):
        said = {timeline[1].lower()}
    ends = [end for end in ("start", "finish") if said & words(end)]
    rest = said.difference(*map(words, (*ends, *kinds, "filler")))
    if len(ends) != 1 or len(kinds) > 1 or any(len(word) > 3 for word in rest):
        return ""
    return "".join(QUALIFIED[kind] for kind in kinds) + ends[0]
