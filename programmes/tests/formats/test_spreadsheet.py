import io
from datetime import date

import openpyxl
import pytest

from programmes.formats.imported import Progress
from programmes.formats.limits import MAX_TASKS
from programmes.formats.tables import write_xlsx
from programmes.scheduling.plan import Method
from programmes.tests.formats.reading import days, durations, links, march, notes, problems, read

HEADINGS = {
    "levels": "ID,Outline Level,Duration,Predecessors\nP,1,,\na,2,2d,\nb,2,5d,\nX,1,1d,P",
    "indents": "ID,Name,Duration,Predecessors\nP,P,5d,\na,  a,2d,\nb,  b,5d,\nX,X,1d,P",
    "codes": "ID,WBS,Name,Duration,Predecessors\nP,1,P,,\na,1.1,a,2d,\nb,1.2,b,5d,\nX,2,X,1d,1",
    "parents": "ID,Name,Parent,Duration,Predecessors\nP,P,,,\na,a,P,2d,\nb,b,P,5d,\nX,X,,1d,P",
    "bare row": "ID,Name,Duration,Predecessors\n,Works,,\na,a,2d,\nb,b,5d,\nX,X,1d,Works",
}


def saved(book):
    output = io.BytesIO()
    book.save(output)
    return output.getvalue()


@pytest.mark.parametrize("layout", HEADINGS)
def test_a_link_to_a_heading_waits_for_all_its_tasks(layout):
    imported = read(HEADINGS[layout], start_date=march(1))
    assert days(imported) == {"a": (1, 2, 3), "b": (1, 5, 0), "X": (8, 8, 0)}


def test_links_on_nested_headings_bind_their_tasks():
    imported = read(
        """
        WBS,Name,Duration,Predecessors
        1,Lease,3d,
        2,Build,,1
        2.1,Shell,,
        2.1.1,Walls,2d,
        2.1.2,Roof,1d,2.1.1
        2.2,Signs,1d,2.1.1SS+1d
        3,Hire,1d,2SS
        """
    )
    assert links(imported) == {
        "1": "",
        "2.1.1": "1",
        "2.1.2": "2.1.1",
        "2.2": "1, 2.1.1 SS+1d",
        "3": "2.1.1 SS",
    }


def test_an_ms_project_table():
    imported = read(
        """
        ID,Task_Name,Duration,Start_Date,Finish_Date,Predecessors,Resource_Names,% Complete,Cost
        1,Survey,2 days?,Mon 3/1/27,Tue 3/2/27,,"Al Bee[50%],Cy Dee",100%,9
        2,Cure,2 edays,Wed 3/3/27,Thu 3/4/27,1,,0%,
        3,Build,1 wk,Mon 3/8/27,Fri 3/12/27,"1FS+3 days,2",,0%,
        """
    )
    assert days(imported) == {"1": (1, 2, 0), "2": (3, 4, 3), "3": (8, 12, 0)}
    assert imported.plan.tasks[0].owner == "Al Bee"
    assert imported.progress == (Progress("1", done=True),)
    assert notes(imported) == [
        "Approximated: The first of several people is the owner: Survey (1).",
        "Ignored: The column “Cost”.",
    ]


def test_smartsheet_counts_empty_rows_and_groups_its_outline():
    book = openpyxl.Workbook()
    for row in [
        ("Task Name", "Duration", "Predecessors"),
        ("Design", "5d"),
        ("Draw", "5d"),
        (),
        ("Build", "2d", 1),
        ("Open", "0", "4FS +1d"),
    ]:
        book.active.append(row)
    book.active.row_dimensions[3].outlineLevel = 1
    assert links(read(saved(book))) == {"2": "", "4": "2", "5": "4 FS+1d"}


def test_empty_rows_added_later_do_not_shift_row_numbers():
    imported = read("Task,Duration,Predecessors\nDraw,1d,\n\nBuild,1d,1\nOpen,1d,2")
    assert links(imported) == {"1": "", "2": "1", "3": "2"}


def test_an_asana_export():
    imported = read(
        """
        Task ID,Completed At,Name,Assignee,Assignee Email,Start Date,Due Date,Parent task,\
Blocked By (Dependencies),Blocking (Dependencies)
        12090000001,2027-03-03,"Survey, measured",Al,al@example.com,2027-03-01,2027-03-02,,,Build
        12090000002,,Build,,,2027-03-08,2027-03-12,,"Survey, measured",Open
        12090000003,,Buy tape,,,,,Build,,
        12090000004,,Open,,,,2027-03-15,,,
        """
    )
    assert list(days(imported).values()) == [(1, 2, 3), (8, 12, 0), (15, 15, 0)]
    assert [task.not_before_date for task in imported.plan.tasks] == [None, march(8), None]
    assert imported.progress == (Progress("12090000001", True, march(3)),)
    assert imported.emails == {"Al": "al@example.com"}


def test_a_monday_board_with_groups():
    header = "Name,Person,Status,Timeline - Start,Timeline - End,Dependent On"
    imported = read(
        f"""
        Leeds opening
        Before the lease
        {header}
        Survey,Al,Done,2027-03-01,2027-03-02,
        ,,,2027-03-01,2027-03-02,

        On site
        {header}
        Build,Bo,Working on it,2027-03-03,2027-03-09,Survey
        """
    )
    assert list(days(imported).values()) == [(1, 2, 0), (3, 9, 0)]
    assert imported.progress == (Progress("1", done=True),)


def test_dates_set_by_hand_move_with_a_new_start():
    sheet = "ID,Start,Finish,Predecessors\nA,2027-03-01,2027-03-02,\nB,2027-03-04,2027-03-04,A"
    assert days(read(sheet, start_date=march(4))) == {"A": (4, 5, 1), "B": (9, 9, 0)}


def test_one_date_settles_its_column_and_tbc_is_not_on_file():
    imported = read("ID,Finish,Float\nA,03/04/2027,0\nB,25/04/2027,3d\nC,TBC,", day_first=False)

    assert imported.plan.method == Method.ALLOWANCE
    assert [(task.baseline_finish_date, task.float_days) for task in imported.plan.tasks] == [
        (date(2027, 4, 3), 0),
        (date(2027, 4, 25), 3),
        (None, None),
    ]
    assert "Not on file: Finish says “TBC”: row 4." in notes(imported)


@pytest.mark.parametrize(
    ("day_first", "finish", "order"), [(True, date(2027, 4, 3), "day"), (False, march(4), "month")]
)
def test_dates_that_prove_no_order_follow_the_site_and_say_so(day_first, finish, order):
    imported = read("ID,Finish,Float\nA,03/04/2027,0\nB,05/06/2027,1", day_first=day_first)

    assert imported.plan.tasks[0].baseline_finish_date == finish
    assert (
        f"Assumed: Dates that could be in either order are read {order} first, "
        "the site's order: Finish."
    ) in notes(imported)


def test_a_missing_duration_is_not_zero():
    imported = read("ID,Name,Duration,Predecessors\n1,Survey,,\n2,Build,TBC,1\n3,Open,0,2")
    assert durations(imported) == {"1": None, "2": None, "3": 0}


def test_a_header_can_give_the_unit():
    assert durations(read("Activity,Duration (weeks),Depends on\nA,2,-\nB,3d,A")) == {
        "A": 10,
        "B": 3,
    }


def test_links_that_spill_past_the_last_column_are_kept():
    assert links(read("ID,Duration,Predecessors\nA,1,\nB,1,\nC,1,A,B"))["C"] == "A, B"


def test_links_in_numbered_columns_are_gathered():
    imported = read("ID,Est. duration,Predecessor 1,Predecessor 2\n1.0,1E+01\n2.0,1\n3.0,1,1.0,2.0")
    assert (links(imported)["3"], durations(imported)["1"], notes(imported)[1:]) == ("1, 2", 10, [])


def test_p6s_workbook_keeps_its_links_on_a_second_sheet():
    tasks = [
        ("task_code", "task_name", "target_drtn_hr_cnt"),
        ("Activity ID", "Activity Name", "Original Duration(h)"),
        ("A10", "Survey", 16),
        ("A20", "Build", 8),
    ]
    relations = [
        ("pred_task_id", "task_id", "pred_type", "lag_hr_cnt"),
        ("Predecessor", "Successor", "Relationship Type", "Lag(h)"),
        ("A10", "A20", "SS", 8),
    ]
    imported = read(write_xlsx({"TASK": tasks, "TASKPRED": relations}))
    assert (durations(imported), links(imported)["A20"]) == ({"A10": 2, "A20": 1}, "A10 SS+1d")


def test_durations_that_span_weekends_are_calendar_days():
    rows = "A,7,2027-03-01,2027-03-07,\nB,8,2027-03-08,2027-03-15,A"
    imported = read(f"ID,Days,Start,End,Depends on\n{rows}")
    assert days(imported) == {"A": (1, 7, 0), "B": (8, 15, 0)}


def test_a_loop_is_named_beside_other_faults():
    assert problems("ID,Duration,Predecessors\nA,x,B\nB,1d,A")[1:] == [
        "Row 2: These tasks wait for each other in a loop: A -> B -> A."
    ]


def test_every_fault_is_named_at_once():
    assert problems(
        """
        ID,Name,Duration,Predecessors,Start
        A,Paint,soon,,25/03/2027
        a,Paint,-2d,Z,03/25/2027
        C,Open,1d,Paint,
        """
    ) == [
        "Row 2, column Duration: “soon” is not a duration such as 5d, 2 wks or 10ed.",
        "Row 3, column ID: “a” is also the ID of row 2.",
        "Row 3, column Duration: “-2d” is negative.",
        "Row 3, column Start: “03/25/2027” is month first, but “25/03/2027” in row 2 is day first.",
        "Row 3, column Predecessors: “Z” is not a task in this plan, or a link such as 14FS+3d.",
        "Row 4, column Predecessors: more than one task is called “Paint”; "
        "rename one, or link to its ID.",
    ]


def test_a_formula_that_was_never_calculated_is_not_an_empty_cell():
    book = openpyxl.Workbook()
    book.active.append(["ID", "Duration"])
    book.active.append(["A", "=2+3"])
    [problem] = problems(saved(book))
    assert problem.startswith("Sheet Sheet, row 2, column Duration: the formula has no saved value")


def test_too_many_tasks_are_refused():
    sheet = "ID,Duration\n" + "".join(f"{n},1\n" for n in range(MAX_TASKS + 1))
    assert problems(sheet.encode()) == ["The file holds more than the limit of 20,000 tasks."]


def test_an_mpp_file_says_how_to_save_it():
    [problem] = problems(b"\xd0\xcf\x11\xe0", "plan.mpp")
    assert "File > Save As" in problem
