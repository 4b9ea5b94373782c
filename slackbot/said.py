"""What a Slack message holds: its writer's words, what it forwards, and its files."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from django.utils import timezone

from programmes.formats.text import storable
from reviews.models import Delivery
from reviews.models.notes import NoteLink
from slackbot.client import Json
from slackbot.typed import plain_words

ADDRESS = re.compile(r"<?https?://\S+")
# Nothing in Slack is older, so an earlier `ts` is an id and not a time.
EARLIEST = datetime(2013, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Words:
    text: str
    written_at: datetime = field(default_factory=timezone.now)
    files: tuple[NoteLink, ...] = ()
    # For words that were written elsewhere: the channel, and a link to them.
    channel: str = ""
    original: tuple[NoteLink, ...] = ()


@dataclass(frozen=True)
class Said:
    own: Words
    forwards: tuple[Words, ...] = ()
    # It forwards something of which no words could be taken.
    has_unread_forward: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether there is nothing but the writer's own words."""
        return not (self.own.files or self.forwards or self.has_unread_forward)


def said_in(message: Json, app_user: str = "") -> Said:
    """`app_user` is the app's own id. Mentions of it are left out."""
    text = message.get("text") or ""
    if app_user:
        text = re.sub(rf"<@{re.escape(app_user)}(?:\|[^<>]*)?>[,:]? ?", "", text)
    attachments = message.get("attachments") or []
    shared = [each for each in attachments if each.get("is_share")]
    # A pasted link to a message is unfurled. Sent alone, it is meant as a forward.
    unfurled = [each for each in attachments if each.get("is_msg_unfurl")]
    if unfurled and not has_words(text):
        shared, text = shared or unfurled, ""
    forwards = [_forwarded(each) for each in shared if not _is_the_apps(each, app_user)]
    return Said(
        Words(plain_words(text), _time_of(message), _files_of(message)),
        tuple(each for each in forwards if each.text or each.files),
        has_unread_forward=sum(bool(each.text) for each in forwards) < len(shared),
    )


def has_words(text: str) -> bool:
    """An address is no news, since what it leads to is not read."""
    return bool(ADDRESS.sub("", text).strip())


def link_to(name: str, url: object) -> tuple[NoteLink, ...]:
    """The link, unless its address is not one that a page may safely offer."""
    if not (isinstance(url, str) and re.fullmatch(r"https://[!-~]{1,2000}", url)):
        return ()
    return (NoteLink(name=storable(name).strip()[:200], url=url),)


def is_own_post(channel: str, ts: str) -> bool:
    return bool(channel and ts) and Delivery.objects.filter(conversation=channel, ts=ts).exists()


def _forwarded(share: Json) -> Words:
    author = share.get("author_name") or share.get("author_subname")
    name = f"Forwarded from {author}" if author else "The forwarded message"
    return Words(
        plain_words(share.get("text") or ""),
        _time_of(share),
        _files_of(share),
        share.get("channel_id") or "",
        link_to(name, share.get("from_url")),
    )


def _is_the_apps(share: Json, app_user: str) -> bool:
    """Reading one of its own messages would count the same news again."""
    if app_user and share.get("author_id") == app_user:
        return True
    return is_own_post(share.get("channel_id") or "", str(share.get("ts") or ""))


def _files_of(message: Json) -> tuple[NoteLink, ...]:
    return tuple(
        link
        for file in message.get("files") or []
        for link in link_to(file.get("title") or file.get("name") or "File", file.get("permalink"))
    )


def _time_of(message: Json) -> datetime:
    return time_of(message.get("ts"))


def time_of(ts: str | None) -> datetime:
    """When a message was written, or now if its `ts` does not say."""
    now = timezone.now()
    with suppress(ValueError, OverflowError, OSError):
        if EARLIEST <= (at := datetime.fromtimestamp(float(ts or 0), UTC)) <= now:
            return at
    return now
