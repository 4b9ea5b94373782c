"""Keep an uploaded file between its preview and its saving, whichever server is asked."""

import base64
from dataclasses import dataclass, field
from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction

KEPT_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    data: bytes
    # The form as it was previewed.
    answers: dict[str, str]
    # Whatever else the page must know again, as JSON values.
    shown: dict[str, Any] = field(default_factory=dict)


def keep(upload: Upload, *, user_id: int | None, token: str = "") -> str:
    """A row of its own, so that the user's session stays small. Returns its token.

    Given the token of a row that is held, it takes that row's place.
    """
    SessionStore.clear_expired()
    store = SessionStore(token or None)
    data = base64.b64encode(upload.data).decode()
    store.update({"uploader": user_id, "name": upload.name, "data": data})
    store.update({"answers": upload.answers, "shown": upload.shown})
    store.set_expiry(KEPT_SECONDS)
    store.save()
    return str(store.session_key)


def hold(token: str, *, user_id: int | None) -> Upload | None:
    """The upload, only for the person who sent it. A second click waits for this transaction."""
    if not (token.isalnum() and Session.objects.select_for_update().filter(pk=token).values("pk")):
        return None
    store = SessionStore(token)
    if "data" not in store or store["uploader"] != user_id:
        return None
    data = base64.b64decode(store["data"])
    return Upload(store["name"], data, store["answers"], store.get("shown", {}))


# Released names.
@transaction.atomic
def take(token: str, *, user_id: int | None) -> Upload | None:
    if upload := hold(token, user_id=user_id):
        Session.objects.filter(pk=token).delete()
    return upload
