"""Which rows of a sheet are headings, and what lies under each."""

import re
from datetime import date
from itertools import zip_longest

from programmes.formats.cells import Cells, parse_number
from programmes.formats.outline import Item, nest
from programmes.formats.sheet_links import References, Rows
from programmes.formats.sheet_tasks import is_marked_heading
from programmes.formats.spelling import NOTHING, TypedLink
from programmes.formats.tables import Record
from programmes.scheduling.plan import LinkKind

FRIDAY = 4
TITLE_FIELDS = ("key", "name", "wbs", "level")
# A spreadsheet may show a long ID as it would a sum.
IN_THOUSANDS = re.compile(r"\d{1,3}([,. ]\d{3})+")
NOUGHT = re.compile(r"[0０]([.,]0+)? ?%?|-")
LIKE_A_HEADING = re.compile(r"(?i:(phase|stage|section)\b.*|.* (phase|stage))|.*:")


def read_headings(cells: Cells, rows: Rows, references: References, *, by_looks: bool) -> None:
    """Use the first of these that the sheet has: parents, levels, WBS codes, groups, indents."""
    items = [item for _, item in rows]
    if _has_parents(rows):
        _under_parents(cells, rows, references)
    elif len(set(levels := _levels(cells, rows))) > 1:
        nest(items, levels)
    elif by_looks and not _under_codes(rows):
        groups = [record.row.group_level for record, _ in rows]
        if not any(record.row.is_subitem for record, _ in rows):
            nest(items, groups if any(groups) else _indents(rows))
    if by_looks and any(item.parent for item in items):
        _bare_rows_in_an_outline(rows)
    elif by_looks:
        _under_bare_rows([(record, item) for record, item in rows if not record.row.is_subitem])
    _under_their_items(rows)


def keep_dated_parents(cells: Cells, rows: Rows, *, linked: bool) -> None:
    """A parent with dates that its subtasks do not fill is a task too, which waits for them."""
    under: dict[Item, list[Item]] = {}
    for _, item in rows:
        if item.parent:
            under.setdefault(item.parent, []).append(item)
    cited = {link.predecessor for _, item in rows for link in item.links}
    tracked = _has_parents(rows) or any(record.row.is_subitem for record, _ in rows)
    parents = [item for record, item in rows if item in under and not is_marked_heading(record)]
    for parent in sorted(parents, key=lambda item: -len(item.headings())):
        tasks = [
            each
            for each in under[parent]
            if _is_timed(each) or each.heading or each.links or each.key in cited or not tracked
        ]
        if not _outlasts(parent, tasks, tracked=tracked):
            continue
        cells.notes.assumed("With dates beyond their subtasks', these are tasks too", parent.key)
        parent.heading = False
        for task in tasks:
            task.parent, task.owner = parent.parent, task.owner or parent.owner
            task.role, task.off_site = task.role or parent.role, task.off_site or parent.off_site
            if linked:
                _tie(task, parent)
        under.get(parent.parent or parent, []).extend(tasks if parent.parent else ())


def _outlasts(parent: Item, tasks: list[Item], *, tracked: bool) -> bool:
    """In a tracker, a parent's dates are its own. Elsewhere they may only sum up its tasks'."""
    finishes = [task.finish_date for task in tasks if task.finish_date]
    if not (parent.finish_date and finishes) or len(finishes) < len(tasks):
        return False
    first = min(task.start_date or task.finish_date or date.max for task in tasks)
    begins_sooner = tracked and (parent.start_date or first) < first
    # A phase that is drawn to the end of a week outlasts nothing.
    weekend = 0 if tracked or max(finishes).weekday() != FRIDAY else 2
    spare = (parent.finish_date - max(finishes)).days - weekend
    return spare > 0 or begins_sooner


def _tie(task: Item, parent: Item) -> None:
    """What holds the parent holds its subtask, and it ends no sooner, where their dates agree."""
    waits = [link for link in parent.links if link.kind in (LinkKind.FS, LinkKind.SS)]
    ends_within = (task.finish_date or date.min) <= (parent.finish_date or date.max)
    begins_within = (task.start_date or date.max) >= (parent.start_date or date.min)
    if ends_within and all(link.predecessor != parent.key for link in task.links):
        parent.links.append(TypedLink(task.key, LinkKind.FF))
    if begins_within and all(link.predecessor != task.key for link in waits):
        task.links += [link for link in waits if link not in task.links]


def _under_their_items(rows: Rows) -> None:
    above = None
    for record, item in rows:
        if not record.row.is_subitem:
            above = item
        elif above:
            item.parent, above.heading = above, True


def _bare_rows_in_an_outline(rows: Rows) -> None:
    """A heading may be typed in a row that a template has indented for a task."""
    cited = {link.predecessor for _, item in rows for link in item.links}
    if _has_parents(rows):
        return
    heading: Item | None = None
    siblings_of: Item | None = None
    for (record, item), after in zip_longest(rows, rows[1:]):
        if _is_bare(record) and not item.heading and item.key not in cited:
            has_id = record["key"] or record["wbs"]
            over_tasks = after and after[1].parent is item.parent and not _is_bare(after[0])
            in_a_phase = item.parent and not _is_timed(item.parent)
            titled = item.name.isupper() or LIKE_A_HEADING.fullmatch(item.name)
            is_placed = not item.parent or (over_tasks and in_a_phase)
            if (over_tasks and titled) or (is_placed and not has_id):
                heading, siblings_of, item.heading = item, item.parent, True
                item.parent = item.parent.parent if item.parent and in_a_phase else item.parent
        elif heading and siblings_of and item.parent is siblings_of:
            item.parent = heading


def _has_parents(rows: Rows) -> bool:
    return any(record["parent"].lower() not in NOTHING for record, _ in rows)


def _is_timed(item: Item) -> bool:
    return bool(item.length or item.start_date or item.finish_date)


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
        if (name := record["parent"]).lower() not in NOTHING:
            parent = references.find(name) or latest.get(name.casefold())
            if not parent and IN_THOUSANDS.fullmatch(name):
                parent = references.find(re.sub(r"\D", "", name))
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
    """A template's formulas leave noughts in a heading's row, where a milestone has a date."""
    cells = [record[field] for field in record.columns if field not in TITLE_FIELDS]
    is_titled = "finish" in record.columns and LIKE_A_HEADING.fullmatch(record["name"])
    return all(not cell or (is_titled and NOUGHT.fullmatch(cell)) for cell in cells)
