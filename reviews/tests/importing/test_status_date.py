"""A takes 10 days from Monday 1 March, and B follows for 5."""

from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError

from programmes.models import Programme
from programmes.tests.formats import test_mspdi as xml
from programmes.tests.formats import test_xer as p6
from programmes.tests.formats.reading import march
from programmes.tests.formats.test_progress import with_status
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import record_changes
from reviews.models import Change, Source
from reviews.queries.snapshots import snapshot_of
from reviews.rules import Fact, Kind

HEADER = "ID,Duration,Predecessors,Actual start,Actual finish,Remaining duration,% Complete"
NEW = ("--programme=L1", "--manager=Mo Khan", "--start=2027-03-01")
ON_THE_15TH = "--status-date=2027-03-15"


@pytest.fixture
def sheet(file):
    return lambda a=",,,", b=",,,": file(HEADER, f"A,10d,,{a}", f"B,5d,A,{b}")


@pytest.fixture
def on(db, clock):
    return lambda day: clock.move_to(datetime(2027, 3, day, 9, tzinfo=UTC))


def spans(plan):
    return [f"{task['start'][5:]} {task['finish'][5:]}" for task in plan["tasks"]]


def snapshot(reference="L1"):
    return snapshot_of(Programme.objects.get(reference=reference))


def record(kind, task, **fields):
    now = snapshot()
    facts = [Fact(kind, now.on, task, **fields)]
    record_changes(programme=now.programme, facts=facts, author=None, source=Source.WEB)


def changes(run, path, *options):
    return run("import_plan", path, "--programme=L1", "--json", *options).objects[0]["changes"]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("2027-03-03,,4,", ",,,", ["03-03 03-18", "03-19 03-25"]),
        ("2027-03-03,,4,10%", ",,,", ["03-03 03-18", "03-19 03-25"]),
        ("2027-03-03,,,50%", ",,,", ["03-03 03-19", "03-22 03-26"]),
        ("2027-03-03,,,0%", ",,,", ["03-03 03-26", "03-29 04-02"]),
        ("2027-03-03,,,", ",,,", ["03-03 03-16", "03-17 03-23"]),
        ("2027-03-01,,,", ",,,", ["03-01 03-15", "03-16 03-22"]),
        ("2027-03-03,,0,", ",,,", ["03-03 03-12", "03-15 03-19"]),
        (",,,0.75", ",,,", ["03-01 03-17", "03-18 03-24"]),
        (",,,", ",,,", ["03-15 03-26", "03-29 04-02"]),
        (",,,100%", ",,,", ["03-01 03-12", "03-15 03-19"]),
        ("2027-03-04,,,100%", ",,,20%", ["03-04 03-12", "03-15 03-18"]),
        ("2027-03-02,2027-03-05,,", ",,,", ["03-02 03-05", "03-15 03-19"]),
        ("2027-03-01,,9,", "2027-03-10,,2,", ["03-01 03-25", "03-10 03-16"]),
    ],
)
def test_a_status_date_reports_everything(run, sheet, a, b, expected):
    [plan] = run("schedule", sheet(a, b), "--start=2027-03-01", ON_THE_15TH, "--json").objects
    assert spans(plan) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["03-02 03-15", "03-16 03-22"]),
        (["--status-date=2027-03-04"], ["03-02 03-05", "03-15 03-19"]),
        (["--status-date=2027-03-12 17:00"], ["03-02 03-16", "03-17 03-23"]),
        ([ON_THE_15TH, "--slip=A=-2"], ["03-02 03-15", "03-16 03-22"]),
    ],
)
def test_work_left_counts_only_from_a_status_date(run, sheet, options, expected):
    result = run("schedule", sheet("2027-03-02,,2,"), "--start=2027-03-01", "--json", *options)
    assert spans(result.objects[0]) == expected
    assert ("as there is no status date: A." in result.err) == (not options)


def test_the_table_shows_what_has_started(run, sheet):
    lines = run("schedule", sheet("2027-03-03,,4,"), "--start=2027-03-01", ON_THE_15TH).out
    assert [line.rpartition("  ")[2] for line in lines.splitlines()[2:4]] == [
        "critical, started",
        "critical",
    ]


def test_an_allowance_sheet_as_of_a_day(run, file):
    rows = ["A,2027-03-05,2,2027-03-01,3", "B,2027-03-10,9,,", "C,2027-03-30,0,2027-03-09,"]
    sheet = file("ID,Finish,Float,Actual start,Days left", *rows)
    [plan] = run("schedule", sheet, ON_THE_15TH, "--json").objects
    assert [task["finish"][5:] for task in plan["tasks"]] == ["03-17", "03-15", "03-30"]


def test_an_import_counts_from_the_status_date_and_only_once(run, sheet, on):
    on(24)
    run("import_plan", sheet(), *NEW)

    assert len(changes(run, sheet(), ON_THE_15TH)) == 1
    assert snapshot().state.will_start == {"A": march(15)}
    assert changes(run, sheet(), ON_THE_15TH) == []

    assert len(changes(run, sheet("2027-03-16,,,50%"), "--status-date=2027-03-22")) == 2
    assert (snapshot().outcome.forecast_date, snapshot().outcome.cause) == (date(2027, 4, 2), "A")
    assert changes(run, sheet("2027-03-16,,,50%"), "--status-date=2027-03-22") == []


def test_a_start_that_is_still_to_come_is_refused(run, sheet, on):
    on(2)
    with pytest.raises(CommandError, match="Row 2: It cannot have started on 3 Mar"):
        run("import_plan", sheet("2027-03-03,,,"), *NEW)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Kind.BLOCKED, Kind.RISK])
def test_silence_in_a_file_moves_a_task_but_clears_nothing(run, sheet, on, kind):
    on(15)
    run("import_plan", sheet(), *NEW)
    record(kind, "A")

    def still_open():
        return [each.task for each in (*snapshot().outcome.blocks, *snapshot().outcome.risks)]

    changes(run, sheet(), ON_THE_15TH)
    assert (still_open(), snapshot().outcome.forecast_date) == (["A"], date(2027, 4, 2))
    assert changes(run, sheet(), ON_THE_15TH) == []

    changes(run, sheet("2027-03-15,,,"), ON_THE_15TH)
    assert still_open() == []


@pytest.mark.parametrize("blocked", ["A", "*"])
def test_days_blocked_since_the_status_date_stay_lost(run, sheet, on, blocked):
    on(15)
    run("import_plan", sheet("2027-03-01,,4,"), *NEW, ON_THE_15TH)
    record(Kind.BLOCKED, blocked)
    on(22)

    assert changes(run, sheet("2027-03-01,,4,"), ON_THE_15TH) == []
    assert snapshot().outcome.forecast_date == date(2027, 4, 1)


def test_an_allowance_keeps_the_days_blocked_since_the_status_date(run, file, on):
    sheet = file("ID,Baseline finish,Float,Actual start,Days left", "A,2027-03-12,9,2027-03-01,4")
    on(15)
    run("import_plan", sheet, *NEW, ON_THE_15TH)
    record(Kind.BLOCKED, "A")
    on(22)

    assert changes(run, sheet, ON_THE_15TH) == []
    assert snapshot().positions[0].finish_date == march(25)


@pytest.mark.slow
@pytest.mark.parametrize("rebaselined", [False, True])
@pytest.mark.parametrize("blocked", ["A", "B", "*"])
def test_an_export_is_no_news_even_a_week_later(run, sheet, on, tmp_path, blocked, rebaselined):
    on(8)
    run("import_plan", sheet("2027-03-02,,9,"), *NEW, "--status-date=2027-03-08")
    record(Kind.WILL_START, "B", date=march(24))
    record(Kind.SLIP, "B", days=1)
    record(Kind.BLOCKED, blocked)
    record(Kind.RISK, "B")
    on(10)
    if rebaselined:
        rebaseline(programme=snapshot().programme, reason="Agreed", author=None)
    path, count = tmp_path / "out.csv", Change.objects.count()

    run("export_plan", path, "--programme=L1")
    assert changes(run, path) == []
    assert changes(run, path, "--status-date=2027-03-10") == []
    on(17)
    assert changes(run, path) == []

    assert Change.objects.count() == count
    assert "Actual start,Actual finish,Remaining duration,% complete" in path.read_text()
    assert "Status date" not in path.read_text()


def test_an_export_starts_a_copy_with_the_same_dates(run, sheet, on, tmp_path):
    on(15)
    run("import_plan", sheet("2027-03-02,2027-03-09,,", "2027-03-10,,8,"), *NEW, ON_THE_15TH)
    Programme.objects.update(confidential=True)

    run("export_plan", tmp_path / "out.xlsx", "--programme=L1")
    run("import_plan", tmp_path / "out.xlsx", "--programme=COPY", "--manager=Mo Khan")

    assert snapshot("COPY").positions == snapshot().positions
    assert snapshot("COPY").programme.confidential


def p6_update(data_date, finish, hours_left):
    dates = {"act_start_date": "2027-03-03 08:00", "early_end_date": f"2027-03-{finish} 18:00"}
    begun = p6.task("A", 50, status_code="TK_Active", remain_drtn_hr_cnt=hours_left, **dates)
    tasks = [begun, p6.task("B", 20), p6.task("C", 10)]
    return p6.xer(tasks, [p6.link("A", "B")], last_recalc_date=f"2027-03-{data_date} 08:00")


def test_a_p6_file_that_was_never_scheduled_has_its_durations_as_its_baseline(run, tmp_path):
    dates = {"act_start_date": "2027-03-01 08:00", "act_end_date": "2027-03-09 18:00"}
    tasks = [p6.task("A", 30, status_code="TK_Complete", **dates), p6.task("B", 20)]
    path = tmp_path / "leeds.xer"
    path.write_bytes(p6.xer(tasks, [p6.link("A", "B")], last_recalc_date="2027-03-10 08:00"))

    [plan] = run("schedule", path, "--json").objects

    assert (spans(plan), plan["target"]) == (["03-01 03-09", "03-10 03-11"], "2027-03-06")


def test_a_newer_p6_file_is_progress_and_no_amendment(run, on, tmp_path):
    path = tmp_path / "leeds.xer"
    on(5)
    path.write_bytes(p6_update("04", "08", "40"))
    run("import_plan", path, *NEW[:2])
    assert (snapshot().outcome.forecast_date, Change.objects.count()) == (march(10), 0)

    on(12)
    path.write_bytes(p6_update("11", "13", "30"))
    changes(run, path)

    recorded = set(Change.objects.values_list("kind", "task"))
    assert recorded == {("remaining", "A"), ("will_start", "C")}
    assert (snapshot().outcome.forecast_date, snapshot().outcome.cause) == (march(16), "A")
    assert changes(run, path) == []


@pytest.mark.parametrize(
    ("options", "finish", "verdict"),
    [
        ([], "2027-03-16", "CRITICAL_PATH_SLIP"),
        (["--status-date=2027-03-03"], "2027-03-08", "ON_TRACK"),
    ],
)
def test_work_that_ms_project_left_in_the_past_is_a_slip(run, file, options, finish, verdict):
    start = "2027-03-01T08:00:00"
    dates = {"Start": start, "ActualStart": start, "Finish": "2027-03-05T17:00:00"}
    begun = xml.task(1, 40, RemainingDuration="PT24H0M0S", PercentComplete=40, **dates)
    project = with_status(xml.project(begun, xml.task(2, 8, xml.after(1))), "2027-03-10T17:00:00")

    [plan] = run("schedule", file(project, name="leeds.xml"), "--json", *options).objects

    assert (plan["finish"], plan["verdict"]) == (finish, verdict)


@pytest.mark.parametrize(
    ("lines", "expected", "note"),
    [
        (
            ["ID,Name,Duration,Expected finish", "A,Fit-out,3d,2027-03-10"],
            "03-15 03-17",
            "Ignored: Expected finishes that are before the status date: Fit-out (A).",
        ),
        (
            ["ID,Duration,Actual start,Expected,% Complete", "A,10d,2027-03-01,2027-03-12,50"],
            "03-01 03-19",
            "Expected finishes that are before the status date: A.",
        ),
        (
            ["ID,Duration,Start,% Complete", "A,5d,2027-03-22,20%"],
            "03-15 03-18",
            "Part done before their Start date, these began on the status date: A.",
        ),
        (
            ["ID,Duration,% Complete", "A,10d,1"],
            "03-01 03-12",
            "“1” under % Complete is 100%, as none is above 1: A.",
        ),
        (
            ["ID,Name,Duration,Actual start,Days left", "A,Fit-out,10d,2027-03-01,0"],
            "03-01 03-12",
            "these stay open: Fit-out (A, Row 2).",
        ),
        (
            ["ID,Duration,Actual start,Status", "A,20d,2027-03-01,On hold"],
            "03-01 03-26",
            "a file records no block and no risk: A.",
        ),
        (
            ["ID,Duration,Fixed length,Actual start,Days left", "A,20d,yes,2027-03-01,2"],
            "03-01 03-26",
            "Work left cannot shorten a task of fixed length: A.",
        ),
        (
            ["ID,Parent,Duration,% Complete", "H,,,100%", "A,H,10d,"],
            "03-15 03-26",
            "These stay open, though their heading is finished: A.",
        ),
    ],
)
def test_progress_that_cannot_count_as_written_is_reported(run, file, lines, expected, note):
    result = run("schedule", file(*lines), "--start=2027-03-01", ON_THE_15TH, "--json")
    assert spans(result.objects[0]) == [expected]
    assert note in result.err


def test_a_p6_actual_finish_counts_whatever_the_status_says(run, tmp_path):
    dates = {"act_start_date": "2027-03-03 08:00", "act_end_date": "2027-03-09 18:00"}
    path = tmp_path / "leeds.xer"
    tasks = [p6.task("A", 100, status_code="TK_Active", **dates)]
    path.write_bytes(p6.xer(tasks, last_recalc_date="2027-03-15 08:00"))
    assert spans(run("schedule", path, "--json").objects[0]) == ["03-03 03-09"]


@pytest.mark.parametrize(("resumed", "is_paused"), [("10", False), ("22", True)])
def test_paused_work_is_reported(run, tmp_path, resumed, is_paused):
    start, stop, resume = (f"2027-03-{day}T08:00:00" for day in ("01", "05", resumed))
    p6_task = p6.task("A", 100, act_start_date=start, suspend_date=stop, resume_date=resume)
    xml_task = xml.task(1, 80, ActualStart=start, Stop=stop, Resume=resume)
    for data in (p6.xer([p6_task]), xml.project(xml_task).encode()):
        (path := tmp_path / "leeds").write_bytes(data)
        assert ("are paused in the file" in run("schedule", path, ON_THE_15TH).err) == is_paused


@pytest.mark.parametrize(("today", "is_ahead"), [(15, False), (3, True)])
def test_an_import_says_which_status_date_it_used(run, sheet, on, today, is_ahead):
    on(today)
    said = run("import_plan", sheet(), *NEW, ON_THE_15TH).out
    assert "Work left counts from the status date, 2027-03-15." in said
    assert ("The status date is 12 days ahead" in said) == is_ahead
