import json
import os
from datetime import date
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from programmes.models import Person, Playbook, Programme
from programmes.scheduling.plan import Method, Plan, Task
from programmes.tests.factories import ProgrammeFactory, network_plan
from reviews.models import Change, Escalation, Note, Reading, StoredExtract
from reviews.queries.snapshots import snapshot_of
from reviews.tests.extract_text import MOBILE, ROWS, extract_text
from reviews.tests.recording import record

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
FIELDS = ("verdict", "binding_task", "owner", "date_impact_days", "escalate_now")


def run(*arguments):
    """The JSON lines, and the error if the command failed."""
    out, error = StringIO(), None
    try:
        call_command(*map(str, arguments), "--json", stdout=out, stderr=StringIO())
    except CommandError as failure:
        error = str(failure)
    return [json.loads(line) for line in out.getvalue().splitlines()], error


def five(row):
    return tuple(row[field] for field in FIELDS)


@pytest.fixture
def load(tmp_path):
    def load(*flags, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
        return run("import_extracts", *(tmp_path / f"{name}.txt" for name in files), *flags)

    return load


def test_extracts_are_read_in_date_order_whatever_their_names(load):
    rows, error = load(
        a=extract_text("TAG: SLIP UTIL 1d", week=2), b=extract_text("TAG: SLIP UTIL 2d")
    )

    assert error is None
    assert [five(row) for row in rows] == [
        ("FLOAT_EXHAUSTED", "UTIL", "Ben Okoro", 0, "NO"),
        ("CRITICAL_PATH_SLIP", "UTIL", "Ben Okoro", 1, "YES"),
    ]
    assert not Programme.objects.get().on_schedule
    assert MOBILE not in str(list(StoredExtract.objects.values()))


@pytest.mark.parametrize(("day_first", "finish"), [(True, "2027-06-05"), (False, "2027-05-06")])
def test_prose_follows_the_date_order(load, settings, day_first, finish):
    settings.DAY_FIRST = day_first

    load(a=extract_text("Signage will now finish on 05/06/2027"))

    assert str(Change.objects.get(kind="forecast").as_fact().date) == finish


@pytest.mark.parametrize("name", ["Short Playbook", "The programme's own"])
def test_prose_is_read_with_the_playbook_s_aliases(load, name):
    playbook = Playbook.objects.create(name=name)
    playbook.tasks.create(key="SIGN", name="Signage", aliases=["zorbs"], position=1)
    load(a=extract_text())
    if name != "Short Playbook":
        Programme.objects.update(playbook=playbook)

    load(b=extract_text("The zorbs slipped 3 days", week=2))

    assert Change.objects.get(kind="slip").task == "SIGN"


@pytest.mark.parametrize(("flags", "released"), [((), False), (("--notify",), True)])
def test_escalations_are_released_only_with_notify(load, flags, released):
    load(*flags, a=extract_text("TAG: SLIP LEASE 2d"))
    assert Escalation.objects.get().released is released


def test_the_same_extract_again_prints_the_stored_reading(load):
    text = extract_text("TAG: SLIP LEASE 2d")
    first = load(a=text)

    assert load(b=text.replace("\n", "\r\n")) == first
    assert (Reading.objects.count(), Change.objects.count()) == (1, 1)


def test_a_contradiction_of_a_stored_extract_is_refused(load):
    load(a=extract_text("TAG: SLIP LEASE 2d"))

    rows, error = load(a=extract_text("TAG: SLIP LEASE 2d"), b=extract_text("TAG: SLIP LEASE 3d"))

    assert [row["date_impact_days"] for row in rows] == [2]
    assert "b.txt, line" in error
    assert "contradicts" in error


def test_of_two_rival_files_neither_is_chosen(load):
    rows, error = load(a=extract_text("TAG: SLIP LEASE 2d"), b=extract_text("TAG: SLIP LEASE 3d"))

    assert (rows, error.count("contradicts")) == ([], 2)


def test_a_bad_file_stores_nothing_and_other_programmes_load(load):
    rows, error = load(
        bad=extract_text("TAG: SLIP ROOF 2d", manager="Nobody Known"),
        good=extract_text(reference="PRG-0008"),
    )

    assert [row["programme"] for row in rows] == ["PRG-0008"]
    assert "bad.txt, line" in error
    assert not Person.objects.filter(name="Nobody Known").exists()


def test_a_refusal_among_one_date_s_extracts_costs_no_other_its_reading(load):
    ProgrammeFactory(reference="PRG-0008", plan=network_plan())
    files = {n: extract_text("TAG: SLIP UTIL 3d", reference=f"PRG-000{n}") for n in "789"}

    rows, error = load(**files)

    assert [row["programme"] for row in rows] == ["PRG-0007", "PRG-0009"]
    assert (error.count(".txt"), Change.objects.count()) == (1, 2)


def test_a_gap_is_refused_unless_allowed_and_then_the_reading_says_so(load):
    third = extract_text(week=3)
    assert "2027-03-08, is not on file" in load(c=third)[1]
    assert not Programme.objects.exists()

    (row,), _ = load("--allow-gap", c=third)

    assert "is not on file" in row["caveats"][0]
    assert "strictly in order" in load(a=extract_text())[1]


def test_the_header_and_table_are_news_and_count_once(load):
    looser = [(*row[:4], "float 9d") if row[0] == "UTIL" else row for row in ROWS]
    moved = {"target": "2027-06-28", "manager": "Omar Aziz", "rows": looser}

    rows, _ = load(
        a=extract_text("TAG: SLIP UTIL 3d"),
        b=extract_text(week=2, rows=looser, manager="Omar Aziz"),
        c=extract_text("TAG: DATE-MOVED PRG-0007 -- to 2027-06-28 (+14d)", week=3, **moved),
        d=extract_text(week=4, **moved),
    )

    assert [five(row) for row in rows[1:]] == [
        ("SLIP_ABSORBED", "NONE", "Omar Aziz", 0, "NO"),
        ("DATE_MOVED", "NONE", "Omar Aziz", 14, "NO"),
        ("DATE_MOVED", "NONE", "Omar Aziz", 14, "NO"),
    ]
    assert Programme.objects.get().manager.name == "Omar Aziz"


def test_site_notes_are_only_proposals_and_unread_prose_is_a_question(load):
    text = extract_text("Signage is delayed again.", site_notes="Lease signing slipped 9 days.")

    (row,), _ = load(a=text)

    assert row["verdict"] == "ON_TRACK"
    assert [line.split()[0] for line in row["caveats"]] == ["Open", "Waiting"]
    assert row["caveats"][1].endswith("” of 1 Mar.")
    assert Note.objects.count() == 2


def test_a_later_extract_settles_an_earlier_ones_question(load):
    first = extract_text("Lease signing is delayed again.")
    rows, _ = load(a=first, b=extract_text("TAG: SLIP LEASE 2d", week=2))

    assert ["Open question" in str(row["caveats"]) for row in rows] == [True, False]


def test_an_extract_cannot_overwrite_a_network_programme(load):
    ProgrammeFactory(reference="PRG-0007", plan=network_plan())
    assert "computes its float from links" in load(a=extract_text())[1]


def test_a_folder_s_other_files_are_passed_over_and_a_missing_path_is_named(tmp_path):
    (tmp_path / "week one").write_text(extract_text())
    (tmp_path / "key.jsonl").write_text("{}")

    rows, error = run("import_extracts", tmp_path, tmp_path / "absent.txt")

    assert len(rows) == 1
    assert error.splitlines()[1:] == [f"{tmp_path / 'absent.txt'}: No such file or directory"]


def test_the_reference_extract(shared):
    (row,), _ = run("import_extracts", shared / "extracts/reference-PRG-0001-W1.txt")
    assert five(row) == ("CRITICAL_PATH_SLIP", "LEASE", "Rosalind Chu", 5, "YES")


@pytest.mark.slow
def test_the_shared_corpus_matches_its_key_with_hardly_a_question(shared, model_dir):
    lines = (shared / "extracts/gold.jsonl").read_text().splitlines()
    key = {(row["programme"], row["review_date"]): five(row) for row in map(json.loads, lines)}

    rows, error = run("import_extracts", shared / "extracts/corpus")

    assert (len(rows), error) == (120, None)
    assert {(row["programme"], row["review_date"]): five(row) for row in rows} == key
    # Both are "Same 2 days, don't count them twice".
    assert (Note.objects.count(), Note.objects.exclude(status="read").count()) == (345, 2)


def test_review_names_the_missing_programme_and_fails():
    good, broken = ProgrammeFactory(store="[bold]High[/] Street"), ProgrammeFactory()
    record(good, "slip", "UTIL", 3)
    broken.baselines.update(calendar="corrupt")
    out = StringIO()

    with pytest.raises(CommandError, match=f"not complete.\n{broken.reference}"):
        call_command("review", stdout=out)

    assert "NO READING" in out.getvalue()
    assert "[bold]High[/] Street" in out.getvalue()


def test_review_as_of_a_date():
    record(ProgrammeFactory(), "slip", "UTIL", 3)

    (row,), error = run("review", "--date", "2027-03-08")

    assert (row["review_date"], row["date_impact_days"], error) == ("2027-03-08", 1, None)
    assert "not a date" in run("review", "--date", "soon")[1]


POS = ("POS", "Tills", "Eli Stone", "2027-05-20", "float 1d")
HIRE = ("HIRE", "Hiring", "Fay Dunn", "2027-05-20", "float 21d")


@pytest.mark.parametrize(
    ("weeks", "expected"),
    [
        pytest.param(
            [(ROWS,), ((*ROWS, POS), "TAG: SLIP POS 3d")],
            ("POS", 2),
            id="a row slips in the week that it joins the table",
        ),
        pytest.param(
            [(ROWS,), ((*ROWS, POS),), ((*ROWS, POS), "2027-03-03  TAG: SLIP POS 3d")],
            ("POS", 2),
            id="a late entry is dated before its row joined",
        ),
        pytest.param(
            [(ROWS,), (ROWS[1:],), (ROWS, "2027-03-03  TAG: SLIP LEASE 3d")],
            ("LEASE", 3),
            id="a row returns with an entry dated before it left",
        ),
        pytest.param(
            [(ROWS,), ((*ROWS[:3], HIRE, ROWS[3]), "TAG: SLIP SIGN 22d", "TAG: SLIP HIRE 22d")],
            ("HIRE", 1),
            id="a new row takes its place in playbook order",
        ),
    ],
)
def test_an_entry_counts_on_a_table_that_has_changed(load, weeks, expected):
    rows, error = load(
        **{
            f"w{week}": extract_text(*entries, week=week, rows=table)
            for week, (table, *entries) in enumerate(weeks, start=1)
        }
    )

    assert (error, rows[-1]["binding_task"], rows[-1]["date_impact_days"]) == (None, *expected)


def test_an_extract_need_not_name_its_store(load):
    assert load(a=extract_text().replace("Store   ", "Address "))[1] is None
    assert Programme.objects.get().store == "PRG-0007"


def test_an_extract_leaves_alone_what_its_table_has_no_column_for(load):
    lease = Task("LEASE", "Lease signing", role="Property", deadline_date=date(2027, 4, 30))
    plan = Plan((lease,), Method.ALLOWANCE, target_date=date(2027, 6, 14))
    programme = ProgrammeFactory(reference="PRG-0007", plan=plan)

    assert load(a=extract_text())[1] is None

    after = snapshot_of(programme).current_plan.task("LEASE")
    assert (after.float_days, after.role, after.deadline_date) == (0, "Property", date(2027, 4, 30))


def test_odd_file_names_give_no_traceback(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text(extract_text())

    rows, error = run("import_extracts", tmp_path, "x" * 300)

    assert (len(rows), error.endswith("File name too long")) == (1, True)


def test_a_move_that_nothing_on_file_can_measure_is_an_open_question(load):
    text = extract_text("TAG: DATE-MOVED PRG-0007 -- moved to 2027-06-14", week=3)

    (row,), _ = load("--allow-gap", a=text)

    assert "which the header already shows. What was it before?" in row["caveats"][1]


def test_review_of_an_earlier_week_prints_its_reading_or_says_why_there_is_none():
    ProgrammeFactory()
    first, _ = run("review", "--date", "2027-03-01")
    run("review", "--date", "2027-03-22")

    assert run("review", "--date", "2027-03-03") == (first, None)
    assert "strictly in order" in run("review", "--date", "2027-03-08")[1]
    assert Reading.objects.count() == 2


def test_a_narrow_terminal_loses_columns_rather_than_names(monkeypatch):
    record(ProgrammeFactory(store="Kingsmead Retail Park"), "slip", "UTIL", 3)
    out = StringIO()
    out.isatty = lambda: True
    monkeypatch.setenv("COLUMNS", "80")

    call_command("review", stdout=out)

    assert "Ingrid Solberg" in out.getvalue()
    assert "Kingsmead" not in out.getvalue()
