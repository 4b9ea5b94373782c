from datetime import datetime, time

import pytest

from programmes.formats.imported import Progress
from programmes.tests.formats import test_mspdi as xml
from programmes.tests.formats import test_xer as p6
from programmes.tests.formats.reading import days, march, notes, problems, read


def sheet(columns, *rows):
    lines = [f"{key},10d,{row}" for key, row in zip("ABCD", rows, strict=False)]
    return "\n".join([f"ID,Duration,{columns}", *lines])


def as_of_the_15th(columns, *rows):
    return read(sheet(columns, *rows), status_date=march(15))


@pytest.mark.parametrize(
    ("header", "typed", "days_left"),
    [
        ("Remaining duration", "3", 3),
        ("Remaining Duration(d)", "3.0", 3),
        ("Rem. Dur.", "3 days?", 3),
        ("Days left", "2 wks", 10),
        ("Remaining Duration (h)", "20", 3),
        ("Remaining", "7 edays", 5),
        ("Remaining duration", "NA", None),
    ],
)
def test_work_left_as_it_is_headed_and_typed(header, typed, days_left):
    imported = as_of_the_15th(f"Actual Start,{header}", f"2027-03-03,{typed}")
    assert imported.progress == (Progress("A", started_date=march(3), remaining_days=days_left),)


@pytest.mark.parametrize(
    ("typed", "percents"),
    [
        (["50%", "5 %", "1%"], [50, 5, 1]),
        (["0.5", ".07", "NA"], [50, 7]),
        (["50", "1", "0"], [50, 1]),
        (["25%", "0.5"], [25, 50]),
        (["25%", "1"], [25, 1]),
    ],
)
def test_per_cents_as_they_are_typed(typed, percents):
    assert [each.percent for each in as_of_the_15th("% Complete", *typed).progress] == percents


def test_a_per_cent_alone_starts_a_task_on_its_start_date():
    imported = as_of_the_15th("Start,% Complete", "2027-03-02,40%", "2027-03-02,0%")
    assert imported.progress == (Progress("A", started_date=march(2), percent=40),)


def test_with_no_status_date_work_left_is_ignored_and_said():
    imported = read(sheet("Actual start,Remaining,% Complete", "2027-03-03,2,", ",,50%", ",10,0%"))
    assert imported.progress == (Progress("A", started_date=march(3)),)
    assert notes(imported) == [
        "Ignored: Per cent complete and remaining durations, as there is no status date: A, B."
    ]


def test_an_actual_start_is_no_part_of_a_sheets_baseline():
    imported = read(sheet("Actual start", "2027-03-03"), start_date=march(1))
    assert days(imported) == {"A": (1, 12, 0)}


def test_p6_marks_actual_dates_with_an_a():
    rows = ("01-Mar-27 A,03-Mar-27 A,0", "02-Mar-27 08:00 A,17-Mar-27,3", "18-Mar-27*,31-Mar-27,10")
    imported = as_of_the_15th("Start,Finish,Remaining Duration", *rows)
    assert imported.progress == (
        Progress("A", True, march(3), march(1)),
        Progress("B", started_date=march(2), remaining_days=3),
    )
    assert [each[:2] for each in days(imported).values()] == [(1, 3), (2, 17), (18, 31)]


@pytest.mark.parametrize(
    ("content", "day"),
    [
        (sheet("Status date", "", "12/03/2027"), 12),
        (sheet("Data Date", "12-Mar-27 16:00", "12-Mar-27 16:00"), 12),
        (sheet("Status date", "Fri 12/03/27 5:00 PM"), 15),
        ("Status date: 12 March 2027\n" + sheet("Owner", ""), 12),
        ("Data date,2027-03-12 17:00\n" + sheet("Owner", ""), 15),
    ],
)
def test_a_sheet_gives_its_status_date(content, day):
    assert read(content).status_date == march(day)
    assert read(content, status_date=march(9)).status_date == march(9)


@pytest.mark.parametrize(
    ("columns", "rows", "note"),
    [
        ("Status date", ["2027-03-01", "2027-03-02"], "2027-03-01 (row 2), 2027-03-02 (row 3)."),
        ("Actual finish,Remaining", ["2027-03-05,2"], "also gives as finished: A (Row 2)."),
        ("Actual start", ["2027-03-16"], "count as they are given: A (Row 2)."),
        ("Remaining", ["10", "4"], "these have not begun: B (Row 3)."),
        ("Status", ["In Progress"], "these have not begun: A (Row 2)."),
        ("Actual start,Remaining", ["2027-03-01,0d"], "these stay open: A (Row 2)."),
        ("% Complete", ["half"], "“half” under % Complete, as it is no number: A."),
    ],
)
def test_what_is_doubtful_is_reported(columns, rows, note):
    assert [each for each in notes(as_of_the_15th(columns, *rows)) if each.endswith(note)]


def test_what_cannot_be_true_is_refused():
    rows = ("2027-03-05,2027-03-04,", ",,150%")
    assert problems(sheet("Actual start,Actual finish,% Complete", *rows)) == [
        "Row 2: the actual finish, 2027-03-04, is before the actual start, 2027-03-05.",
        "Row 3: the per cent complete, 150, is not from 0 to 100.",
    ]
    assert problems(sheet("Remaining", "-2")) == ["Row 2, column Remaining: “-2” is negative."]


def with_status(project, moment):
    return project.replace("<Calendars>", f"<StatusDate>{moment}</StatusDate><Calendars>")


@pytest.mark.parametrize(("at", "day"), [("11T17:00", 12), ("11T16:00", 11), ("12T12:00", 15)])
def test_ms_projects_working_day_ends_when_its_calendar_says(at, day):
    hours = xml.element("WorkingTime", FromTime="08:00:00", ToTime="12:00:00")
    friday = xml.element("WeekDay", xml.element("WorkingTimes", hours), DayType=6, DayWorking=1)
    calendar = xml.element("Calendar", xml.element("WeekDays", friday), UID=1)
    project = xml.project(xml.task(1, 8), calendar=calendar)
    assert read(with_status(project, f"2027-03-{at}:00")).status_date == march(day)


def test_ms_project_gives_starts_and_work_left():
    start = "2027-03-03T08:00:00"
    dates = {"Start": start, "ActualStart": start, "Finish": "2027-03-09T17:00:00"}
    begun = xml.task(2, 40, xml.after(1), RemainingDuration="PT24H", PercentComplete=40, **dates)
    waiting = xml.task(1, 80, ActualStart="NA", RemainingDuration="PT80H", PercentComplete=0)

    imported = read(with_status(xml.project(waiting, begun), "2027-03-04T17:00:00"))

    assert imported.progress == (Progress("2", False, None, march(3), None, 3, 40),)
    assert days(imported)["2"][:2] == (3, 9)


@pytest.mark.parametrize(("at", "day"), [("04 00:00", 4), ("04 17:00", 4), ("06 18:00", 8)])
def test_p6s_working_day_ends_when_its_calendar_says(at, day):
    assert read(p6.xer([p6.task("A", 10)], last_recalc_date=f"2027-03-{at}")).status_date == march(
        day
    )


def test_a_p6_plan_that_has_not_begun_has_no_status_date():
    content = p6.xer([p6.task("A", 10)], last_recalc_date="2027-03-01 00:00")
    assert read(content).status_date is None
    assert read(content, status_date=datetime.combine(march(3), time(18))).status_date == march(4)


def test_p6s_work_left_runs_from_the_data_date_whatever_it_waits_for():
    dates = {"act_start_date": "2027-03-03 08:00", "early_end_date": "2027-03-17 18:00"}
    begun = p6.task("B", 50, status_code="TK_Active", remain_drtn_hr_cnt="20", **dates)
    tasks = [p6.task("A", 100), begun, p6.task("C", 10)]
    links = [p6.link("A", "B"), p6.link("B", "C")]

    imported = read(p6.xer(tasks, links, last_recalc_date="2027-03-04 08:00"))

    assert imported.progress == (Progress("B", started_date=march(3), remaining_days=2),)
    assert [each[:2] for each in days(imported).values()] == [(4, 15), (3, 5), (6, 6)]
    assert "sooner than in the file: B (2027-03-05, not 2027-03-17)." in " ".join(notes(imported))
