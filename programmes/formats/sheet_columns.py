"""Which column fills each field: the one that was chosen, or else the likeliest."""

import re
from collections.abc import Mapping
from dataclasses import replace

from programmes.formats.mapping import GATHERED, IGNORE
from programmes.formats.sheets import Row
from programmes.formats.tables import Table, squash

NUMBERED_LINKS = re.compile(r"(predecessor|pred|dependency|dependson)\d+")


def columns_of(
    found: Mapping[str, list[int]], header: Row, rows: list[Row], chosen: Mapping[int, str]
) -> dict[str, int]:
    """By field. A further column of links is under `links 7`, with its position."""

    def filled(at: int) -> bool:
        return any(row.cells[at].strip() for row in rows if at < len(row.cells))

    columns: dict[str, int] = {}
    for at, field in sorted(chosen.items()):
        if field != IGNORE:
            columns[f"{field} {at}" if field in columns else field] = at
    for field, places in found.items():
        if field not in columns and (free := [at for at in places if at not in chosen]):
            columns[field] = next(filter(filled, free), free[0])
    if "links" in columns:
        for at, title in enumerate(header.cells):
            is_free = at not in chosen and at not in columns.values()
            if is_free and NUMBERED_LINKS.fullmatch(squash(title)):
                columns[f"links {at}"] = at
    return columns


def gathered(table: Table) -> Table:
    """Links may run on into Predecessor 2 or, typed with no quotes, past the last column."""
    width = len(table.header.cells)
    for field in GATHERED:
        if field not in table.columns:
            continue
        places = [at for name, at in table.columns.items() if name.partition(" ")[0] == field]
        spills = not table.sheet.name and places[0] == width - 1
        records = []
        for record in table.records:
            cells = [*record.row.cells, *[""] * (max(places) + 1 - len(record.row.cells))]
            typed = [cells[at] for at in places] + (cells[width:] if spills else [])
            cells[places[0]] = ",".join(cell for cell in typed if cell.strip())
            row = replace(record.row, cells=tuple(cells[:width] if spills else cells))
            records.append(replace(record, row=row))
        table = replace(table, records=tuple(records))
    return table
