"""The command's guards against importing the wrong thing, or over someone else's work."""

import pytest
from django.core.management import CommandError

from programmes.models import Playbook, Programme
from programmes.tests.factories import PlaybookFactory, ProgrammeFactory, network_plan
from reviews.models import ColumnChoice
from reviews.queries.snapshots import snapshot_of

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

LEEDS = ("ID,Name,Duration,Predecessors", "A,Permit,5d,", "B,Open,1d,A")
ODD = ("Wotsit,Stretch,Spare", "Permit,5,2", "Open,1,3")
NEW = ("--manager=Mo Khan", "--start=2027-03-01")


@pytest.mark.parametrize("kind", ["closure", "refit"])
def test_an_export_keeps_its_kind(run, tmp_path, kind):
    PlaybookFactory(name="Small", kind=kind)
    run("export_plan", path := tmp_path / "out.csv", "--playbook=Small")

    run("import_plan", path, "--playbook=Again")
    run("import_plan", path, *NEW)

    programme = Programme.objects.get()
    assert Playbook.objects.get(name="Again").kind == programme.kind == kind
    assert programme.confidential == (kind == "closure")


def test_another_stores_file_draws_a_warning_that_names_both(run, tmp_path, file):
    for reference, store in (("L1", "Leeds"), ("L2", "Leeds North")):
        ProgrammeFactory(reference=reference, store=store, plan=network_plan())
    run("export_plan", path := tmp_path / "out.csv", "--programme=L2")

    def warnings(path, reference):
        return run("import_plan", path, "--programme", reference, "--json").objects[0]["warnings"]

    def plain(name):
        return file("ID,Duration", "PERMIT,20d", "OPEN,1d", name=name)

    assert warnings(path, "L1") == [
        "This file is for “Leeds North” (L2 Leeds North), "
        "but it is imported as a newer copy of L1 Leeds."
    ]
    assert warnings(path, "L2") == warnings(plain("week 9.csv"), "L1") == []
    assert warnings(plain("leeds-north v2.csv"), "L2") == []
    assert len(warnings(plain("leeds v2.csv"), "L2")) == 1
    ProgrammeFactory(reference="H1", store="Harrogate Central", plan=network_plan())
    assert "(H1 Harrogate Central)" in warnings(plain("Harrogate.csv"), "L1")[0]


def test_a_dry_runs_code_holds_the_import_if_the_plan_has_changed(run, file):
    run("import_plan", file(*LEEDS), "--programme=L1", *NEW)
    mine = file(*LEEDS[:2], "B,Open,2d,A", name="mine.csv")
    [shown] = run("import_plan", mine, "--programme=L1", "--dry-run", "--json").objects
    run("import_plan", file(LEEDS[0], "A,Permit,9d,", LEEDS[2]), "--programme=L1")

    with pytest.raises(CommandError, match="changed since the preview"):
        run("import_plan", mine, "--programme=L1", "--as-previewed", shown["code"])
    [shown] = run("import_plan", mine, "--programme=L1", "--dry-run", "--json").objects
    said = run("import_plan", mine, "--programme=L1", "--as-previewed", shown["code"]).out

    assert "Change: Permit: duration from 9 days to 5 days" in said


def test_a_draft_says_how_to_set_it_live_and_a_twin_is_named(run, file):
    first = run("import_plan", file(*LEEDS), *NEW).out
    run("import_plan", file(*LEEDS), *NEW, "--programme", "PRG-0001", "--live")
    second = run("import_plan", file(*LEEDS), *NEW, "--store=LEEDS.").out

    assert "run this again with --programme PRG-0001 --live" in first
    assert "Warning: leeds has a programme already: PRG-0001 (opening, live)." in second
    with pytest.raises(CommandError, match="Only a programme can be set live"):
        run("import_plan", file(*LEEDS), "--live")


def test_a_choice_of_columns_is_remembered_said_and_overridden(run, file):
    def durations(reference):
        plan = snapshot_of(Programme.objects.get(reference=reference)).current_plan
        return [each.duration_days for each in plan.tasks]

    chosen = ("--column=Wotsit=name", "--column=Stretch=duration")
    run("import_plan", file(*ODD), *NEW, *chosen, "--dry-run")
    assert not ColumnChoice.objects.exists()

    run("import_plan", file(*ODD), *NEW, *chosen)
    again = run("import_plan", file(*ODD), *NEW, "--programme=B").out
    run("import_plan", file(*ODD), *NEW, "--programme=C", "--column=spare=duration")

    assert "remembered for files with these headers: “Wotsit” is Name; “Stretch” is Dur" in again
    assert (durations("B"), durations("C")) == ([5, 1], [2, 3])
    with pytest.raises(CommandError, match="No header row"):
        run("import_plan", file("Wotsit,Stretch", "Permit,5"), *NEW)
