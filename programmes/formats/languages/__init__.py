"""The words that sheets use, from a file for each language. English is first, and comes first.

Each value in a file is a list with commas, best first. Case, accents, spaces and punctuation
do not count. To read another language, add its file.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from programmes.folding import fold

Lists = Mapping[str, list[str]]


@dataclass(frozen=True, slots=True)
class Language:
    # How each month begins.
    months: list[str]
    headers: Lists
    # Units of working time, and of elapsed time.
    units: Lists
    elapsed: Lists
    links: Lists
    words: Lists


def squash(header: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", fold(header).replace("%", "percent").replace("#", "number"))


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold(text))


def _load(path: Path) -> Language:
    def split(text: str) -> list[str]:
        return [each.strip() for each in text.split(",")]

    def lists(section: str) -> Lists:
        return {name: split(text) for name, text in data.get(section, {}).items()}

    data = tomllib.loads(path.read_text(encoding="utf-8"))
    return Language(
        split(data["months"]), *map(lists, ("headers", "units", "elapsed", "links", "words"))
    )


_PATHS = sorted(Path(__file__).parent.glob("*.toml"), key=lambda path: (path.stem != "en", path))
LANGUAGES = {path.stem: _load(path) for path in _PATHS}


def merged(section: str) -> dict[str, list[str]]:
    """One section's lists, in all the languages."""
    found: dict[str, list[str]] = {}
    for language in LANGUAGES.values():
        for name, spellings in getattr(language, section).items():
            found[name] = list(dict.fromkeys([*found.get(name, ()), *spellings]))
    return found


def meanings(section: str) -> dict[str, str]:
    """What each squashed spelling means. Where languages differ, the most used one decides."""
    found: dict[str, str] = {}
    for code in dict.fromkeys(("en", "de", "fr", "es", *LANGUAGES)):
        for name, spellings in getattr(LANGUAGES[code], section).items():
            for spelling in spellings:
                found.setdefault(squash(spelling), name)
    return found


@cache
def words(name: str) -> frozenset[str]:
    """One list of words, squashed, in all the languages."""
    return frozenset(map(squash, merged("words")[name]))
