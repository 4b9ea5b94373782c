import io
import zipfile
from datetime import date

import openpyxl
import pytest

from programmes.formats.limits import MAX_BYTES
from programmes.formats.sheets import read_sheets
from programmes.formats.tables import read_table, write_csv, write_xlsx
from programmes.formats.text import FormatError

COLUMNS = {"name": ["name"], "email": ["email"]}
RISKY = ["=1+1", "+44 20", "-x", "@SUM(A1)", "'=kept"]


def people(data):
    table = read_table(data, COLUMNS, required=["name", "email"])
    return [(record["name"], record["email"]) for record in table.records]


def rezipped(data, part, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(output, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == part else old.read(name))
    return output.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        b'Name,Email\n"Chu, Al",al@example.com',
        b"Staff, 2027\n\n NAME ;E-mail\n;\nChu, Al;al@example.com\n",
        b"sep=|\nName|Email\nChu, Al|al@example.com",
        b'Email, Name\nal@example.com, "Chu, Al"',
        "Name\tEmail\r\nName\tEmail\r\nChu, Al\tal@example.com".encode("utf-16"),
        write_xlsx(
            {"Cover": [["Staff"]], "List": [["Name", "Email"], ["Chu, Al", "al@example.com"]]}
        ),
    ],
    ids=["clean", "semicolons", "declared", "padded", "repeated header", "second sheet"],
)
def test_a_table_is_found_however_it_was_saved(data):
    assert people(data) == [("Chu, Al", "al@example.com")]


def test_text_like_a_formula_stays_text_and_reads_back():
    as_csv, as_xlsx = write_csv([RISKY]), write_xlsx({"Sheet": [RISKY]})

    assert as_csv.decode("utf-8-sig") == "'=1+1,'+44 20,'-x,'@SUM(A1),''=kept\r\n"
    assert {cell.data_type for cell in openpyxl.load_workbook(io.BytesIO(as_xlsx)).active[1]} == {
        "s"
    }
    for data in (as_csv, as_xlsx):
        assert list(read_sheets(data)[0].rows[0].cells) == RISKY


@pytest.mark.parametrize(("confidential", "mark"), [(True, "Confidential"), (False, None)])
def test_a_workbook_is_ready_to_filter_and_print(confidential, mark):
    rows = [["ID", "Name", "Why"], ["A", "Lease", "late " * 20], ["B", "Sign", None]]

    data = write_xlsx({"Plan": rows}, confidential=confidential)

    sheet = openpyxl.load_workbook(io.BytesIO(data)).active
    page = sheet.page_setup
    assert (sheet.auto_filter.ref, sheet.freeze_panes) == ("A1:C3", "A2")
    assert (page.orientation, page.paperSize) == ("landscape", 9)
    assert sheet.sheet_properties.pageSetUpPr.fitToPage
    assert (page.fitToWidth, page.fitToHeight, sheet.print_title_rows) == (1, 0, "$1:$1")
    assert sheet["C2"].alignment.wrap_text
    assert sheet.oddHeader.center.text == mark


def test_excel_dates_and_numbers_become_plain_text():
    [sheet] = read_sheets(write_xlsx({"Sheet": [[date(2027, 4, 3), 5.0, 1.2]]}))
    assert sheet.rows[0].cells == ("2027-04-03", "5", "1.2")


BOOK = write_xlsx({"Sheet": [["Name", "Email"]]})
PART = "xl/worksheets/sheet1.xml"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"Name\nAl", "needs columns called “Name” and “Email”"),
        (lambda: b'Name,Email\n"Al,x\nBo,y', "Row 2: a quotation mark is never closed"),
        (lambda: b"x" * (MAX_BYTES + 1), "larger than the limit of 20 MB"),
        (lambda: b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (lambda: BOOK[:300], "damaged or cut short"),
        (lambda: rezipped(BOOK, PART, lambda xml: xml + b" " * MAX_BYTES), "Unzipped, the file"),
        (lambda: rezipped(BOOK, PART, lambda x: b'<!DOCTYPE a [<!ENTITY b "c">]>' + x), "entities"),
    ],
)
def test_refusals_give_their_cause(make, cause):
    with pytest.raises(FormatError, match=cause):
        people(make())


@pytest.mark.parametrize("write", [write_csv, lambda rows: write_xlsx({"Plan": rows})])
def test_a_cell_past_the_last_column_is_refused_but_an_empty_one_is_not(write):
    padding = [""] * 1000
    assert read_sheets(write([["Name", *padding]]))[0].rows[0].cells[0] == "Name"
    with pytest.raises(FormatError, match="1,000 columns"):
        read_sheets(write([["Name", *padding, "Duration"]]))
