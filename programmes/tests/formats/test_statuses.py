import pytest

from programmes.formats.statuses import Status, status_of
from programmes.tests.formats import test_xer as p6
from programmes.tests.formats.reading import notes, read

MEANINGS = {
    Status.STOPPED: [
        "⛔ Blocked",
        "Blocked by landlord",
        "In Progress (on hold)",
        "Not started - blocked",
        "Work stopped",
        "Blocked - no permit",
        "Stuck, awaiting steel",
        "Baustopp",
        "🛑",
    ],
    Status.AT_RISK: ["Overdue", "In progress - delayed", "Waiting for client", "En retard", "🔴"],
    Status.UNDER_WAY: ["In progress (not blocked)", "In progress, no longer on hold"],
    Status.DONE: ["Done (late)", "Complete - signed off", "Complete 100%", "Done (was blocked)"],
    None: [
        "Complete (80%)",
        "Done?",
        "Complete - pending inspection",
        "Closed - Incomplete",
        "Done, not signed off",
        "Not blocked",
    ],
}


@pytest.mark.parametrize(
    ("text", "status"), [(text, each) for each in MEANINGS for text in MEANINGS[each]]
)
def test_a_status_is_read_with_its_remarks(text, status):
    assert status_of(text) is status


@pytest.mark.parametrize(
    ("header", "cells", "stopped", "at_risk"),
    [
        ("Status", ["Stuck", "At risk", "Done"], "A", "B"),
        (
            "Status,Custom field (Flagged)",
            ["Doing,Impediment", "Doing,", "Done,Impediment"],
            "A",
            "",
        ),
        ("Blocked?,RAG", ["no,Red", "yes,Red", "no,Green"], "B", "A"),
        ("Status", ["G", "Y", "R"], "", "BC"),
        ("Section/Column", ["Build", "On Hold", "Build"], "B", ""),
        ("Flagged", ["yes", "no", "no"], "", ""),
    ],
)
def test_trouble_is_found_in_any_column_for_it(header, cells, stopped, at_risk):
    rows = (f"{key},2d,{cell}" for key, cell in zip("ABC", cells, strict=True))
    imported = read("\n".join([f"ID,Duration,{header}", *rows]))
    assert (imported.stopped, imported.at_risk) == (tuple(stopped), tuple(at_risk))
    assert "B" not in [each.key for each in imported.progress if each.done]


@pytest.mark.parametrize(
    ("rows", "stopped", "at_risk"),
    [
        ("H,,,On hold\nA,H,2d,\nB,H,2d,Done\nC,,2d,", "A", ""),
        ("H,,,Blocked\nA,H,2d,\nB,H,2d,Blocked", "B", ""),
        ("A,,2d,\nX,A,,Blocked", "", "A"),
    ],
)
def test_a_row_that_is_no_task_passes_its_trouble_on(rows, stopped, at_risk):
    imported = read(f"ID,Parent,Duration,Status\n{rows}")
    assert (imported.stopped, imported.at_risk) == (tuple(stopped), tuple(at_risk))


def test_a_p6_activity_that_is_suspended_with_no_end_is_stopped():
    begun = {"status_code": "TK_Active", "act_start_date": "2027-03-01 08:00"}
    begun["suspend_date"] = "2027-03-03 08:00"
    tasks = [
        p6.task("A", 100, **begun, resume_date=""),
        p6.task("B", 100, **begun, resume_date="2027-03-04 08:00"),
    ]
    assert read(p6.xer(tasks), "plan.xer").stopped == ("A",)


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ("Reopened,,2027-03-02", "these are done, whatever their status: A."),
        ("Closed,Won't Do,", "The status “Won't Do”, so these count as done: A."),
    ],
)
def test_a_finish_that_its_status_contradicts_is_reported(cells, note):
    [said] = notes(read(f"ID,Duration,Status,Resolution,Resolved\nA,2d,{cells}"))
    assert said.endswith(note)
