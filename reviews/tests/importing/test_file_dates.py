"""A file that has its own dates is reproduced, or else the task and the cause are named."""

import random
from datetime import date, timedelta

import pytest
from django.core.management import CommandError

from programmes.formats.assemble import Choices
from programmes.formats.read import read_plans
from reviews.importing.what_if import what_if
from reviews.tests.importing.programs import USUAL, Row, Week, as_mspdi, as_xer, at

both_programs = pytest.mark.parametrize("saved", [as_mspdi, as_xer])
TENS, SHORT, LATE = Week(begins=7, ends=17), Week(begins=9, ends=16.5), Week(begins=15, ends=23)
FOUR, SIX, SEVEN, CLOCK = Week(4), Week(6), Week(7), Week(7, 0, 24)
FIRST = Row(40, 1, 5)
START_MILESTONE = {"task_type": "TT_Mile"}

CHAINS = {
    "ten-hour days": [Row(100, 1, 12, week=TENS), Row(20, 17, 18, 1, lag=20, week=TENS)],
    "short days": [Row(150, 1, 26, week=SHORT), Row(7.5, 29, 29, 1, week=SHORT)],
    "evening shifts": [Row(40, 1, 5, week=LATE), Row(8, 8, 8, 1, week=LATE)],
    "each calendar its own hours": [FIRST, Row(50, 8, 12, 1, week=TENS), Row(8, 15, 15, 2)],
    "seven days": [FIRST, Row(112, 6, 19, 1, week=SEVEN), Row(40, 22, 26, 2)],
    "round the clock": [FIRST, Row(72, 6, 8, 1, week=CLOCK), Row(8, 9, 9, 2)],
    "six days, over a Saturday": [FIRST, Row(64, 6, 15, 1, week=SIX), Row(8, 16, 16, 2)],
    "six days, to a Saturday": [Row(48, 1, 6, week=SIX), Row(8, 8, 8, 1), Row(8, 9, 9, 2)],
    "four days": [FIRST, Row(48, 8, 16, 1, week=FOUR), Row(8, 17, 17, 2)],
    "its own holiday": [FIRST, Row(40, 8, 15, 1, week=Week(holidays=(10,))), Row(8, 16, 16, 2)],
    "most tasks on seven days": [
        Row(24, 1, 3, week=SEVEN),
        Row(32, 4, 9, 1),
        Row(40, 10, 14, 2, week=SEVEN),
    ],
    "stretched or split": [Row(40, 1, 12), Row(8, 15, 15, 1)],
    "half days": [
        Row(4, 1, at(1, 12)),
        Row(3, at(1, 12), at(1, 15), 1),
        Row(2, at(1, 15), at(2, 9), 2),
        Row(7, at(2, 9), 2, 3),
    ],
    "a part-day lag": [Row(4, 1, at(1, 12)), Row(8, 2, 2, 1, lag=4)],
    "stretched to its finish link": [FIRST, Row(8, 2, 5, 1, "FF"), Row(8, 8, 8, 2)],
}
HELD = {
    "levelled": [FIRST, Row(16, 11, 12, 1, mspdi={"LevelingDelay": 43200}), Row(8, 15, 15, 2)],
    "as late as possible": [
        Row(80, 1, 12),
        Row(16, 11, 12, mspdi={"ConstraintType": 1}, xer={"cstr_type": "CS_ALAP"}),
    ],
    "by hand, on a Saturday": [FIRST, Row(8, 13, 13, 1, mspdi={"Manual": 1}), Row(8, 15, 15, 2)],
    "a start milestone": [FIRST, Row(0, at(8, 8), at(8, 8), 1, xer=START_MILESTONE)],
    "a milestone on a Sunday": [FIRST, Row(0, at(7, 16), at(7, 16), 1, week=SEVEN), FIRST],
    "before the plan's start": [Row(40, -13, -9), Row(40, 1, 5, 1)],
    "done before the plan's start": [Row(40, -13, -8, begun=True), Row(40, 1, 5, 1)],
    "done out of sequence": [Row(80, 1, 12), Row(16, 2, 3, 1, begun=True), Row(8, 4, 4, 2)],
}


def tried(data, *slips, **choices):
    data = "\n".join(data).encode() if isinstance(data, list) else data
    [imported] = read_plans(data, "plan", day_first=True, choices=Choices(**choices))
    return what_if(imported, slips, today=date(2027, 6, 1), week_given=False)


def days(result):
    return [(each.start_date, each.finish_date) for each in result.positions]


def in_march(result):
    return [(first.day, last.day) for first, last in days(result)]


def named(result):
    return [note.text.partition("because ")[2] for note in result.notes if "because" in note.text]


@both_programs
@pytest.mark.parametrize("case", [*CHAINS, *HELD])
def test_dates_are_reproduced(saved, case):
    rows = (CHAINS | HELD)[case]
    result = tried(saved(rows))
    assert days(result) == [row.days() for row in rows]
    assert (result.outcome.verdict, named(result)) == ("ON_TRACK", [])


@both_programs
@pytest.mark.parametrize("case", CHAINS)
def test_a_slip_still_reaches_the_end(saved, case):
    assert tried(saved(CHAINS[case]), ("1", 3)).outcome.verdict == "CRITICAL_PATH_SLIP"


@both_programs
@pytest.mark.parametrize(("week", "start"), [(SIX, 15), (FOUR, 18), (SEVEN, 13)])
def test_a_lag_on_another_calendar_stays_a_lag(saved, week, start):
    first = Row(8, 4, 4, week=week) if week == FOUR else Row(8, 5, 5, week=week)
    rows = [first, Row(8, start, start, 1, lag=56, week=week), FIRST, FIRST, FIRST]
    [imported] = read_plans(saved(rows), "plan", day_first=True)
    assert days(tried(saved(rows))) == [row.days() for row in rows]
    assert imported.plan.tasks[1].not_before_date is None


@both_programs
@pytest.mark.parametrize(("week", "finish"), [(USUAL, 17), (SIX, 16), (SEVEN, 15), (FOUR, 18)])
def test_work_left_counts_on_the_tasks_own_calendar(saved, week, finish):
    rows = [
        Row(80, 1, finish, week=week, begun=True, left=64),
        Row(8, finish + 1, finish + 1, 1),
        Row(8, 8, 8),
    ]
    result = tried(saved(rows, status=8))
    assert days(result) == [row.days() for row in rows]
    assert (result.outcome.verdict, named(result)) == ("ON_TRACK", [])


def worked(moment, hours, week, *, starting=False):
    """The moment after so many hours on a calendar, counted one at a time."""

    def is_worked():
        day = (moment - at(0, 0)).days
        in_hours = week.begins <= moment.hour < week.ends
        return in_hours and moment.weekday() < week.days and day not in week.holidays

    while hours or (starting and not is_worked()):
        hours -= bool(hours) and is_worked()
        moment += timedelta(hours=1)
    return moment


@both_programs
@pytest.mark.parametrize("seed", range(25))
def test_any_plan_scheduled_by_the_hour_is_reproduced(saved, seed):
    chance, rows = random.Random(seed), []
    weeks = [USUAL, USUAL, TENS, FOUR, SIX, SEVEN, Week(holidays=(3, 15, 16))]
    for _ in range(12):
        after, kind = chance.randint(0, len(rows)), chance.choice(["FS", "FS", "SS"])
        week, hours = chance.choice(weeks), chance.choice([1, 4, 8, 12, 24, 40])
        lag, ready = chance.choice([0, 0, 4, 16]) * bool(after), at(1, 0)
        if after:
            before = rows[after - 1]
            ready = before.finish if kind == "FS" else before.start
            ready = worked(ready, lag, before.week if saved is as_xer else week)
        start = worked(ready, 0, week, starting=True)
        rows.append(Row(hours, start, worked(start, hours, week), after, kind, lag, week))
    assert days(tried(saved(rows))) == [row.days() for row in rows]


@both_programs
def test_a_date_that_breaks_a_link_gives_way_and_is_named(saved):
    must = {"xer": {"cstr_type": "CS_MANDSTART"}, "mspdi": {"Manual": 1}}
    result = tried(saved([FIRST, Row(8, 3, 3, 1, **must), Row(8, 4, 4, 2)]))
    assert in_march(result) == [(1, 5), (8, 8), (9, 9)]
    assert named(result) == [
        "the file has them sooner than their links allow: 2 (2027-03-08, not 2027-03-03).",
        "they follow tasks that have moved: 3 (2027-03-09, not 2027-03-04).",
    ]


def test_a_status_date_that_moves_tasks_is_named():
    rows = [Row(40, 1, 5, begun=True, left=16), Row(8, 2, 2), Row(8, 8, 8, 1)]
    assert named(tried(as_mspdi(rows, status=8))) == [
        "the work left counts from the status date: 1 (2027-03-09, not 2027-03-05).",
        "work that has not begun cannot start before the status date: "
        "2 (2027-03-08, not 2027-03-02).",
        "they follow tasks that have moved: 3 (2027-03-10, not 2027-03-08).",
    ]


@both_programs
def test_another_start_moves_the_whole_plan(saved):
    result = tried(saved(HELD["levelled"]), start_date=date(2027, 3, 8))
    assert in_march(result) == [(8, 12), (18, 19), (22, 22)]
    assert named(result)[0].startswith("another start or other working days were chosen: 1 (")


def sheet(*rows, more=""):
    """A number after @ is a day of March."""
    lines = [f"ID,Duration,Predecessors,Start,Finish{more}", *rows]
    return [line.replace("@", "2027-03-") for line in lines]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["A,5d,,@01,@12", "B,1d,A,@15,@15"], [(1, 12), (15, 15)]),
        (["A,5d,,@01,@05", "B,3d,A,@05,@09"], [(1, 5), (5, 9)]),
        (["A,5d,,@01,@05", "B,14d,A,@06,@19", "C,5d,B,@22,@26"], [(1, 5), (6, 19), (22, 26)]),
        (["A,11d,,@01,@12", "B,0d,A,@13,@13"], [(1, 12), (13, 13)]),
    ],
    ids=["stretched", "same-day handover", "calendar days", "Saturdays"],
)
def test_a_sheets_dates_are_reproduced(rows, expected):
    result = tried(sheet(*rows))
    assert (in_march(result), named(result)) == (expected, [])


def test_a_typed_finish_never_hides_a_longer_duration():
    result = tried(sheet("A,8d,,@01,@05"))
    assert named(result) == [
        "their durations do not fit between their dates: A (2027-03-10, not 2027-03-05)."
    ]


def test_a_late_start_is_named_as_the_cause():
    result = tried(sheet("A,5d,,@01,@05,@03", "B,1d,A,@08,@08,", more=",Actual start"))
    assert named(result) == [
        "they keep their durations from an actual or expected start: "
        "A (2027-03-09, not 2027-03-05).",
        "they follow tasks that have moved: B (2027-03-10, not 2027-03-08).",
    ]


@pytest.mark.parametrize(
    ("rows", "more"),
    [
        (["A,,,@01,@12,@12", "B,,A,@08,@19,@19"], ",Actual finish"),
        (["A,,,@01,@12,Done", "B,,A,@08,@19,Done"], ",Status"),
        (["A,5d,,@01,@05,@12", "B,2d,A,@08,@09,@19"], ",Actual finish"),
        (["A,20d,,@01,,@12", "B,20d,A,,,@19"], ",Actual finish"),
    ],
    ids=["overlapping", "with no actual dates", "later than planned", "sooner than planned"],
)
@pytest.mark.parametrize(("target", "verdict"), [(19, "ON_TRACK"), (15, "COMPLETE")])
def test_a_finished_plan_never_reads_as_slipping(rows, more, target, verdict):
    result = tried(sheet(*rows, more=more), target_date=date(2027, 3, target))
    assert [last for _, last in in_march(result)] == [12, 19]
    assert result.outcome.verdict == verdict


@pytest.mark.django_db
def test_an_import_and_a_newer_copy_name_what_schedule_does(run, file):
    plan = file(*sheet("A,8d,,@01,@05"))
    options = ("--programme=L1", "--manager=Mia")
    cause = "because their durations do not fit between their dates: A (2027-03-10, not 2027-03-05)"
    for command in (("schedule", plan), *[("import_plan", plan, *options)] * 2):
        result = run(*command)
        assert cause in result.out + result.err


@pytest.mark.django_db
def test_a_plan_that_finished_late_is_imported_as_complete(run, file, time_machine):
    plan = file(*sheet("A,5d,,@01,@05,@12", more=",Actual finish"))
    command = ("import_plan", plan, "--programme=L1", "--manager=Mia", "--target=2027-03-05")
    time_machine.move_to(date(2027, 3, 10))
    with pytest.raises(CommandError, match="Row 2: It cannot have finished on 12 Mar"):
        run(*command)
    time_machine.move_to(date(2027, 4, 1))
    assert run(*command, "--json").objects[0]["verdict"] == "COMPLETE"


@both_programs
@pytest.mark.django_db
def test_fitted_dates_are_saved_and_are_no_news_the_second_time(run, tmp_path, saved):
    for number, case in enumerate(
        ["half days", "six days, over a Saturday", "a milestone on a Sunday"]
    ):
        path = tmp_path / "plan"
        path.write_bytes(saved((CHAINS | HELD)[case]))
        command = ("import_plan", path, f"--programme=L{number}", "--manager=Mia")
        first, second = run(*command), run(*command)
        assert "because" not in first.out + first.err
        assert "unchanged" in second.out
