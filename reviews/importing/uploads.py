"""Keep an uploaded file between its preview and its saving, whichever server is asked."""

import base64
from dataclasses import dataclass

from django.contrib.sessions.backends.db import SessionStore

KEPT_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    data: bytes
    # The form as it was previewed, which is what gets saved.
    answers: dict[str, str]


def keep(upload: Upload, *, user_id: int | None) -> str:
    """A row of its own, so that the user's session stays small. Returns its token."""
    SessionStore.clear_expired()
    store = SessionStore()
    data = base64.b64encode(upload.data).decode()
    store.update(
        {"uploader": user_id, "name": upload.name, "data": data, "answers": upload.answers}
    )
    store.set_expiry(KEPT_SECONDS)
    store.create()
    return str(store.session_key)


def take(token: str, *, user_id: int | None) -> Upload | None:
    """The upload, once only, and only for the person who sent it."""
    store = SessionStore(token)
    if not token.isalnum() or "data" not in store or store["uploader"] != user_id:
        return None
    upload = Upload(store["name"], base64.b64decode(store["data"]), store["answers"])
    deleted, _ = store.get_model_class().objects.filter(pk=token).delete()
    return upload if deleted else None
