"""What someone in Slack is told when the database fails them. Nothing here uses it."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db import Error, IntegrityError, connection, transaction
from slack_bolt import Ack, BoltRequest

from slackbot import client
from slackbot.client import Json
from slackbot.layouts import forms
from slackbot.layouts.blocks import Message, clip, escaped, option, remark
from slackbot.listeners.requests import (
    best_effort,
    is_direct_message,
    publish_remark,
    refuse_form,
    tell_clicker,
)
from slackbot.models import Account, Receipt
from slackbot.typed import plain_words

logger = logging.getLogger(__name__)

AWAY = "Openclose cannot reach its database"
NOT_SAVED = f"{AWAY}, so nothing was saved. Try again in a few minutes."
PERHAPS_SAVED = (
    "Openclose lost its database part of the way through, so this may or may not have been saved. "
    "In a few minutes, look at the programme's status before you try again."
)
# The shortcut knows a message that an earlier try stored, so this can never count it twice.
SEND_BY_SHORTCUT = (
    "Openclose could not reach its database for several minutes, so nothing was saved. "
    "When it is back, choose “Send to Openclose” in your message's menu."
)
# Slack waits three seconds for an answer, and sends an event three more times.
ACK_SECONDS, LAST_RETRY = 2.5, 3
MOST_QUOTED = 30_000
WRITES = ("INSERT", "UPDATE", "DELETE")
BOOKKEEPING = [f'"{model._meta.db_table}"' for model in (Account, Receipt)]


@dataclass(frozen=True)
class Outage:
    ack: Ack
    body: Json
    error: Error
    # What became of the request, in the writer's words.
    verdict: str
    is_late: bool
    retry: int


class Writes:
    """Watches the queries, since "nothing was saved" would make a saved note be sent twice."""

    def __init__(self) -> None:
        self._is_committed = self._is_uncommitted = False

    @property
    def may_be_saved(self) -> bool:
        """A commit that got no answer may still have been made."""
        return self._is_committed or self._is_uncommitted

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if sql.startswith(WRITES) and not any(table in sql[:50] for table in BOOKKEEPING):
            self._is_uncommitted = True
            transaction.on_commit(self._committed)
        try:
            return execute(sql, *rest)
        except Error as error:
            # A clash with a constraint is often caught, and its transaction then goes on.
            if not isinstance(error, IntegrityError):
                self._is_uncommitted = False
            raise

    def _committed(self) -> None:
        self._is_committed = True


def guarded(
    listener: Callable[[Ack, Json], None], tell: Callable[[Outage], None]
) -> Callable[..., None]:
    def listen(ack: Ack, body: Json, request: BoltRequest) -> None:
        began, writes = time.monotonic(), Writes()
        try:
            with connection.execute_wrapper(writes):
                listener(ack, body)
        except Error as error:
            logger.exception("The database failed during a request from Slack")
            verdict = PERHAPS_SAVED if writes.may_be_saved else NOT_SAVED
            is_late = time.monotonic() - began > ACK_SECONDS
            retry = next(iter(request.headers.get("x-slack-retry-num", ())), "")
            tell(Outage(ack, body, error, verdict, is_late, int(retry) if retry.isdecimal() else 0))

    return listen


def on_command(outage: Outage) -> None:
    body = outage.body
    answer = _with_words(outage.verdict, f"{body.get('command', '')} {body.get('text', '')}")
    if outage.is_late:
        tell_clicker(body, answer)
    outage.ack("" if outage.is_late else answer.as_json() | {"response_type": "ephemeral"})


def on_click(outage: Outage) -> None:
    view = outage.body.get("view", {})
    if view.get("type") == "modal":
        with best_effort():
            warned = forms.with_warning(view, outage.verdict)
            client.send("views.update", hurried=True, view_id=view["id"], view=warned)
    elif view and outage.is_late:  # The Home tab's trigger has lapsed.
        with best_effort():
            publish_remark(outage.body["user"]["id"], outage.verdict)
    else:
        tell_clicker(outage.body, remark(outage.verdict))
    outage.ack()


def on_form(outage: Outage) -> None:
    """If this comes late, Slack has already left the form open with an error of its own."""
    refuse_form(outage.ack, outage.body, outage.verdict, "text")


def on_search(outage: Outage) -> None:
    """An empty list would say that nothing matches."""
    outage.ack({"options": [option(AWAY, "-")]})


def on_shortcut(outage: Outage) -> None:
    tell_clicker(outage.body, _with_words(outage.verdict, outage.body["message"].get("text") or ""))
    outage.ack()


def on_message(outage: Outage) -> None:
    """An error makes Slack send it again. Its writer is told once Slack would give up."""
    event = outage.body["event"]
    if outage.retry < LAST_RETRY or not _is_surely_for_the_app(outage.body):
        raise outage.error
    answer = _with_words(SEND_BY_SHORTCUT, event.get("text") or "")
    to = event["channel"] if is_direct_message(event) else event["user"]
    client.send("chat.postMessage", hurried=True, channel=to, text=answer.text)


def on_home_opened(outage: Outage) -> None:
    """What the tab last showed would pass for today's."""
    with best_effort():
        publish_remark(outage.body["event"]["user"], f"{AWAY}. Look again in a few minutes.")


def _is_surely_for_the_app(body: Json) -> bool:
    event = body["event"]
    if not event.get("user"):
        return False  # An edit, which is never read.
    if is_direct_message(event) or event["type"] == "app_mention":
        return True
    bots = [each.get("user_id") for each in body.get("authorizations") or [] if each.get("is_bot")]
    # A mention comes as an `app_mention` too, which is the one that is answered.
    is_mention = any(f"<@{bot}" in (event.get("text") or "") for bot in bots)
    return event.get("parent_user_id") in bots and not is_mention


def _with_words(verdict: str, typed: str) -> Message:
    """With no blocks, which hold fewer words than can be typed."""
    words = clip(escaped(plain_words(typed, has_database=False)), MOST_QUOTED)
    return Message(f"{verdict} The words were:\n```{words}```" if words else verdict)
