"""Which rows of a sheet are headings, and what lies under each."""

import re

from programmes.formats.cells import Cells, parse_number
from programmes.formats.outline import Item, nest
from programmes.formats.sheet_links import References, Rows
from programmes.formats.tables import Record

TITLE_FIELDS = ("key", "name", "wbs", "level")
LIKE_A_HEADING = re.compile(r"(?i:(phase|stage|section)\b.*|.* (phase|stage))|.*:")


def read_headings(cells: Cells, rows: Rows, references: References, *, by_looks: bool) -> None:
    """Use the first of these that the sheet has: parents, levels, WBS codes, groups, indents."""
    items = [item for _, item in rows]
    if any(record["parent"] for record, _ in rows):
        _under_parents(cells, rows, references)
    elif len(set(levels := _levels(cells, rows))) > 1:
        nest(items, levels)
    elif by_looks and not _under_codes(rows):
        groups = [record.row.group_level for record, _ in rows]
        nest(items, groups if any(groups) else _indents(rows))
    if by_looks and not any(item.parent for item in items):
        _under_bare_rows(rows)


def _levels(cells: Cells, rows: Rows) -> list[int]:
    typed = [record["level"] for record, _ in rows]
    # A column called Level may as well hold High and Low, or floors of a building.
    if "outline" not in cells.table.title("level").lower() and not all(map(str.isdigit, typed)):
        return []
    levels = [cells.read(record, "level", parse_number) for record, _ in rows]
    top = min((level for level in levels if level is not None), default=0)
    return [int(top if level is None else level) for level in levels]


def _under_parents(cells: Cells, rows: Rows, references: References) -> None:
    latest: dict[str, Item] = {}
    for record, item in rows:
        if name := record["parent"]:
            parent = references.find(name) or latest.get(name.casefold())
            if parent and (parent is item or item in parent.headings()):
                cells.fault(record, "parent", "a task cannot lie under itself")
            elif parent:
                item.parent, parent.heading = parent, True
            elif name != "0":
                cells.notes.ignored("Parents that are not in the file", name)
        latest[item.name.casefold()] = item


def _under_codes(rows: Rows) -> bool:
    """1, or 1.0, heads 1.1."""
    coded = {
        (record["wbs"] or record["key"]).rstrip(".").removesuffix(".0"): item
        for record, item in rows
    }
    for code, item in coded.items():
        while "." in code and not item.parent:
            code = code.rpartition(".")[0]
            if code and code in coded:
                item.parent = coded[code]
                item.parent.heading = True
    return any(item.parent for item in coded.values())


def _indents(rows: Rows) -> list[int]:
    """One stray space is no indent, and nor is padding on both sides of a name."""
    field = (
        "name" if any(record["name"][:1] != record.raw("name")[:1] for record, _ in rows) else "key"
    )
    names = [record.raw(field).expandtabs(4) for record, _ in rows]
    indents = [len(name) - len(name.lstrip()) for name in names]
    indented = [name for name, indent in zip(names, indents, strict=True) if indent > 1]
    if sum(name != name.rstrip() for name in indented) * 2 > len(indented):
        return [0] * len(rows)
    return [indent // 2 for indent in indents]


def _under_bare_rows(rows: Rows) -> None:
    """In a flat sheet, a row with only a title heads the rows below, up to one that follows it.

    A row that has an ID is a task with nothing on file, unless its name reads like a heading.
    """
    numbered = any(record["key"] or record["wbs"] for record, _ in rows)
    cited = {link.predecessor for _, item in rows for link in item.links}
    if all(_is_bare(record) for record, _ in rows):
        return
    heading = None
    for record, item in rows:
        has_id = bool(record["key"] or record["wbs"]) and bool(item.name)
        unnumbered = not has_id and (numbered or item.key not in cited)
        shouted = item.name.isupper() and item.name != item.key and item.key not in cited
        if item.heading or (
            _is_bare(record) and (unnumbered or shouted or LIKE_A_HEADING.fullmatch(item.name))
        ):
            item.heading, heading = True, item
        elif heading and any(link.predecessor == heading.key for link in item.links):
            heading = None
        else:
            item.parent = heading


def _is_bare(record: Record) -> bool:
    return not any(record[field] for field in record.columns if field not in TITLE_FIELDS)
