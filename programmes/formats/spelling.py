"""Durations and predecessors as people type them in a spreadsheet: `8 wks`, `14FS+3d`."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from programmes.folding import fold
from programmes.formats.languages import meanings, words_in
from programmes.scheduling.plan import Link, LinkKind

MAX_DAYS = 36_500
MAX_COMMAS_IN_A_NAME = 6

UNITS, ELAPSED_UNITS = meanings("units"), meanings("elapsed")
ELAPSED_PREFIXES = ("elapsed", "calendar", "cal", "e", "c")
WORKING_PREFIXES = ("working", "business", "work", "w", "b")
ELAPSED_DAYS = {
    "minute": Fraction(1, 1440),
    "hour": Fraction(1, 24),
    "day": Fraction(1),
    "week": Fraction(7),
    "month": Fraction(30),
    "year": Fraction(365),
}
KINDS = {spelling: LinkKind(kind) for spelling, kind in meanings("links").items()}
NOTHING = frozenset({"", "-", "--", "–", "—", "none", "n/a", "na", "nil", "null"})

PART = re.compile(r"\s*(\d{1,9}(?:[.,]\d{1,20})?|[.,]\d{1,20})\s*([^\d.,]*)[.,]?")
THOUSANDS = re.compile(r"(?<![\d.,])([1-9]\d?),(\d{3})(?![\d.,])")
SUFFIX = re.compile(
    r"[\s:(\[]*(?P<kind>(?:finish|start)[ -]to[ -](?:finish|start)|[a-z]{2})?[\s)\]]*"
    r"(?P<lag>(?P<sign>[-+–−])?\s*(?P<amount>[\d.,]+[^-+()\[\]]*))?[\s)\]]*",
    re.IGNORECASE,
)
HEADER_UNITS = (
    (re.compile(r"week|wks|[(\[]w[)\]]"), "w"),
    (re.compile(r"month"), "mo"),
    (re.compile(r"hour|hrs|[(\[]h[)\]]"), "h"),
    (re.compile(r"calendar|elapsed"), "ed"),
)
# Units in some language, which in a header are likelier to be English words.
NOT_UNITS = ("time", "min", "mon", "std")
# GanttProject writes 3-FS=P2D, and an ISO duration may be PT16H0M0S.
GANTTPROJECT = re.compile(r"(.+)-(FS|SS|FF|SF)(?:[=>](-?)P(-?)(\d+[DW]))?")
ISO = re.compile(r"p(?=[t\d])(\d+w)?(\d+d)?(?:t(\d+h)?(\d+m)?(?:0+s)?)?")
HALVES = re.compile(r"^(?:(\d+) ?)?(?:½|(?<!\d)1/2|half(?: an?)?)[ -]?")
LONGEST_SUFFIX = 40
DECIMAL_LAG = re.compile(r"[^,;]*[-+] ?\d+,\d+ ?[^\W\d]+\.?")
EXPONENT = re.compile(r"\d(?:\.\d{1,20})?e[-+]0\d")
SEPARATOR = re.compile(r"([,;\n])")
LOOSE_SEPARATOR = re.compile(r"\s+and\s+|\s*[&|/]\s*|\s+(?![-+])", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Length:
    """An exact amount of time. Plans hold whole days, so a part of one counts as one."""

    days: Fraction
    elapsed: bool = False

    @property
    def whole_days(self) -> int:
        return math.ceil(self.days)


@dataclass(frozen=True, slots=True)
class TypedLink:
    """A link as typed. With `percent`, the lag is that share of the predecessor's duration."""

    predecessor: str
    kind: LinkKind = LinkKind.FS
    lag: Length = Length(Fraction(0))
    percent: bool = False


@lru_cache(maxsize=1024)
def parse_length(text: str, *, days_per_week: int = 5, bare_unit: str = "d") -> Length:
    """Read `5`, `1 day?`, `2 edays`, `e3d`, `4h` or `1w 2d`. A working day has eight hours."""
    typed = " ".join(text.split())
    rest = THOUSANDS.sub(r"\1\2", typed.lower().strip("~?*+ "))
    rest = f"{Decimal(rest):f}" if EXPONENT.fullmatch(rest) else rest
    rest = HALVES.sub(lambda half: f"{half[1] or 0}.5", rest)
    rest = "".join(iso.groups("")) if (iso := ISO.fullmatch(rest)) else rest
    elapsed = bool(re.match(r"e\s*\d", rest))
    rest = rest.removeprefix("e") if elapsed else rest
    if rest.startswith(("-", "–", "−")) and rest[1:].strip()[:1].isdigit():
        raise ValueError(f"“{typed}” is negative")
    parts = list(PART.finditer(rest))
    units = [_unit(part[2] or bare_unit) for part in parts]
    known = [unit for unit in units if unit]
    bare = len(parts) > 1 and not all(part[2] for part in parts)
    if not parts or bare or len(known) < len(parts) or "".join(p[0] for p in parts) != rest:
        raise ValueError(f"“{typed}” is not a duration such as 5d, 2 wks or 10ed")
    elapsed = elapsed or any(is_elapsed for _, is_elapsed in known)
    sizes = ELAPSED_DAYS if elapsed else _working_days(days_per_week)
    days = sum(
        Fraction(part[1].replace(",", ".")) * sizes[unit]
        for part, (unit, _) in zip(parts, known, strict=True)
    )
    if days > MAX_DAYS:
        raise ValueError(f"“{typed}” is longer than the limit of {MAX_DAYS:,} days")
    return Length(Fraction(days), elapsed)


def unit_in(header: str) -> str:
    """The unit that a header such as `Dauer (Wochen)` gives its numbers, or ""."""
    english = (unit for pattern, unit in HEADER_UNITS if pattern.search(header.lower()))
    others = (word for word in words_in(header) if len(word) > 2 and word in UNITS | ELAPSED_UNITS)
    unit = next(english, "") or next((word for word in others if word not in NOT_UNITS), "")
    return "d" if UNITS.get(unit) == "day" else unit


def parse_duration(text: str) -> tuple[int, bool]:
    """Whole days, and whether they are elapsed rather than working days."""
    length = parse_length(text)
    return length.whole_days, length.elapsed


def format_duration(days: int | None, elapsed: bool = False) -> str:
    return "" if days is None else f"{days}{'ed' if elapsed else 'd'}"


def parse_links(text: str, keys: Collection[str]) -> tuple[Link, ...]:
    """Read `LEASE, PARTITION SS+4d`, naming tasks by key in any case."""
    folded = {key.casefold(): key for key in keys}
    typed, problems = scan_links(
        text, lambda key: key if key in keys else folded.get(key.casefold())
    )
    if any(link.percent for link in typed):
        problems.append("give the lag in days, not as a percentage")
    if problems:
        raise ValueError("; ".join(problems))
    return tuple(
        dict.fromkeys(
            Link(link.predecessor, link.kind, link.lag.whole_days, link.lag.elapsed)
            for link in typed
        )
    )


def format_links(links: Iterable[Link]) -> str:
    return ", ".join(map(_format_link, links))


def scan_links(
    text: str, resolve: Callable[[str], str | None], *, days_per_week: int = 5
) -> tuple[list[TypedLink], list[str]]:
    """The links in a cell, and what is wrong with the rest of it.

    `resolve` gives the key for a number, code or name. Names may hold commas, and so may a
    decimal lag, so a link may be a run of several pieces.
    """
    pieces = SEPARATOR.split(text)
    links: list[TypedLink] = []
    problems = []
    at = 0
    while at < len(pieces):
        ends = range(min(len(pieces), at + 2 * MAX_COMMAS_IN_A_NAME + 1), at, -2)
        runs = {end: "".join(pieces[at:end]).strip() for end in ends}
        whole = [end for end, run in runs.items() if DECIMAL_LAG.fullmatch(run) or resolve(run)]
        for end in (*whole, *reversed(ends)):
            if link := _link(runs[end], resolve, days_per_week):
                links.append(link)
                break
        else:
            piece, end = pieces[at].strip(), at + 1
            loose = [_link(word, resolve, days_per_week) for word in LOOSE_SEPARATOR.split(piece)]
            if all(loose):
                links.extend(filter(None, loose))
            elif piece.lower() not in NOTHING:
                problems.append(f"“{piece}” is not a task in this plan, or a link such as 14FS+3d")
        at = end + 1
    return links, problems


def _working_days(days_per_week: int) -> dict[str, Fraction]:
    return {
        "minute": Fraction(1, 480),
        "hour": Fraction(1, 8),
        "day": Fraction(1),
        "week": Fraction(days_per_week),
        "month": Fraction(4 * days_per_week),
        "year": Fraction(52 * days_per_week),
    }


def _unit(typed: str) -> tuple[str, bool] | None:
    word = re.sub(r"[\s?()-]", "", fold(typed))
    if word in ELAPSED_UNITS:
        return ELAPSED_UNITS[word], True
    for prefix in ("", *ELAPSED_PREFIXES, *WORKING_PREFIXES):
        if word.startswith(prefix) and (unit := UNITS.get(word.removeprefix(prefix))):
            return unit, prefix in ELAPSED_PREFIXES
    return None


def _link(typed: str, resolve: Callable[[str], str | None], week: int) -> TypedLink | None:
    typed = typed.strip()
    if not typed:
        return None
    if (key := resolve(typed)) is not None:
        return TypedLink(key)
    if gantt := GANTTPROJECT.fullmatch(typed):
        typed = f"{gantt[1]} {gantt[2]}{gantt[3] or gantt[4] or '+'}{gantt[5] or 0}"
    for reference, suffix in _cuts(typed):
        if (key := resolve(reference)) is None:
            continue
        kind = KINDS.get(re.sub(r"[ -]", "", (suffix["kind"] or "fs").lower()))
        amount = (suffix["amount"] or "0").strip()
        percent = amount.endswith("%")
        try:
            lag = parse_length(amount.rstrip("e% ") if percent else amount, days_per_week=week)
        except ValueError:
            continue
        sign = 1 if suffix["sign"] in (None, "+") else -1
        if kind:
            return TypedLink(key, kind, Length(sign * lag.days, lag.elapsed), percent)
    return None


def _cuts(typed: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each way to read the text as a task, then a kind or a signed lag; longest task first."""
    for cut in range(len(typed) - 1, max(0, len(typed) - LONGEST_SUFFIX), -1):
        suffix = SUFFIX.fullmatch(typed, cut)
        if not suffix or not (suffix["kind"] or suffix["sign"]):
            continue
        amount = suffix["amount"] or ""
        # Only a decimal lag, as in 3FS+0,5d, carries a link on past a comma.
        if "," in amount and not re.fullmatch(r"\d+,\d+\s*[^\W\d]+\.?", amount):
            continue
        # STAFF is not STA with FF, and 3-5 is not 3 less five days.
        glued = typed[cut - 1].isalpha() and typed[cut].isalpha() and not suffix["sign"]
        a_range = typed[cut] == "-" and amount.isdigit()
        if not glued and not a_range:
            yield typed[:cut].strip(), suffix


def _format_link(link: Link) -> str:
    if link.kind == LinkKind.FS and not link.lag_days and not link.elapsed:
        return link.predecessor
    sign = "-" if link.lag_days < 0 else "+"
    lag = sign + format_duration(abs(link.lag_days), link.elapsed)
    return f"{link.predecessor} {link.kind}{lag if link.lag_days or link.elapsed else ''}"
