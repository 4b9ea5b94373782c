import pytest

from programmes.formats.imported import Progress
from programmes.formats.read import read_plans
from programmes.tests.formats.reading import days, links, march, problems, read

SHIFT = "(0||0(s|08:00|f|18:00)())"
# Monday to Saturday, less Tuesday 2 March.
SIX_DAYS = (
    "(0||CalendarData()((0||DaysOfWeek()((0||1()())"
    + "".join(f"\x7f (0||{day}()(\x7f {SHIFT}))" for day in range(2, 8))
    + "))(0||Exceptions()((0||0(d|46448)())))))"
)


def xer(tasks, links=(), projects=("1",), **project):
    tables = {
        "PROJECT": [
            {"proj_id": each, "plan_start_date": "2027-03-01 00:00", **project} for each in projects
        ],
        "CALENDAR": [{"clndr_id": "9", "day_hr_cnt": "10", "clndr_data": SIX_DAYS}],
        "TASK": [{"proj_id": "1", "clndr_id": "9", **task} for task in tasks],
        "TASKPRED": links,
    }
    lines = ["ERMHDR\t19.12"]
    for name, rows in tables.items():
        columns = list(dict.fromkeys(column for row in rows for column in row))
        lines += [f"%T\t{name}", "\t".join(["%F", *columns])]
        lines += ["\t".join(["%R", *(row.get(column, "") for column in columns)]) for row in rows]
    return "\r\n".join([*lines, "%E"]).encode()


def task(code, hours, **more):
    return {"task_id": f"id{code}", "task_code": code, "target_drtn_hr_cnt": str(hours), **more}


def link(before, after, kind="FS", hours=0):
    ids = {"pred_task_id": f"id{before}", "task_id": f"id{after}"}
    return {**ids, "pred_type": f"PR_{kind}", "lag_hr_cnt": str(hours)}


def test_hours_become_days_on_the_projects_calendar():
    imported = read(
        xer(
            [task("A", 20), task("B", 20), task("L", 900, task_type="TT_LOE")],
            [link("A", "B", hours=10)],
            plan_end_date="2027-03-09 00:00",
        )
    )
    assert links(imported) == {"A": "", "B": "A FS+1d"}
    assert imported.plan.target_date == march(8)
    assert days(imported) == {"A": (1, 3, 1), "B": (5, 6, 1)}


def test_progress_keeps_the_dates_that_p6_gave():
    started = {"act_start_date": "2027-03-03 08:00"}
    imported = read(
        xer(
            [
                task(
                    "A", 10, status_code="TK_Complete", act_end_date="2027-03-05 18:00", **started
                ),
                task(
                    "B", 10, status_code="TK_Active", early_end_date="2027-03-09 18:00", **started
                ),
                task("C", 10, status_code="TK_NotStart"),
            ],
            [link("A", "B")],
            last_recalc_date="2027-03-08 08:00",
        )
    )
    assert {key: each[:2] for key, each in days(imported).items()} == {
        "A": (3, 5),
        "B": (3, 9),
        "C": (8, 8),
    }
    assert imported.progress == (
        Progress("A", True, march(5), started_date=march(3)),
        Progress("B", started_date=march(3)),
    )


@pytest.mark.parametrize(("recorded", "start"), [("2027-02-01", 1), ("2027-03-04", 4)])
def test_work_starts_at_the_later_of_the_planned_start_and_the_data_date(recorded, start):
    imported = read(xer([task("A", 10)], last_recalc_date=f"{recorded} 00:00"))
    assert imported.plan.start_date == march(start)


def test_each_project_is_a_plan_and_a_link_between_them_holds_its_date():
    outsider = task("B", 10, proj_id="2", early_start_date="2027-03-04 08:00")
    data = xer([task("A", 20), outsider], [link("A", "B")], projects="12")
    plans = read_plans(data, "two.xer", day_first=True)
    assert [days(each) for each in plans] == [{"A": (1, 3, 0)}, {"B": (4, 4, 0)}]


def test_faults_name_the_line_and_the_column():
    assert problems(xer([task("A", "lots")])) == [
        "Line 10, column target_drtn_hr_cnt: “lots” is not a number."
    ]


def test_a_file_cut_short_is_refused():
    assert "cut short" in problems(xer([task("A", 10)])[:-20])[0]


def test_a_name_never_shifts_the_columns():
    def named(name):
        return xer([{"task_name": name, **task("A", 20)}])

    [fit_out] = read(named("Fit \r\nout")).plan.tasks
    assert (fit_out.key, fit_out.name, fit_out.duration_days) == ("A", "Fit out", 2)
    assert problems(named("Fit\tout"))[0] == "Line 10: there are more values than columns."


def test_a_project_that_was_never_scheduled_keeps_its_planned_dates():
    planned = {"target_start_date": "2027-03-04 08:00", "target_end_date": "2027-03-05 18:00"}
    assert days(read(xer([task("A", 20, **planned)])))["A"][:2] == (4, 5)


def test_a_lag_on_the_24_hour_calendar_is_elapsed():
    options = b"%T\tSCHEDOPTIONS\n%F\tproj_id\tsched_calendar_on_relationship_lag\n"
    data = xer([task("A", 10), task("B", 10)], [link("A", "B", hours=48)])
    data = data.replace(b"%E", options + b"%R\t1\trcal_24Hour\n%E")
    assert links(read(data))["B"] == "A FS+2ed"
