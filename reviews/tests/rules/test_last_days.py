from dataclasses import replace

from programmes.scheduling.plan import Link, LinkKind, Method, Plan, Task
from programmes.tests.scheduling.plans import march, plan, task
from reviews.rules.advice_words import last_safe_days
from reviews.rules.last_days import last_calls
from reviews.tests.rules.progress import after, said

A, SIGN, END = task("A", 10), task("SIGN", 2, off_site=True), task("END", 1, "A", "SIGN")
PLAN = plan(A, SIGN, END, task("PARTY", 1, "END"), end_key="END", target_date=march(16))


def words(programme, *facts, on=1):
    trial = after(programme, *facts, on=march(on))
    return {key: last_safe_days(last, trial.on) for key, last in trial.last_days.items()}


def test_they_keep_the_target_and_a_task_that_leads_nowhere_has_none():
    assert words(PLAN) == {
        "A": "Start by 2 Mar and finish by 15 Mar to keep the date.",
        "SIGN": "Start by 12 Mar and finish by 15 Mar to keep the date.",
        "END": "Start by 16 Mar and finish by 16 Mar to keep the date.",
    }


def test_once_late_they_keep_the_forecast_and_say_so():
    assert words(PLAN, said(march(1), "slip", "A", 4), on=2)["A"] == (
        "Start by 1 Mar (passed) and finish by 18 Mar to make the forecast no later."
    )


def test_a_moved_target_is_the_one_in_force():
    moved = said(march(1), "date_moved", date=march(23))

    assert words(PLAN, moved)["A"] == "Start by 9 Mar and finish by 22 Mar to keep the date."


def test_a_started_task_has_only_a_finish_and_a_finished_one_has_neither():
    found = words(PLAN, said(march(2), "started", "A"), said(march(2), "done", "SIGN"), on=2)

    assert (found["A"], "SIGN" in found) == ("Finish by 15 Mar to keep the date.", False)


def test_a_hard_deadline_holds_its_task_and_the_work_before_it():
    notice = task("NOTICE", 1, "SIGN", deadline_date=march(7))

    found = words(replace(PLAN, tasks=(*PLAN.tasks, notice)))

    assert found["NOTICE"] == "Start by 5 Mar and finish by 5 Mar to meet a hard deadline."
    assert found["SIGN"] == "Start by 3 Mar and finish by 4 Mar to meet a hard deadline."


def test_a_deadline_that_will_be_missed_is_still_the_last_day():
    missed = replace(PLAN, tasks=(replace(A, deadline_date=march(10)), SIGN, END))

    assert after(missed, on=march(1)).last_days["A"].finish_date == march(10)


def test_unknown_is_not_a_date():
    assert words(replace(PLAN, tasks=(replace(A, duration_days=None), SIGN, END))) == {}


def test_an_allowance_has_only_a_finish():
    rows = (Task(key, baseline_finish_date=march(10), float_days=2) for key in "AB")
    allowances = Plan(tuple(rows), Method.ALLOWANCE, target_date=march(20))

    assert words(allowances)["B"] == "Finish by 12 Mar to keep the date."
    assert words(allowances, said(march(1), "slip", "A", 5))["B"] == (
        "Finish by 15 Mar to make the forecast no later."
    )


def test_only_decisions_and_orders_that_are_near_and_not_begun_are_called():
    def called(programme, *facts):
        trial = after(programme, *facts, on=march(1))
        calls = last_calls(programme, trial.positions, trial.last_days, trial.on)
        return [position.key for position, _ in calls]

    assert called(PLAN) == ["SIGN"]
    assert called(PLAN, said(march(1), "started", "SIGN")) == []
    assert called(replace(PLAN, target_date=march(18))) == []


def test_an_order_that_has_long_been_slipping_is_no_decision_to_take():
    def is_called(*facts, on, **more):
        line, end = task("LINE", 20, off_site=True, **more), task("END", 1, "LINE")
        programme = plan(line, end, end_key="END", target_date=march(31))
        trial = after(programme, *facts, on=march(on))
        return bool(last_calls(programme, trial.positions, trial.last_days, trial.on, facts))

    slip = said(march(2), "slip", "LINE", 1)
    assert (is_called(slip, on=2), is_called(slip, on=22), is_called(on=22)) == (True, False, True)
    assert not is_called(slip, said(march(3), "recovery", "LINE", 1), on=22)
    assert not is_called(on=22, fixed_length=True)


def test_a_start_that_holds_only_a_finish_may_wait_until_after_the_weekend():
    end = replace(task("END", 5), links=(Link("COVER", LinkKind.SF),))
    programme = plan(task("COVER", 2), end, end_key="END", target_date=march(5))

    trial = after(programme, said(march(1), "started", "END"))

    assert trial.last_days["COVER"].start_date == march(8)
