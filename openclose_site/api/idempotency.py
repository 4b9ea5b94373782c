"""An `Idempotency-Key` makes a repeated write harmless.

Only a write that succeeded is remembered, so one that was refused can be mended and sent again.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial, wraps
from hashlib import file_digest, sha256
from typing import Any

from django.db import Error, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja.decorators import decorate_view

from openclose_site.api.errors import ErrorResponse
from openclose_site.models import IdempotencyRecord

HEADER = "Idempotency-Key"
MAX_KEY_LENGTH = 255
KEPT_FOR = timedelta(days=7)
WAIT_SECONDS = 5
# A write that has not answered by now may have lost its process or its database.
ABANDONED_AFTER = timedelta(seconds=WAIT_SECONDS)

PARAMETER = {
    "name": HEADER,
    "in": "header",
    "required": False,
    "description": "Any text of your own. Sending the request again with it changes nothing.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_KEY_LENGTH},
}

View = Callable[..., HttpResponse]
Write = Callable[[], HttpResponse]


def request_key(request: HttpRequest) -> str:
    """One string for this user, key and request, or "" if there is no key."""
    if HEADER not in request.headers:
        return ""
    sent = (request.user.pk, request.headers[HEADER], _fingerprint(request))
    return f"api:{sha256(repr(sent).encode()).hexdigest()}"


def _remembering(view: View, *, strategy: Callable[[IdempotencyRecord, Write], Any]) -> View:
    @wraps(view)
    def remembered(request: HttpRequest, **path: Any) -> HttpResponse:
        key = request.headers.get(HEADER)
        if key is None:
            return view(request, **path)
        if not (0 < len(key) <= MAX_KEY_LENGTH and key.isprintable()):
            return ErrorResponse(400, f"An {HEADER} is 1 to {MAX_KEY_LENGTH} visible characters.")
        wanted = IdempotencyRecord(
            user_id=request.user.pk or 0, key=key, fingerprint=_fingerprint(request)
        )
        return strategy(wanted, partial(view, request, **path))

    return remembered


@transaction.atomic
def _with_the_write(wanted: IdempotencyRecord, write: Write) -> HttpResponse:
    """A rival's insert waits on the unique constraint until this commits, and then replays."""
    record, is_new = _claim(wanted)
    if not is_new:
        return _replay(record, wanted)
    response = write()
    if response.status_code < 400:
        _keep(record, response)
    else:
        transaction.set_rollback(True)
    return response


def _around_the_write(wanted: IdempotencyRecord, write: Write) -> HttpResponse:
    """Nothing can tell a slow rival from one that lost the database, so it is not waited out."""
    deadline = time.monotonic() + WAIT_SECONDS
    record, is_new = _claim(wanted)
    while not is_new:
        is_late = time.monotonic() > deadline
        if record.status or record.fingerprint != wanted.fingerprint:
            return _replay(record, wanted)
        if _take_over(record):
            break
        if is_late:
            return _replay(record, wanted)
        time.sleep(0.1)
        record, is_new = _claim(wanted)
    try:
        response = write()
        return _first_answer(wanted, response) if response.status_code < 400 else response
    finally:
        with suppress(Error):  # A claim that is left behind is taken over.
            _still_unanswered(record).delete()


# For an operation that is one transaction: the key is stored in that same transaction.
idempotent = decorate_view(partial(_remembering, strategy=_with_the_write))
# For one that waits on a reader or commits in batches, and so cannot be held in a transaction.
# It must be safe to run again, even beside itself, since its claim to the key soon lapses.
idempotent_in_steps = decorate_view(partial(_remembering, strategy=_around_the_write))


def _claim(wanted: IdempotencyRecord) -> tuple[IdempotencyRecord, bool]:
    same = {"user_id": wanted.user_id, "key": wanted.key}
    record, is_new = IdempotencyRecord.objects.get_or_create(
        defaults={"fingerprint": wanted.fingerprint}, **same
    )
    if timezone.now() - record.created_at > KEPT_FOR:
        record.delete()
        return _claim(wanted)
    return record, is_new


def _still_unanswered(record: IdempotencyRecord) -> QuerySet[IdempotencyRecord]:
    """The claim, unless it has been answered or taken over since it was read."""
    return IdempotencyRecord.objects.filter(pk=record.pk, status=None, created_at=record.created_at)


def _take_over(record: IdempotencyRecord) -> bool:
    now = timezone.now()
    if now - record.created_at < ABANDONED_AFTER:
        return False
    is_won = _still_unanswered(record).update(created_at=now)
    record.created_at = now
    return bool(is_won)


def _first_answer(wanted: IdempotencyRecord, response: HttpResponse) -> HttpResponse:
    """If the write ran twice at once, both callers get the answer that was kept first."""
    record, _ = _claim(wanted)  # A rival that failed may have given the key up.
    if record.fingerprint != wanted.fingerprint or _keep(record, response):
        return response
    record, _ = _claim(wanted)
    return _replay(record, wanted) if record.status else response


def _keep(record: IdempotencyRecord, response: HttpResponse) -> bool:
    unanswered = IdempotencyRecord.objects.filter(pk=record.pk, status=None)
    return bool(unanswered.update(status=response.status_code, body=response.text))


def _replay(record: IdempotencyRecord, wanted: IdempotencyRecord) -> HttpResponse:
    if record.fingerprint != wanted.fingerprint:
        return ErrorResponse(409, f"This {HEADER} has been used for a different request.")
    if record.status is None:
        busy = ErrorResponse(409, f"The first request with this {HEADER} is still under way.")
        busy["Retry-After"] = str(WAIT_SECONDS)
        return busy
    return HttpResponse(
        record.body,
        status=record.status,
        content_type="application/json",
        headers={"Idempotency-Replayed": "true"},
    )


def _fingerprint(request: HttpRequest) -> str:
    content: object
    if request.content_type == "multipart/form-data":
        # By its parts, since a client picks a new boundary each time.
        files = [(name, _digest(request.FILES[name])) for name in sorted(request.FILES)]
        content = (sorted(request.POST.lists()), files)
    else:
        content = request.body
    return sha256(repr((request.method, request.get_full_path(), content)).encode()).hexdigest()


def _digest(upload: Any) -> str:
    digest = file_digest(upload, "sha256").hexdigest()
    upload.seek(0)
    return digest
