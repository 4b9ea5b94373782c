"""The one answer to how a programme stands now."""

from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection, transaction

from programmes.actions.programmes import lock, set_status, touch_programmes_of
from programmes.models import Person, Programme
from programmes.tests.factories import MONDAY, ProgrammeFactory, allowance_plan, network_plan
from reviews import jobs
from reviews.actions import notes
from reviews.actions.baselines import rebaseline
from reviews.actions.changes import confirm_proposal, reject_proposal, void_change
from reviews.actions.questions import answer_question
from reviews.actions.weekly import review_programme, run_review
from reviews.models import CarriedState, Source, Summary
from reviews.queries.summaries import overdue, stale, summaries_of, summary_of
from reviews.reader.interface import Ask, ReadNote, Unclear
from reviews.rules import Fact, Kind
from reviews.tests.recording import record
from reviews.timetable import WEEK, due_slots

DAY = timedelta(days=1)


@pytest.fixture
def programme(db, clock):
    programme = ProgrammeFactory(plan=network_plan())
    review_programme(programme=programme)
    return programme


def stored(programme):
    """What a write left behind, which no reader has had the chance to mend."""
    assert not stale(Programme.objects.filter(pk=programme.pk)).exists()
    return Summary.objects.get(pk=programme.pk)


def shown(summary):
    return summary.badge.label, summary.badge.tone, summary.doubts


def void(change):
    void_change(change=change, person=change.programme.manager, reason="Wrong store")


def hold(programme):
    set_status(programme=programme, status="on_hold", author=None)


def status_of(programme):
    return Programme.objects.get(pk=programme.pk).status


def test_a_slip_after_the_review_shows_at_once_and_is_marked_as_new(programme):
    assert (shown(stored(programme)), stored(programme).news) == (("On track", "good", []), [])

    record(programme, "slip", "PERMIT", 5)
    reading = review_programme(programme=programme)

    now = stored(programme)
    assert (reading.verdict, now.verdict, now.impact_days) == ("ON_TRACK", "CRITICAL_PATH_SLIP", 7)
    assert now.news == ["7 days later", "Was on track", "1 newer change"]
    assert (now.cause_name, now.owner_name) == ("Building permit", "Tom Vasquez")
    assert (now.late_count, now.lateness) == (4, "1 task with its own delay, 3 waiting on it")


def test_a_review_leaves_no_news_and_a_void_is_news_again(programme, clock):
    slip = record(programme, "slip", "PERMIT", 5)
    clock.shift(WEEK)
    [reading] = run_review().readings
    assert (reading.escalate_now, reading.lateness) == (True, stored(programme).lateness)
    assert (stored(programme).escalate_now, stored(programme).news) == (False, [])

    void(slip)

    assert stored(programme).news == ["7 days earlier", "Was slipping", "1 voided change"]
    assert stored(programme).lateness == "No late tasks"


def test_the_cause_is_named_when_another_task_binds(programme, clock):
    record(programme, "slip", "PERMIT", 5)
    clock.shift(5 * WEEK)
    record(programme, "done", "PERMIT")

    now = stored(programme)
    assert (now.cause_name, now.binding_task_name) == ("Building permit", "Fit-out construction")
    assert [(each.name, each.days, each.done) for each in now.delayed_tasks] == [
        ("Building permit", 5, True)
    ]


def test_a_capped_recovery_says_why_until_a_reading_has_said_so(programme, clock):
    record(programme, "slip", "PERMIT", 2)
    said = [record(programme, "recovery", "PERMIT", 5).caveat]
    assert said[0].startswith("Building permit recovers only 2 of the 5 working days")
    assert (stored(programme).caveat_lines, stored(programme).doubts) == (said, [])

    clock.shift(WEEK)
    assert (run_review().readings[0].caveat_lines, stored(programme).caveat_lines) == (said, [])


def test_a_rebaselining_gives_the_new_target_and_keeps_the_first(programme):
    record(programme, "date_moved", date=date(2027, 5, 10))
    rebaseline(programme=programme, author=programme.manager, reason="Agreed")

    now = stored(programme)
    assert (now.verdict, now.target_date, now.drift_days) == ("ON_TRACK", date(2027, 5, 10), 14)
    assert now.news == ["Re-baselined", "1 newer change"]
    assert programme.readings.get().target_date == now.first_target_date == date(2027, 4, 26)


class Unsure:
    def read(self, note):
        return ReadNote((), (Ask(Unclear.AMOUNT, "How many days?", note.text),), "test")


class Broken:
    def read(self, note):
        raise RuntimeError


def test_a_note_is_a_doubt_until_it_is_read_and_its_question_answered(programme):
    note = notes.post_note(programme=programme, text="Late", author=None, source=Source.WEB)
    assert shown(summary_of(programme)) == ("On track", "", ["1 unread note"])
    notes.read_note(note_id=note.pk, reader=Broken())
    assert stored(programme).doubts == ["1 unread note"]
    notes.retry_note(note=note)
    notes.read_note(note_id=note.pk, reader=Unsure())
    assert stored(programme).doubts == ["1 open question"]
    answer_question(question=note.questions.get(), person=programme.manager)
    assert shown(stored(programme)) == ("On track", "good", [])


def test_each_new_note_is_counted_once_beside_one_that_failed(programme, django_assert_num_queries):
    def post():
        return notes.post_note(programme=programme, text="Late", author=None, source=Source.WEB)

    notes.read_note(note_id=post().pk, reader=Broken())
    for count in (2, 3):
        post()
        assert summary_of(programme).doubts == [f"{count} unread notes"]
        with django_assert_num_queries(2):
            summary_of(programme)


@pytest.mark.parametrize(
    ("decide", "label"), [(confirm_proposal, "Complete"), (reject_proposal, "On track")]
)
def test_a_proposal_is_a_doubt_until_it_is_decided(programme, decide, label):
    facts = [Fact(Kind.COMPLETE, MONDAY)]
    notes.post_facts(programme=programme, facts=facts, text="Open", author=None, source=Source.WEB)
    assert stored(programme).doubts == ["1 waiting proposal"]

    decide(change=programme.changes.get(), person=programme.manager)

    assert (stored(programme).badge.label, stored(programme).doubts) == (label, [])


@pytest.mark.parametrize(
    ("before", "meanwhile", "label"),
    [
        ("live", "live", "On track"),
        ("on_hold", "complete", "On hold"),
        ("draft", "complete", "Draft"),
    ],
)
def test_an_opening_shows_at_once_and_a_void_puts_it_back(db, clock, before, meanwhile, label):
    programme = ProgrammeFactory(status="draft")
    for status in {"live": ["live"], "on_hold": ["live", "on_hold"], "draft": []}[before]:
        set_status(programme=programme, status=status, author=None)

    opening = record(programme, "complete")
    assert (stored(programme).badge.label, status_of(programme)) == ("Complete", meanwhile)

    void(opening)
    assert (stored(programme).badge.label, status_of(programme)) == (label, before)
    assert stored(programme).completion == ""


@pytest.mark.parametrize(
    ("kind", "day", "said"),
    [
        ("opening", 29, "Opened on 29 Apr, 3 days late"),
        ("opening", 26, "Opened on 26 Apr, on time"),
        ("closure", 25, "Handed back on 25 Apr, 1 day early"),
    ],
)
def test_a_completion_says_how_late_it_was(db, clock, kind, day, said):
    programme = ProgrammeFactory(plan=network_plan(), kind=kind)
    clock.shift(9 * WEEK)
    record(programme, "complete", date=date(2027, 4, day))

    assert stored(programme).completion == review_programme(programme=programme).completion == said
    assert (stored(programme).days_late, stored(programme).impact_days) == (day - 26, 0)


def test_one_put_on_hold_after_it_opened_does_not_stay_on_hold(programme):
    record(programme, "complete")
    hold(programme)
    assert summary_of(programme).badge.label == "Complete"

    jobs.turn_days()

    assert (status_of(programme), stored(programme).status) == ("complete", "complete")


def test_a_reader_works_out_another_day_in_the_stores_own_time_zone(db, clock):
    plan = allowance_plan()
    due = replace(plan.tasks[0], baseline_finish_date=MONDAY)
    plan = replace(plan, tasks=(due, *plan.tasks[1:]))
    for zone in ("Pacific/Auckland", "America/New_York"):
        ProgrammeFactory(plan=plan, time_zone=zone, store=zone)

    def flagged():
        found = summaries_of(Programme.objects.all()).filter(flagged=True)
        return sorted(found.values_list("programme__store", flat=True))

    clock.move_to(datetime(2027, 3, 1, 10, 59, tzinfo=UTC))
    assert flagged() == []
    clock.move_to(datetime(2027, 3, 1, 11, tzinfo=UTC))
    assert flagged() == ["Pacific/Auckland"]
    clock.move_to(datetime(2027, 3, 2, 5, tzinfo=UTC))
    assert flagged() == ["America/New_York", "Pacific/Auckland"]


def test_a_reading_made_ahead_of_time_is_not_contradicted(programme):
    [reading] = run_review(on=MONDAY + 5 * WEEK).readings
    Summary.objects.all().delete()

    now = summary_of(programme)

    assert (now.as_of_date, now.news) == (reading.review_date, [])
    assert shown(now) == shown(reading)
    assert now.doubts == ["2 unconfirmed tasks", "On track on paper"]
    assert now.caveat_lines[1] == "Unconfirmed, within float: Signage install."


def test_a_review_that_is_missing_overdue_or_old_is_a_doubt(db, clock):
    programme = ProgrammeFactory(review_weekday=2)
    assert shown(summary_of(programme)) == ("On track", "", ["Not yet read"])
    clock.shift(2 * DAY)
    assert shown(summary_of(programme)) == ("On track", "", ["Review overdue"])
    run_review()
    hold(programme)
    clock.shift(WEEK)
    assert shown(summary_of(programme)) == ("On hold", "", [])
    clock.shift(DAY)
    assert shown(summary_of(programme)) == ("On hold", "", ["Last read on 3 Mar"])


def test_a_review_is_overdue_exactly_when_the_timetable_says_so(db, clock):
    for weekday, zone in [(0, "UTC"), (2, "Pacific/Auckland"), (6, "America/Los_Angeles")]:
        ProgrammeFactory(review_weekday=weekday, time_zone=zone)
    seen = set()
    for step in range(70):
        clock.shift(timedelta(hours=5))
        owed = sorted(overdue(summaries_of(Programme.objects.all())).values_list("pk", flat=True))
        assert owed == [slot.programme_id for slot in due_slots()]
        seen.add(len(owed))
        if step == 40:
            run_review()
    assert seen == {0, 1, 2, 3}


def test_a_renamed_person_is_shown_by_their_new_name(programme):
    record(programme, "slip", "SIGN", 1)
    Person.objects.filter(pk=programme.manager_id).update(name="Mia Laurent")
    assert (summary_of(programme).owner_name, stored(programme).manager_name) == (
        "Mia Laurent",
    ) * 2

    Person.objects.filter(name="Luis Ferreira").update(name="Luís Ferreira")
    touch_programmes_of(Person.objects.get(name="Luís Ferreira"))
    assert summary_of(programme).delayed_tasks[0].owner == "Luís Ferreira"


def test_damaged_records_hide_no_programme_and_stop_no_other(programme, clock):
    sound = ProgrammeFactory()
    CarriedState.objects.update(state={"spent": "much"})
    Summary.objects.all().delete()

    labels = {each.pk: each.badge.label for each in summaries_of(Programme.objects.all())}

    assert labels == {programme.pk: "Cannot be judged", sound.pk: "On track"}
    CarriedState.objects.update(state={})
    clock.shift(timedelta(minutes=5))
    assert summary_of(programme).badge.label == "On track"


def test_fresh_summaries_cost_one_query_more_than_reading_them(
    programme, django_assert_num_queries
):
    ProgrammeFactory.create_batch(3)
    jobs.turn_days()

    with django_assert_num_queries(2):
        assert len([each.badge for each in summaries_of(Programme.objects.all())]) == 4


@pytest.mark.postgres
def test_a_reader_waits_for_a_writer_and_does_not_undo_its_work(transactional_db, clock):
    programme = ProgrammeFactory(plan=network_plan())

    def read():
        try:
            return summary_of(programme).impact_days
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        with transaction.atomic():
            record(lock(programme), "slip", "PERMIT", 5)
            reader = pool.submit(read)
            assert wait([reader], timeout=0.3).done == set()
        assert reader.result() == stored(programme).impact_days == 7


@pytest.mark.postgres
def test_a_note_waits_for_no_writer_and_shows_though_that_writer_missed_it(transactional_db, clock):
    programme = ProgrammeFactory(plan=network_plan())

    def post():
        try:
            notes.post_note(programme=programme, text="Late", author=None, source=Source.SLACK)
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool, transaction.atomic():
        record(lock(programme), "slip", "PERMIT", 5)
        pool.submit(post).result(timeout=30)

    assert "1 unread note" in summary_of(programme).doubts
