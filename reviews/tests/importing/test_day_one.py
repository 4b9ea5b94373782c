from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from programmes.models import Person, Programme
from programmes.tests.factories import PlaybookFactory
from reviews.models import Escalation
from reviews.queries.snapshots import snapshot_of

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

# Planned backward, the permit is due on 26 February and the fit-out on 26 March.
LEEDS = {"Store": "Leeds", "Playbook": "small", "Target": date(2027, 3, 29), "Manager": "Mo Khan"}


@pytest.fixture
def workbook(run, tmp_path):
    PlaybookFactory(name="Small", same_day_notice=True)
    path = tmp_path / "day-one.xlsx"
    run("export_plan", path, "--day-one")

    def fill(programmes, progress=()):
        book = openpyxl.load_workbook(path)
        for sheet, rows in ((book["Programmes"], programmes), (book["Progress"], progress)):
            columns = {cell.value: cell.column for cell in sheet[1]}
            for row in rows:
                sheet.append({columns[header]: value for header, value in row.items()})
        book.save(path)
        return path

    return fill


def test_half_done_programmes_arrive_as_drafts(run, workbook):
    york = {"Store": "York", "Reference": "PRG-0001", "Confidential": "yes", "Leave out": "SIGN"}
    path = workbook(
        [LEEDS | {"Owner: Construction": "Cy Dee"}, LEEDS | york | {"Done up to": "FITOUT"}],
        [
            {"Programme": "Leeds", "Task": "PERMIT", "Actual finish": date(2027, 2, 26)},
            {"Programme": "leeds", "Task": "Fit-out construction", "Expected finish": "30/03/2027"},
            {"Programme": "PRG-0001", "Task": "OPEN", "Owner": "Al Bee"},
        ],
    )

    run("import_plan", path)

    york, leeds = (snapshot_of(each) for each in Programme.objects.filter(status="draft"))
    assert (leeds.outcome.binding_task, leeds.outcome.owner) == ("FITOUT", "Cy Dee")
    assert (leeds.outcome.impact_days, list(leeds.state.done)) == (2, ["PERMIT"])
    assert (york.programme.confidential, leeds.programme.confidential) == (True, False)
    assert [(each.key, each.done, each.owner) for each in york.positions] == [
        ("PERMIT", True, ""),
        ("FITOUT", True, ""),
        ("OPEN", False, "Al Bee"),
    ]
    assert not Escalation.objects.exists()


def test_every_fault_in_the_cells_is_named_at_once(run, workbook):
    path = workbook(
        [LEEDS | {"Target": "soon"}, LEEDS | {"Store": "York", "Playbook": "Big"}],
        [{"Programme": "Hull", "Task": "OPEN"}, {"Programme": "Leeds", "Task": "ROOF"}],
    )
    with pytest.raises(CommandError) as caught:
        run("import_plan", path)

    assert [line.partition(": ")[0] for line in str(caught.value).splitlines()[1:]] == [
        "Sheet Programmes, row 2, column Target",
        "Sheet Programmes, row 3, column Playbook",
        "Sheet Progress, row 2, column Programme",
        "Sheet Progress, row 3, column Task",
    ]


def test_one_refused_row_stops_them_all(run, workbook):
    path = workbook([LEEDS, LEEDS | {"Store": "York", "Calendar": "Lunar"}])

    with pytest.raises(CommandError, match="row 3: There is no calendar called “Lunar”"):
        run("import_plan", path)

    assert (Programme.objects.count(), Person.objects.count()) == (0, 0)


def test_it_is_not_mistaken_for_a_playbook(run, workbook):
    with pytest.raises(CommandError, match="This is a day-one workbook"):
        run("import_plan", workbook([LEEDS]), "--playbook=Mine")


def test_loading_it_twice_makes_no_twins(run, workbook):
    path = workbook([LEEDS])
    run("import_plan", path)
    with pytest.raises(CommandError, match="Leeds is on this playbook already"):
        run("import_plan", path)
