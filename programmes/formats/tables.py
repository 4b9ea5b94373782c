"""Find a table in a CSV or XLSX file by its column names, and write one safely."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.header_footer import HeaderFooterItem
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from programmes.formats.languages import squash as squash
from programmes.formats.sheets import LIKE_A_FORMULA, Row, Sheet, read_sheets
from programmes.formats.text import FormatError
from programmes.formats.xlsx_text import cell_text, sheet_title

Value = str | int | float | date | None
# For each field, the headers that mean it, best first.
Spellings = Mapping[str, Sequence[str]]

HEADER_SEARCH_ROWS = 50
BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# In characters: the widest column, and what can still be read across a sheet of A4.
COLUMN_WIDTH, PAGE_WIDTH = 60, 230


@dataclass(frozen=True, slots=True)
class Record:
    """One row under the header. `record["field"]` is tidy text, or "" with no such column."""

    row: Row
    columns: Mapping[str, int]

    def __getitem__(self, field: str) -> str:
        return " ".join(self.raw(field).split()) if field in self.columns else ""

    def raw(self, field: str) -> str:
        at = self.columns.get(field, len(self.row.cells))
        return self.row.cells[at] if at < len(self.row.cells) else ""


@dataclass(frozen=True, slots=True)
class Table:
    sheet: Sheet
    header: Row
    columns: Mapping[str, int]
    records: tuple[Record, ...]

    def title(self, field: str) -> str:
        """A column's header as it was typed."""
        return Record(self.header, self.columns)[field]

    def place(self, record: Record, field: str = "") -> str:
        """Where a cell is, to begin a message: `Row 4, column Duration`."""
        sheet = f"Sheet {self.sheet.name}, row" if self.sheet.name else "Row"
        column = f", column {self.title(field)}" if field in self.columns else ""
        return f"{sheet} {record.row.number}{column}"

    @property
    def above(self) -> list[Row]:
        return [row for row in self.sheet.rows if row.number < self.header.number]

    @property
    def ignored(self) -> list[str]:
        """The headers that were not used, and the letters of filled columns that have none."""
        titles = {at: " ".join(cell.split()) for at, cell in enumerate(self.header.cells)}
        filled = {
            at
            for record in self.records
            for at, cell in enumerate(record.row.cells)
            if cell.strip()
        }
        return [
            titles.get(at) or f"column {get_column_letter(at + 1)}"
            for at in sorted(filled | {at for at, title in titles.items() if title})
            if at not in self.columns.values()
        ]


def read_table(data: bytes, spellings: Spellings, *, required: Collection[str]) -> Table:
    """The table with the required fields, on whichever sheet and under whatever titles.

    >>> table = read_table(b"Staff\\nNAME;E-mail\\nAl;al@example.com",
    ...                    {"name": ["name"], "email": ["email"]}, required=["name"])
    >>> table.records[0]["email"]
    'al@example.com'
    """
    tables = find_tables(read_sheets(data), spellings, lambda found: set(required) <= set(found))
    if not tables:
        wanted = " and ".join(f"“{spellings[field][0].capitalize()}”" for field in required)
        raise FormatError(f"No header row was found. The table needs columns called {wanted}.")
    return tables[0]


def find_tables(
    sheets: Iterable[Sheet],
    spellings: Spellings,
    enough: Callable[[Collection[str]], bool],
    likenesses: Mapping[str, re.Pattern[str]] | None = None,
) -> list[Table]:
    """Each sheet's table, if its fields are `enough`. The likeliest comes first.

    A header with no known spelling may still match one of `likenesses`, once squashed.
    """
    ranks = {
        squash(spelling): (field, rank)
        for field, names in spellings.items()
        for rank, spelling in enumerate(names)
    }
    tables = []
    for sheet in sheets:
        headers = [
            (row, _match(row, ranks, likenesses or {})) for row in sheet.rows[:HEADER_SEARCH_ROWS]
        ]
        if headers := [(row, found) for row, found in headers if enough(found)]:
            tables.append(_table(sheet, *max(headers, key=lambda header: len(header[1]))))
    return sorted(tables, key=lambda t: (not t.records, t.sheet.hidden, -len(t.columns)))


def write_csv(rows: Iterable[Sequence[Value]]) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that begins like a formula stays text."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [
            f"'{cell}" if isinstance(cell, str) and LIKE_A_FORMULA.match(cell) else cell
            for cell in row
        ]
        for row in rows
    )
    return output.getvalue().encode("utf-8-sig")


def write_xlsx(
    sheets: Mapping[str, Iterable[Sequence[Value]]], *, confidential: bool = False
) -> bytes:
    """A workbook whose sheets each begin with a header row. Text is never a formula.

    Each sheet is ready to filter and to print. `confidential` marks every printed page.
    """
    book = build_workbook(sheets)
    for sheet in book.worksheets:
        _set_up_page(sheet, confidential=confidential)
    return save_workbook(book)


def build_workbook(sheets: Mapping[str, Iterable[Sequence[Value]]]) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    for name, rows in sheets.items():
        _fill(book.create_sheet(sheet_title(name)), rows)
    return book


def save_workbook(book: Workbook) -> bytes:
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


def _match(
    row: Row, ranks: Mapping[str, tuple[str, int]], likenesses: Mapping[str, re.Pattern[str]]
) -> dict[str, list[int]]:
    """The columns that might hold each field, best spelling first."""
    found: dict[str, list[int]] = {}
    matches = []
    for at, cell in enumerate(row.cells):
        if exact := ranks.get(squash(cell[:100])):
            matches.append((0, exact[1], at, exact[0]))
        elif loose := ranks.get(squash(BRACKETED.sub("", cell[:100]))):
            matches.append((1, loose[1], at, loose[0]))
        elif len(cell) < 40:
            matches += [
                (2, 0, at, f) for f, like in likenesses.items() if like.fullmatch(squash(cell))
            ][:1]
    for *_, at, field in sorted(matches):
        found.setdefault(field, []).append(at)
    return found


def _table(sheet: Sheet, header: Row, found: Mapping[str, list[int]]) -> Table:
    def filled(at: int) -> bool:
        return any(row.cells[at].strip() for row in rows if at < len(row.cells))

    rows = [row for row in sheet.rows if row.number > header.number]
    columns = {field: next(filter(filled, places), places[0]) for field, places in found.items()}
    titles = Record(header, columns)
    records = [Record(row, columns) for row in rows]
    # Printed reports and grouped boards repeat the header.
    kept = [
        r for r in records if any(r[field].lower() != titles[field].lower() for field in columns)
    ]
    return Table(sheet, header, columns, tuple(kept))


def _fill(sheet: Worksheet, rows: Iterable[Sequence[Value]]) -> None:
    widths: dict[int, int] = {}
    for number, row in enumerate(rows, start=1):
        for column, value in enumerate(row, start=1):
            if value is None or value == "":
                continue
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value = text = cell_text(value)
                cell.data_type = "s"
                cell.quotePrefix = bool(LIKE_A_FORMULA.match(text))
            else:
                cell.value = value
            cell.alignment = Alignment(vertical="top", wrap_text=len(str(value)) > COLUMN_WIDTH)
            if number == 1:
                cell.font = Font(bold=True)
            widths[column] = max(widths.get(column, 10), len(str(value)))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(width, COLUMN_WIDTH) + 4
    sheet.freeze_panes = "A2"


def _set_up_page(sheet: Worksheet, *, confidential: bool) -> None:
    """A4 landscape. Every page repeats the header, and the two columns that name a row."""
    width = sum(column.width for column in sheet.column_dimensions.values())
    sheet.auto_filter.ref = sheet.dimensions
    sheet.set_printer_settings(int(sheet.PAPERSIZE_A4), "landscape")
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = int(width // PAGE_WIDTH) + 1, 0
    sheet.print_title_rows, sheet.print_title_cols = "1:1", "A:B"
    sheet.oddFooter = _centred("Page &P of &N")
    if confidential:
        sheet.oddHeader = _centred("Confidential")


def _centred(text: str) -> HeaderFooterItem:
    item = HeaderFooterItem()
    item.center.text = cell_text(text)
    return item
