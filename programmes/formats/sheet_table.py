"""Where in a file the plan's table is, and which of its columns holds what."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice, pairwise, takewhile, zip_longest

from openpyxl.utils import get_column_letter

from programmes.formats.columns import TIMING_FIELDS, is_plan_header
from programmes.formats.imported import ColumnUse, Notes, listed
from programmes.formats.languages import squash, words
from programmes.formats.limits import MAX_TASKS, check_count
from programmes.formats.mapping import FIELDS, GATHERED, IGNORE, SheetError, checked, tidy_header
from programmes.formats.sheet_columns import columns_of
from programmes.formats.sheet_extent import plan_rows
from programmes.formats.sheet_headers import QUALIFIED, could_head_a_plan, fields_in
from programmes.formats.sheet_tidying import tidied
from programmes.formats.sheets import Row, Sheet
from programmes.formats.tables import HEADER_SEARCH_ROWS, Record, Table
from programmes.formats.text import FormatError

SAMPLES, SAMPLE_LENGTH = 2, 60


def plan_table(
    sheets: list[Sheet], wanted: str, mapping: Mapping[str, str], notes: Notes
) -> tuple[Table, tuple[ColumnUse, ...]]:
    """The table, and what became of each column. Raises SheetError once it has seen headers."""
    mapping = checked(mapping)
    sheet, header = _header(_chosen(sheets, wanted), mapping)
    header, rows = plan_rows(header, [r for r in sheet.rows if r.number > header.number], notes)
    check_count(len(rows), MAX_TASKS, "tasks")
    _note_table_above(sheet, header, notes)
    labels = _labels(header, rows)
    chosen, problems = _by_position(mapping, labels, header)
    columns = columns_of(header, rows, chosen, notes)
    uses = _uses(labels, columns, rows)
    if not problems and not is_plan_header(columns):
        problems.append(_lacking(header, labels))
    if problems:
        raise SheetError(*problems, columns=uses)
    if not rows:
        raise FormatError(f"There are no tasks under the header in row {header.number}.")
    table = Table(sheet, header, columns, tuple(Record(row, columns) for row in rows))
    return tidied(table), uses


def _chosen(sheets: list[Sheet], wanted: str) -> list[Sheet]:
    chosen = [sheet for sheet in sheets if not wanted or sheet.name.lower() == wanted.lower()]
    if not chosen:
        raise FormatError(f"The file has no sheet called “{wanted}”.")
    if not any(sheet.rows for sheet in chosen):
        raise FormatError(f"The sheet “{wanted}” is empty.")
    return [sheet for sheet in chosen if sheet.rows]


def _header(sheets: list[Sheet], mapping: Mapping[str, str]) -> tuple[Sheet, Row]:
    """The row that names a plan's columns or, failing that, the first that is full of words."""
    named = set(map(tidy_header, mapping))

    def likelihood(sheet: Sheet, row: Row) -> tuple[int, ...]:
        fields = fields_in(row.cells)
        told = len(named.intersection(map(tidy_header, row.cells)))
        usable = (row.number < sheet.rows[-1].number, not sheet.hidden)
        if could_head_a_plan(fields) and not _heads_subitems(sheet, row):
            return (
                told,
                1 + could_head_a_plan(fields_in(row.cells, sure=True)),
                *usable,
                len(fields),
            )
        return told, 0, *usable, len(fields_in(row.cells, sure=True)) > 1, _words_in(row)

    rows = [(sheet, row) for sheet in sheets for row in _possible_headers(sheet)]
    sheet, best = max(rows, key=lambda each: likelihood(*each))
    above = (row for row in sheet.rows[:HEADER_SEARCH_ROWS] if row.number < best.number - 1)
    return sheet, next((row for row in above if _is_much_like(row, best)), best)


def _is_much_like(first: Row, later: Row) -> bool:
    """A board's later group may have a column more than its first, whose tasks count too."""
    titles = {tidy_header(cell) for cell in first.cells if cell.strip()}
    shared = titles.intersection(map(tidy_header, later.cells))
    timings = [fields_in(row.cells) & TIMING_FIELDS for row in (first, later)]
    return len(shared) >= max(3, len(titles) - 1) and timings[0] == timings[1]


def _heads_subitems(sheet: Sheet, row: Row) -> bool:
    """A board's own header may say Subitems too, but has no other above it."""
    says_so = any(squash(cell[:40]) in words("subitems") for cell in row.cells)
    above = takewhile(lambda each: each.number < row.number, sheet.rows)
    return says_so and any(is_plan_header(fields_in(each.cells)) for each in above)


def _possible_headers(sheet: Sheet) -> Iterator[Row]:
    """Each row at the top, and each pair in which Planned or Actual stands over Start and End."""
    top = sheet.rows[:HEADER_SEARCH_ROWS]
    yield from top
    for upper, lower in pairwise(top):
        kinds = [kind for cell in upper.cells for kind in QUALIFIED if squash(cell) in words(kind)]
        if kinds and fields_in(lower.cells) >= {"start", "finish"}:
            yield replace(lower, cells=tuple(_joined(upper, lower)))


def _joined(upper: Row, lower: Row) -> Iterator[str]:
    """A merged cell has its text in its first column."""
    over = ""
    for above, title in zip_longest(upper.cells, lower.cells, fillvalue=""):
        over = above.strip() or over
        is_date = fields_in([title]) & {"start", "finish"} and fields_in([f"{over} {title}"])
        is_actual = squash(over) in words("actual") and fields_in([title]) == {"duration"}
        yield f"{over} {title}" if is_date or is_actual else title or above


def _note_table_above(sheet: Sheet, header: Row, notes: Notes) -> None:
    above = [row for row in sheet.rows[:HEADER_SEARCH_ROWS] if row.number < header.number]
    for row in above[:-1]:
        if is_plan_header(fields_in(row.cells, sure=True)):
            notes.ignored(f"Another table, which begins in row {row.number}")


def _words_in(row: Row) -> int:
    return sum(cell.strip()[:1].isalpha() for cell in row.cells)


def _labels(header: Row, rows: list[Row]) -> dict[int, str]:
    """A name of its own for each column that has a header or a value."""
    titles = {at: " ".join(cell.split()) for at, cell in enumerate(header.cells) if cell.strip()}
    filled = {at for row in rows for at, cell in enumerate(row.cells) if cell.strip()}
    labels, first = {}, dict[str, int]()
    for at in sorted(filled | titles.keys()):
        title, letter = titles.get(at, ""), f"column {get_column_letter(at + 1)}"
        is_first = first.setdefault(title.casefold(), at) == at
        labels[at] = letter if not title else title if is_first else f"{title} ({letter})"
    return labels


def _by_position(
    mapping: Mapping[str, str], labels: Mapping[int, str], header: Row
) -> tuple[dict[int, str], list[str]]:
    places = {f"column {get_column_letter(at + 1).lower()}": at for at in labels}
    places |= {tidy_header(label): at for at, label in labels.items()}
    chosen, problems = dict[int, str](), []
    for title, field in mapping.items():
        if (at := places.get(tidy_header(title))) is None:
            found = listed(list(labels.values()))
            problems.append(f"There is no column “{title}”. Row {header.number} has {found}.")
        else:
            chosen[at] = field
    for field in dict.fromkeys(chosen.values()):
        rivals = [f"“{labels[at]}”" for at in chosen if chosen[at] == field]
        if len(rivals) > 1 and field not in (IGNORE, *GATHERED):
            problems.append(f"Only one column can be {FIELDS[field]}, not {' and '.join(rivals)}.")
    return chosen, problems


def _uses(
    labels: Mapping[int, str], columns: Mapping[str, int], rows: list[Row]
) -> tuple[ColumnUse, ...]:
    def samples(at: int) -> tuple[str, ...]:
        cells = (row.cells[at] for row in rows if at < len(row.cells) and row.cells[at].strip())
        texts = (" ".join(cell[:SAMPLE_LENGTH].split()) for cell in islice(cells, 50))
        return tuple(dict.fromkeys(texts))[:SAMPLES]

    fields = {at: field.partition(" ")[0] for field, at in columns.items()}
    return tuple(ColumnUse(label, fields.get(at, ""), samples(at)) for at, label in labels.items())


def _lacking(header: Row, labels: Mapping[int, str]) -> str:
    return (
        "No header row was found. A plan needs a column for the task (ID or Name) and one "
        "for its timing (Duration, Predecessors, Start or Finish). "
        f"Row {header.number} reads “{', '.join(labels.values())[:300]}”. "
        "If those are its headers, say which column holds what."
    )
