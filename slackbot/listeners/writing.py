"""Notes that are typed: after the slash command, or in a message to the app."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from programmes.models import Programme
from programmes.refusals import Refused
from reviews.actions.notes import post_note
from reviews.models import Note, Source
from reviews.rules import Kind
from slackbot import outbox, routing
from slackbot.accounts import Sender
from slackbot.client import Json
from slackbot.layouts import forms, notes
from slackbot.layouts.blocks import Message, remark
from slackbot.listeners import own
from slackbot.listeners.escalations import count_as_answer
from slackbot.listeners.requests import (
    Click,
    fingerprint,
    one_of,
    open_form,
)
from slackbot.models import Delivery, Draft
from slackbot.typed import Named, mentioned, plain_words, programme_named

# For this long, a message to the app that names no programme is about the one it last raised.
RECENT = timedelta(days=7)
SITE_VERBS = {"stopped": Kind.BLOCKED, "working": Kind.UNBLOCKED}


def command(body: Json, sender: Sender) -> Message | None:
    """Answer the slash command. A note is stored here, and read in the background."""
    text = plain_words(body.get("text", ""))
    verb, rest = _verb(text)
    channel = body.get("channel_id", "")
    if answer := _enquiry(sender, verb, rest, channel, body.get("command", "")):
        return answer
    held = {"response_url": body.get("response_url", "")}
    if form := _site_form(sender, verb, rest, channel, held):
        open_form(body, form)
        return None
    words = rest if verb == "note" else text
    named = programme_named(words, sender.programmes)
    if named.programme is None or named.is_loose:
        named = _in_channel(named, channel, sender, words)

    if not words or (named.programme and not named.rest):
        open_form(body, forms.note_form(held, named.programme))
        return None
    if verb != "note" and not rest:
        return own.help_message(body.get("command", ""))
    key = f"slack:command:{fingerprint(body)}"
    if named.programme is None:
        return _keep_draft(sender, named, key)
    _post(sender, named.programme, named.rest, key, **held)
    return remark(f"Got it. I am reading your note on {named.programme}.")


def message(event: Json, sender: Sender) -> None:
    """Take a direct message, or a reply in one of its threads. The answer goes by the outbox."""
    key = f"slack:message:{event['channel']}:{event['ts']}"
    thread_ts = event.get("thread_ts", "")
    try:
        answer = _take_message(event, sender, key, thread_ts)
    except Refused as refusal:
        answer = remark(str(refusal))
    if answer:
        outbox.queue_remark(key, sender.person, replace(answer, thread_ts=thread_ts))


def file_draft(click: Click) -> None:
    drafts = Draft.objects.filter(author=click.person)
    draft = one_of(drafts, click.action.get("block_id", "").removeprefix("draft:"))
    programme = one_of(click.sender.answerable, click.value)
    note = _post(click.sender, programme, draft.text, draft.request_key, click.response_url)
    click.show(remark(f"Got it. I am reading your note on {note.programme}."))


def _verb(text: str) -> tuple[str, str]:
    first, *rest = text.split(maxsplit=1) or [""]
    return first.lower().rstrip(":"), "".join(rest)


def _programme_of(channel: str, sender: Sender) -> Programme | None:
    return sender.programmes.filter(slack_channel=channel).first() if channel else None


def _in_channel(named: Named, channel: str, sender: Sender, words: str) -> Named:
    """A note is about its channel's programme, unless there is a sign of another."""
    here = _programme_of(channel, sender)
    if here and not (named.programme or named.doubt):
        others = [each for each in mentioned(words, sender.programmes) if each != here]
        if others:
            return Named(None, words, "It mentions another programme.", [here, *others])
    return named.within(here, words)


def _enquiry(
    sender: Sender, verb: str, rest: str, channel: str = "", name: str = ""
) -> Message | None:
    if verb == "status":
        return own.status(sender, rest, _programme_of(channel, sender))
    if verb == "mine" and not rest:
        return own.mine(sender)
    return own.help_message(name) if verb in ("help", "?") and not rest else None


def _site_form(sender: Sender, verb: str, rest: str, channel: str, held: Json) -> Json | None:
    """For "stopped" or "working", alone or before a programme. Before anything else, a note."""
    if verb not in SITE_VERBS:
        return None
    named = programme_named(rest, sender.programmes)
    if rest and named.programme is None:
        return None
    programme = named.programme or _programme_of(channel, sender)
    held = held | {"kind": SITE_VERBS[verb], "site": True}
    return forms.note_form(held, programme, text=named.rest)


def _take_message(event: Json, sender: Sender, key: str, thread_ts: str) -> Message | None:
    text = plain_words(event.get("text", ""))
    if not text:
        raise Refused("I can read only words, so nothing was recorded. Type what has happened.")
    verb, rest = _verb(text)
    # "Status update: the meter is late" is a note.
    is_report = verb == "status" and len(programme_named(rest, sender.programmes).rest.split()) > 2
    if not (thread_ts or is_report) and (answer := _enquiry(sender, verb, rest)):
        return answer
    words = rest if verb == "note" and rest else text
    named = programme_named(words, sender.programmes)
    if named.programme and not named.rest:
        return own.status(sender, named.programme.reference)
    answered = _answered(sender, thread_ts)
    assumed = list(dict.fromkeys(each.programme for each in answered if each.programme))
    # A thread says what it is about. Outside one, any sign of another programme is a doubt.
    others = [] if thread_ts or named.programme else mentioned(text, sender.programmes)
    if len(assumed) == 1 and set(others) <= set(assumed):
        named = named.within(assumed[0], words)
    if (programme := named.programme) is None:
        return _keep_draft(sender, named, key, assumed)

    raised = [(each.escalation, each.role) for each in answered if each.programme == programme]
    tasks = {routing.subject_of(escalation.notice) for escalation, _ in raised if escalation}
    about_task = tasks.pop() if len(tasks) == 1 else ""
    with transaction.atomic():
        _post(sender, programme, named.rest, key, thread_ts=thread_ts, about_task=about_task)
        for escalation, role in raised:
            if escalation and about_task and role != Delivery.Role.COPY:
                count_as_answer(escalation, sender.person)
    return None


def _answered(sender: Sender, thread_ts: str) -> list[Delivery]:
    """The app's messages in this thread or, outside a thread, its recent escalations."""
    sent = sender.person.deliveries.filter(programme__in=sender.answerable)
    if thread_ts:
        sent = sent.filter(Q(ts=thread_ts) | Q(thread_ts=thread_ts))
    else:
        sent = sent.filter(sent_at__gt=timezone.now() - RECENT).exclude(escalation=None)
    return list(sent.select_related("programme", "escalation"))


def _keep_draft(
    sender: Sender, named: Named, key: str, recent: Sequence[Programme] = ()
) -> Message:
    if not named.rest:
        raise Refused(f"{named.doubt} Give its reference, and then your note.".strip())
    defaults = {"author": sender.person, "text": named.rest}
    draft, _ = Draft.objects.get_or_create(request_key=key, defaults=defaults)
    likely = dict.fromkeys([*named.likely, *mentioned(named.rest, sender.programmes), *recent])
    return notes.which_programme(draft, f"{named.doubt} Your note is kept.", list(likely))


@transaction.atomic
def _post(
    sender: Sender,
    programme: Programme,
    text: str,
    key: str,
    response_url: str = "",
    *,
    thread_ts: str = "",
    about_task: str = "",
) -> Note:
    note = post_note(
        programme=programme,
        text=text,
        author=sender.person,
        source=Source.SLACK,
        request_key=key,
        about_task=about_task,
        actor=sender.person,
    )
    outbox.queue_reply(note, response_url=response_url, thread_ts=thread_ts)
    return note
