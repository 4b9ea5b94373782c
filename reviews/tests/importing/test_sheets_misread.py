"""Sheets that could be taken for something else. The 1st of March is a Monday."""

import pytest

from programmes.tests.formats.reading import links, march, notes, read
from reviews.tests.importing.test_sheets_as_kept import dates

TILE, PAINT = "2027-03-01,2027-03-05", "2027-03-08,2027-03-09"
AS_PLANNED = "Tile 1-5, Paint 8-9"
SHEETS = {
    "a name beside a description": (
        f"Description,Name / Title,Start,End\nGrey,Tile,{TILE}\nWhite,Paint,{PAINT}",
        AS_PLANNED,
    ),
    "a question for a header": (
        f"What needs doing,Start,End,Description\nTile,{TILE},Grey\nPaint,{PAINT},White",
        AS_PLANNED,
    ),
    "a timeline by any name": (
        f"Name,Échéancier - Start,Échéancier - End\nTile,{TILE}\nPaint,{PAINT}",
        AS_PLANNED,
    ),
    "Jira in German": (
        "Zusammenfassung,Benutzerdefiniertes Feld (Startdatum),Fälligkeitsdatum\n"
        f"Tile,{TILE}\nPaint,{PAINT}",
        AS_PLANNED,
    ),
    "money under Actual and Forecast": (
        f"Task,Start,End,Actual,Forecast\nTile,{TILE},45000,900\nPaint,{PAINT},52000,46500",
        AS_PLANNED,
    ),
    "a completion date for every task": (
        f"Task,Days,Start,Completion Date\nTile,5,{TILE}\nPaint,2,{PAINT}",
        AS_PLANNED,
    ),
    "a completion date for the finished task": (
        f"Task,Days,Start,Completion Date\nTile,5,{TILE}\nPaint,2,2027-03-08,",
        "Tile 1-5 done, Paint 8-9",
    ),
    "noughts in the rows of headings": (
        f"Task,Start,End,Days,Progress\nPhase 1,,,0,0%\nTile,{TILE},5,0%\n"
        f"Phase 2,,,0.0,0%\nPaint,{PAINT},2,0%",
        AS_PLANNED,
    ),
    "per cent, abbreviated": (
        f"Task,Start,End,Pct Done\nTile,{TILE},100\nPaint,{PAINT},1",
        "Tile 1-5 done, Paint 8-9",
    ),
    "a new end beside the planned one": (
        f"Task,Start,End,New End Date\nTile,{TILE},\nPaint,{PAINT},2027-03-12",
        "Tile 1-5, Paint 8-12",
    ),
    "MS Project's actual start in German": (
        f"Vorgangsname,Anfang,Ende,Akt. Anfang\nTile,{TILE},2027-03-03\nPaint,{PAINT},NV",
        "Tile 3-9, Paint 8-9",
    ),
    "a start milestone that has happened": (
        "Activity Name,Original Duration,Start,Finish\nKeys,0,01-Mar-27 A,\n"
        "Tile,5,01-Mar-27 A,05-Mar-27",
        "Keys 1-1 done, Tile 1-5",
    ),
    "a later group with a column more": (
        f"Name,Start,End\nTile,{TILE}\n\nName,Start,End,Status\nPaint,{PAINT},Done",
        "Tile 1-5, Paint 8-9 done",
    ),
    "a row of dashes, and a fence": (
        f"```csv\nName,Start,End,After,%\nTile,{TILE},,\nPaint,{PAINT},Tile,\n,,,-,%\n```",
        AS_PLANNED,
    ),
    "a parent's ID shown in thousands": (
        f'ID,Name,Start,End,Parent\n1001,Works,,,\n2,Tile,{TILE},"1,001"\n3,Paint,{PAINT},',
        AS_PLANNED,
    ),
    "planned dates beside the current ones": (
        f"Task,Planned Start,Planned End,Start,End\nTile,{TILE},2027-03-01,2027-03-10\n"
        f"Paint,{PAINT},,",
        "Tile 1-10, Paint 8-9",
    ),
    "a total that also sums the outline numbers": (
        f"ID,Name,Start,End,Outline number\n0,Tile,{TILE},1\n1,Paint,{PAINT},2\nTotal,,,,3",
        AS_PLANNED,
    ),
    "under way before its links allow": (
        f"ID,Name,Status,Start,Due,Blocked by\nA,Tile,In Progress,{TILE},\n"
        "B,Paint,In Progress,2027-03-03,2027-03-09,A",
        "Tile 1-5, Paint 3-9",
    ),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_dates_names_and_progress(kind):
    sheet, expected = SHEETS[kind]
    assert dates(sheet) == expected


def test_as_of_a_status_date_a_status_alone_is_no_start():
    sheet, _ = SHEETS["under way before its links allow"]
    assert dates(sheet, status_date=march(1)) == "Tile 1-5, Paint 8-12"


def test_a_completion_date_that_is_taken_for_the_plan_is_reported():
    sheet, _ = SHEETS["a completion date for every task"]
    note = "Assumed: The column “Completion Date” holds each task's planned finish."
    assert note in notes(read(sheet))


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("Task,Duration,After,Lag (weeks)\nTile,2d,,\nPaint,1d,1,2", "Tile 1-2, Paint 17-17"),
        ("Task,Duration,Unit,After\nTile,2,weeks,\nPaint,16,hours,1", "Tile 1-12, Paint 15-16"),
        ("Task,Duration,Unit,After\nTile,2,m2,\nPaint,1,m,1", "Tile 1-2, Paint 3-3"),
        ("Task,Duration [h],After\nTile,16,\nPaint,8,1", "Tile 1-2, Paint 3-3"),
    ],
)
def test_a_unit_may_stand_apart_from_its_number(sheet, expected):
    assert dates(sheet, start_date=march(1)) == expected


@pytest.mark.parametrize(
    "zero",
    [
        "1/1/1970 1:00:00 AM",
        "1970-01-01T00:00:00+00:00",
        "1969-12-31 19:00",
        "30-Dec-99",
        "01-Jan-1900",
        "1753-01-01",
        "1/1/4501",
    ],
)
def test_any_programs_empty_date_finishes_nothing(zero):
    assert dates(f"Task,Start,End,Actual finish\nTile,{TILE},{zero}") == "Tile 1-5"


def test_links_may_be_written_as_a_list():
    sheet = """ID,Duration,Dependencies\nA,1,[]\nB,1,['A']\nC,1,"[""A"", ""B""]"\n"""
    assert links(read(sheet)) == {"A": "", "B": "A", "C": "A, B"}


@pytest.mark.parametrize("cell", ["A B, C", ",A,,B,C", "none; A; B; C", "X-9, A, B, C"])
def test_no_link_is_lost_after_an_odd_one(cell):
    sheet = f'ID,Days,Inward issue link (Blocks)\nA,1,\nB,1,\nC,1,\nD,1,"{cell}"'
    assert links(read(sheet))["D"] == "A, B, C"


def test_jiras_two_ends_of_a_dependency_are_one_link():
    header = "Key,Days,Inward issue link (Dependency),Outward issue link (Dependency)"
    assert links(read(f"{header}\nA,1,B,\nB,1,,A")) == {"A": "", "B": "A"}


def test_an_owner_may_be_mentioned():
    assert read("Task,Days,Owner\nTile,1,@Ana Ruiz").plan.tasks[0].owner == "Ana Ruiz"
