from dataclasses import replace
from datetime import date

import pytest
from django.core.management import CommandError

from programmes.models import Person, Playbook, Programme
from programmes.plans import playbook_plan
from programmes.scheduling.calendars import WorkCalendar
from programmes.tests.factories import PersonFactory, ProgrammeFactory, network_plan
from reviews.actions.changes import record_changes
from reviews.models import Change, Escalation, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]

HEADER = "ID,Name,Duration,Predecessors,Owner"
LEEDS = (HEADER, "1,Permit,5d,,Al Bee", "2,Build,10d,1,Cy Dee", "3,Open,1d,2,Al Bee")
NEW = ("--programme=L1", "--manager=Mo Khan", "--start=2027-02-15")


def snapshot(reference="L1"):
    return snapshot_of(Programme.objects.get(reference=reference))


def slip(programme, task, days):
    fact = Fact(Kind.SLIP, date(2027, 3, 1), task, days=days)
    record_changes(programme=programme, facts=[fact], author=None, source=Source.WEB)


def test_a_file_alone_becomes_a_playbook_named_after_it(run, opening):
    result = run("import_plan", opening, "--end=OPEN")

    plan = playbook_plan(Playbook.objects.get(name="opening"))
    assert (len(plan.tasks), plan.end_key) == (60, "OPEN")
    assert result.out == "Playbook “opening” created: 60 tasks, 93 links, network method.\n"


def test_a_playbook_is_replaced_only_when_asked(run, file):
    run("import_plan", file(*LEEDS), "--end=3")
    newer = file(*LEEDS[:-1], "3,Open,2d,2,Al Bee")

    with pytest.raises(CommandError, match="exists already"):
        run("import_plan", newer)
    [result] = run("import_plan", newer, "--replace", "--json").objects

    assert result["changes"] == ["Open: duration from 1 day to 2 days"]
    assert (Playbook.objects.get().revision, Playbook.objects.get().end_key) == (2, "3")


def test_a_dated_allowance_sheet_makes_a_playbook_of_days_before_the_target(run, file):
    run("import_plan", file("Task,Finish,Float", "LEASE,2027-03-05,2", "OPEN,2027-03-15,0"))
    tasks = playbook_plan(Playbook.objects.get()).tasks
    assert [(task.lead_days, task.float_days) for task in tasks] == [(10, 2), (0, 0)]


def test_a_preview_saves_nothing(run, file):
    result = run("import_plan", file(*LEEDS), *NEW, "--dry-run")

    assert "would be created" in result.out
    assert "New people: Al Bee, Cy Dee, Mo Khan." in result.out
    assert (Programme.objects.count(), Person.objects.count()) == (0, 0)


def test_a_half_done_programme_arrives_as_a_draft_with_its_delay(run, file):
    sheet = file(f"{HEADER},Actual finish", f"{LEEDS[1]},2027-02-23", *LEEDS[2:])

    run("import_plan", sheet, *NEW)

    now = snapshot()
    assert (now.programme.status, now.programme.store) == ("draft", "leeds")
    assert (now.outcome.cause, now.outcome.binding_task, now.outcome.owner) == ("1", "2", "Cy Dee")
    assert (now.outcome.target_date, now.outcome.impact_days) == (date(2027, 3, 8), 2)
    assert not Escalation.objects.exists()


def test_a_refusal_leaves_nothing_behind(run, file):
    sheet = file(f"{HEADER},Actual finish", f"{LEEDS[1]},2027-06-01")

    with pytest.raises(CommandError, match="Row 2: It cannot have finished on 1 Jun"):
        run("import_plan", sheet, *NEW)

    assert (Programme.objects.count(), Person.objects.count()) == (0, 0)


def test_owners_are_found_by_email_and_nobodys_email_is_altered(run, file):
    known = PersonFactory(name="Alison Bee", email="al@example.com")
    namesake = PersonFactory(name="Cy Dee", email="")
    rows = [f"{LEEDS[1]},al@example.com", f"{LEEDS[2]},other@example.com"]

    run("import_plan", file(f"{HEADER},Email", *rows), *NEW)

    assert [task.owner_id for task in snapshot().plan.tasks] == [known.pk, namesake.pk]
    assert Person.objects.get(pk=namesake.pk).email == ""


def test_an_owner_named_with_their_email_is_not_given_another(run, file):
    known = PersonFactory(name="Al Bee", email="al@example.com")
    plan = file(
        '<Project xmlns="http://schemas.microsoft.com/project"><Tasks><Task><UID>1</UID><ID>1</ID>',
        "<Name>Permit</Name><Duration>PT40H0M0S</Duration></Task></Tasks><Resources><Resource>",
        "<UID>1</UID><Name>Al Bee &lt;al@example.com&gt;</Name>",
        "<EmailAddress>other@example.com</EmailAddress></Resource></Resources><Assignments>",
        "<Assignment><TaskUID>1</TaskUID><ResourceUID>1</ResourceUID></Assignment>",
        "</Assignments></Project>",
        name="plan.xml",
    )

    run("import_plan", plan, *NEW)

    assert [task.owner_id for task in snapshot().plan.tasks] == [known.pk]
    assert Person.objects.get(pk=known.pk).email == "al@example.com"


def test_a_newer_copy_is_recorded_as_changes_even_when_rows_are_renumbered(run, file):
    run("import_plan", file(*LEEDS), *NEW)
    baseline = snapshot().plan
    rows = ["1,Permit,5d,,Al Bee", "2,Strip,2d,1,Cy Dee", "3,Build,11d,2,Cy Dee", "4,Open,1d,3,Bo"]

    run("import_plan", file(HEADER, *rows), "--programme=l1")

    now = snapshot()
    assert now.plan == baseline
    assert [(t.key, t.name, t.duration_days, t.owner) for t in now.current_plan.tasks] == [
        ("1", "Permit", 5, "Al Bee"),
        ("2-2", "Strip", 2, "Cy Dee"),
        ("2", "Build", 11, "Cy Dee"),
        ("3", "Open", 1, "Bo"),
    ]
    # The new task cannot start before today, 1 March.
    assert now.outcome.forecast_date == date(2027, 3, 18)
    assert set(Change.objects.values_list("kind", "source")) == {("plan_amended", "import")}
    [again] = run("import_plan", file(HEADER, *rows), "--programme=L1", "--json").objects
    assert again["changes"] == []


def test_a_reported_slip_written_into_the_plan_counts_once(run, file):
    run("import_plan", file(*LEEDS), *NEW)
    slip(snapshot().programme, "2", 3)

    run("import_plan", file(*LEEDS[:2], "2,Build,13d,1,Cy Dee", LEEDS[3]), "--programme=L1")

    assert snapshot().outcome.forecast_date == date(2027, 3, 11)


def test_a_finished_task_is_not_reopened_or_lengthened(run, file):
    run("import_plan", file(f"{HEADER},Done", f"{LEEDS[1]},yes", *LEEDS[2:]), *NEW)

    result = run("import_plan", file(HEADER, "1,Permit,9d,,Al Bee", *LEEDS[2:]), "--programme=L1")

    assert "Ignored: New durations for tasks that are done: Permit (1)." in result.out
    assert list(Change.objects.values_list("kind", flat=True)) == ["done"]


def test_a_column_that_the_copy_lacks_changes_nothing(run, file):
    run("import_plan", file(*LEEDS), *NEW)
    run("import_plan", file(*(line.rpartition(",")[0] for line in LEEDS)), "--programme=L1")
    assert not Change.objects.exists()


def test_a_later_finish_in_an_allowance_sheet_is_a_slip_not_a_new_baseline(run, file):
    run("import_plan", file("Task,Finish,Float", "LEASE,2027-03-05,2", "OPEN,2027-04-01,0"), *NEW)

    newer = file("Task,Finish,Float", "LEASE,2027-03-10,2", "OPEN,2027-04-01,0")
    run("import_plan", newer, "--programme=L1")

    assert (snapshot().outcome.binding_task, snapshot().outcome.impact_days) == ("LEASE", 3)


def test_an_unrelated_file_is_no_newer_copy(run, file, opening):
    run("import_plan", file(*LEEDS), *NEW)
    with pytest.raises(CommandError, match="no task in common with L1"):
        run("import_plan", opening, "--programme=L1")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("method", ["network", "allowance"])
def test_an_exported_programme_imports_back_unchanged(run, tmp_path, ending, method):
    plan = replace(network_plan(), calendar=WorkCalendar(country="GB", region="ENG"))
    programme = ProgrammeFactory(**({"plan": plan} if method == "network" else {}))
    slip(programme, "SIGN", 25)
    path = tmp_path / f"out.{ending}"
    run("export_plan", path, "--programme", programme.reference)

    [same] = run("import_plan", path, "--programme", programme.reference, "--json").objects
    run("import_plan", path, "--programme=COPY", "--manager=Mo Khan")

    assert same["action"] == "unchanged"
    assert snapshot("COPY").plan == snapshot_of(programme).plan
    assert snapshot("COPY").positions == snapshot_of(programme).positions


@pytest.mark.slow
def test_every_reference_file_saves_and_then_shows_no_difference(run, shared):
    folder = shared / "schedules"
    tables, projects = list(folder.glob("tables/*")), list(folder.glob("mspdi/[mo]*"))
    assert tables
    assert projects
    paths = [*tables, *projects, folder / "xer/encoding1251.xer"]
    for number, path in enumerate(paths):
        run("import_plan", path, f"--programme=R{number}", "--manager=Mo Khan")
        [again] = run("import_plan", path, f"--programme=R{number}", "--json").objects
        assert (path.name, again["changes"]) == (path.name, [])
    assert Programme.objects.count() == len(paths) > 5


def test_only_a_file_with_the_column_changes_what_is_off_site(run, file):
    def off_site():
        return [task.key for task in snapshot().current_plan.tasks if task.off_site]

    def marked(*marks):
        return file(*(f"{line},{mark}" for line, mark in zip(LEEDS, marks, strict=True)))

    run("import_plan", marked("Off-site?", "Y", "on site", ""), *NEW)
    run("import_plan", marked("Plan method", "network", "", ""), "--programme=L1")
    assert off_site() == ["1"]

    run("import_plan", marked("Off site", "", "", "Offsite"), "--programme=L1")
    assert off_site() == ["3"]
