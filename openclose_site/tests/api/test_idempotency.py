from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from openclose_site.api import idempotency
from openclose_site.api.jobs import forget_old_requests
from openclose_site.api.urls import api
from openclose_site.models import IdempotencyRecord, RequestCount
from openclose_site.tests.api.calling import Caller, refusal, slip
from programmes import roles
from programmes.tests.factories import ProgrammeFactory
from reviews.actions import notes
from reviews.models import Change, Note
from reviews.tests.extract_text import extract_text

CHANGES, NOTES = "programmes/P1/changes", "programmes/P1/notes"
NOTE = {"text": "TAG: SLIP UTIL 3d"}
USED = (409, "This Idempotency-Key has been used for a different request.")

each_way = pytest.mark.parametrize(("path", "body"), [(CHANGES, slip()), (NOTES, NOTE)])


@each_way
def test_a_repeat_gets_the_first_answer_and_changes_nothing(manager, programme, path, body):
    first = manager.post(path, body, key="k")
    manager.post(CHANGES, slip("LEASE", 9))
    again = manager.post(path, body, key="k")

    assert (again.status_code, again.content) == (201, first.content)
    assert (first.get("Idempotency-Replayed"), again["Idempotency-Replayed"]) == (None, "true")
    assert Change.objects.filter(task="UTIL").count() == 1


@each_way
def test_a_key_is_for_one_request(manager, programme, path, body):
    ProgrammeFactory(reference="P2", manager=manager.person)
    manager.post(path, body, key="k")

    assert refusal(manager.post(path, {}, key="k")) == USED
    assert refusal(manager.post(path.replace("P1", "P2"), body, key="k")) == USED


@each_way
def test_a_key_belongs_to_its_user(manager, administrator, programme, path, body):
    first, other = manager.post(path, body, key="k"), administrator.post(path, body, key="k")

    assert (other.status_code, other.content == first.content) == (201, False)


@each_way
def test_a_refused_write_can_be_mended_under_the_same_key(manager, programme, path, body):
    assert manager.post(path, {}, key="k").status_code == 422
    assert manager.post(path, body, key="k").status_code == 201


@pytest.mark.parametrize("key", ["", "k" * 256, "a\0b"])
def test_an_unusable_key_is_refused_rather_than_ignored(manager, programme, key):
    assert refusal(manager.post(CHANGES, slip(), key=key))[0] == 400


def test_every_operation_that_offers_the_header_honours_it(manager):
    offering = [
        path.removeprefix("/api/v1/")
        for path, methods in api.get_openapi_schema()["paths"].items()
        if idempotency.PARAMETER in methods.get("post", {}).get("parameters", ())
    ]
    manager.post("reviews", key="k")

    assert len(offering) == 13
    assert {refusal(manager.post(path, "[]", key="k")) for path in offering} == {USED}


@each_way
def test_a_crash_before_the_answer_is_stored_still_counts_once(
    manager, programme, monkeypatch, path, body
):
    with monkeypatch.context() as patched:
        patched.setattr(idempotency, "_keep", None)
        with pytest.raises(TypeError, match="not callable"):
            manager.post(path, body, key="k")

    assert manager.post(path, body, key="k").status_code == 201
    assert (Change.objects.count(), Note.objects.count()) == (1, path == NOTES)


def test_a_write_under_way_holds_its_key_until_it_is_abandoned(
    manager, programme, monkeypatch, clock
):
    monkeypatch.setattr(idempotency, "WAIT_SECONDS", 0)
    manager.post(NOTES, NOTE, key="k")
    IdempotencyRecord.objects.update(status=None, created_at=timezone.now())

    busy = manager.post(NOTES, NOTE, key="k")
    clock.shift(timedelta(seconds=6))
    later = manager.post(NOTES, NOTE, key="k")

    assert refusal(busy) == (409, "The first request with this Idempotency-Key is still under way.")
    assert (later.status_code, Note.objects.count()) == (201, 1)


def test_a_stored_note_is_answered_though_its_programme_has_ended_since(manager, programme, clock):
    first = manager.post(NOTES, NOTE, key="k")
    IdempotencyRecord.objects.update(status=None)
    cancelled = manager.post("programmes/P1/status", {"status": "cancelled", "reason": "No lease"})
    clock.shift(timedelta(hours=1))

    other, again = manager.post(NOTES, {"text": "Hi"}, key="k"), manager.post(NOTES, NOTE, key="k")

    assert (cancelled.status_code, refusal(other)) == (200, USED)
    assert (again.status_code, again.json()["id"]) == (201, first.json()["id"])


def test_a_slow_write_that_is_overtaken_gives_the_answer_that_was_kept(
    manager, programme, monkeypatch, clock
):
    read_note, overtaking = notes.read_note, []

    def slowly(**arguments):
        monkeypatch.setattr(notes, "read_note", read_note)
        clock.shift(timedelta(seconds=6))
        overtaking.append(manager.post(NOTES, NOTE, key="k"))
        Note.objects.update(remark="Changed since")

    monkeypatch.setattr(notes, "read_note", slowly)
    slow = manager.post(NOTES, NOTE, key="k")

    assert (slow.status_code, slow.content) == (201, overtaking[0].content)
    assert (Note.objects.count(), Change.objects.count()) == (1, 1)


def test_an_upload_is_told_by_its_content(administrator):
    def upload(*entries):
        file = SimpleUploadedFile("week.txt", extract_text(*entries).encode())
        return administrator.upload(file, key="k")

    assert [upload().status_code, upload().status_code] == [201, 201]
    assert refusal(upload("TAG: SLIP UTIL 3d")) == USED


def test_keys_are_kept_for_a_week(manager, programme, clock):
    manager.post(CHANGES, slip(), key="old")
    clock.shift(timedelta(days=2))
    manager.post(CHANGES, slip(), key="new")
    clock.shift(timedelta(days=6))

    forget_old_requests()

    assert [record.key for record in IdempotencyRecord.objects.all()] == ["new"]
    assert not RequestCount.objects.exists()


def at_once(call, times):
    barrier = Barrier(times)

    def run(_):
        barrier.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(run, range(times)))


@pytest.mark.postgres
@each_way
def test_requests_at_once_have_one_effect(transactional_db, path, body):
    caller = Caller(roles.ADMINISTRATOR)
    ProgrammeFactory(reference="P1")

    answers = at_once(lambda: caller.post(path, body, key="k"), times=4)

    assert {(each.status_code, each.content) for each in answers} == {(201, answers[0].content)}
    assert Change.objects.count() == 1


@pytest.mark.postgres
def test_requests_at_once_share_one_allowance(transactional_db, settings, clock):
    settings.API_REQUESTS_PER_MINUTE = 3
    caller = Caller(roles.VIEWER)

    answers = at_once(lambda: caller.get("me"), times=6)

    assert sorted(each.status_code for each in answers) == [200] * 3 + [429] * 3
