"""Which of the rows under a header are the plan's, where a sheet holds more than one table."""

import re
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest

from programmes.formats.columns import TIMING_FIELDS
from programmes.formats.imported import Notes
from programmes.formats.languages import squash, words
from programmes.formats.mapping import tidy_header
from programmes.formats.sheet_columns import fits, is_empty
from programmes.formats.sheet_headers import could_head_a_plan, fields_in, meaning_of
from programmes.formats.sheets import Row
from programmes.formats.statuses import status_of

TYPED = ("duration", "start", "finish", "timeline")
DIGIT = re.compile(r"\d")
# A row of these, right under the header, is a part of it.
UNIT = re.compile(r"\s*(?:\([^\d()]{1,20}\)|\[[^\d\[\]]{1,20}\])\s*")
LOOK_AHEAD = 20


def plan_rows(header: Row, rows: list[Row], notes: Notes) -> tuple[Row, list[Row]]:
    """The rows of tasks, each laid out as the header is, which gains any column that it lacks."""
    # A rule drawn with dashes is as good as an empty row.
    rows = [row for row in rows if "".join(row.cells).strip("-–—_=` ")]
    if rows and all(map(UNIT.fullmatch, _filled(rows[0]))):
        pairs = zip_longest(header.cells, rows[0].cells, fillvalue="")
        titles = tuple(f"{title} {unit}" if unit.strip() else title for title, unit in pairs)
        header, rows = replace(header, cells=titles), rows[1:]
    layout, kept = _Layout(header), list[Row]()
    # Where each cell of the current table belongs, if that is not the first table.
    moves: dict[int, int] | None = None
    other: Row | None = None
    # Monday puts a table of subitems, with a header of its own, under their item.
    subitems: dict[int, int] = {}
    for at, (above, row) in enumerate(pairwise([header, *rows])):
        if subitems and not layout.name_in(row) and layout.name_in(_moved(row, subitems)):
            kept.append(replace(_moved(row, subitems), group_level=1, is_subitem=True))
            continue
        subitems = {}
        if layout.is_repeated_in(row):
            moves = other = None
        elif squash(layout.name_in(row)[:40]) in words("subitems") and layout.is_header(row):
            subitems = layout.moves_from(row)
        elif _starts_a_table(layout, rows, at, above):
            is_more = layout.goes_on_under(row)
            moves, other = (layout.moves_from(row), None) if is_more else (None, row)
            if other and kept and kept[-1] is above and _is_title(rows, at - 1):
                kept.pop()
        elif other:
            heads = ", ".join(map(str.strip, _filled(other)))[:80]
            notes.ignored(f"Another table, under “{heads}” in row {other.number}")
        else:
            kept.append(_moved(row, moves) if moves else row)
    return replace(header, cells=tuple(layout.titles)), kept


class _Layout:
    """The first table's columns."""

    def __init__(self, header: Row) -> None:
        self.titles = list(header.cells)
        self.own = {at: tidy_header(cell) for at, cell in enumerate(header.cells) if cell.strip()}
        self.fields = fields_in(header.cells)
        found = sorted((m, at) for at in self.own if (m := meaning_of(header.cells[at])))
        self.places = {meaning.field: at for meaning, at in reversed(found)}

    def name_in(self, row: Row) -> str:
        at = self.places.get("name", 0)
        return row.cells[at].strip() if at < len(row.cells) else ""

    def is_repeated_in(self, row: Row) -> bool:
        """As in printed reports and grouped boards."""
        return all(
            at < len(row.cells) and tidy_header(row.cells[at]) == self.own[at] for at in self.own
        ) and self.fields >= fields_in(row.cells)

    def is_header(self, row: Row) -> bool:
        """Whether at least half of its cells are words that head columns."""
        cells = _filled(row)
        known = sum(_heads_a_column(cell) for cell in cells)
        return known > 1 and 2 * known >= len(cells)

    def misfits(self, row: Row) -> list[bool]:
        """For each duration and date that the row would give, whether it is none."""
        places = [(field, self.places[field]) for field in TYPED if field in self.places]
        cells = [(field, row.cells[at].strip()) for field, at in places if at < len(row.cells)]
        return [not fits(field, cell) for field, cell in cells if not is_empty(cell)]

    def goes_on_under(self, header: Row) -> bool:
        """Whether another header is over more tasks: they are timed in the same way."""
        fields = fields_in(header.cells)
        return could_head_a_plan(fields) and fields & TIMING_FIELDS == self.fields & TIMING_FIELDS

    def moves_from(self, header: Row) -> dict[int, int]:
        moves: dict[int, int] = {}
        for at, title in enumerate(header.cells):
            same = [n for n, each in enumerate(self.titles) if squash(each) == squash(title)]
            if (meaning := meaning_of(title)) and meaning.field in self.places:
                same.append(self.places[meaning.field])
            if free := [n for n in same if n not in moves.values()]:
                moves[at] = free[0]
            elif meaning and not same:
                moves[at] = len(self.titles)
                self.titles.append(title)
        return moves


def _starts_a_table(layout: _Layout, rows: list[Row], at: int, above: Row) -> bool:
    row = rows[at]
    if any(map(DIGIT.search, row.cells)) or len(_filled(row)) < 2:
        return False
    misfits = sum(layout.misfits(row))
    if not (row.number > above.number + 1 or _is_title(rows, at - 1)):
        return layout.is_header(row) and (misfits > 1 or len(fields_in(row.cells)) > 2)
    if layout.is_header(row):
        return True
    # One task with a mistyped duration is no table: the rows under it would fit.
    pairs = pairwise(rows[at : at + LOOK_AHEAD])
    under = [b for _, b in takewhile(lambda pair: pair[1].number == pair[0].number + 1, pairs)]
    typed = [misfit for each in under for misfit in layout.misfits(each)]
    return bool(misfits and typed and all(typed) and layout.places.keys() & TYPED and at)


def _is_title(rows: list[Row], at: int) -> bool:
    """One cell, after an empty row."""
    return at > 0 and len(_filled(rows[at])) == 1 and rows[at].number > rows[at - 1].number + 1


def _heads_a_column(cell: str) -> bool:
    meaning = meaning_of(cell)
    is_known = (meaning and meaning.rank[0] < 3) or squash(cell[:40]) in words("other_headers")
    return bool(is_known and not status_of(cell))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell.strip()]


def _moved(row: Row, moves: dict[int, int]) -> Row:
    cells = {to: row.cells[at] for at, to in moves.items() if at < len(row.cells)}
    return replace(row, cells=tuple(cells.get(at, "") for at in range(max(moves.values()) + 1)))
