from datetime import date

import pytest

from programmes.formats.imported import Progress
from programmes.tests.formats.reading import days, durations, links, march, notes, problems, read


def element(tag, *children, **fields):
    inside = "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
    return f"<{tag}>{inside}{''.join(children)}</{tag}>"


def task(uid, hours, *children, **fields):
    return element("Task", *children, UID=uid, Name=f"T{uid}", Duration=f"PT{hours}H0M0S", **fields)


def after(uid, **fields):
    return element("PredecessorLink", PredecessorUID=uid, **fields)


def project(*tasks, calendar=""):
    return (
        '<?xml version="1.0"?><Project xmlns="http://schemas.microsoft.com/project">'
        "<StartDate>2027-03-01T08:00:00</StartDate>"
        f"<Calendars>{calendar}</Calendars><Tasks>{''.join(tasks)}</Tasks></Project>"
    )


def closed(first, last, **fields):
    period = element("TimePeriod", FromDate=f"{first}T00:00:00", ToDate=f"{last}T23:59:00")
    return element("Exception", period, DayWorking=0, **fields)


@pytest.mark.parametrize("duration", ["", "PT8H0M0S", "PT24H0M0S", "P1D"])
def test_midnight_to_midnight_is_one_day(duration):
    dates = {"Start": "2027-03-01T00:00:00", "Finish": "2027-03-02T00:00:00"}
    assert days(read(project(element("Task", UID=1, Duration=duration, **dates)))) == {
        "1": (1, 1, 0)
    }


def test_lags_in_working_time_elapsed_time_and_percent():
    imported = read(
        project(
            task(1, 80),
            task(2, 8, after(1, Type=3, LinkLag=9600, LagFormat=7)),
            task(3, 8, after(1, Type=0, LinkLag=-28800, LagFormat=40)),
            task(4, 48, after(1, LinkLag=50, LagFormat=19), DurationFormat=8),
        )
    )
    assert links(imported) == {"1": "", "2": "1 SS+2d", "3": "1 FF-2ed", "4": "1 FS+5d"}
    assert (imported.plan.tasks[3].duration_days, imported.plan.tasks[3].elapsed) == (2, True)


def test_a_summary_hands_its_constraint_and_links_to_its_tasks():
    held = {"ConstraintType": 4, "ConstraintDate": "2027-03-01T17:00:00"}
    imported = read(
        project(
            task(0, 0, Summary=1, OutlineLevel=0),
            task(1, 40, Summary=1, OutlineLevel=1, **held),
            task(2, 16, OutlineLevel=2),
            task(3, 8, IsNull=1),
            task(4, 32, OutlineLevel=2),
            task(5, 800, OutlineLevel=2, Active=0),
            task(6, 8, after(1), OutlineLevel=1),
        )
    )
    assert days(imported) == {"2": (2, 3, 2), "4": (2, 5, 0), "6": (8, 8, 0)}


@pytest.mark.parametrize(("hours", "milestone_day"), [(8, 4), (24, 3)])
def test_work_after_a_milestone_held_to_an_evening_starts_next_day(hours, milestone_day):
    held = {"ConstraintType": 6, "ConstraintDate": "2027-03-03T17:00:00"}
    dates = days(read(project(task(1, hours), task(2, 0, after(1), **held), task(3, 8, after(2)))))
    assert (dates["2"][0], dates["3"][0]) == (milestone_day, 4)


def test_a_last_milestone_held_to_an_evening_ends_the_plan_that_day():
    held = {"ConstraintType": 3, "ConstraintDate": "2027-03-03T17:00:00"}
    assert days(read(project(task(1, 8), task(2, 0, after(1), **held))))["2"][:2] == (3, 3)


def test_holidays_and_recurring_exceptions():
    exceptions = element(
        "Exceptions",
        closed("2027-03-02", "2027-03-03", Type=1),
        closed("2026-12-25", "2027-12-25", Type=2, Month=11, MonthDay=25),
        closed("2027-04-01", "2027-05-31", Type=5, Period=1, MonthItem=4, MonthPosition=4),
        closed("2027-06-01", "2027-06-20", Type=6, Period=2, DaysOfWeek=32),
    )
    imported = read(project(task(1, 16), calendar=element("Calendar", exceptions, UID=1)))
    assert sorted(imported.plan.calendar.closed_dates) == [
        date(2026, 12, 25),
        march(2),
        march(3),
        date(2027, 4, 26),
        date(2027, 5, 31),
        date(2027, 6, 4),
        date(2027, 6, 18),
    ]


def test_finished_tasks_keep_their_dates():
    dates = {"Start": "2027-03-01T08:00:00", "Finish": "2027-03-02T17:00:00"}
    imported = read(project(task(1, 16, PercentComplete=100, **dates)))
    assert imported.progress == (Progress("1", True, march(2)),)


def test_part_days_are_rounded_up_and_said():
    imported = read(project(task(1, 4)))
    assert durations(imported) == {"1": 1}
    assert notes(imported) == [
        "Approximated: Part-day durations are rounded up to whole days: T1 (1)."
    ]


def test_every_fault_is_named_at_once():
    assert problems(project(task(1, "x", Start="soon"), task(2, 8, after(9)))) == [
        "Task 1 (T1), Duration: “PTxH0M0S” is not a duration such as PT40H0M0S.",
        "Task 1 (T1), Start: “soon” is not a date and time from 1970 to 2199.",
        "Task 2 (T2), PredecessorUID: no task has UID 9.",
    ]


def test_entities_are_never_expanded():
    text = '<!DOCTYPE Project [<!ENTITY a "aaaa">]><Project><Name>&a;</Name></Project>'
    assert problems(text) == ["The file declares XML entities, which are never expanded."]


def test_a_file_cut_short_is_refused():
    assert problems(project(task(1, 8))[:-20])[0].startswith("The XML is damaged or cut short")
