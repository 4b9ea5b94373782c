"""What the passing of a day does: blocks, risks and starts, their notices, and what is skipped."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.forms.models import model_to_dict

from programmes.actions.programmes import set_status
from programmes.models import Programme
from programmes.scheduling.amendments import SetDate
from programmes.tests.factories import ProgrammeFactory, allowance_plan, network_plan
from reviews import jobs
from reviews.actions import daily
from reviews.actions.reasons import set_reason
from reviews.actions.weekly import review_programme, run_review
from reviews.models import Summary
from reviews.queries.summaries import snapshot_now, summaries_of, summary_if, summary_of
from reviews.replay import differences
from reviews.rules import SITE
from reviews.tests.histories import History
from reviews.tests.recording import record
from reviews.timetable import WEEK

DAY = timedelta(days=1)


@pytest.fixture
def programme(db, clock):
    programme = ProgrammeFactory(plan=network_plan(), reference="P1")
    review_programme(programme=programme)
    return programme


def shown(programme):
    summary = summary_of(programme)
    return summary.badge.label, summary.badge.tone, summary.doubts


def told(programme):
    return list(programme.escalations.values_list("kind", "task"))


def test_a_stopped_site_reads_blocked_from_the_first_day_and_moves_by_itself(programme, clock):
    record(programme, "blocked", SITE, reason="contractor")
    assert shown(programme) == ("Blocked", "bad", ["Site blocked since 1 Mar (reason: contractor)"])
    now = summary_of(programme)
    assert (now.verdict, now.impact_days, now.flagged, now.rank) == ("ON_TRACK", 0, True, 0)

    clock.shift(4 * DAY)

    now = summary_of(programme)
    assert (now.impact_days, now.cause_name) == (4, "A stoppage of the site")
    assert (now.no_earlier_than, now.lateness) == (True, "4 tasks held up by the stoppage")
    assert now.caveat_lines == [
        "Blocked: the site, since 1 Mar (reason: contractor), 4 working days lost. "
        "The date is no earlier than 30 Apr."
    ]


def test_any_other_block_is_not_green_and_says_when_it_will_move_the_date(programme):
    block = record(programme, "blocked", "SIGN")
    set_reason(change=block, reason="supplier", person=programme.manager)

    said = "Signage install blocked since 1 Mar (reason: supplier), moves the date from 20 Apr"
    assert shown(programme) == ("On track", "", [said])
    assert not summary_of(programme).flagged


@pytest.mark.parametrize("verdict", ["DATE_MOVED", "CONTEXT_INCOMPLETE"])
def test_no_verdict_hides_a_stopped_site(db, clock, verdict):
    chain = None if verdict == "CONTEXT_INCOMPLETE" else ()
    programme = ProgrammeFactory(plan=replace(allowance_plan(), chain=chain))
    record(programme, "date_moved", days=7)
    record(programme, "blocked", SITE)

    reading = review_programme(programme=programme)

    assert (reading.verdict, reading.badge.label, reading.rank) == (verdict, "Blocked", 0)
    assert shown(programme) == ("Blocked", "bad", ["Site blocked since 1 Mar"])


def test_the_review_command_says_that_it_is_blocked(programme, clock):
    clock.shift(WEEK)
    record(programme, "blocked", SITE, reason="weather")
    table, lines = StringIO(), StringIO()

    call_command("review", stdout=table)
    call_command("review", "--json", stdout=lines, stderr=StringIO())

    said = "Blocked: the site, since 8 Mar (reason: weather). The date is no earlier than 26 Apr."
    assert json.loads(lines.getvalue())["caveats"] == [said]
    assert "BLOCKED" in table.getvalue().split()
    assert f"* P1 2027-03-08: {said}" in table.getvalue()


def test_a_risk_is_a_doubt_where_float_is_short_and_lapses_after_four_weeks(db, clock):
    programme = ProgrammeFactory()
    record(programme, "risk", "UTIL", reason="utility")
    record(programme, "risk", "SIGN")
    clock.shift(4 * WEEK - DAY)
    review_programme(programme=programme)

    said = "Utility connection (reason: utility), with 2 days of float"
    assert shown(programme) == ("On track", "", [f"At risk: {said}"])
    assert summary_of(programme).caveat_lines == [
        f"At risk since 1 Mar: {said}.",
        "At risk since 1 Mar: Signage install, with 21 days of float.",
    ]
    clock.shift(DAY)
    assert summary_of(programme).open_risks == ()


def test_a_promised_start_that_passes_in_silence_is_not_reported_started(programme, clock):
    record(programme, "will_start", "PERMIT", date=date(2027, 3, 1))
    assert shown(programme) == ("On track", "good", [])

    clock.shift(DAY)

    doubts = ["1 task not reported started", "On track on paper"]
    assert shown(programme) == ("Unconfirmed", "bad", doubts)
    assert summary_of(programme).caveat_lines == [
        "Not reported started: Building permit was due to start on 1 Mar; "
        "if it starts today, the date moves to 27 Apr."
    ]


@pytest.mark.parametrize("is_read_first", [False, True])
def test_a_block_is_raised_once_on_the_stores_day_that_it_moves_the_date(db, clock, is_read_first):
    programme = ProgrammeFactory(plan=network_plan(), time_zone="Pacific/Auckland")
    record(programme, "blocked", "SIGN")
    [block] = summary_of(programme).open_blocks
    assert block.moves_from_date == date(2027, 4, 20)

    for minute, wanted in [(59, []), (60, [("blocked", "SIGN")]), (65, [("blocked", "SIGN")])]:
        clock.move_to(datetime(2027, 4, 19, 11, tzinfo=UTC) + timedelta(minutes=minute))
        if is_read_first:
            summary_of(programme)
        jobs.turn_days()
        assert told(programme) == wanted
    assert (summary_of(programme).badge.label, summary_of(programme).impact_days) == ("Blocked", 1)
    assert not summary_of(programme).escalate_now


def test_a_hard_deadline_is_told_on_the_day_that_a_blocks_drift_passes_it(programme, clock):
    deadline = SetDate("PERMIT", "deadline_date", date(2027, 3, 30))
    record(programme, "plan_amended", amendment=deadline)
    record(programme, "blocked", SITE)
    counts = []
    for _ in range(4):
        clock.shift(DAY)
        jobs.turn_days()
        counts.append(told(programme).count(("deadline_passed", "PERMIT")))
    assert counts == [0, 0, 1, 1]


def test_a_block_recorded_on_hold_is_told_once_it_is_live_again(programme):
    set_status(programme=programme, status="on_hold", author=None)
    record(programme, "blocked", SITE)
    jobs.turn_days()
    assert told(programme) == []

    set_status(programme=programme, status="live", author=None)
    jobs.turn_days()

    assert told(programme) == [("blocked", SITE)]


def test_one_that_fails_holds_up_no_other_and_is_tried_again(db, clock, monkeypatch):
    broken, sound = ProgrammeFactory.create_batch(2, plan=network_plan())
    for programme in (broken, sound):
        record(programme, "blocked", "SIGN")
    clock.shift(8 * WEEK)
    escalate = daily.escalate_between_reviews
    with monkeypatch.context() as patch:
        patch.setattr(
            daily,
            "escalate_between_reviews",
            lambda s: 1 / 0 if s.programme == broken else escalate(s),
        )
        jobs.turn_days()
    assert (told(broken), told(sound)) == ([], [("blocked", "SIGN")])

    jobs.turn_days()

    assert told(broken) == told(sound) == [("blocked", "SIGN")]


def test_a_new_day_touches_only_those_whose_answer_can_change(db, clock):
    quiet, blocked, opened = ProgrammeFactory.create_batch(3, plan=network_plan())
    record(blocked, "blocked", SITE)
    record(opened, "complete")
    run_review()
    clock.shift(DAY)

    jobs.turn_days()

    assert [each.programme for each in Summary.objects.filter(worked_out_date="2027-03-02")] == [
        blocked
    ]
    assert summary_of(quiet).as_of_date == date(2027, 3, 2)


def test_news_that_a_new_time_zone_leaves_in_the_future_counts_on_its_day(db, clock):
    clock.move_to(datetime(2027, 3, 1, 12, tzinfo=UTC))
    programme = ProgrammeFactory(time_zone="Pacific/Auckland")
    record(programme, "slip", "LEASE", 3)
    Programme.objects.update(time_zone="UTC")
    assert summary_of(programme).impact_days == 0

    clock.shift(DAY)

    assert summary_of(programme).impact_days == 3


def answer_of(summary):
    stamps = ["worked_out_date", "worked_out_at", "expires_at", "awaits_notices"]
    return model_to_dict(summary, exclude=stamps), summary.doubts, summary.caveat_lines


def in_december():
    plan = allowance_plan()
    tasks = (
        replace(task, baseline_finish_date=task.baseline_finish_date + timedelta(225))
        for task in plan.tasks
    )
    return replace(plan, tasks=tuple(tasks), target_date=date(2028, 3, 15))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_summary_that_is_kept_is_the_one_that_would_be_worked_out(db, clock, seed):
    if seed % 2:
        clock.move_to(datetime(2027, 12, 1, 9, tzinfo=UTC))
    plan = in_december() if seed % 2 else network_plan()
    history = History(ProgrammeFactory(plan=plan, time_zone="America/New_York"), clock, seed)
    kept = 0
    for _ in range(20):
        print(history.step())
        for days in [0, *[1] * history.random.randint(0, 5)]:
            clock.shift(days * DAY)
            served = summaries_of(Programme.objects.all()).get()
            snapshot = snapshot_now(history.programme)
            assert answer_of(served) == answer_of(
                summary_if(snapshot, snapshot.outcome, snapshot.state)
            )
            kept += served.worked_out_date < snapshot.on
            if history.random.random() < 0.5:
                jobs.turn_days()
    assert kept >= 10
    assert list(differences(history.programme)) == []
