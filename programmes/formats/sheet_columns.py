"""Which column fills each field: the one chosen, or else the likeliest by header and by cells."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from programmes.formats.cells import NO, YES
from programmes.formats.columns import DATE_FIELDS, TIMING_FIELDS
from programmes.formats.dates import UNDECIDED, ends_of, is_no_date, readings
from programmes.formats.imported import Notes
from programmes.formats.languages import squash, words, words_in
from programmes.formats.mapping import IGNORE
from programmes.formats.relative import is_relative, names_a_week, parse_lead, parse_weeks
from programmes.formats.sheet_headers import Meaning, meaning_of
from programmes.formats.sheets import Row
from programmes.formats.spelling import NOTHING, parse_length
from programmes.formats.statuses import TROUBLES, Status, status_of

SAMPLE = 200
NUMBERED_LINKS = re.compile(r"(predecessor|pred|dependency|dependson)\d+")
NUMBER = re.compile(r"\d*[.,]?\d+ ?%?")
CODE = re.compile(r"[A-Z]|[A-Za-z]{0,4}[-_ ]?\d[\d.]*[a-z]?")
RECORD_KEEPING = re.compile(r"creat|updat|modif|added|view|calculated|late|early|chang|text$")
DATED = frozenset({"start", "finish", "timeline"})
# Ranks: after a column called Name or Task, after any header that hints at names, and after all.
SUMMARY, DESCRIPTION, LAST = (0, 12), (8, 0), (9, 0)


def columns_of(
    header: Row, rows: list[Row], chosen: Mapping[int, str], notes: Notes
) -> dict[str, int]:
    """By field. A further column for one is under, say, `links 7`, with its position."""
    columns: dict[str, int] = {}

    def take(field: str, at: int) -> None:
        columns[f"{field} {at}" if field in columns else field] = at

    for at in sorted(chosen, key=lambda at: (_rank(header, at), at)):
        if chosen[at] != IGNORE:
            take(chosen[at], at)
    told = set(columns)
    titles = {at: title for at, title in enumerate(header.cells) if at not in chosen}
    values = {at: _values(rows, at) for at in titles}
    for at, meaning in _candidates(titles, values):
        field = meaning.field
        if field not in columns or (
            field not in told and _adds_to(meaning, titles[at], titles[columns[field]])
        ):
            take(field, at)
    if "plan_method" not in columns:
        _settle(columns, told, titles, values, notes)
        spare = {at: values[at] for at in titles if values[at] and at not in columns.values()}
        _infer(columns, titles, spare, notes)
    return columns


def fits(field: str, text: str) -> bool:
    """Whether a cell looks like a value of the field."""
    if field in DATE_FIELDS:
        return bool(readings(text))
    tests: dict[str, Callable[[], object]] = {
        "timeline": lambda: all(map(readings, ends_of(text))),
        "duration": lambda: text.lower() == "milestone" or parse_length(text),
        "lead": lambda: parse_lead(text, unit="d", counting_down=True) is not None,
        "start_week": lambda: parse_weeks(text),
        "finish_week": lambda: parse_weeks(text),
        "key": lambda: " " not in text,
        "links": lambda: "://" not in text,
        "owner": lambda: text.lstrip("[\"'@")[:1].isalpha(),
        "status": lambda: status_of(text) in (Status.DONE, Status.UNDER_WAY, Status.STOPPED),
        "blocked": lambda: status_of(text) in TROUBLES,
        "unit": lambda: text != "m" and text.isalpha() and parse_length(f"1 {text}"),
    }
    with suppress(ValueError):
        return field not in tests or bool(tests[field]())
    return False


def is_empty(text: str) -> bool:
    return text.lower() in NOTHING or bool(UNDECIDED.fullmatch(text))


def _rank(header: Row, at: int) -> tuple[int, int]:
    meaning = meaning_of("".join(header.cells[at : at + 1]))
    return meaning.rank if meaning else LAST


def _values(rows: list[Row], at: int) -> list[str]:
    texts = (" ".join(row.cells[at][:200].split()) for row in rows if at < len(row.cells))
    return list(islice((text for text in texts if text and not is_empty(text)), SAMPLE))


def _candidates(
    titles: Mapping[int, str], values: Mapping[int, list[str]]
) -> list[tuple[int, Meaning]]:
    """Best first: one whose cells fit, then one that holds anything, then by spelling."""
    found = []
    for at, title in titles.items():
        cells, meaning = values[at], meaning_of(title)
        if NUMBERED_LINKS.fullmatch(squash(title)):
            meaning = Meaning((3, 0), "links")
        elif squash(title) in words("description"):
            meaning = Meaning(DESCRIPTION, "name", sure=False)
        if meaning and cells:
            meaning = _by_its_cells(meaning, cells)
        if meaning:
            fitting = any(fits(meaning.field, cell) for cell in cells)
            if meaning.sure or fitting:
                is_best = fitting or (meaning.sure and meaning.field in ("status", "key", "links"))
                found.append((not cells, not is_best, not meaning.sure, meaning, at))
    return [(at, meaning) for *_, meaning, at in sorted(found)]


def _by_its_cells(meaning: Meaning, cells: list[str]) -> Meaning:
    """Some headers mean one thing in one program, and another in the next."""

    def most(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(cell)) for cell in cells) > len(cells)

    flags = all(cell.lower() in YES | NO for cell in cells)
    worded_flags = flags and all(len(cell) > 1 for cell in cells)
    match meaning.field:
        case "summary" if not flags:
            return Meaning(SUMMARY, "name")
        case "milestone" if not flags and len(set(cells)) == len(cells) > 1:
            return Meaning(LAST, "name", sure=False)
        case "name" if worded_flags:
            return Meaning(LAST, "summary")
        case "done" if not flags and most(NUMBER.fullmatch):
            return Meaning(LAST, "percent")
        case "status" if most(NUMBER.fullmatch) and any("%" in x or x == "100" for x in cells):
            return Meaning(LAST, "percent")
        case "percent" if most(lambda cell: not NUMBER.fullmatch(cell) and readings(cell)):
            return Meaning(LAST, "finish")
        case "actual_finish" | "actual_start" if flags and not all(map(is_no_date, cells)):
            return Meaning(LAST, "done" if meaning.field == "actual_finish" else "started")
        case "finish" | "timeline" | "finish_week" | "deadline" if most(is_relative):
            return Meaning(LAST, "lead")
        case "start" | "start_week" if most(is_relative):
            return Meaning((LAST[0], 1), "lead")
        case "start" | "finish" | "timeline" if most(names_a_week):
            return Meaning(LAST, "start_week" if meaning.field == "start" else "finish_week")
        case "finish" if any(len(ends_of(x)) == 2 and fits("timeline", x) for x in cells):
            return replace(meaning, field="timeline")
    return meaning


def _adds_to(meaning: Meaning, title: str, first: str) -> bool:
    """Whether a second column for a field holds more of it, and not the same again."""
    if meaning.field in ("links", "successors"):
        is_repeat = title == first or "issue link" in title.lower()
        return is_repeat or bool(NUMBERED_LINKS.fullmatch(squash(title)))
    is_plain = meaning.sure and meaning.rank[0] == 0
    return meaning.field == "blocked" or (meaning.field in ("status", "owner") and is_plain)


def _settle(
    columns: dict[str, int],
    told: set[str],
    titles: Mapping[int, str],
    values: Mapping[int, list[str]],
    notes: Notes,
) -> None:
    """What a column means may turn on which others there are."""

    def move(field: str, to: str) -> None:
        if field in columns and field not in told and to not in columns:
            columns[to] = columns.pop(field)

    move("other_key", "key")
    timed = {"timeline", "duration", "lead", "baseline_finish", "float"} & columns.keys()
    if not timed and ("start" in columns or "links" not in columns):
        move("deadline", "finish")
    # With no other end to a task, or one for every task, its completion date is the planned one.
    ending, starts = columns.get("actual_finish", -1), values.get(columns.get("start", -1))
    is_bare = squash(titles.get(ending, "")) == "completiondate" and "finish" not in columns
    if is_bare and starts and (not timed or len(values[ending]) >= len(starts)):
        move("actual_finish", "finish")
        notes.assumed(f"The column “{titles[ending].strip()}” holds each task's planned finish")
    _drop_amounts(columns, told, titles, values)
    _planned_as_baseline(columns, titles, values)
    for field in {"lead", "start_week", "finish_week"} & (columns.keys() - told):
        meaning = meaning_of(titles[columns[field]])
        is_plain = meaning and meaning.sure and meaning.field == "lead"
        if not is_plain and columns.keys() & (DATED if field == "lead" else DATED | {"links"}):
            del columns[field]
    # Where Task holds 1, 2, 3, the names are under Description.
    names = [at for at in titles if (m := meaning_of(titles[at])) and m.field == "name"]
    codes = values.get(columns.get("name", -1), [])
    worded = [at for at in names if not all(map(CODE.fullmatch, values[at]))]
    if worded and codes and len(set(codes)) == len(codes) and all(map(CODE.fullmatch, codes)):
        move("name", "key")
        columns.setdefault("name", worded[0])


def _drop_amounts(
    columns: dict[str, int],
    told: set[str],
    titles: Mapping[int, str],
    values: Mapping[int, list[str]],
) -> None:
    """Beside dates, numbers under Actual or Forecast are money, and not Excel's day numbers."""
    numeric = {
        field: all(NUMBER.fullmatch(cell) for cell in values[columns[field]])
        for field in (columns.keys() - told) & set(DATE_FIELDS)
        if values[columns[field]]
    }
    for field in numeric if not all(numeric.values()) else ():
        if numeric[field] and squash(titles[columns[field]]) in words("amounts"):
            del columns[field]


def _planned_as_baseline(
    columns: dict[str, int], titles: Mapping[int, str], values: Mapping[int, list[str]]
) -> None:
    """Beside Start and End, Planned start and Planned end are what was first intended."""
    planned = {
        f"baseline_{meaning.field}": at
        for at, title in titles.items()
        if (meaning := meaning_of(title)) and meaning.field in ("start", "finish")
        if "planned" in words_in(title) and at not in columns.values()
        if any(map(readings, values[at]))
    }
    if len(planned) == 2 and columns.keys().isdisjoint(planned):
        columns |= planned


def _infer(
    columns: dict[str, int], titles: Mapping[int, str], spare: Mapping[int, list[str]], notes: Notes
) -> None:
    """Names and dates under headers that mean nothing to us would be a sore loss."""
    if TIMING_FIELDS.isdisjoint(columns):
        return
    dated = {
        at: dates
        for at, cells in spare.items()
        if (dates := [cell for cell in cells if not is_no_date(cell)])
        and not RECORD_KEEPING.search(squash(titles[at]))
        and all(readings(cell) and not cell.isdigit() for cell in dates)
    }
    found: dict[str, int] = {}
    first_timed = min(columns[field] for field in TIMING_FIELDS & columns.keys())
    before = {at: cells for at, cells in spare.items() if at < first_timed and at not in dated}
    if "name" not in columns and (at := _likely_names(titles, before)) is not None:
        found["name"] = at
    if len(dated) == 2 and DATED.isdisjoint(columns) and _are_spans(*dated.values()):
        found |= dict(zip(("start", "finish"), dated, strict=True))
    for field, at in found.items():
        notes.assumed(f"The column “{' '.join(titles[at].split())}” holds each task's {field}")
    columns |= found


def _likely_names(titles: Mapping[int, str], spare: Mapping[int, list[str]]) -> int | None:
    """Names are words, and no two are alike."""
    for at, cells in spare.items():
        title = titles[at]
        is_free = title.strip() and not (
            meaning_of(title) or squash(title) in words("other_headers")
        )
        worded = all(cell[:1].isalpha() and not CODE.fullmatch(cell) for cell in cells)
        if is_free and worded and len(set(cells)) == len(cells) > 1:
            return at
    return None


def _are_spans(starts: list[str], finishes: list[str]) -> bool:
    return len(starts) == len(finishes) and all(
        min(readings(start).values()) <= max(readings(finish).values())
        for start, finish in zip(starts, finishes, strict=True)
    )
