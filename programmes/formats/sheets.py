"""CSV and XLSX files as rows of text."""

import csv
import html
import io
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import islice, product
from typing import Any

import openpyxl
from openpyxl.utils import coordinate_to_tuple

from programmes.formats.languages import meanings, squash
from programmes.formats.limits import MAX_COLUMNS, MAX_ROWS, check_count, check_size
from programmes.formats.text import FormatError, decode
from programmes.formats.xml_tree import check_xml

LAST_ROW = 1_048_576
ZIP = b"PK\x03\x04"
PDF = b"%PDF"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
HEADERS = frozenset(meanings("headers"))
# `write_csv` puts an apostrophe before text that a spreadsheet would run.
LIKE_A_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
# Only small numbers: Excel has rounded a long ID that it writes this way.
SCIENTIFIC = re.compile(r"-?\d(?:\.\d{1,15})?E[-+]0[0-4]")
SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
GROUPED_ROW = re.compile(rb'<(?:\w+:)?row\b(?=[^<>]*\br="(\d+)")[^<>]*\boutlineLevel="(\d+)"')
UNCALCULATED = re.compile(
    rb'<c r="([A-Z]{1,3}\d+)"(?![^<>]*t="str")[^<>]*><f>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>'
)


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not empty, numbered as a spreadsheet shows it. Dates are in ISO form."""

    number: int
    cells: tuple[str, ...]
    # Excel's row grouping, which is how Smartsheet exports an outline.
    group_level: int = 0
    # It is from a small table of its own, under the row that it belongs to.
    is_subitem: bool = False


@dataclass(frozen=True, slots=True)
class Sheet:
    """One sheet of a workbook or, with no name, a CSV file."""

    name: str
    rows: tuple[Row, ...]
    hidden: bool = False


def read_sheets(data: bytes, *, last_row: int = LAST_ROW) -> list[Sheet]:
    """Tell a workbook from a text file by its content, whatever it is called.

    `last_row` saves reading all of a workbook for the sake of its headers.
    """
    check_size(len(data))
    if data.startswith(OLD_OFFICE):
        raise FormatError(
            "This is an old or password-protected Office file. "
            "Open it and save it as .xlsx or CSV, with no password."
        )
    if data.startswith(PDF):
        raise FormatError("This is a PDF. Export the table itself, as .xlsx or CSV.")
    sheets = _read_workbook(data, last_row) if data.startswith(ZIP) else [_read_csv(decode(data))]
    if last_row == LAST_ROW and not any(sheet.rows for sheet in sheets):
        raise FormatError("The file is empty.")
    return sheets


def _read_csv(text: str) -> Sheet:
    delimiters = ",;\t|"
    if declared := SEPARATOR_LINE.match(text):
        delimiters, text = declared[1].replace('"', ","), "\n" + text[declared.end() :]
    delimiter, padded = max(
        product(delimiters, (False, True)), key=lambda dialect: _regularity(text, *dialect)
    )
    # A quotation mark that is left open swallows this last line too.
    reader = csv.reader(io.StringIO(text + "\n\n"), delimiter=delimiter, skipinitialspace=padded)
    rows: list[Row] = []
    number, cells = 0, [""]
    try:
        for number, cells in enumerate(reader, start=1):
            if "".join(cells).strip():
                rows.append(Row(number, _within_limit(tuple(map(_as_typed, cells)))))
                check_count(len(rows), MAX_ROWS, "rows")
    except csv.Error:
        raise FormatError(
            f"Row {number + 1}: a cell is too long, or a quotation mark is never closed."
        ) from None
    if cells:
        raise FormatError(f"Row {number}: a quotation mark is never closed.")
    return Sheet("", tuple(rows))


def _within_limit(cells: tuple[str, ...]) -> tuple[str, ...]:
    """Empty cells, which a spreadsheet may write to its very edge, do not count."""
    if "".join(cells[MAX_COLUMNS:]).strip():
        check_count(len(cells), MAX_COLUMNS, "columns")
    return cells[:MAX_COLUMNS]


def _regularity(text: str, delimiter: str, padded: bool) -> tuple[float, ...]:
    """How much the top of the file looks like a table when it is split this way.

    Headers that we know are the best sign. The wrong separator also leaves quotes in the cells.
    """
    top = io.StringIO(text[:100_000])
    rows = list(islice(csv.reader(top, delimiter=delimiter, skipinitialspace=padded), 200))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    known = max((len(HEADERS.intersection(map(squash, row))) for row in rows[:20]), default=0)
    quotes = sum(cell.count('"') for row in rows for cell in row)
    return known if known > 1 else 0, bool(widths), -quotes, widths.total() + count, count, width


def _as_typed(cell: str) -> str:
    if SCIENTIFIC.fullmatch(cell):
        return f"{Decimal(cell):f}"
    return cell[1:] if cell.startswith("'") and LIKE_A_FORMULA.match(cell) else cell


def _read_workbook(data: bytes, last_row: int) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of every feature that it skips.
            _check_archive(archive)
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            return [_read_worksheet(sheet, archive, last_row) for sheet in book.worksheets]
    except FormatError:
        raise
    except Exception as error:  # A damaged part can fail in zipfile, zlib, expat or openpyxl.
        raise FormatError(
            "The workbook is damaged or cut short. Open it and save it again as .xlsx."
        ) from error


def _check_archive(archive: zipfile.ZipFile) -> None:
    check_size(sum(member.file_size for member in archive.infolist()), "Unzipped, the file")
    names = archive.namelist()
    if not any(name.startswith("xl/") and name.endswith(".xml") for name in names):
        raise FormatError("This is not an Excel workbook. Save the table as .xlsx or CSV.")
    if any(b"<!ENTITY" in archive.read(name) for name in names):
        raise FormatError("The workbook declares XML entities, which are never expanded.")
    check_xml(map(archive.read, names))


def _read_worksheet(sheet: Any, archive: zipfile.ZipFile, last_row: int) -> Sheet:
    # The streaming reader offers neither row groups nor formulas that were never calculated.
    source = archive.read(sheet._worksheet_path)
    levels = {int(row): int(level) for row, level in GROUPED_ROW.findall(source)}
    formulas: dict[int, dict[int, str]] = {}
    for address, formula in UNCALCULATED.findall(source):
        number, column = coordinate_to_tuple(address.decode())
        formulas.setdefault(number, {})[column - 1] = "=" + html.unescape(formula.decode())
    sheet.reset_dimensions()
    rows: list[Row] = []
    for number, cells in enumerate(sheet.iter_rows(max_row=last_row), start=1):
        typed = formulas.get(number, {})
        texts = tuple(typed.get(at) or _text(cell) for at, cell in enumerate(cells))
        if "".join(texts).strip():
            rows.append(Row(number, _within_limit(texts), levels.get(number, 0)))
            check_count(len(rows), MAX_ROWS, "rows")
    return Sheet(sheet.title, tuple(rows), hidden=sheet.sheet_state != "visible")


def _text(cell: Any) -> str:
    """What a cell shows, as far as that bears on its meaning."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return "  " * int(cell.alignment.indent) + unicodedata.normalize("NFC", value)
        case bool():
            return "yes" if value else "no"
        case datetime():
            return value.date().isoformat() if value.time() == time() else f"{value:%Y-%m-%d %H:%M}"
        case timedelta():
            return f"{value / timedelta(hours=1):g}h"
        case int() | float() if "%" in cell.number_format:
            return f"{value * 100:g}%"
        case int() | float():
            return f"{value:.15g}" if abs(value) < 1e15 else str(int(value))
    return str(value)
