"""Notes take turns at the model, so that a slow one holds up nothing else."""

from contextlib import ExitStack
from datetime import timedelta

import pytest
from django_q.models import OrmQ

from programmes.tests.factories import ProgrammeFactory
from reviews import jobs
from reviews.actions.notes import post_note
from reviews.llm.seats import model_seat
from reviews.models import Note, Source
from reviews.tests.fake_model import claims

pytestmark = pytest.mark.django_db

SLIP = "Utility connection slipped 3 days"


@pytest.fixture
def post(clock, model):
    model.default = claims((SLIP, "slip", "UTIL", "3 days"))
    programme = ProgrammeFactory()

    def post(text=SLIP):
        note = post_note(programme=programme, text=text, author=None, source=Source.WEB)
        OrmQ.objects.all().delete()
        return note

    return post


def after_its_job(note):
    jobs.read_note(note.pk)
    return Note.objects.get(pk=note.pk)


def test_a_note_is_read_by_the_model_once(post, model):
    note = post()
    jobs.read_note(note.pk)

    change = after_its_job(note).changes.get()

    assert (change.task, change.days, change.reader) == ("UTIL", 3, "openai:fake-1 notes-3")
    assert len(model.requests) == 1


def test_a_capped_note_still_counts_and_says_who_read_it(post, settings):
    settings.LLM_DAILY_CALLS = 0

    note = after_its_job(post())

    assert note.changes.get().days == 3
    assert note.remark.startswith("The language model has reached its daily limit of calls, so")


def test_with_every_seat_taken_prose_waits_and_tags_do_not(post, model):
    prose, tag = post(), post("TAG: SLIP SIGN 2d")

    with model_seat():
        prose, tag = after_its_job(prose), after_its_job(tag)

    assert (prose.status, prose.attempts, tag.status) == ("unread", 0, "read")
    assert (model.requests, OrmQ.objects.count()) == ([], 0)


def test_a_worker_leaving_its_seat_queues_the_oldest_note_in_line(post):
    first, _, second, _ = post(), post("TAG: SLIP SIGN 2d"), post(), post()

    jobs.read_note(first.pk)

    assert [job.task["args"] for job in OrmQ.objects.all()] == [(second.pk,)]


def test_a_note_that_has_waited_too_long_goes_to_the_built_in_reader(post, clock):
    note = post()
    clock.shift(timedelta(minutes=6))

    with model_seat():
        note = after_its_job(note)

    assert note.changes.get().days == 3
    assert note.remark.startswith("The language model was busy, so")


def test_there_are_as_many_seats_as_the_setting_says(settings):
    settings.LLM_WORKERS = 2

    with model_seat() as first, model_seat() as second, model_seat() as third:
        assert (first, second, third) == (True, True, False)
    with model_seat() as again:
        assert again


def test_a_seat_passes_on_when_its_lease_ends_and_its_old_holder_cannot_free_it(clock, settings):
    stalled = ExitStack()
    stalled.enter_context(model_seat())
    clock.shift(timedelta(seconds=settings.JOB_TIMEOUT_SECONDS + 1))

    with model_seat() as successor:
        stalled.close()
        with model_seat() as another:
            assert (successor, another) == (True, False)
