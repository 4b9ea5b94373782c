"""A task's shortest duration and soft links, through amendments and the plan check."""

from dataclasses import replace

import pytest

from programmes.scheduling import amendments as op
from programmes.scheduling.amend import amended, describe, differences
from programmes.scheduling.check import check_amendments, check_plan
from programmes.scheduling.network import schedule
from programmes.scheduling.plan import Link
from programmes.tests.scheduling.plans import plan, task


def soft(row, *keys):
    return replace(row, soft_links=keys)


A, B, C, D = task("A", 5), task("B", 4, "A"), task("C", 3, "B"), task("D", 1, "C")


def test_a_change_of_limits_is_named():
    old, new = plan(A, soft(B, "A"), C), plan(replace(A, shortest_days=3), B, soft(C, "B"))

    found = differences(old, new)

    assert [describe(each) for each in found] == [
        "Set A's shortest duration to 3 days",
        "Mark B's wait for A as needed",
        "Mark C's wait for B as only a preference",
    ]
    assert amended(old, found) == new


def test_a_link_that_is_cut_and_made_again_is_no_longer_a_preference():
    edits = [op.CutLink("B", "A"), op.SetLink("B", Link("A"))]

    assert amended(plan(A, soft(B, "A")), edits).task("B") == B


@pytest.mark.parametrize(
    ("middle", "last", "expected"),
    [
        (soft(B, "A"), soft(C, "B"), ("A",)),
        (B, soft(C, "B"), ()),
        (soft(B, "A"), C, ()),
        (B, soft(task("C", 3, "A", "B"), "A"), ()),
        (soft(B, "A"), soft(task("C", 3, "A", "B"), "B"), ()),
    ],
)
def test_the_link_across_a_dropped_task_is_soft_only_if_all_that_it_replaces_were(
    middle, last, expected
):
    assert amended(plan(A, middle, last), [op.DropTask("B")]).task("C").soft_links == expected


def test_an_overlap_keeps_every_other_order():
    waits = replace(C, links=(Link("B", lag_days=2),), soft_links=("B",))

    after = amended(plan(A, B, waits, D), [op.Overlap("C", "B")])

    assert after.tasks == (A, B, task("C", 3, "A"), task("D", 1, "C", "B"))


def test_limits_that_cannot_be_used_are_warned_of():
    notice = replace(B, fixed_length=True, shortest_days=2)
    rows = plan(replace(A, shortest_days=6), notice, soft(C, "A"))

    assert [each.message for each in check_plan(rows) if "owner" not in each.message] == [
        "A takes 5 days, less than its shortest of 6.",
        "B has a fixed length, so its shortest duration is not used.",
        "C does not wait for A, so that cannot be a preference.",
    ]


@pytest.mark.parametrize("edit", [op.SetSoftLink("C", "A", True), op.Overlap("C", "A")])
def test_a_link_that_is_not_there_is_refused(edit):
    assert [x.message for x in check_amendments(plan(A, B, C), [edit])] == [
        "C does not wait for A."
    ]


def test_the_programme_cannot_end_without_the_task_that_was_overlapped():
    end = task("D", 1, Link("C", lag_days=-2))

    after = amended(plan(A, B, C, end, end_key="D"), [op.Overlap("C", "B")])

    assert schedule(after).finish_date == schedule(after).tasks["B"].finish_date
