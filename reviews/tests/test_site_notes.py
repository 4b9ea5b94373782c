from datetime import UTC, date, datetime, timedelta

import pytest
from django_q.models import OrmQ

from programmes.refusals import Refused
from programmes.tests.factories import MONDAY, PersonFactory, ProgrammeFactory
from reviews import jobs
from reviews.actions.changes import NotPermitted
from reviews.actions.notes import post_note, read_note, retry_note
from reviews.actions.questions import answer_question, correct_change
from reviews.actions.weekly import run_review
from reviews.models import Change, Note, Source
from reviews.queries.snapshots import snapshot_of
from reviews.reader.interface import Unclear
from reviews.readers import note_to_read
from reviews.rules import Fact, Kind
from reviews.tests.recording import record, write

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
SLIP = "Utility connection has slipped 3 days"


@pytest.fixture
def programme():
    return ProgrammeFactory()


@pytest.fixture
def writer():
    return PersonFactory()


def post(programme, text=SLIP, **more):
    return post_note(programme=programme, text=text, author=None, source=Source.API, **more)


def spent(programme):
    return snapshot_of(programme).state.spent


class BrokenReader:
    def read(self, note):
        raise RuntimeError("out of memory")


def test_a_note_is_stored_and_queued_before_it_is_read(programme):
    note = post(programme)
    assert (note.status, OrmQ.objects.get().func()) == ("unread", "reviews.jobs.read_note")

    jobs.read_note(note.pk)
    jobs.read_note(note.pk)

    change = Change.objects.get()
    assert (change.task, change.days, change.note) == ("UTIL", 3, note)
    assert (change.quote, change.reader.partition("-")[0]) == (SLIP, "builtin")


def test_a_repeated_request_stores_one_note(programme):
    assert post(programme, request_key="k") == post(programme, request_key="k")
    assert (Note.objects.count(), OrmQ.objects.count()) == (1, 1)


@pytest.mark.parametrize(("text", "cause"), [(" \n", "empty"), ("x" * 4001, "limit is 4,000")])
def test_an_empty_or_overlong_note_is_refused(programme, text, cause):
    with pytest.raises(Refused, match=cause):
        post(programme, text)


def test_a_note_that_fails_is_kept_and_can_be_retried(programme):
    note = read_note(note_id=post(programme).pk, reader=BrokenReader())
    assert (note.status, note.text) == ("failed", SLIP)

    assert read_note(note_id=retry_note(note=note).pk).status == "read"


def test_a_note_whose_worker_died_is_queued_again_when_its_lease_ends(programme, clock):
    post(programme)
    Note.objects.update(claimed_until_at=datetime(2027, 3, 1, 9, 5, tzinfo=UTC))
    clock.shift(timedelta(minutes=2))
    assert jobs.read_waiting_notes() == 0
    clock.shift(timedelta(minutes=4))
    assert jobs.read_waiting_notes() == 1


def test_a_review_with_no_worker_still_counts_a_waiting_note(programme):
    post(programme)
    assert run_review().readings[0].impact_days == 1


def test_the_order_in_which_workers_read_changes_nothing(programme, clock):
    first = post(programme)
    clock.shift(timedelta(minutes=1))
    second = post(programme, "Utility connection is 1 day behind in total")

    read_note(note_id=second.pk)
    read_note(note_id=first.pk)

    assert spent(programme) == {"UTIL": 1}


@pytest.mark.parametrize(("option", "total"), [(0, 3), (1, 6)], ids=["the same", "another"])
def test_a_repeat_within_a_week_is_held_until_its_writer_answers(
    programme, writer, clock, option, total
):
    write(programme, SLIP)
    clock.shift(timedelta(days=7))
    question = write(programme, SLIP, writer).questions.get()
    assert (question.ask.about, spent(programme)) == (Unclear.REPEAT, {"UTIL": 3})

    answer_question(question=question, person=writer, option=option)
    answer_question(question=question, person=writer, option=1)

    assert spent(programme) == {"UTIL": total}
    assert not Note.objects.exclude(status="read").exists()


def test_the_same_movement_eight_days_later_is_another(programme, clock):
    write(programme, SLIP)
    clock.shift(timedelta(days=8))
    write(programme, SLIP)
    assert spent(programme) == {"UTIL": 6}


def test_only_the_writer_or_the_manager_answers(programme, writer):
    question = write(programme, "Signage install is delayed again", writer).questions.get()
    facts = [Fact(Kind.SLIP, MONDAY, "SIGN", 4)]
    with pytest.raises(NotPermitted):
        answer_question(question=question, person=PersonFactory(), facts=facts)

    answer_question(question=question, person=programme.manager, facts=facts)

    assert spent(programme) == {"SIGN": 4}


@pytest.mark.parametrize(("option", "days"), [(0, {}), (1, {"UTIL": 6})], ids=["on time", "today"])
def test_an_overdue_task_reported_done_asks_when(programme, writer, clock, option, days):
    clock.move_to(datetime(2027, 6, 21, 9, tzinfo=UTC))
    question = write(programme, "Utility connection is finished", writer).questions.get()
    assert snapshot_of(programme).state.done == {"UTIL": date(2027, 6, 15)}

    answer_question(question=question, person=writer, option=option)

    assert spent(programme) == days


@pytest.mark.parametrize("night", [date(2027, 3, 13), date(2027, 3, 14), date(2027, 11, 7)])
def test_done_today_late_at_night_is_the_store_s_date(clock, night):
    programme = ProgrammeFactory(time_zone="America/New_York")
    offset = "-04:00" if night == date(2027, 3, 14) else "-05:00"
    clock.move_to(datetime.fromisoformat(f"{night}T23:30{offset}").astimezone(UTC))

    note = write(programme, "Signage install done today")

    assert note.changes.get(kind="done").reported_date == night


def test_what_cannot_count_is_asked_about_rather_than_dropped(programme):
    record(programme, "done", "UTIL")

    note = write(programme, SLIP)

    assert "already done" in note.questions.get().ask.text
    assert not note.changes.exists()


def test_news_of_a_finished_task_is_no_change_and_its_writer_is_told(programme):
    record(programme, "done", "UTIL")

    note = write(programme, "Utility connection is finished")

    assert note.remark.endswith("is already done.")
    assert (note.changes.count(), note.questions.waiting().count()) == (0, 0)


def test_a_reader_is_told_how_tasks_stood_when_the_note_was_written(programme, clock):
    then = programme.today()
    clock.shift(timedelta(days=1))
    for kind, task in [("done", "LEASE"), ("started", "UTIL"), ("blocked", "SIGN")]:
        record(programme, kind, task)
    record(programme, "blocked", "*")

    late, fresh = (
        note_to_read(Note(text="", written_date=on), snapshot_of(programme))
        for on in (then, programme.today())
    )

    assert [t.key for t in late.tasks if t.is_under_way or t.is_blocked or not t.is_open] == []
    assert [t.key for t in fresh.tasks if not t.is_open] == ["LEASE"]
    assert [t.key for t in fresh.tasks if t.is_under_way] == ["UTIL"]
    assert [t.key for t in fresh.tasks if t.is_blocked] == ["SIGN"]
    assert (late.is_site_blocked, fresh.is_site_blocked) == (False, True)


def test_a_reply_in_a_task_s_thread_need_not_name_it(programme):
    write(programme, "slipped another 2 days", about_task="SIGN")
    assert spent(programme) == {"SIGN": 2}


def test_a_correction_replaces_the_change_once(programme, writer):
    change = write(programme, SLIP, writer).changes.get()
    meant = Fact(Kind.SLIP, MONDAY, "SIGN", 3)

    correct_change(change=change, person=writer, fact=meant)
    with pytest.raises(Refused, match="already been voided"):
        correct_change(change=change, person=writer, fact=meant)

    assert spent(programme) == {"SIGN": 3}
