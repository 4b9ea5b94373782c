from datetime import UTC, date, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from programmes.actions.programmes import put_on_schedule, set_status
from programmes.models import Programme
from programmes.refusals import Refused
from programmes.tests.factories import MONDAY, PersonFactory, PlaybookFactory, ProgrammeFactory
from reviews import jobs
from reviews.actions.changes import void_change
from reviews.actions.weekly import review_programme, run_review
from reviews.models import CarriedState, Escalation, Note, Reading, RunEntry
from reviews.tests.recording import record, write
from reviews.timetable import due_slots

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
WEEK = timedelta(days=7)


def answer(reading):
    return reading.verdict, reading.binding_task, reading.impact_days, reading.escalate_now


def review():
    (reading,) = run_review().readings
    return reading


def kinds(reading):
    return [each["kind"] for each in reading.caveats]


def test_one_day_moves_the_date_when_an_earlier_week_spent_the_float(clock):
    programme = ProgrammeFactory()
    record(programme, "slip", "UTIL", 2)
    assert answer(review()) == ("FLOAT_EXHAUSTED", "UTIL", 0, False)

    clock.shift(WEEK)
    record(programme, "slip", "UTIL", 1)

    assert answer(review()) == ("CRITICAL_PATH_SLIP", "UTIL", 1, True)
    escalation = Escalation.objects.get()
    assert (escalation.person.name, escalation.released) == ("Ingrid Solberg", True)


def test_running_twice_changes_nothing(clock):
    programme = ProgrammeFactory()
    record(programme, "slip", "LEASE", 1)
    first = review()
    clock.shift(timedelta(days=2))
    record(programme, "slip", "UTIL", 9)

    assert review() == first
    assert (Reading.objects.count(), Escalation.objects.count()) == (1, 1)


def test_the_worst_comes_first():
    quiet, absorbed, slipping, worse = ProgrammeFactory.create_batch(4)
    record(absorbed, "slip", "SIGN", 3)
    record(slipping, "slip", "UTIL", 3)
    record(worse, "slip", "UTIL", 9)

    order = [reading.programme for reading in run_review().readings]

    assert order == [worse, slipping, absorbed, quiet]


def test_after_an_outage_one_reading_covers_the_missed_weeks(clock):
    programme = ProgrammeFactory()
    review()
    clock.shift(WEEK)
    record(programme, "slip", "UTIL", 2)
    clock.shift(2 * WEEK + timedelta(days=2))
    record(programme, "slip", "UTIL", 2)

    reading = review()

    assert (reading.review_date, reading.impact_days) == (date(2027, 3, 24), 2)
    assert kinds(reading) == ["missed_review"]
    entries = RunEntry.objects.order_by("run__review_date")
    assert [(entry.run.review_date.day, entry.status) for entry in entries] == [
        (1, "read"),
        (8, "missed"),
        (15, "missed"),
        (24, "read"),
    ]


def test_weeks_on_hold_are_neither_reviewed_nor_missed(clock):
    programme = ProgrammeFactory()
    review()
    set_status(programme=programme, status="on_hold", author=None)
    clock.shift(3 * WEEK)
    assert run_review().readings == []

    set_status(programme=programme, status="live", author=None)

    assert kinds(review()) == []


def test_an_earlier_week_cannot_be_read_after_a_later_one(clock):
    programme = ProgrammeFactory()
    clock.shift(2 * WEEK)
    review()

    result = run_review(on=MONDAY + WEEK)

    assert result.readings == []
    assert "strictly in order" in result.missing[programme]


def test_a_broken_programme_blocks_no_other_and_is_read_once_mended():
    before, broken, after = ProgrammeFactory.create_batch(3)
    calendar = broken.baselines.get().calendar
    broken.baselines.update(calendar="corrupt")

    result = run_review()

    assert [reading.programme for reading in result.readings] == [before, after]
    assert list(result.missing) == [broken]
    assert broken.run_entries.get().status == "failed"

    broken.baselines.update(calendar=calendar)
    assert run_review().missing == {}
    assert broken.run_entries.get().status == "read"


def test_a_change_that_arrives_late_takes_its_place_by_date(clock):
    programme = ProgrammeFactory()
    record(programme, "recovery", "UTIL", 3)
    review()
    clock.shift(WEEK)
    late = record(programme, "slip", "UTIL", 4, on=MONDAY - timedelta(days=2))

    reading = review()

    assert reading.carried.state["spent"] == {"UTIL": 1}
    assert list(reading.counted_changes.all()) == [late]


def test_a_void_leaves_the_published_reading_and_the_next_says_so(clock):
    programme = ProgrammeFactory()
    change = record(programme, "slip", "UTIL", 9)
    first = review()
    void_change(change=change, person=programme.manager, reason="Wrong store")
    clock.shift(WEEK)

    second = review()

    first.refresh_from_db()
    assert (first.verdict, second.verdict) == ("CRITICAL_PATH_SLIP", "ON_TRACK")
    assert "Wrong store" in second.caveats[0]["text"]
    clock.shift(WEEK)
    assert kinds(review()) == []


def test_a_completed_programme_is_read_once_more_and_then_left(clock):
    programme = ProgrammeFactory()
    record(programme, "complete")

    assert review().verdict == review().verdict == "COMPLETE"

    clock.shift(WEEK)
    result = run_review()
    assert (result.readings, result.missing) == ([], {})
    assert Programme.objects.get().status == "complete"


def test_an_overdue_task_that_would_move_the_date_is_ranked_with_the_slips(clock):
    exhausted, silent = ProgrammeFactory.create_batch(2)
    record(exhausted, "slip", "UTIL", 2)
    record(exhausted, "done", "LEASE")
    clock.move_to(datetime(2027, 6, 7, 9, tzinfo=UTC))

    first, second = run_review().readings

    assert (first.programme, first.verdict, first.flagged) == (silent, "ON_TRACK", True)
    assert second.verdict == "FLOAT_EXHAUSTED"
    assert silent.escalations.get().kind == "unconfirmed"


def test_a_reading_lists_what_it_could_not_count():
    programme, writer = ProgrammeFactory(), PersonFactory()
    write(programme, "Signage install has been delayed again", writer)
    write(programme, "TAG: COMPLETE " + programme.reference, writer)
    Note.objects.create(programme=programme, text="?", written_date=MONDAY, status="failed")

    reading = review()

    assert reading.verdict == "ON_TRACK"
    assert kinds(reading) == ["unread_note", "open_question", "proposal"]


def test_same_day_notice_is_not_repeated_by_the_review():
    programme = ProgrammeFactory(playbook=PlaybookFactory(same_day_notice=True))
    record(programme, "slip", "UTIL", 3)
    assert Escalation.objects.get().between_reviews

    reading = review()

    assert answer(reading) == ("CRITICAL_PATH_SLIP", "UTIL", 1, False)
    assert Escalation.objects.get().reading == reading


def test_one_programme_can_be_read_again_later_in_its_week(clock):
    programme = ProgrammeFactory()
    review()
    clock.shift(timedelta(days=1))
    record(programme, "slip", "LEASE", 2)

    reading = review_programme(programme=programme)

    assert (reading.review_date, reading.impact_days) == (date(2027, 3, 2), 2)
    assert review_programme(programme=programme) == reading


def test_production_refuses_to_review_the_future(settings):
    settings.PRODUCTION = True
    with pytest.raises(Refused, match="still to come"):
        run_review(on=date(2072, 3, 1))


@pytest.mark.parametrize(
    ("zone", "now", "due"),
    [
        ("Europe/London", datetime(2027, 3, 8, 5, 59, tzinfo=UTC), False),
        ("Europe/London", datetime(2027, 3, 8, 6, 0, tzinfo=UTC), True),
        ("America/New_York", datetime(2027, 3, 8, 10, 59, tzinfo=UTC), False),
        ("America/New_York", datetime(2027, 3, 8, 11, 0, tzinfo=UTC), True),
        ("Pacific/Auckland", datetime(2027, 3, 7, 16, 59, tzinfo=UTC), False),
        ("Pacific/Auckland", datetime(2027, 3, 7, 17, 0, tzinfo=UTC), True),
    ],
)
def test_a_programme_is_due_from_its_own_review_hour(clock, zone, now, due):
    ProgrammeFactory(time_zone=zone)
    review()
    clock.move_to(now)

    assert bool(due_slots()) is due


def test_the_schedule_waits_for_a_new_programme_s_first_review_day(clock):
    ProgrammeFactory(review_weekday=3)
    assert jobs.queue_due_reviews() == 0
    clock.shift(timedelta(days=3))
    assert jobs.queue_due_reviews() == 1


def test_a_programme_fed_by_extracts_waits_until_it_is_put_on_the_schedule():
    programme = ProgrammeFactory(on_schedule=False)
    assert run_review().readings == []
    put_on_schedule(programme=programme)
    assert review().programme == programme


@pytest.mark.slow
def test_the_queries_grow_with_neither_programmes_nor_weeks(clock):
    programmes, counts = [], []
    for _ in range(3):
        programmes += ProgrammeFactory.create_batch(2)
        for programme in programmes:
            record(programme, "slip", "SIGN", 1)
        with CaptureQueriesContext(connection) as queries:
            run_review()
        counts.append(len(queries))
        clock.shift(WEEK)
    assert (CarriedState.objects.count(), counts) == (12, [33, 34, 34])
