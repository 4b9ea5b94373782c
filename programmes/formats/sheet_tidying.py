"""Put a table's cells into the one form that the rest reads, whichever program wrote them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

from programmes.formats.dates import EPOCH, readings
from programmes.formats.languages import Language, meanings, squash
from programmes.formats.limits import MAX_LINKS, check_count
from programmes.formats.sheet_headers import language_of
from programmes.formats.tables import Table

LINK_FIELDS = ("links", "successors")
LENGTH_FIELDS = ("duration", "remaining", "shortest", "float", "lag")
AFTER_A_NUMBER = re.compile(r"(?<=\d)\s?([^\W\d]+)\b")
# Notion follows each task's name with its address.
ADDRESS = re.compile(r" ?\((?:https?://[^\s()]*|[^\s()]*\.(?:md|csv|html))\)")
# A program may write a list as it holds it: `["A1", "A2"]`.
AS_A_LIST = re.compile(r"\s*\[([^\[\]]*)\]\s*")
Edit = Callable[[list[str]], None]


def tidied(table: Table) -> Table:
    """Raises FormatError at once for more links than a plan may have."""
    for field in LINK_FIELDS:
        _check_links(table, field)
    edits = [
        *(_gathering(table, field) for field in LINK_FIELDS if field in table.columns),
        *_translations(table, language_of(table.header.cells)),
        *_local_days(table),
    ]
    if "owner" in table.columns:
        edits.append(_first_owner(places_of(table.columns, "owner")))
    width = max(len(table.header.cells), max(table.columns.values()) + 1)
    records = []
    for record in table.records:
        cells = [*record.row.cells, *[""] * (width - len(record.row.cells))]
        for edit in edits:
            edit(cells)
        records.append(replace(record, row=replace(record.row, cells=tuple(cells))))
    return replace(table, records=tuple(records))


def places_of(columns: Mapping[str, int], field: str) -> list[int]:
    return [at for name, at in columns.items() if name.partition(" ")[0] == field]


def _check_links(table: Table, field: str) -> None:
    """By their separators, as reading each link takes far longer."""
    count, places = 0, places_of(table.columns, field)
    for record in table.records:
        for cell in (record.row.cells[at] for at in places if at < len(record.row.cells)):
            count += len(re.findall(r"[^\s,;][^,;\n]*", cell))
            count += len(re.findall(r"\d(?:\s+|\s*[&|/]\s*)(?=\d)", cell))
        check_count(count, MAX_LINKS, "links")


def _gathering(table: Table, field: str) -> Edit:
    """Links may run on into Predecessor 2 or, typed with no quotes, past the last column."""
    places, width = places_of(table.columns, field), len(table.header.cells)
    is_last = places[0] == width - 1 == max(table.columns.values())

    def gather(cells: list[str]) -> None:
        typed = [cells[at] for at in places]
        if is_last and not table.sheet.name:
            typed += cells[width:]
            del cells[width:]
        cells[places[0]] = ADDRESS.sub("", ",".join(filter(str.strip, map(_unlisted, typed))))

    return gather


def _unlisted(cell: str) -> str:
    listed = AS_A_LIST.fullmatch(cell)
    return ",".join(each.strip("\"' ") for each in listed[1].split(",")) if listed else cell


def _first_owner(places: list[int]) -> Edit:
    def choose(cells: list[str]) -> None:
        cells[places[0]] = next((cells[at] for at in places if cells[at].strip("[] ")), "")

    return choose


def _translations(table: Table, language: Language) -> list[Edit]:
    """A few words differ between languages: `4 t` is four days in German, four hours in Danish."""
    own = {
        squash(spelling): meaning
        for section in ("units", "links")
        for usual in [meanings(section)]
        for meaning, spellings in getattr(language, section).items()
        for spelling in spellings
        if usual[squash(spelling)] != meaning
    }
    places = [table.columns[f] for f in (*LINK_FIELDS, *LENGTH_FIELDS) if f in table.columns]

    def translate(cells: list[str]) -> None:
        for at in places:
            cells[at] = AFTER_A_NUMBER.sub(lambda x: own.get(squash(x[1]), x[0]), cells[at])

    return [translate] if own else []


def _local_days(table: Table) -> list[Edit]:
    """ClickUp gives a moment in UTC, and beside it the local day, in no certain order."""
    titles = {squash(title): at for at, title in enumerate(table.header.cells)}
    twins = {
        at: titles[name]
        for field, at in table.columns.items()
        if (name := f"{squash(table.title(field))}text") in titles
    }

    def localise(cells: list[str]) -> None:
        for at, twin in twins.items():
            if EPOCH.fullmatch(cells[at].strip()) and (utc := readings(cells[at]).get(True)):
                near = (day for day in readings(cells[twin]).values() if abs((day - utc).days) < 2)
                cells[at] = next(near, utc).isoformat()

    return [localise] if twins else []
