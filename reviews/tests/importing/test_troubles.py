"""A takes 10 days from Monday 1 March, and B follows for 5."""

from datetime import UTC, date, datetime

import pytest

from reviews.models import Change
from reviews.tests.importing.test_status_date import NEW, snapshot

SHEETS = {
    "statuses alone": ("ID,Duration,Predecessors,Status", "A,10d,,{}", "B,5d,A,{}"),
    "an expected finish": (
        "ID,Duration,Predecessors,Actual start,Expected finish,Status",
        "A,10d,,2027-03-01,2027-03-12,{}",
        "B,5d,A,,,{}",
    ),
    "a status date": (
        "ID,Duration,Predecessors,Actual start,Days left,Status date,Status",
        "A,10d,,2027-03-01,8,2027-03-03,{}",
        "B,5d,A,,,,{}",
    ),
}


@pytest.fixture
def on(db, clock):
    return lambda day: clock.move_to(datetime(2027, 3, day, 9, tzinfo=UTC))


def troubles():
    outcome = snapshot().outcome
    return [each.task for each in outcome.blocks], [each.task for each in outcome.risks]


@pytest.mark.parametrize("kind", SHEETS)
def test_a_stopped_task_is_blocked_once_and_costs_days(run, file, on, kind):
    sheet = file("\n".join(SHEETS[kind]).format("Stuck", "At risk"))
    on(3)
    run("import_plan", sheet, *NEW)
    assert (troubles(), snapshot().outcome.blocked) == ((["A"], ["B"]), True)

    count = Change.objects.count()
    for day in (3, 10):
        on(day)
        run("import_plan", sheet, "--programme=L1")
    assert Change.objects.count() == count
    assert snapshot().outcome.forecast_date == date(2027, 3, 26)


def test_a_newer_copy_blocks_a_task_but_does_not_clear_it(run, file, on):
    def sheet(status):
        return file("\n".join(SHEETS["statuses alone"]).format(status, ""))

    on(3)
    run("import_plan", sheet("In progress"), *NEW)
    [result] = run("import_plan", sheet("On hold"), "--programme=L1", "--json").objects
    assert result["changes"] == ["A: from not blocked to blocked"]

    result = run("import_plan", sheet("In progress"), "--programme=L1")
    assert troubles() == (["A"], [])
    assert "stay so until someone clears the block: A." in result.out + result.err


def test_trying_a_file_shows_what_is_stopped_and_gives_no_odds(run, file):
    sheet = file("\n".join(SHEETS["statuses alone"]).format("Blocked", ""))
    [plan] = run("schedule", sheet, "--json").objects
    assert (plan["blocked"], plan["chance_on_time"]) == (["A"], None)
    assert "Blocked: A." in run("schedule", sheet).out
