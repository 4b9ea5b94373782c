"""A message's lines and sentences, and the name with which one begins."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reviews.splitting.names import Fit, Name, Store
from reviews.splitting.words import STRUCK, TITLE, TOKEN, is_lead_in

LINE = re.compile(r"\S[^\n]*")
BULLET = re.compile(r"(?:[-–•◦▪*]|\d{1,2}[.)])\s")
FULL_STOP = re.compile(r"[.!?;][*_)\"”]*\s+(?=\S)")
NEW_CLAUSE = re.compile(
    r"(?:,|\s[-–—/|]|\s(?=(?:and|but|while)\s))\s*((?:(?:and|but|while|also|over|at)\s+)*[*_]?)\Z",
    re.IGNORECASE,
)
NEXT_CLAUSE = re.compile(r",? (?=(?:and|but|while) )|, ", re.IGNORECASE)
LOCATED = re.compile(r"(?:\b(?:at|for|in|on|re) |\()\Z", re.IGNORECASE)
JOINED = re.compile(r"[*_ ]*(?:,|&|/|\+|,? ?and)[*_ ]*", re.IGNORECASE)
RESTATED = re.compile(r"[*_ ]*[-–—(,:/]?[*_ ]*")
CLOSING = r"[*_`\"'”’)\]]*"
# Matched after a name. A mark that opens emphasis on the next words is left with them.
SET_APART = re.compile(
    rf"{CLOSING}(?: +(?:{'|'.join(sorted(TITLE))})\b)*{CLOSING}"
    rf"(?: *:(?![a-z_]+:)(?:[*_]+(?=\s|\Z))?| +[-–—]+(?=\s|\Z)|[–—]| *\||[\s?.!]*\Z)\s*",
    re.IGNORECASE,
)
AFTER_A_NAME = re.compile(rf"(?:['’]s\b)?{CLOSING}[\s,;.]*")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    names: tuple[Name, ...]
    begins_line: bool
    begins_paragraph: bool
    is_item: bool
    is_quoted: bool
    # Where those of its names start that are struck out.
    struck: frozenset[int]


@dataclass(frozen=True, slots=True)
class Opening:
    """The name that a sentence begins with, or the names, as in "Leeds and York"."""

    names: tuple[Name, ...]
    # Where the rest of the sentence begins.
    rest: int
    # A colon, a dash, bold type or the end of the line follows it.
    is_set_apart: bool

    @property
    def stores(self) -> tuple[Store, ...]:
        return tuple(dict.fromkeys(store for name in self.names for store in name.stores))


def sentences_of(text: str, names: Sequence[Name]) -> Iterator[Sentence]:
    """A clause that begins with a store's name counts as a sentence."""
    starts, last_end = [name.start for name in names], 0

    def within(start: int, end: int) -> tuple[Name, ...]:
        return tuple(names[bisect_left(starts, start) : bisect_left(starts, end)])

    for line in LINE.finditer(text):
        bullet, is_quoted = BULLET.match(line[0]), line[0].startswith(">")
        first = line.start() + (bullet.end() if bullet else 0)
        cuts = [] if is_quoted else _cuts(text, first, line.end(), within(*line.span()))
        is_new = text.count("\n", last_end, line.start()) > 1
        for start, end in pairwise([line.start(), *cuts, line.end()]):
            begins = start == line.start()
            end = start + len(text[start:end].rstrip())
            is_item = begins and bool(bullet)
            spans = (each.span() for each in STRUCK.finditer(text, start, end))
            struck = frozenset(name.start for span in spans for name in within(*span))
            held = within(start, end)
            yield Sentence(start, end, held, begins, begins and is_new, is_item, is_quoted, struck)
        last_end = line.end()


def opening_of(text: str, sentence: Sentence) -> Opening | None:
    standing = [name for name in sentence.names if name.start not in sentence.struck]
    if sentence.is_quoted or not standing:
        return None
    names = standing[:1]
    if not is_lead_in(text[sentence.start : names[0].start]):
        return None
    for name in standing[1:]:
        last, gap = names[-1], text[names[-1].end : name.start]
        same = tuple(store for store in last.stores if store in name.stores)
        if same and RESTATED.fullmatch(gap):
            fit = name.fit if last.fit == Fit.PART else last.fit
            names[-1] = replace(last, end=name.end, stores=same, fit=fit)
        elif JOINED.fullmatch(gap):
            names.append(name)
        else:
            break
    start, end = names[0].start, names[-1].end
    if apart := SET_APART.match(text, end, sentence.end):
        return Opening(tuple(names), apart.end(), is_set_apart=True)
    after = AFTER_A_NAME.match(text, end, sentence.end)
    is_bold = text[start - 1 : start] == text[end : end + 1] == "*"
    return Opening(tuple(names), after.end() if after else end, is_set_apart=is_bold)


def is_located(text: str, name: Name) -> bool:
    """As in "the meter at Leeds"."""
    return bool(LOCATED.search(text, max(0, name.start - 5), name.start))


def _cuts(text: str, start: int, end: int, names: Sequence[Name]) -> list[int]:
    cuts = {stop.end() for stop in FULL_STOP.finditer(text, start, end)}
    for at, name in enumerate(names):
        since = names[at - 1].end if at else start
        clause = NEW_CLAUSE.search(text, max(since, name.start - 30), name.start)
        # Words on both sides tell a clause from a list of stores.
        until = names[at + 1].start if at + 1 < len(names) else end
        sides = [(since, clause.start()), (name.end, until)] if clause else []
        if clause and all(len(TOKEN.findall(text, *side)) > 1 for side in sides):
            cuts.add(clause.start(1))
        # "The meter is late at Leeds and the permit is done at York"
        elif at and is_located(text, names[at - 1]) and is_located(text, name):
            joint = NEXT_CLAUSE.match(text, since, name.start)
            if joint and len(TOKEN.findall(text, joint.end(), name.start)) > 3:
                cuts.add(joint.end())
    whole = [(name.start, name.end) for name in names]
    whole += [struck.span() for struck in STRUCK.finditer(text, start, end)]
    ordered = sorted(cuts)
    for first, last in whole:
        cuts.difference_update(ordered[bisect_right(ordered, first) : bisect_left(ordered, last)])
    return sorted(cuts)
