"""The delay log of stored programmes, and the copy of it that the estate's figures sum."""

from datetime import timedelta

import pytest

from programmes.actions.programmes import set_status
from programmes.models import Firm, Person, Programme
from programmes.scheduling.amendments import SetDuration
from programmes.tests.factories import ProgrammeFactory, allowance_plan, network_plan
from reviews import jobs
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import void_change
from reviews.actions.reasons import set_reason
from reviews.actions.weekly import run_review
from reviews.models import Change, DelayRow, StoredLog
from reviews.queries import stored_delays
from reviews.queries.delays import delay_log
from reviews.queries.stored_delays import refresh_logs
from reviews.queries.summaries import summary_of
from reviews.tests.histories import History
from reviews.tests.recording import record, write

DAY, WEEK = timedelta(days=1), timedelta(days=7)
EVERY = Programme.objects.all()


@pytest.fixture
def programme(db, clock):
    return ProgrammeFactory(plan=network_plan())


def rows(programme):
    found = delay_log(Programme.objects.get(pk=programme.pk))
    return [(row.effect, row.task, row.days) for row in found.rows]


def values(found):
    fields = [field.attname for field in DelayRow._meta.fields if not field.primary_key]
    return [[getattr(row, name) for name in fields] for row in found]


def stored():
    refresh_logs(EVERY)
    return list(DelayRow.objects.order_by("pk"))


def test_a_row_has_its_reason_firm_and_writers_words(programme):
    firm = Firm.objects.create(name="Vasquez Design")
    Person.objects.filter(name="Tom Vasquez").update(firm=firm)
    note = write(programme, "TAG: SLIP PERMIT 5d", author=programme.manager)
    assert stored()[0].reason == ""

    set_reason(change=note.changes.get(), reason="authority", person=programme.manager)

    for [row] in (delay_log(programme).rows, stored()):
        assert (row.days, row.task_name, row.reason_label) == (7, "Building permit", "Authority")
        assert (row.firm, row.writer, row.words) == (firm, programme.manager, "TAG: SLIP PERMIT 5d")


def test_a_voided_change_is_as_if_never_said(clock, programme):
    mistake = record(programme, "slip", "FITOUT", 5)
    record(programme, "slip", "SIGN", 17)
    run_review()
    clock.shift(WEEK)
    assert rows(programme) == [("lost", "FITOUT", 7), ("lost", "SIGN", 0)]

    void_change(change=mistake, person=programme.manager, reason="Wrong store")

    assert rows(programme) == [("lost", "SIGN", 2)]


def test_days_lost_stay_in_the_log_through_a_new_baseline(programme):
    record(programme, "slip", "PERMIT", 5)
    edits = [SetDuration("FITOUT", 15)]
    rebaseline(programme=programme, author=programme.manager, reason="Two crews", edits=edits)
    record(programme, "slip", "OPEN", 1)

    found = delay_log(programme)

    assert [(row.effect, row.days, row.words) for row in found.rows] == [
        ("lost", 7, ""),
        ("edit", -7, "Two crews"),
        ("lost", 1, ""),
    ]
    assert (found.drift_days, found.totals["lost"], found.totals["edit"]) == (1, 8, -7)


@pytest.mark.parametrize(("status", "days"), [("on_hold", 14), ("cancelled", 7)])
def test_a_block_runs_on_through_a_hold_but_not_once_cancelled(clock, programme, status, days):
    record(programme, "blocked", "*")
    clock.shift(WEEK)
    assert [row.days for row in stored()] == [7]
    set_status(programme=programme, status=status, author=None, reason="The board")
    stored()
    clock.shift(WEEK)

    assert [row.days for row in stored()] == [days]


def test_a_review_alone_replays_nothing(clock, programme):
    record(programme, "slip", "PERMIT", 5)
    [row] = stored()
    clock.shift(WEEK)
    run_review()

    assert [each.pk for each in stored()] == [row.pk]
    assert StoredLog.objects.get().programme_updated_at == EVERY.get().updated_at


def test_when_time_is_up_it_says_how_many_are_left_and_the_job_does_them(db, clock, monkeypatch):
    monkeypatch.setattr(stored_delays, "REPLAYED_TOGETHER", 1)
    ProgrammeFactory.create_batch(3)

    assert (refresh_logs(EVERY, seconds=0), StoredLog.objects.count()) == (2, 1)
    assert (jobs.refresh_delay_logs(), StoredLog.objects.count()) == (0, 3)


def test_a_damaged_programme_is_marked_and_holds_up_no_other(programme):
    damaged = record(ProgrammeFactory(), "slip", "LEASE", 1)
    Change.objects.filter(pk=damaged.pk).update(kind="unheard of")
    record(programme, "slip", "PERMIT", 5)

    assert [row.days for row in stored()] == [7]
    assert StoredLog.objects.get(is_whole=False).programme == damaged.programme


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_rows_add_up_to_the_drift_and_the_stored_rows_are_the_same(db, clock, seed):
    plan = allowance_plan() if seed == 0 else network_plan()
    history = History(ProgrammeFactory(plan=plan), clock, seed)
    history.WEIGHTS = History.WEIGHTS | {"rebaseline": 3, "void": 4, "write": 0}
    done, steps_with_rows = set(), 0
    for _ in range(30):
        done.add(step := history.step())
        print(step)
        programme = history.programme
        found, summary = delay_log(programme), summary_of(programme)

        drift_days = (summary.forecast_date - summary.first_target_date).days
        assert sum(row.days for row in found.rows) == found.drift_days == drift_days
        assert values(stored()) == values(found.rows)
        steps_with_rows += bool(found.rows)
        for row in found.rows:
            if row.change:
                assert (row.change.status, row.change.task) == ("accepted", row.task)
            elif plan.method == "allowance":
                assert row.what == "Re-baselined"
            else:  # A network keeps its forecast, unless its end task has finished early.
                assert (row.what, row.days < 0) == ("Re-baselined", True)
                assert programme.changes.filter(kind="done", task="OPEN").exists()
    assert {"void", "rebaseline"} <= done
    assert steps_with_rows >= 10
