import pytest

from programmes.formats.export import FORMATS, write_plan
from programmes.formats.imported import ColumnUse
from programmes.formats.mapping import FIELDS, IGNORE, SheetError, field_named
from programmes.formats.sheet_settings import PLAN_KINDS
from programmes.models import ProgrammeKind
from programmes.tests.formats.reading import durations, links, problems, read

UNFORESEEN = """
    Leeds, second draft
    Thing,Stint,Gate,Gate,
    Survey,2,,,by May
    Order,1,,,
    Build,5,Survey,Order,
    """
LEEWAY = """
    ID,Duration,Predecessors,Shortest,Preferences
    A,2w,,8,
    B,3ew,,2w,
    C,1d,"A, B SS+1d",,b
    """


def refusal(sheet, **columns):
    with pytest.raises(SheetError) as caught:
        read(sheet, columns=columns)
    return caught.value


def test_a_refusal_carries_headers_that_nobody_foresaw():
    assert refusal(UNFORESEEN).columns == (
        ColumnUse("Thing", "", ("Survey", "Order")),
        ColumnUse("Stint", "", ("2", "1")),
        ColumnUse("Gate", "", ("Survey",)),
        ColumnUse("Gate (column D)", "", ("Order",)),
        ColumnUse("column E", "", ("by May",)),
    )


def test_a_mapping_reads_them():
    columns = {"thing": "name", "Stint": "Duration", "Gate": "links", "Gate (column D)": "links"}
    imported = read(UNFORESEEN, columns=columns)

    assert (durations(imported), links(imported)["3"]) == ({"1": 2, "2": 1, "3": 5}, "1, 2")
    assert [use.field for use in imported.columns] == ["name", "duration", "links", "links", ""]


def test_a_column_that_was_taken_wrongly_can_be_ignored_or_replaced():
    sheet = "Name,Length,Stint,Finish\nCounter,3 metres,4,2027-03-04"

    assert [use.field for use in refusal(sheet).columns] == ["name", "duration", "", "finish"]
    assert durations(read(sheet, columns={"Stint": "duration"})) == {"1": 4}
    assert read(sheet, columns={"Length": IGNORE}).columns[1].field == ""


def test_a_mapping_that_does_not_fit_is_refused():
    assert refusal(
        "Name,Days,Stint\nA,1,2", Days="duration", Stint="duration", X="name"
    ).problems == (
        "There is no column “X”. Row 1 has Name, Days, Stint.",
        "Only one column can be Duration, not “Days” and “Stint”.",
    )
    with pytest.raises(ValueError, match=r"“colour” is not a field\. Use ignore, or one of: key,"):
        field_named("colour")


def test_each_field_is_known_by_its_name_and_its_label():
    assert [*map(field_named, FIELDS)] == [*map(field_named, FIELDS.values())] == [*FIELDS]


@pytest.mark.parametrize("file_format", FORMATS)
def test_leeway_and_kind_come_back_from_an_export(file_format):
    plan = read(LEEWAY).plan
    again = read(write_plan(plan, "Leeds", file_format, kind="closure"))

    assert [(task.shortest_days, task.soft_links) for task in plan.tasks] == [
        (8, ()),
        (14, ()),
        (None, ("B",)),
    ]
    assert (again.plan, again.kind) == (plan, "closure")
    assert again.silent_on.isdisjoint({"shortest_days", "soft_links"})
    assert read("ID,Duration\nA,1").silent_on >= {"shortest_days", "soft_links"}
    assert list(PLAN_KINDS) == ProgrammeKind.values


def test_a_soft_link_to_a_heading_holds_for_its_tasks():
    sheet = "WBS,Name,Days,After,Soft links\n1,P,,,\n1.1,a,1,,\n1.2,b,1,,\n2,X,1,1,1"
    assert read(sheet).plan.tasks[-1].soft_links == ("1.1", "1.2")


def test_leeway_that_cannot_be_is_refused():
    assert problems("ID,Duration,Shortest\nA,2,3") == [
        "Row 2: the shortest duration, 3d, is longer than the duration, 2d."
    ]
    assert problems("ID,Duration,Predecessors,Soft links\nA,2,,\nB,1,,A") == [
        "Row 3, column Soft links: “A” is not one of this task's predecessors."
    ]
