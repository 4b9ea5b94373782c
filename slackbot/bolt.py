"""The Bolt app: who is let in, and which listener takes what."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache

from django.conf import settings
from slack_bolt import Ack, App, BoltContext, BoltResponse
from slack_bolt.authorization import AuthorizeResult

from programmes.refusals import Refused
from slackbot import client, organisation, origins, outages, replies
from slackbot.accounts import Outsider, Unidentified, identify
from slackbot.client import Json, SlackTrouble
from slackbot.layouts.blocks import Block, remark
from slackbot.listeners import changes, check_ins, escalations, note_form, tasks, writing
from slackbot.listeners.requests import (
    BadField,
    Click,
    Form,
    Request,
    best_effort,
    fingerprint,
    is_direct_message,
    publish_home,
    publish_remark,
    refuse_form,
    tell_clicker,
)
from slackbot.manifest import SHORTCUT
from slackbot.models import Receipt
from slackbot.outages import guarded

ANYTHING = re.compile("")

# By the part of an action's id before any colon.
CLICKS: dict[str, Callable[[Click], None]] = {
    "on_it": escalations.on_it,
    "give_update": escalations.give_update,
    "not_mine": escalations.not_mine,
    "undo": changes.undo,
    "undo_menu": changes.undo,
    "page": changes.turn_page,
    "correct": changes.correct,
    "answer": changes.answer,
    "answer_by_form": changes.answer_by_form,
    "confirm": changes.confirm,
    "confirm_and_rebaseline": changes.confirm_and_rebaseline,
    "reject": changes.reject,
    "rebaseline": changes.rebaseline_now,
    "task_done": tasks.done,
    "task_on_track": tasks.on_track,
    "task_new_date": tasks.new_date,
    "task_news": tasks.news,
    "task_menu": tasks.news,
    "check_in": check_ins.all_as_planned,
    "check_in_undo": check_ins.undo,
    "check_in_task": check_ins.exception,
    "site_news": note_form.site_news,
    "reason": changes.give_reason,
    "off_site": changes.off_site,
    "file_draft": writing.file_draft,
    "discard_draft": writing.discard_draft,
    "write_note": note_form.write_note,
    "note_as_form": note_form.note_as_form,
    "programme": note_form.choose_programme,
    "kind": note_form.choose_kind,
}
FORMS: dict[str, Callable[[Form], None]] = {
    "note": note_form.submit_note,
    "on_it": escalations.submit_on_it,
    "correction": changes.submit_correction,
    "answer": changes.submit_answer,
    "new_date": tasks.submit_new_date,
}
SEARCHES: dict[str, Callable[[Request], list[Block]]] = {
    "programme": note_form.programme_options,
    "file_draft": note_form.programme_options,
    "task": note_form.task_options,
    "task_menu": tasks.news_options,
    "check_in_task": check_ins.task_options,
    "undo_menu": changes.undo_options,
    "reason": changes.reason_options,
    "off_site": changes.held_options,
}
TYPED = (None, "file_share", "thread_broadcast", "me_message")


@cache
def bolt_app(signing_secret: str) -> App:
    # With this and its secret in the environment, Bolt would switch to OAuth and ignore the token.
    os.environ.pop("SLACK_CLIENT_ID", None)
    # Below this level, Bolt logs the whole of a request that it refuses.
    logger = logging.getLogger("slack_bolt")
    logger.setLevel(logging.WARNING)
    app = App(
        name="openclose",
        logger=logger,
        signing_secret=signing_secret,
        client=client.web_client(None),
        before_authorize=_own_organisation_only,
        authorize=_authorise,
        # A note is stored before Slack hears that it has been, and a failure is a 500.
        process_before_response=True,
    )
    app.command(ANYTHING)(guarded(_on_command, outages.on_command))
    app.action(ANYTHING)(guarded(_on_click, outages.on_click))
    app.view(ANYTHING)(guarded(_on_form, outages.on_form))
    app.options(ANYTHING)(guarded(_on_search, outages.on_search))
    app.message_shortcut(SHORTCUT)(guarded(_on_shortcut, outages.on_shortcut))
    app.event("message")(guarded(_on_message, outages.on_message))
    app.event("app_mention")(guarded(_on_message, outages.on_message))
    app.event("app_home_opened")(guarded(_on_home_opened, outages.on_home_opened))
    return app


def _own_organisation_only(
    body: Json, context: BoltContext, next: Callable[[], BoltResponse]
) -> BoltResponse:
    if body.get("type") == "url_verification":
        return next()
    # Bolt's context names the installation, which in a shared channel is not the writer's side.
    is_for_us = organisation.is_ours(context.team_id, context.enterprise_id)
    if is_for_us and organisation.may_be_from_a_colleague(body):
        return next()
    event = body.get("event", {})
    if is_for_us and event.get("channel") and not is_direct_message(event):
        # Outsiders talk in shared channels all day, and Slack sends a refused event again.
        return BoltResponse(status=200)
    return BoltResponse(status=403, body={"error": "wrong workspace"})


def _authorise(team_id: str | None) -> AuthorizeResult:
    """Bolt's default would call Slack to check the token. Listeners do not use its client."""
    return AuthorizeResult(enterprise_id=None, team_id=team_id, bot_token=settings.SLACK_BOT_TOKEN)


def _on_command(ack: Ack, body: Json) -> None:
    try:
        answer = writing.command(body, identify(body["user_id"]))
    except Refused as refusal:
        answer = remark(str(refusal))
    ack(answer.as_json() | {"response_type": "ephemeral"} if answer else "")


def _on_click(ack: Ack, body: Json) -> None:
    listener = CLICKS.get(body["actions"][0]["action_id"].partition(":")[0])
    try:
        with _first_time(body) as is_new:
            if listener and is_new:
                listener(Click(body, identify(body["user"]["id"])))
    except Refused as refusal:
        tell_clicker(body, remark(str(refusal)))
    ack()


def _on_form(ack: Ack, body: Json) -> None:
    listener = FORMS.get(body["view"]["callback_id"])
    try:
        with _first_time(body) as is_new:
            if listener and is_new:
                listener(Form(body, identify(body["user"]["id"])))
    except Refused as refusal:
        refuse_form(
            ack, body, str(refusal), refusal.field if isinstance(refusal, BadField) else "kind"
        )
    else:
        ack()


def _on_search(ack: Ack, body: Json) -> None:
    options = []
    with suppress(Refused):
        if search := SEARCHES.get(body["action_id"].partition(":")[0]):
            options = search(Request(body, identify(body["user"]["id"])))
    ack({"options": options})


def _on_shortcut(ack: Ack, body: Json) -> None:
    try:
        with _first_time(body) as is_new:
            answer = writing.shortcut(body, identify(body["user"]["id"])) if is_new else None
    except Refused as refusal:
        answer = remark(str(refusal))
    if answer:
        tell_clicker(body, answer)
    ack()


def _on_message(ack: Ack, body: Json) -> None:
    event = body["event"]
    is_edit = event.get("subtype") == "message_changed"
    said = event.get("message", {}) if is_edit else event
    if said.get("bot_id") or not said.get("user"):
        return
    is_direct, app_user = is_direct_message(event), _app_user(body)
    # The rest of a channel's talk is not the app's business, so its writers are not looked up.
    if not (is_direct or _is_for_the_app(event, app_user)):
        return
    try:
        if event.get("subtype") in TYPED:
            writing.message(event, identify(said["user"]), is_direct=is_direct, app_user=app_user)
        elif is_edit and said.get("text") != event.get("previous_message", {}).get("text"):
            text = "I do not read edits. Use Undo or Correct on my reply, or send a new note."
            key = f"edit:{event['channel']}:{said['ts']}"
            replies.queue_remark(key, identify(said["user"]).person, remark(text))
    except Unidentified:
        raise  # Slack sends an event again if it is answered with an error.
    except Refused as refusal:
        if isinstance(refusal, Outsider) and not is_direct:
            return
        with best_effort():
            to, text = event["channel"] if is_direct else said["user"], remark(str(refusal)).text
            client.send("chat.postMessage", hurried=True, channel=to, text=text)


def _is_for_the_app(event: Json, app_user: str) -> bool:
    channel = event.get("channel", "")
    if event.get("subtype") == "message_changed":
        return origins.is_taken(origins.message_key(channel, event["message"].get("ts", "")))
    is_mentioned = app_user and re.search(f"<@{re.escape(app_user)}[|>]", event.get("text") or "")
    if event["type"] == "app_mention" or is_mentioned:
        return True
    return origins.is_reply_to_the_app(channel, event.get("thread_ts", ""), event["user"])


def _app_user(body: Json) -> str:
    """The app's own user id, which Slack gives with each event."""
    for each in body.get("authorizations") or []:
        if each.get("is_bot"):
            return each.get("user_id") or ""
    with suppress(SlackTrouble):
        return client.own_user_id() if "<@" in (body["event"].get("text") or "") else ""
    return ""


def _on_home_opened(ack: Ack, body: Json) -> None:
    event = body["event"]
    if event.get("tab", "home") != "home":
        return
    with best_effort():
        try:
            publish_home(identify(event["user"]))
        except Refused as refusal:
            publish_remark(event["user"], str(refusal))


@contextmanager
def _first_time(body: Json) -> Iterator[bool]:
    """Whether this is no replay. A request that fails is forgotten, so it can be made again."""
    receipt, is_new = Receipt.objects.get_or_create(digest=fingerprint(body))
    try:
        yield is_new
    except Exception:
        receipt.delete()
        raise
