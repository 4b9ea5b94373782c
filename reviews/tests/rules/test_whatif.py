from dataclasses import replace

import pytest

from programmes.scheduling.amendments import SetDuration
from programmes.scheduling.plan import Method, Plan, Task
from programmes.tests.scheduling.plans import march, plan, task
from reviews import rules
from reviews.rules import SITE, advice_words
from reviews.rules.network import fewest
from reviews.rules.whatif import advice_for, ways_back
from reviews.tests.rules.progress import after, amended, said

A, END = task("A", 5, shortest_days=3), task("END", 1, "B")
B = task("B", 4, "A", shortest_days=3, soft_links=("A",))
CHAIN = plan(A, B, END, end_key="END", target_date=march(12))


def slip(key, days, on=1):
    return said(march(on), "slip", key, days)


def offered(programme, *facts, on=1):
    trial = after(programme, *facts, on=march(on))
    ways = ways_back(programme, trial.state, trial.on)
    return [(way.description, way.days_won, way.forecast_date.day) for way in ways]


def advised(programme, *facts, on=1):
    """All that is said, in order."""
    advice = advice_for(programme, after(programme, *facts, on=march(on)).state, march(on))
    said = [advice_words.finding(advice, march(on)), *(words for _, words in advice.changes)]
    said += [*advice_words.cautions(advice), advice_words.question(advice)]
    return [*filter(None, said), *(f"{each.name}: {each.owner}" for each in advice.to_ask)]


def test_a_programme_on_time_needs_no_way_back():
    assert offered(CHAIN) == []
    assert advice_for(CHAIN, after(CHAIN).before, march(1)) is None


def test_the_ways_that_win_most_come_first():
    assert offered(CHAIN, slip("A", 3)) == [
        ("Let B run alongside A", 5, 11),
        ("Take 2 days off the work left on A", 2, 15),
        ("Shorten B from 4 to 3 days", 1, 16),
    ]


def test_no_more_is_asked_than_the_target_needs():
    assert advised(replace(CHAIN, tasks=(A, task("B", 4, "A"), END)), slip("B", 1)) == [
        "1 change wins back the 3 days, to 12 Mar.",
        "Shorten A from 5 to 4 days",
    ]


def test_with_no_limits_it_names_the_tasks_that_drive_the_date_and_asks():
    bare = replace(CHAIN, tasks=(task("A", 5), task("B", 4, "A"), task("SIGN", 1), END))

    assert offered(bare, slip("A", 3)) == []
    finding, question, *tasks = advised(bare, slip("A", 3))
    assert finding.startswith("The plan does not say how short its tasks can be")
    assert question.startswith("These tasks drive the date.")
    assert tasks == ["A: A's owner", "B: B's owner", "END: END's owner"]


def test_finished_and_fixed_length_tasks_are_left_alone():
    notice = replace(CHAIN, tasks=(A, replace(B, fixed_length=True), END))

    assert offered(notice, slip("A", 3), said(march(10), "done", "A"), on=10) == []


@pytest.mark.parametrize(("on", "days"), [(1, 4), (8, 4), (15, 2), (17, 1), (18, 0)])
def test_only_the_share_of_planned_work_that_is_left_can_be_hurried(on, days):
    alone = plan(task("A", 10, shortest_days=6), target_date=march(12))
    trial = after(alone, slip("A", 5), on=march(on))

    ways = ways_back(alone, trial.state, trial.on)

    assert [way.fact.amendment for way in ways] == [SetDuration("A", 10 - days)] * bool(days)
    assert ways_back(alone, trial.tried([way.fact for way in ways]).state, trial.on) == []


def test_a_new_baseline_does_not_turn_a_slip_into_days_to_win():
    trial = after(CHAIN, slip("A", 3), amended(march(1), SetDuration("B", 2)))

    fresh = rules.rebaselined(CHAIN, trial.state, on=march(1))

    assert [(t.duration_days, t.shortest_days) for t in fresh.tasks] == [(8, 6), (2, 2), (1, None)]
    assert fresh.task("B").soft_links == ("A",)


SIDE_BY_SIDE = plan(*(task(key, 5, shortest_days=2) for key in "AB"), target_date=march(3))


def test_paths_that_are_late_side_by_side_need_a_change_each():
    assert offered(SIDE_BY_SIDE) == []
    assert advised(SIDE_BY_SIDE) == [
        "2 changes together win back the 2 days, to 3 Mar.",
        "Shorten A from 5 to 3 days",
        "Shorten B from 5 to 3 days",
    ]


def test_one_change_to_shared_work_beats_a_larger_one_on_each_path():
    paths = (task(key, 5, "FIRST", shortest_days=1) for key in "AB")
    shared = plan(task("FIRST", 4, shortest_days=2), *paths, target_date=march(9))

    assert advised(shared)[1:] == ["Shorten FIRST from 4 to 2 days"]


def test_where_there_is_no_way_it_gives_the_most_that_can_be_won():
    assert advised(replace(SIDE_BY_SIDE, target_date=march(1)))[0] == (
        "There is no way to get the date back within the plan's limits. "
        "The most that can be won is 3 of the 4 days, to 2 Mar, with 2 changes."
    )


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(fewest, "EFFORT", 0)

    assert advised(SIDE_BY_SIDE)[-1].endswith("these are not proved to be the fewest.")


def test_more_changes_than_can_be_tried_are_not_called_impossible():
    many = plan(*(task(f"T{n}", 5, shortest_days=2) for n in range(21)), target_date=march(3))

    assert advised(many)[0].startswith("No way to get the whole date back was found")


def test_a_blocked_programme_assumes_that_work_resumes_today():
    said_then = advised(CHAIN, said(march(2), "blocked", SITE), on=3)

    assert said_then[-1] == "This assumes that the blocked work resumes today."


def test_allowances_name_every_task_that_is_over_and_ask():
    rows = (Task(key, owner="Ann", baseline_finish_date=march(10), float_days=2) for key in "ABC")
    allowances = Plan(tuple(rows), Method.ALLOWANCE, target_date=march(20))
    slips = slip("A", 3), slip("B", 7), slip("C", 2)

    assert offered(allowances, *slips) == []
    assert advised(allowances, *slips)[2:] == ["B: Ann", "A: Ann"]
