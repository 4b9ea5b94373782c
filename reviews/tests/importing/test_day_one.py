import re
from datetime import date

import openpyxl
import pytest
from django.core.management import CommandError

from programmes.models import Person, Programme
from programmes.tests.factories import PersonFactory, PlaybookFactory
from programmes.tests.scheduling import plans
from reviews.importing.done_up_to import implied_progress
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

    with pytest.raises(
        CommandError, match="row 3, column Calendar: There is no calendar called “Lunar”"
    ):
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


def test_faults_in_the_cells_and_against_what_is_on_file_come_together(run, workbook):
    PersonFactory.create_batch(2, name="Sam")
    PersonFactory(name="Gone", is_active=False)
    leeds = {"Reference": "a b", "Manager": "Sam", "Calendar": "Lunar", "Time zone": "Mars"}
    path = workbook(
        [
            LEEDS | leeds | {"Owner: Design": "Al <al@>", "Owner: Construction": "Gone"},
            LEEDS | {"Store": "York", "Target": None, "Leave out": "OPEN", "Members": "Gone"},
        ],
        [
            {"Programme": "Leeds", "Task": "PERMIT", "Actual finish": date(2027, 3, 9)},
            {"Programme": "York", "Task": "SIGN", "Actual finish": "2027-04-01", "Owner": "Sam"},
        ],
    )
    with pytest.raises(CommandError) as caught:
        run("import_plan", path)

    found = re.findall(r"Sheet (\w+), row (\d), column (.+?): (?!Design|Con)", str(caught.value))
    assert len(found) == str(caught.value).count("\n")
    assert sorted(" ".join(each) for each in found) == [
        "Programmes 2 Calendar",
        "Programmes 2 Manager",
        "Programmes 2 Owner: Construction",
        "Programmes 2 Owner: Design",
        "Programmes 2 Reference",
        "Programmes 2 Time zone",
        "Programmes 3 Leave out",
        "Programmes 3 Members",
        "Programmes 3 Target",
        "Progress 2 Actual finish",
        "Progress 3 Actual finish",
        "Progress 3 Owner",
    ]


def test_a_person_may_be_given_with_their_email_on_any_row(run, workbook):
    york = {"Store": "York", "Owner: Design": "Mo Khan <mo@example.com>"}
    owner = {"Programme": "York", "Task": "OPEN", "Owner": "Ana Silva <ana@example.com>"}

    run("import_plan", workbook([LEEDS, LEEDS | york], [owner]), "--live")

    assert sorted(Person.objects.values_list("name", "email")) == [
        ("Ana Silva", "ana@example.com"),
        ("Mo Khan", "mo@example.com"),
    ]
    assert [each.status for each in Programme.objects.all()] == ["live", "live"]


def test_someone_on_file_is_not_given_an_email_and_the_notes_say_so(run, workbook, file):
    ana = Person.objects.create(name="Ana Silva")
    plan = file("ID,Duration,Owner", "A,5d,Ana Silva <ana@example.com>")

    day_one = run(
        "import_plan", workbook([LEEDS | {"Owner: Design": "Ana Silva <ana@example.com>"}])
    )
    sheet = run("import_plan", plan, "--manager=Mo Khan", "--store=York", "--start=2027-03-01")

    assert list(Person.objects.filter(name="Ana Silva").values_list("pk", "email")) == [
        (ana.pk, "")
    ]
    for said in (day_one.out, sheet.out):
        assert "which an administrator can add under People: Ana Silva." in said


def test_work_that_is_done_before_it_was_due_is_pointed_out(run, workbook):
    said = run(
        "import_plan", workbook([LEEDS | {"Target": "2029-03-01", "Done up to": "PERMIT"}])
    ).out

    assert "planned to finish after today, and are taken as finished today: Building permit" in said


def test_done_up_to_finishes_what_had_to_finish_and_starts_what_had_to_start():
    plan = plans.plan(
        plans.task("STRIP", 2),
        plans.task("PAPERS", 9),
        plans.task("WALLS", 9, "STRIP", plans.link("PAPERS", "FF")),
        plans.task("ORDER", 9),
        plans.task("FIRSTFIX", 2, plans.link("WALLS", "SS", 1), plans.link("ORDER", "FS", -8)),
        plans.task("OPEN", 1, "FIRSTFIX"),
    )

    progress = implied_progress(plan, ["FIRSTFIX"], today=plans.march(9))

    assert {key: each.done or each.started_date for key, each in progress.items()} == {
        "FIRSTFIX": True,
        "WALLS": plans.march(3),
        "ORDER": plans.march(1),
        "STRIP": True,
    }
