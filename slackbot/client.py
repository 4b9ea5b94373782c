"""The one way to Slack, with every failure sorted by what should be done about it."""

import socket
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from http.client import HTTPException
from typing import Any
from urllib.error import URLError

from django.conf import settings
from slack_sdk import WebClient, WebhookClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web import SlackResponse

from reviews.messaging.troubles import (
    BadRecipient,
    Denied,
    NeedsOperator,
    NoClearAnswer,
    NotConnected,
    RateLimited,
    Rejected,
    Trouble,
)

SlackTrouble = Trouble
Json = dict[str, Any]

# A listener has three seconds in all, so it waits less for Slack than a worker does.
HURRIED_SECONDS = 2
MOST_PAGES = 25
LONGEST_PAUSE_SECONDS = 3600

RATE_LIMITED = {"ratelimited", "rate_limited", "message_limit_exceeded"}
BAD_RECIPIENT = {
    "channel_not_found": "Slack has no such conversation, or the app has not been invited to it",
    "not_in_channel": "the app has not been invited to the channel",
    "is_archived": "the channel is archived",
    "restricted_action": "the workspace does not let the app post there",
    "cannot_dm_bot": "the Slack id belongs to a bot",
    "user_disabled": "their Slack account is deactivated",
    "user_not_found": "Slack does not know their Slack id",
    "user_not_visible": "the app is not allowed to see them",
    "users_not_found": "nobody in Slack has their email",
}
NEEDS_OPERATOR = {
    "invalid_auth": "SLACK_BOT_TOKEN is not a valid token",
    "not_authed": "SLACK_BOT_TOKEN is not a valid token",
    "not_allowed_token_type": "SLACK_BOT_TOKEN is not a bot token",
    "token_revoked": "the token has been revoked",
    "token_expired": "the token has expired",
    "account_inactive": "the app has been removed from the workspace",
    "team_access_not_granted": "the token has no access to this workspace",
    "accesslimited": "the workspace does not take calls from this network",
    "org_login_required": "the workspace is being moved into an organisation",
    "missing_scope": "the app lacks a scope",
    "messages_tab_disabled": "the app's Messages tab is switched off",
}
DENIED = {
    "no_permission": "the workspace does not let the app do this",
    "ekm_access_denied": "the workspace's administrators have suspended messages",
}
SERVER_TROUBLE = {
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "team_added_to_org",
}
BEFORE_SENDING = (ConnectionRefusedError, socket.gaierror, ssl.SSLCertVerificationError)


class NotOffered(NeedsOperator):
    """`SLACK_API_URL` is wrong, or names a server that has only some of Slack's methods."""

    def __init__(self, code: str) -> None:
        super().__init__("the address does not answer as Slack does", code)


def web_client(token: str | None, *, hurried: bool = False) -> WebClient:
    # The default retry handler sends again after a dropped connection, which posts twice.
    return WebClient(
        token,
        base_url=settings.SLACK_API_URL,
        timeout=HURRIED_SECONDS if hurried else settings.SLACK_TIMEOUT_SECONDS,
        retry_handlers=[],
    )


def ask(method: str, *, hurried: bool = False, token: str = "", **params: Any) -> SlackResponse:
    """Call a method that takes a form."""
    client = web_client(token or settings.SLACK_BOT_TOKEN, hurried=hurried)
    with _sorting_failures():
        return client.api_call(method, params=params)


def fetch(method: str, part: str, **params: Any) -> Json:
    """As `ask`, for one part of the answer."""
    return _part_of(ask(method, **params), part)


def pages(method: str, part: str, **params: Any) -> Iterator[Json]:
    """Each entry of a list that comes in pages."""
    cursor = None
    for _ in range(MOST_PAGES):
        page = ask(method, **params, limit=200, cursor=cursor)
        yield from _part_of(page, part)
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            return
    raise Rejected(f"there are too many {part} to search")


def send(method: str, *, hurried: bool = False, **body: Any) -> SlackResponse:
    """Call a method that takes JSON. As in a form, whatever is `None` is left out."""
    body = {name: value for name, value in body.items() if value is not None}
    with _sorting_failures():
        return web_client(settings.SLACK_BOT_TOKEN, hurried=hurried).api_call(method, json=body)


def respond(url: str, body: Json, *, hurried: bool = False) -> None:
    """Answer a command or a click in the place where it was made."""
    seconds = HURRIED_SECONDS if hurried else settings.SLACK_TIMEOUT_SECONDS
    with _sorting_failures():
        response = WebhookClient(url, timeout=seconds, retry_handlers=[]).send_dict(body)
    if response.status_code != 200:
        raise _trouble(response.status_code, f"HTTP {response.status_code}", response.headers)


def find_post(conversation: str, marker: str, *, thread_ts: str, since: float) -> str | None:
    """The `ts` of the post that carries this marker, or `None` if the history does not show it."""
    method = "conversations.replies" if thread_ts else "conversations.history"
    params: Json = {"channel": conversation, "oldest": f"{since:.6f}", "ts": thread_ts or None}
    try:
        for message in pages(method, "messages", **params, include_all_metadata="true"):
            if (message.get("metadata") or {}).get("event_payload", {}).get("marker") == marker:
                return message["ts"]
    except NotOffered as trouble:  # Other messages can still go, so the queue is not held.
        raise Rejected("the conversation cannot be read", trouble.code) from trouble
    return None


def workspace_id() -> str:
    return settings.SLACK_TEAM_ID or _identity(settings.SLACK_BOT_TOKEN)["team_id"]


def organisation_id() -> str:
    """The Enterprise Grid organisation that the app is installed in, or ""."""
    return _identity(settings.SLACK_BOT_TOKEN).get("enterprise_id") or ""


def own_user_id() -> str:
    return _identity(settings.SLACK_BOT_TOKEN)["user_id"] or ""


@cache
def _identity(token: str) -> SlackResponse:
    return ask("auth.test", hurried=True, token=token)


def _part_of(response: SlackResponse, part: str) -> Any:
    if (found := response.get(part)) is None:
        raise NotOffered(f"no {part}")
    return found


@contextmanager
def _sorting_failures() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        response = error.response
        if not isinstance(response, SlackResponse):
            raise NoClearAnswer("Slack's answer could not be read") from error
        data = response.data if isinstance(response.data, dict) else {}
        code = str(data.get("error", ""))
        raise _trouble(response.status_code, code, response.headers, data.get("needed")) from error
    except URLError as error:
        if isinstance(error.reason, BEFORE_SENDING):
            raise NotConnected("Slack could not be reached") from error
        raise NoClearAnswer("the connection to Slack failed") from error
    except TimeoutError as error:
        raise NoClearAnswer("Slack did not answer in time") from error
    except (OSError, HTTPException, SlackClientError, ValueError) as error:
        raise NoClearAnswer("the connection to Slack failed") from error


def _trouble(
    status: int, code: str, headers: Mapping[str, Any], needed: str | None = None
) -> SlackTrouble:
    if status == 429 or code in RATE_LIMITED:
        return RateLimited(_retry_after(headers))
    if code in BAD_RECIPIENT:
        return BadRecipient(BAD_RECIPIENT[code], code)
    if code in DENIED:
        return Denied(DENIED[code], code)
    if code in NEEDS_OPERATOR:
        return NeedsOperator(NEEDS_OPERATOR[code] + (f": {needed}" if needed else ""), code)
    # The library gives a body that is not JSON, such as a proxy's error page, as a sentence.
    is_named = code.isidentifier()
    if status >= 500 or code in SERVER_TROUBLE or (status in (200, 408) and not is_named):
        return NoClearAnswer("Slack had a fault", code if is_named else f"HTTP {status}")
    if is_named and code != "unknown_method" and status != 404:
        return Rejected("Slack refused it", code)
    return NotOffered(code if is_named else f"HTTP {status}")


def _retry_after(headers: Mapping[str, Any]) -> int:
    value = next((str(v) for name, v in headers.items() if name.lower() == "retry-after"), "")
    return min(int(value), LONGEST_PAUSE_SECONDS) if value.isdecimal() else 30
