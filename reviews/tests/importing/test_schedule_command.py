"""No test here may touch the database, and pytest-django fails any that does."""

import json
import re
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from django.core.management import CommandError

from programmes.formats.read import read_plans
from programmes.scheduling.network import schedule

HEADER = "ID,Duration,Predecessors"
MONDAY = ("--start", "2027-03-01", "--json")


def headline(plan):
    return plan["finish"], plan["verdict"], plan["binding_task"], plan["date_impact_days"]


def rows(plan):
    return {t["id"]: (t["start"], t["finish"], t["total_float"]) for t in plan["tasks"]}


@pytest.mark.parametrize(
    ("slips", "expected"),
    [
        ([], ("2027-08-12", "ON_TRACK", "NONE", 0)),
        (["POS=5"], ("2027-08-12", "SLIP_ABSORBED", "NONE", 0)),
        (["POS=5", "paytest=5"], ("2027-08-17", "CRITICAL_PATH_SLIP", "POS", 5)),
        (["PERMIT=5", "FLOOR=3"], ("2027-08-24", "CRITICAL_PATH_SLIP", "PERMIT", 12)),
    ],
)
def test_the_worked_example(run, opening, slips, expected):
    options = [f"--slip={slip}" for slip in slips]
    [plan] = run(
        "schedule", opening, "--start=2027-01-04", "--end=OPEN", "--json", *options
    ).objects
    assert headline(plan) == expected


def test_lag_is_not_float(run, file):
    [plan] = run("schedule", file(HEADER, "A,2d,", "B,2d,A FS+3d"), *MONDAY).objects
    assert rows(plan) == {
        "A": ("2027-03-01", "2027-03-02", 0),
        "B": ("2027-03-08", "2027-03-09", 0),
    }


def test_a_target_that_cannot_be_met_gives_negative_float(run, file):
    [plan] = run("schedule", file(HEADER, "A,5d,"), "--target=2027-03-03", *MONDAY).objects
    assert rows(plan)["A"][2] == -2
    assert headline(plan) == ("2027-03-05", "CRITICAL_PATH_SLIP", "A", 2)


def test_a_task_that_leads_nowhere_drives_nothing(run, file):
    result = run("schedule", file(HEADER, "A,2d,", "LATE,9d,"), "--end=A", *MONDAY)
    assert headline(result.objects[0]) == ("2027-03-02", "ON_TRACK", "NONE", 0)
    assert "LATE does not lead to A, so it drives nothing." in result.err


def test_working_days_and_holidays(run, file):
    options = ("--workdays=mon-sat", "--holiday=2027-03-02", "--holiday=2027-03-03")
    [plan] = run("schedule", file(HEADER, "A,5d,"), *options, *MONDAY).objects
    assert plan["finish"] == "2027-03-08"


def test_a_deadline_limits_float(run, file):
    sheet = file(f"{HEADER},Deadline", "A,1d,,", "B,1d,A,2027-03-04", "C,9d,,")
    [plan] = run("schedule", sheet, *MONDAY).objects
    assert [task["total_float"] for task in plan["tasks"]] == [2, 2, 0]


def test_progress_in_the_file_counts(run, file):
    sheet = file(
        f"{HEADER},Actual finish,Expected finish", "A,2d,,2027-03-04,", "B,1d,A,,2027-03-08"
    )
    [plan] = run("schedule", sheet, *MONDAY).objects
    assert headline(plan) == ("2027-03-08", "CRITICAL_PATH_SLIP", "B", 5)


def test_an_allowance_sheet(run, file):
    sheet = file("Task,Finish,Float", "LEASE,2027-03-05,2", "OPEN,2027-04-01,0")
    [plan] = run("schedule", sheet, "--slip=LEASE=5", "--json").objects
    assert headline(plan) == ("2027-04-04", "CRITICAL_PATH_SLIP", "LEASE", 3)


def test_it_says_what_it_assumed_and_today_is_local(run, file, time_machine, settings):
    settings.TIME_ZONE = "America/New_York"
    time_machine.move_to(datetime(2027, 3, 2, 4, 30, tzinfo=UTC))

    result = run("schedule", file(HEADER, "A,2d,"))

    assert re.search(r"A +A +2027-03-01 +2027-03-02 +0 +critical", result.out)
    assert re.findall("Assumed: (.*)", result.err) == [
        "A start of today, 2027-03-01.",
        "The planned finish is the target.",
        "All tasks lead to the end.",
        "A working week of Monday to Friday.",
    ]


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        (["A,1d,B", "B,1d,A"], [], "Row 2: These tasks wait for each other in a loop: A -> B -> A"),
        (["*,1d,"], [], "stands for the whole site, so it cannot be a task's id"),
        (["A,1d,"], ["--slip=Z=1"], "there is no task Z"),
        (["A,1d,"], ["--slip=A=soon"], "not a task and a whole number of days"),
        (["A,1d,"], ["--end=Z"], "“Z”, is not a task"),
        (["A,1d,"], ["--start=03/04/2027"], "could be day first or month first"),
    ],
)
def test_refusals(run, file, lines, options, cause):
    with pytest.raises(CommandError, match=cause):
        run("schedule", file(HEADER, *lines), *options)


def references(shared, scope, *, psplib=False):
    folder = shared / "schedules"
    files = json.loads((folder / "expected.json").read_text())["files"]
    found = [
        (folder / name, key)
        for name, key in files.items()
        if key["scope"] == scope and name.startswith("psplib") == psplib
    ]
    assert len(found) == (30 if psplib else {"a": 6, "b": 12}[scope])
    return found


@pytest.mark.slow
def test_psplib_lengths(run, file, shared):
    for path, key in references(shared, "a", psplib=True):
        sections = re.split(r"\*{10,}", path.read_text())
        jobs, lengths = (
            [line.split() for line in section.splitlines() if line.strip()[:1].isdigit()]
            for section in sections
            if "jobnr." in section
        )
        lines = [
            f"{job[0]},{length[2]},{';'.join(job[3:])}"
            for job, length in zip(jobs, lengths, strict=True)
        ]
        [plan] = run(
            "schedule", file("ID,Duration,Successors", *lines), "--workdays=all", *MONDAY
        ).objects
        days = (date.fromisoformat(plan["finish"]) - date(2027, 2, 28)).days
        assert (path.name, days) == (path.name, key["mpm_time"])


def test_float_matches_what_ms_project_and_p6_stored(run, shared):
    for path, key in references(shared, "a"):
        [plan] = run("schedule", path, "--json").objects
        assert (path.name, plan["finish"]) == (path.name, key["finish"][:10])
        assert {task["id"]: task["total_float"] for task in plan["tasks"]} == key["total_float"]


def test_free_float_matches_when_measured_to_the_planned_finish(shared):
    for path, key in references(shared, "a"):
        [imported] = read_plans(path.read_bytes(), path.name, day_first=True)
        timings = schedule(replace(imported.plan, target_date=None)).tasks
        assert {task: timing.free_float_days for task, timing in timings.items()} == key[
            "free_float"
        ]


def test_harder_files_load_whole_and_say_what_they_approximate(run, shared):
    for path, key in references(shared, "b"):
        result = run("schedule", path, "--json")
        assert (path.name, sum(len(plan["tasks"]) for plan in result.objects)) == (
            path.name,
            key["tasks"],
        )
        assert "Approximated:" in result.err, path.name


def test_one_date_that_is_not_on_file_leaves_the_others_their_dates(run, file):
    plan = file(
        "ID,Start,Finish,Predecessors",
        "A,05/04/2027,06/04/2027,",
        "B,TBC,TBC,A",
        "C,26/04/2027,27/04/2027,",
        "D,28/04/2027,28/04/2027,B",
    )

    [result] = run("schedule", plan, "--json").objects

    assert headline(result) == (None, "CONTEXT_INCOMPLETE", "NONE", 0)
    assert rows(result) == {
        "A": ("2027-04-05", "2027-04-06", None),
        "B": (None, None, None),
        "C": ("2027-04-26", "2027-04-27", None),
        "D": (None, None, None),
    }


@pytest.mark.parametrize("slips", [("A=3", "B=-1"), ("B=-1", "A=3")])
def test_slips_and_recoveries_may_be_typed_in_any_order(run, file, slips):
    options = [f"--slip={slip}" for slip in slips]
    result = run("schedule", file(HEADER, "A,5d,", "B,2d,A"), *options, *MONDAY)
    assert headline(result.objects[0]) == ("2027-03-11", "CRITICAL_PATH_SLIP", "A", 2)
    assert "recovery" not in result.err


def test_a_recovery_that_cannot_all_count_says_so(run, file):
    result = run("schedule", file(HEADER, "A,5d,"), "--slip=A=-2", *MONDAY)
    assert "A recovers only 0 of the 2 working days: no task is brought ahead of its" in result.err


def test_an_allowance_sheet_says_that_it_has_no_use_for_an_end_or_a_calendar(run, file):
    sheet = file("ID,Finish,Float", "A,2027-03-05,2")
    result = run("schedule", sheet, "--end=A", "--holiday=2027-03-04")
    assert "Ignored: The end task and the working days" in result.err


def test_another_code_page_can_be_named(run, shared):
    path = shared / "schedules/xer/encoding1251.xer"
    [plan] = run("schedule", path, "--encoding=windows-1251", "--json").objects
    assert [task["name"] for task in plan["tasks"]] == ["Задача 1", "Тест2"]
    with pytest.raises(CommandError, match="'russian' is not an encoding"):
        run("schedule", path, "--encoding=russian")


def test_each_task_has_its_last_safe_days(run, opening):
    [plan] = run("schedule", opening, "--start=2027-01-04", "--end=OPEN", "--json").objects

    last = {task["id"]: (task["last_start"], task["last_finish"]) for task in plan["tasks"]}
    assert last["ASBESTOS"] == ("2027-03-04", "2027-03-17")
