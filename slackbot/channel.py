"""Slack as a channel: how a brief is posted, and how a post is found again."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.safestring import SafeString

from programmes.models import Person
from reviews.messaging import claims
from reviews.messaging.briefs import Brief
from reviews.messaging.channels import Channel
from reviews.messaging.troubles import BadRecipient, NeedsOperator, NoClearAnswer, Rejected, Trouble
from reviews.models import Delivery, Medium
from slackbot import accounts, client, drafts, replies
from slackbot.layouts.blocks import Message
from slackbot.preview import as_html
from slackbot.wording import message_for

logger = logging.getLogger(__name__)

# How far Slack's clock may be behind ours.
CLOCK_SKEW = timedelta(minutes=10)
# Slack honours a response URL for thirty minutes.
RESPONSE_URL_LIFE = timedelta(minutes=29)


class SlackChannel(Channel):
    medium = Medium.SLACK
    remedy = "Run slack_check."
    # With the back-off, this outlasts about six hours in which Slack fails every post.
    most_lost_posts = 30

    def is_set_up(self) -> bool:
        return bool(settings.SLACK_BOT_TOKEN)

    def timeout(self) -> timedelta:
        return timedelta(seconds=settings.SLACK_TIMEOUT_SECONDS)

    def time_to_show(self) -> timedelta:
        return 3 * self.timeout()

    def gap(self) -> timedelta:
        return timedelta(seconds=settings.SLACK_POST_GAP_SECONDS)

    def problem_with(self, person: Person) -> str:
        return accounts.problem_of(person)

    def send(self, delivery: Delivery, brief: Brief) -> str:
        message = message_for(delivery, brief)
        if delivery.response_url and _answered_in_place(delivery, message):
            return ""
        try:
            return _post(delivery, message)
        except BadRecipient as trouble:
            if delivery.person:
                accounts.record_problem(delivery.person, str(trouble))
            raise

    def find(self, delivery: Delivery, posted_at: datetime) -> str | None:
        since = (posted_at - CLOCK_SKEW).timestamp()
        try:
            return client.find_post(
                delivery.conversation,
                str(delivery.marker),
                thread_ts=delivery.thread_ts,
                since=since,
            )
        except NeedsOperator as trouble:
            # Channels are optional, so a scope that only they need holds up nothing else.
            if delivery.channel and trouble.code == "missing_scope":
                raise Rejected(str(trouble)) from trouble
            raise

    def is_mended(self) -> bool:
        with suppress(Trouble):
            client.ask("auth.test")
            return True
        return False

    def collect(self) -> None:
        replies.reply_again()
        replies.reply_privately()
        drafts.remind()

    def preview(self, delivery: Delivery, brief: Brief | None) -> SafeString:
        return as_html(message_for(delivery, brief) if brief else Message(**delivery.message or {}))


def _answered_in_place(delivery: Delivery, message: Message) -> bool:
    """Use the response URL, once. Failing that, a direct message is surer than a second try."""
    url, now = delivery.response_url, timezone.now()
    claims.save(delivery, response_url="", message=message.as_json(), due_at=now + claims.lease())
    if now > delivery.created_at + RESPONSE_URL_LIFE:
        return False
    try:
        client.respond(url, message.as_response())
    except Trouble as trouble:
        logger.warning("Delivery %s goes by direct message: %s", delivery.pk, trouble)
        return False
    return True


def _post(delivery: Delivery, message: Message) -> str:
    person = delivery.person
    conversation = accounts.conversation_with(person) if person else delivery.channel
    place = {"conversation": conversation, "thread_ts": message.thread_ts}
    metadata = {"event_type": "openclose", "event_payload": {"marker": str(delivery.marker)}}
    try:
        with claims.posting(delivery, message=message.as_json(), **place):
            posted = client.send(
                "chat.postMessage",
                channel=conversation,
                thread_ts=message.thread_ts or None,
                unfurl_links=False,
                unfurl_media=False,
                metadata=metadata,
                **message.as_json(),
            )
            if not (ts := posted.get("ts")):
                raise NoClearAnswer("Slack's answer did not name the post")
    except Rejected as trouble:
        if not message.blocks:
            raise
        logger.warning("Delivery %s goes as plain text: %s", delivery.pk, trouble)
        return _post(delivery, Message(message.text, thread_ts=message.thread_ts))
    if posted.get("channel") not in (None, "", conversation):
        claims.save(delivery, conversation=posted["channel"])
    return str(ts)
