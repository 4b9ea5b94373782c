"""Where in a file the plan's table is, and which of its columns holds what."""

from collections.abc import Mapping
from itertools import islice

from openpyxl.utils import get_column_letter

from programmes.formats.columns import LIKENESSES, SPELLINGS, is_plan_header
from programmes.formats.imported import ColumnUse, listed
from programmes.formats.mapping import FIELDS, GATHERED, IGNORE, SheetError, checked, tidy_header
from programmes.formats.sheet_columns import columns_of, gathered
from programmes.formats.sheets import Row, Sheet
from programmes.formats.tables import HEADER_SEARCH_ROWS, Headers, Record, Table
from programmes.formats.text import FormatError

HEADERS = Headers(SPELLINGS, LIKENESSES)
SAMPLES, SAMPLE_LENGTH = 2, 60


def plan_table(
    sheets: list[Sheet], wanted: str, mapping: Mapping[str, str]
) -> tuple[Table, tuple[ColumnUse, ...]]:
    """The table, and what became of each column. Raises SheetError once it has seen headers."""
    mapping = checked(mapping)
    sheet, header = _header(_chosen(sheets, wanted), mapping)
    rows = _rows_under(sheet, header)
    labels = _labels(header, rows)
    chosen, problems = _by_position(mapping, labels, header)
    columns = columns_of(HEADERS.in_row(header), header, rows, chosen)
    uses = _uses(labels, columns, rows)
    if not problems and not is_plan_header(columns):
        problems.append(_lacking(header, labels))
    if problems:
        raise SheetError(*problems, columns=uses)
    if not rows:
        raise FormatError(f"There are no tasks under the header in row {header.number}.")
    table = Table(sheet, header, columns, tuple(Record(row, columns) for row in rows))
    return gathered(table), uses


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
        found = HEADERS.in_row(row)
        told = len(named.intersection(map(tidy_header, row.cells)))
        has_rows = row is not sheet.rows[-1]
        if is_plan_header(found):
            return told, True, has_rows, not sheet.hidden, len(found)
        return told, False, has_rows, not sheet.hidden, len(found) > 1, _words_in(row)

    rows = [(sheet, row) for sheet in sheets for row in sheet.rows[:HEADER_SEARCH_ROWS]]
    return max(rows, key=lambda each: likelihood(*each))


def _words_in(row: Row) -> int:
    return sum(cell.strip()[:1].isalpha() for cell in row.cells)


def _rows_under(sheet: Sheet, header: Row) -> list[Row]:
    """Printed reports and grouped boards repeat the header."""
    titles = {at: tidy_header(cell) for at, cell in enumerate(header.cells) if cell.strip()}

    def repeats(row: Row) -> bool:
        return bool(titles) and all(
            at < len(row.cells) and tidy_header(row.cells[at]) == titles[at] for at in titles
        )

    return [row for row in sheet.rows if row.number > header.number and not repeats(row)]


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
