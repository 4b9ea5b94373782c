"""Notes that are written: after the slash command, in a message, or sent by the shortcut."""

from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction

from programmes.models import Programme
from programmes.refusals import Refused
from reviews.models import Note
from reviews.queries.stores import secrets_known_to, stores_of
from reviews.rules import Kind
from reviews.rules.phrases import listed
from reviews.splitting.names import Store
from reviews.splitting.words import is_only_courtesy
from slackbot import drafts, intake, origins, replies
from slackbot.accounts import Sender
from slackbot.assigning import Portion, portions_of
from slackbot.client import Json
from slackbot.layouts import forms
from slackbot.layouts.blocks import Message, remark
from slackbot.listeners import asking, own
from slackbot.listeners.requests import Click, fingerprint, one_of, open_form
from slackbot.models import Draft
from slackbot.origins import Origin, programme_of
from slackbot.said import Said, Words, is_own_post, link_to, said_in
from slackbot.typed import plain_words, programme_named

SITE_VERBS = {"stopped": Kind.BLOCKED, "working": Kind.UNBLOCKED}
NO_WORDS = "I can read only words, so nothing was recorded. Type what has happened."
NO_NEWS = "Nothing was recorded. When you have news, give the store and what has happened."
UNREAD_FORWARD = (
    "I could not take any words from what you forwarded, so it is not an answer. "
    "Type what has happened."
)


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
    origin = Origin(f"slack:command:{fingerprint(body)}", channel, **held)
    if verb != "note" and (reply := asking.reply_to(text, sender, origin, body.get("command", ""))):
        return reply.message
    stores = intake.stores_known_to(sender)
    portions = _portions(Said(Words(words)), sender, origin, stores)
    if not words or _only_named(portions):
        open_form(body, forms.note_form(held, portions[0].programme))
        return None
    if verb != "note" and not rest:
        return own.help_message(body.get("command", ""))
    with transaction.atomic():
        taken = intake.take(sender, portions, origin, stores)
        # An answer replaces the message that asked, so each question has its own.
        for draft in taken.drafts[0 if taken.notes else 1 :]:
            drafts.ask(draft, origin.response_url)
    return _reading(taken.notes) if taken.notes else drafts.question(taken.drafts[0])


def message(event: Json, sender: Sender, *, is_direct: bool, app_user: str) -> None:
    """Take a direct message, a mention or a reply. The answer goes by the outbox.

    Slack may send one message as two events, and either again. All have the same key.
    """
    origin = Origin(
        origins.message_key(event["channel"], event["ts"]),
        "" if is_direct else event["channel"],
        event["ts"],
        event.get("thread_ts", ""),
    )
    if origins.is_taken(origin.key):
        return
    try:
        with transaction.atomic():
            _take_message(said_in(event, app_user), sender, origin)
    except Refused as refusal:
        _tell(sender, origin, remark(str(refusal)))


def shortcut(body: Json, sender: Sender) -> Message | None:
    """Take anyone's message as the sender's note, of the day on which it was written."""
    sent, channel = body["message"], body["channel"]["id"]
    if is_own_post(channel, sent["ts"]):
        raise Refused("That is my own message, so its news is already recorded.")
    key = origins.message_key(channel, sent["ts"])
    thread_ts, url = sent.get("thread_ts", ""), body.get("response_url", "")
    origin = Origin(key, channel, thread_ts=thread_ts, response_url=url)
    # What someone else has made of it may not be the sender's to know of.
    keys = [*origins.part_keys(key), *origins.part_keys(f"{key}:by{sender.person.pk}")]
    theirs = Draft.objects.waiting().filter(author=sender.person, request_key__in=keys)
    if draft := theirs.first():
        return drafts.question(draft)
    if notes := list(origins.notes_with(keys).filter(programme__in=sender.answerable)):
        return remark(f"That message is already a note on {_programmes(notes)}.")

    said = said_in(sent)
    domain, at = (body.get("team") or {}).get("domain"), sent["ts"].replace(".", "")
    address = domain and f"https://{domain}.slack.com/archives/{channel}/p{at}"
    said = replace(said, own=replace(said.own, original=link_to("The message in Slack", address)))
    stores = intake.stores_known_to(sender)
    portions = _portions(said, sender, origin, stores)
    if not (said.own.text or said.own.files or said.forwards):
        raise Refused(NO_WORDS)
    with transaction.atomic():
        # They may have discarded it once, and thought again.
        Draft.objects.filter(author=sender.person, request_key__in=keys).forget()
        if origins.is_taken(key):
            origin = replace(origin, key=f"{key}:by{sender.person.pk}")
        taken = intake.take(
            sender, portions, origin, stores, may_answer=not said.has_unread_forward
        )
        for draft in taken.drafts:
            drafts.ask(draft, url)
    return _reading(taken.notes) if taken.notes else None


def file_draft(click: Click) -> None:
    draft, programme = _draft_of(click), one_of(click.sender.answerable, click.value)
    note = intake.file_draft(click.sender, draft, programme, click.response_url)
    if note.programme != programme:
        raise Refused(f"That note is already on {note.programme}. Use Undo if that was wrong.")
    click.show(_reading([note]))


def discard_draft(click: Click) -> None:
    if not drafts.settle(_draft_of(click)):
        raise Refused("That note is no longer waiting.")
    click.show(remark("Discarded. Nothing was recorded."))


def _draft_of(click: Click) -> Draft:
    theirs = Draft.objects.filter(author=click.person)
    return one_of(theirs, click.action.get("block_id", "").removeprefix("draft:"))


def _verb(text: str) -> tuple[str, str]:
    first, *rest = text.split(maxsplit=1) or [""]
    return first.lower().rstrip(":"), "".join(rest)


def _enquiry(
    sender: Sender, verb: str, rest: str, channel: str = "", name: str = ""
) -> Message | None:
    if verb == "status":
        return own.status(sender, rest, programme_of(channel, sender.programmes))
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
    programme = named.programme or programme_of(channel, sender.programmes)
    held = held | {"kind": SITE_VERBS[verb], "site": True}
    return forms.note_form(held, programme, text=named.rest)


def _take_message(said: Said, sender: Sender, origin: Origin) -> None:
    verb, rest = _verb(said.own.text)
    if said.is_bare and _answer_enquiry(sender, origin, verb, rest):
        return
    if said.is_bare and _answer_question(said.own.text, sender, origin):
        return
    if not (said.own.text or said.own.files or said.forwards):
        raise Refused(UNREAD_FORWARD if said.has_unread_forward else NO_WORDS)
    if verb == "note" and rest:
        said = replace(said, own=replace(said.own, text=rest))
    stores = intake.stores_known_to(sender)
    portions = _portions(said, sender, origin, stores)
    if programme := _only_named(portions):
        if said.has_unread_forward:
            raise Refused(UNREAD_FORWARD)
        if draft := _asked_in_thread(sender, origin):
            _tell(sender, origin, _reading([intake.file_draft(sender, draft, programme)]))
        else:
            _tell(sender, origin, own.status(sender, programme.reference), about=programme)
        return
    if said.is_bare and not any(e.programme for e in portions) and is_only_courtesy(said.own.text):
        raise Refused(NO_NEWS)
    taken = intake.take(sender, portions, origin, stores, may_answer=not said.has_unread_forward)
    for draft in taken.drafts:
        drafts.ask(draft)
    if said.has_unread_forward:
        _tell(sender, origin, remark(UNREAD_FORWARD))


def _answer_enquiry(sender: Sender, origin: Origin, verb: str, rest: str) -> bool:
    if origin.channel and not verb:
        verb = "help"
    # "Status update: the meter is late" is a note.
    is_report = verb == "status" and len(programme_named(rest, sender.programmes).rest.split()) > 2
    if is_report or origin.direct_thread_ts:
        return False
    if answer := _enquiry(sender, verb, rest, origin.channel):
        is_general = verb != "mine" and not rest
        here = programme_of(origin.channel, sender.programmes) if is_general else None
        _tell(sender, origin, answer, about=here)
    return answer is not None


def _answer_question(text: str, sender: Sender, origin: Origin) -> bool:
    if _verb(text)[0] == "note" or origins.is_between_people(sender, origin):
        return False
    if reply := asking.reply_to(text, sender, origin):
        _tell(sender, origin, reply.message, about=reply.programme)
    return reply is not None


def _portions(said: Said, sender: Sender, origin: Origin, stores: Sequence[Store]) -> list[Portion]:
    setting = origins.settings_of(sender, origin)
    portions = intake.within_reach(sender, portions_of(said, stores, setting))
    unseen = secrets_known_to(sender.person).exclude(pk__in=sender.programmes)
    if any(each.programme for each in portions) or not unseen.exists():
        return portions
    # If nothing would be filed either way, they are answered as if it did not exist.
    plain = portions_of(said, stores_of(sender.programmes), setting)
    return portions if any(each.programme for each in plain) else plain


def _only_named(portions: Sequence[Portion]) -> Programme | None:
    """The programme, if there is nothing but its name."""
    first = portions[0]
    return None if len(portions) > 1 or first.text or first.links else first.programme


def _asked_in_thread(sender: Sender, origin: Origin) -> Draft | None:
    """The one draft that a programme's name, typed in this thread, would settle."""
    if not (thread_ts := origin.direct_thread_ts):
        return None
    waiting = Draft.objects.waiting().filter(author=sender.person)
    found = {*waiting.filter(questions__ts=thread_ts), *waiting.filter(channel="", ts=thread_ts)}
    found |= {*waiting.filter(channel="", thread_ts=thread_ts)}
    return found.pop() if len(found) == 1 else None


def _tell(
    sender: Sender, origin: Origin, answer: Message, *, about: Programme | None = None
) -> None:
    """In the channel if it is `about` the channel's own programme, and otherwise privately."""
    if about and (thread_ts := origin.thread_in_channel(about)):
        replies.queue_remark(origin.key, about, replace(answer, thread_ts=thread_ts))
    else:
        answer = replace(answer, thread_ts=origin.direct_thread_ts)
        replies.queue_remark(origin.key, sender.person, answer)


def _reading(notes: Sequence[Note]) -> Message:
    return remark(f"Got it. I am reading your note on {_programmes(notes)}.")


def _programmes(notes: Sequence[Note]) -> str:
    return listed(list(dict.fromkeys(str(note.programme) for note in notes)), 10)
