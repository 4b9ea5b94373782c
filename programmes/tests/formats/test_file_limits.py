"""Each file ends in damage, so a refusal that names a limit came before the end was read."""

import io
import zipfile

import openpyxl
import pytest

from programmes.formats import mspdi, xer_tables, xml_tree
from programmes.formats.tables import write_xlsx
from programmes.tests.formats.reading import notes, problems, read
from programmes.tests.formats.test_xer import link, task, xer

OVER = "The file holds more than the limit of "


@pytest.mark.parametrize(
    ("inside", "limit"),
    [
        ("<a>" * 50, "50 levels of XML"),
        ("<a/>" * 100, "100 XML elements"),
        ("<Task/>" * 4, "3 rows"),
        ("<PredecessorLink/>" * 4, "3 links"),
        ("<a" + " " * 1_200_000, "1,000,000 characters in one XML tag"),
    ],
    ids=lambda value: value[:20],
)
def test_xml_is_refused_as_it_is_read(monkeypatch, inside, limit):
    monkeypatch.setattr(xml_tree, "MAX_ELEMENTS", 100)
    monkeypatch.setattr(mspdi, "LIMITS", {tag: (3, x[1]) for tag, x in mspdi.LIMITS.items()})
    assert problems(f"<Project>{inside}<<") == [f"{OVER}{limit}."]


@pytest.mark.parametrize(("table", "things"), [("TASK", "tasks"), ("TASKPRED", "links")])
def test_an_xer_is_refused_as_it_is_read(monkeypatch, table, things):
    monkeypatch.setitem(xer_tables.TABLES, table, (1, xer_tables.TABLES[table][1]))
    data = xer([task("A", 8), task("B", 8)], [link("A", "B")] * 2)
    assert problems(data.removesuffix(b"%E")) == [f"{OVER}1 {things}."]


@pytest.mark.parametrize(
    ("inside", "problem"),
    [
        (b"<a>" * 50, f"{OVER}50 levels of XML."),
        (b"<row>" + b"<c/>" * 16_385, f"{OVER}16,384 cells in one row."),
        (b" " * 21 * 1024**2, "Unzipped, the file is larger than the limit of 20 MB."),
    ],
    ids=["deep", "wide", "zip bomb"],
)
def test_a_workbook_is_refused_before_it_is_opened(inside, problem):
    saved = zipfile.ZipFile(io.BytesIO(write_xlsx({"Plan": [["ID", "Duration"], ["A", "1d"]]})))
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in saved.namelist():
            archive.writestr(name, saved.read(name).replace(b"</sheetData>", inside))
    assert problems(output.getvalue()) == [problem]


@pytest.mark.parametrize("forbidden", ["\uffff", "\ufffe", "\ud800", "\x00", "\x1f"])
def test_no_character_makes_a_workbook_unreadable(forbidden):
    rows = [[f"Sto{forbidden}re"], [f"{forbidden}=Leeds 🎉"]]
    data = write_xlsx({f"'Pl{forbidden}an'": rows, forbidden: rows}, confidential=True)
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert book.sheetnames == ["Plan", "Sheet"]
    assert list(book["Plan"].values) == [("Store",), ("=Leeds 🎉",)]
    assert book["Plan"]["A2"].quotePrefix


def test_a_file_that_is_not_unicode_says_how_it_was_read():
    imported = read("ID,Name,Duration\nA,Café,1d\n".encode("cp1252"))
    assert imported.plan.tasks[0].name == "Café"
    assert "read as Windows-1252" in notes(imported)[0]
