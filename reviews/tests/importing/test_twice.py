"""An export is no news, and nor is a file that has been imported once."""

from dataclasses import replace
from datetime import timedelta

import pytest

from programmes.formats.text import FormatError
from programmes.scheduling.amendments import SetDuration
from programmes.tests.seeds import on_seeds
from reviews import rules
from reviews.importing.differences import programme_differences
from reviews.rules import Trial
from reviews.tests.importing.histories import any_programme, edited, exported, imported, lived
from reviews.tests.rules.progress import amended, feb, jan, plan_of, said, task


@pytest.mark.slow
@on_seeds(range(80), changes=190)
def test_an_export_is_no_news_on_any_history(rng):
    trial = lived(rng, any_programme(rng), rng.randint(0, 12))
    later = replace(trial, on=trial.on + timedelta(rng.choice([0, 7])))
    assert imported(later, exported(trial))[1] == []
    yield from ("changes" for _ in trial.facts)


@pytest.mark.slow
@on_seeds(range(80), with_news=52, without=8)
def test_any_import_made_twice_is_the_same_as_once(rng):
    trial = lived(rng, any_programme(rng), rng.randint(0, 10))
    rows = edited(rng, exported(trial), trial.on)
    trial = lived(rng, trial, rng.choice([0, 0, 3]))
    status_date = rng.choice([None, None, trial.on, trial.on - timedelta(2)])
    try:
        once, news = imported(trial, rows, status_date)
    except FormatError:
        return
    assert imported(once, rows, status_date)[1] == []
    yield "with_news" if news else "without"


def programme(*facts, **b):
    """A ends on 8 January, B on the 22nd and C on the 25th."""
    plan = plan_of(task("A", 5), task("B", 10, "A", **b), task("C", 1, "B"))
    trial = Trial(plan, rules.opening_state(plan, manager=""), jan(6))
    return trial.tried(facts, in_turn=True)


def with_cells(trial, **cells):
    return [row | cells.get(row["ID"], {}) for row in exported(trial)]


def finishes(trial):
    return [each.finish_date for each in trial.positions]


def test_an_expected_finish_holds_when_the_work_before_it_grows():
    before = programme(said(jan(6), "slip", "B", 5))
    rows = with_cells(before, A={"Duration": "8d"})

    after, facts = imported(before, rows)

    assert finishes(after) == [jan(13), jan(29), feb(1)]
    assert programme_differences(before, after, facts) == [
        "A: duration from 5 days to 8 days",
        "B: expected finish stays at 2027-01-29",
    ]
    assert imported(after, rows)[1] == []


@pytest.mark.parametrize("cleared", [{}, {"Expected finish": ""}])
@pytest.mark.parametrize("fixed_length", [False, True])
@pytest.mark.parametrize("blocked", [[], ["B"], ["*"]])
def test_slips_written_into_durations_count_once(cleared, fixed_length, blocked):
    slips = [said(jan(6), "slip", "A", 4), said(jan(6), "slip", "B", 17)]
    blocks = [said(jan(6), "blocked", each) for each in blocked]
    before = replace(programme(*slips, *blocks, fixed_length=fixed_length), on=jan(8))
    rows = with_cells(before, A={"Duration": "9d"} | cleared, B={"Duration": "27d"} | cleared)

    after, _ = imported(before, rows)

    assert finishes(after) == finishes(before)
    assert not [each for each in after.caveats if "recovers only" in each]
    assert after.state.open_blocks == before.state.open_blocks
    assert imported(after, rows)[1] == []


@pytest.mark.parametrize("edit", [{"B": {"Duration": "12d"}}, {"C": {"Duration": "2d"}}])
def test_a_task_with_no_work_left_ends_before_the_status_date_whatever_is_amended(edit):
    before = replace(programme(said(jan(6), "started", "A")), on=jan(13))
    rows = with_cells(before, A={"Duration": "9d", "Remaining duration": "0d"}, **edit)
    rows = [{"Remaining duration": ""} | row for row in rows]

    after, _ = imported(before, rows, jan(13))

    assert (after.positions[0].finish_date, after.positions[1].start_date) == (jan(12), jan(13))
    assert imported(after, rows, jan(13))[1] == []


def test_days_lost_to_a_past_block_and_written_into_a_duration_count_once():
    blocked = replace(programme(said(jan(6), "blocked", "A")), on=jan(8))
    before = blocked.tried([said(jan(8), "unblocked", "A")])

    after, _ = imported(before, with_cells(before, A={"Duration": "7d"}))

    assert finishes(after) == finishes(before) == [jan(12), jan(26), jan(27)]


def test_an_old_expected_finish_does_not_clear_a_block():
    before = programme(said(jan(6), "slip", "B", 5), said(jan(6), "blocked", "B"))
    for duration in ("3d", "8d"):
        after, _ = imported(before, with_cells(before, A={"Duration": duration}))
        assert after.state.open_block("B")


def test_limits_outlast_a_file_that_cannot_hold_them():
    before = programme(amended(jan(6), SetDuration("B", 6)), shortest_days=8, soft_links=("A",))
    lacking = [{k: row[k] for k in ("ID", "Duration", "Predecessors")} for row in exported(before)]

    assert imported(before, exported(before))[1] == imported(before, lacking)[1] == []


def test_a_file_with_no_links_bridges_the_task_that_it_drops():
    after, _ = imported(programme(), [{"ID": "A", "Duration": "5d"}, {"ID": "C", "Duration": "1d"}])
    assert [link.predecessor for link in after.current_plan.task("C").links] == ["A"]
