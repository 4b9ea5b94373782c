"""What a status in a sheet means, such as `3 - Done` or `In progress (on hold)`."""

import re
from enum import StrEnum
from functools import lru_cache

from programmes.formats.languages import squash, words, words_in

NUMBERING = re.compile(r"^\W*\d{1,2}\W+(?=[^\W\d])")
REMARK = re.compile(r"\s*[(,:;].*|\s[-–—/].*|\s(late|early|on time|(on )?\d.*)$", re.IGNORECASE)
# `Complete (80%)` and `Done?` are not done.
DOUBT = re.compile(r"\?|(?<!\d)\d\d? ?%")
CLAUSE = re.compile(r"[(),:;/]|\s[-–—]\s")
PAST = re.compile(r"\bwas [\w ]+", re.IGNORECASE)
MOST_WORDS = 3


class Status(StrEnum):
    DONE = "done"
    UNDER_WAY = "under_way"
    OPEN = "open"
    STOPPED = "stopped"
    AT_RISK = "at_risk"
    CANCELLED = "cancelled"


TROUBLES = (Status.STOPPED, Status.AT_RISK)
LIGHTS = dict.fromkeys("⛔🛑⏸", Status.STOPPED) | dict.fromkeys("🔴🟠🟡⚠", Status.AT_RISK)


@lru_cache(maxsize=1024)
def status_of(text: str) -> Status | None:
    """A remark may take back a Done, and may bring trouble to any other status."""
    bare = NUMBERING.sub("", text[:100].strip())
    whole = _spelt(bare)
    status = whole or _spelt(REMARK.sub("", bare))
    if status is Status.DONE:
        is_doubted = not whole and _phrases(PAST.sub("", bare)) & (words("not") | words("but"))
        return None if is_doubted or DOUBT.search(bare) else status
    if whole or status is Status.CANCELLED:
        return status
    clauses = map(_phrases, CLAUSE.split(PAST.sub("", bare)))
    said = {phrase for each in clauses if each.isdisjoint(words("not")) for phrase in each}
    return next((each for each in TROUBLES if said & words(each)), status)


def _spelt(text: str) -> Status | None:
    said = squash(text) or text.strip("\ufe0f ")
    return next((each for each in Status if said in words(each)), LIGHTS.get(said))


def _phrases(text: str) -> set[str]:
    said = words_in(text)
    runs = ((at, at + count + 1) for at in range(len(said)) for count in range(MOST_WORDS))
    return {"".join(said[first:last]) for first, last in runs}
