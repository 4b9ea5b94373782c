import pytest

PLAN = ("ID,Name,Duration,Predecessors,Actual start,Actual finish", "B,Fit-out,20d,A,,")
DATES = ("--start=2027-03-01", "--workdays=all", "--json")


def test_a_status_report_gives_odds_with_no_database(run, file):
    path = file(*PLAN, "A,Permit,10d,,2027-03-01,2027-03-15")

    [plan] = run("schedule", path, *DATES, "--status-date=2027-03-16").objects

    assert (plan["finish"], plan["target"]) == ("2027-04-04", "2027-03-30")
    assert (plan["p80_finish"], plan["chance_on_time"]) == ("2027-04-20", 0.029)


def test_a_plan_that_is_years_old_has_the_odds_that_it_began_with(run, file):
    path = file(*PLAN, "A,Permit,10d,,,")

    [old] = run("schedule", path, *DATES, "--start=2001-03-01").objects
    [new] = run("schedule", path, *DATES, "--start=2041-03-01").objects

    assert old["chance_on_time"] == new["chance_on_time"] == pytest.approx(0.684)
    assert old["p80_finish"][4:] == new["p80_finish"][4:]


def test_a_plan_that_cannot_be_judged_says_why_it_has_none(run, file):
    path = file(*PLAN, "A,Permit,,,,")

    [plan] = run("schedule", path, *DATES).objects

    assert (plan["p80_finish"], plan["chance_on_time"]) == (None, None)
    assert "No odds: part of its plan is not on file." in run("schedule", path).out


def test_a_plan_that_finished_late_is_complete_and_lacks_nothing(run, file):
    path = file(PLAN[0], "A,Permit,5d,,2026-03-02,2026-03-20")

    said = run("schedule", path, "--start=2026-03-02", "--target=2026-03-06").out

    assert "No odds: it is complete." in said
