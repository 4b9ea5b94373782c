"""What a sheet's predecessor cells point at: IDs, WBS codes, task names or row numbers."""

import re
from dataclasses import replace

from programmes.formats.cells import Cells
from programmes.formats.dates import is_blank
from programmes.formats.outline import Item
from programmes.formats.spelling import TypedLink, scan_links, unit_in
from programmes.formats.tables import Record, Table
from programmes.scheduling import graph
from programmes.scheduling.passes import loop_message

Rows = list[tuple[Record, Item]]
WHOLESALE = {"all": True, "yes": True, "no": False}
DOTTED = re.compile(r"\d+(?:\.\d+)+")
LEADING_NUMBER = re.compile(r"(?:^|[,;])\s*(\d{1,9}(?:\.\d+)*)")


def row_numbers(table: Table) -> dict[int, int]:
    """The number by which a link would name each row, counting from the one under the header.

    Smartsheet counts empty rows too. If a link would then point at an empty row, or at its own,
    the empty rows were added afterwards and do not count.
    """
    spaced = {r.row.number: r.row.number - table.header.number for r in table.records}
    cited = [(r, number) for r in table.records for number in _cited(r) if number.isdigit()]
    filled = set(spaced.values())
    if cited and all(int(n) in filled and int(n) != spaced[r.row.number] for r, n in cited):
        return spaced
    return {number: count for count, number in enumerate(spaced, start=1)}


class References:
    """Finds the item that some words name."""

    def __init__(self, table: Table, rows: Rows) -> None:
        self.keys = {item.key: item for _, item in rows}
        self.shared: set[str] = set()
        ids = {_tidy(item.key): item for record, item in rows if record["key"]}
        codes = {_tidy(record["wbs"]): item for record, item in rows if record["wbs"]}
        # 2 and 2.0 are one WBS code.
        codes = {code.removesuffix(".0"): item for code, item in codes.items()} | codes
        numbers = row_numbers(table)
        counted = {str(numbers[record.row.number]): item for record, item in rows}
        cited = {number for record, _ in rows for number in _cited(record)}
        self.by_row = False
        if cited and cited <= codes.keys() and not cited <= ids.keys():
            self.lookups = [codes, ids]
        elif any(key.isdigit() and len(key) < 10 for key in ids):
            self.lookups = [ids, {code: codes[code] for code in codes if not code.isdigit()}]
        elif any("." in x for x in cited) and any(map(DOTTED.fullmatch, (*ids, *codes))):
            # Among WBS codes, one that is missing is not the number of a row.
            self.lookups = [ids, codes]
        else:
            self.lookups = [ids, counted, codes]
            self.by_row = bool(cited & counted.keys())
        self.lookups.append({_tidy(r["other_key"]): item for r, item in rows if r["other_key"]})
        self.lookups.append(self._names(rows))

    def find(self, text: str) -> Item | None:
        tidy = _tidy(text)
        if not tidy[:1].isdigit() and text in self.keys:
            return self.keys[text]
        # Spreadsheets turn 7 into 7.0, and people write #7 or 007.
        plain = re.sub(r"^(?:#|row |task )?0*(\d+)(?:\.0+)?$", r"\1", tidy)
        for spelling in (tidy, plain):
            for lookup in self.lookups:
                if spelling in lookup:
                    return lookup[spelling]
        return None

    def key(self, text: str) -> str | None:
        item = self.find(text)
        return item.key if item else None

    def _names(self, rows: Rows) -> dict[str, Item]:
        names: dict[str, Item] = {}
        for _, item in rows:
            if item.name and names.setdefault(_tidy(item.name), item) is not item:
                self.shared.add(_tidy(item.name))
        padded = {item.key.lstrip("0"): item for _, item in rows if item.key.startswith("0")}
        return padded | {name: item for name, item in names.items() if name not in self.shared}


def read_links(cells: Cells, rows: Rows, references: References, *, days_per_week: int) -> None:
    """Give each item its links, from its own row and from the rows that name it as a successor."""

    def scan(record: Record, field: str) -> list[TypedLink]:
        if references.find(record[field]) is None and is_blank(
            record, field, cells.table, cells.notes
        ):
            return []
        links, problems = scan_links(record.raw(field), references.key, days_per_week=days_per_week)
        for problem in problems:
            name = problem[1:].partition("”")[0]
            if "issue link" in cells.table.title(field).lower():
                # Jira exports what a search found, with its links to any issue at all.
                cells.notes.ignored("Links to issues that are not in the file", name)
                continue
            twice = f"more than one task is called “{name}”; rename one, or link to its ID"
            cells.fault(record, field, twice if _tidy(name) in references.shared else problem)
        return links

    for record, item in rows:
        item.links = _with_kind_and_lag(cells, record, scan(record, "links"), days_per_week)
    pairs = {(link.predecessor, item.key) for _, item in rows for link in item.links}
    for record, item in rows:
        for link in scan(record, "successors"):
            if (item.key, link.predecessor) not in pairs:
                references.keys[link.predecessor].links.append(replace(link, predecessor=item.key))
    if references.by_row:
        cells.notes.assumed("Numbers in links count the rows under the header, from 1")


def read_soft_links(cells: Cells, rows: Rows, references: References) -> None:
    """Each names one of the row's predecessors. `all` or `yes` names every one."""
    for record, item in rows:
        text, before = record["soft_links"], [link.predecessor for link in item.links]
        if not text:
            continue
        if references.key(text) not in before and text.lower() in WHOLESALE:
            item.soft_links = tuple(before) if WHOLESALE[text.lower()] else ()
            continue
        links, problems = scan_links(record.raw("soft_links"), references.key)
        item.soft_links = tuple(link.predecessor for link in links)
        problems += [
            f"“{key}” is not one of this task's predecessors"
            for key in item.soft_links
            if key not in before
        ]
        for problem in problems:
            cells.fault(record, "soft_links", problem)


def read_link_sheet(cells: Cells, references: References, *, days_per_week: int) -> None:
    """Links from a table of their own, one to a row."""
    for record in cells.table.records:
        before, after = references.find(record["before"]), references.find(record["after"])
        for field, item in (("before", before), ("after", after)):
            if item is None:
                cells.fault(record, field, f"“{record[field]}” is not a task in this plan")
        if before and after:
            after.links += _with_kind_and_lag(cells, record, [TypedLink(before.key)], days_per_week)


def loops_among(items: list[Item]) -> list[str]:
    """For a sheet with other faults, which will not get as far as the plan check."""
    keys = [item.key for item in items]
    places = {key: at for at, key in enumerate(keys)}
    waits = [[places[link.predecessor] for link in item.links] for item in items]
    return [f"{items[loop[0]].place}: {loop_message(keys, loop)}" for loop in graph.loops(waits)]


def _with_kind_and_lag(
    cells: Cells, record: Record, links: list[TypedLink], days_per_week: int
) -> list[TypedLink]:
    """Some sheets give the kind and the lag in columns of their own."""
    kind, lag = record["link_kind"].removeprefix("PR_"), record["lag"]
    if not links or not (kind or lag):
        return links
    lag += unit_in(cells.table.title("lag")) if lag[-1:].isdigit() else ""
    signed = lag if not lag or lag[0] in "+-" else f"+{lag}"
    found, problems = scan_links(f"1 {kind}{signed}", {"1": "1"}.get, days_per_week=days_per_week)
    if problems or len(found) != 1:
        cells.fault(
            record,
            "lag" if lag else "link_kind",
            f"“{f'{kind} {lag}'.strip()}” is not one kind of link and one lag, such as SS and 2d",
        )
        return links
    return [
        replace(found[0], predecessor=link.predecessor)
        if link == TypedLink(link.predecessor)
        else link
        for link in links
    ]


def _cited(record: Record) -> list[str]:
    return LEADING_NUMBER.findall(record["links"]) + LEADING_NUMBER.findall(record["successors"])


def _tidy(text: str) -> str:
    return " ".join(text.split()).casefold().rstrip(".")
