"""Storing what was written in Slack: a note for each programme, and a draft for the rest."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from programmes.models import Programme
from programmes.refusals import Refused
from reviews.actions.answers import answer_with_note, pass_reply_on
from reviews.actions.changes import ENDED, refuse_if_ended
from reviews.actions.notes import post_note, refuse_if_too_long
from reviews.messaging import routing
from reviews.messaging.owned_tasks import with_tasks_of
from reviews.models import Delivery, Note, Source
from reviews.queries.stores import secrets_known_to, store_of, stores_of
from reviews.splitting.names import Store
from reviews.splitting.usage import without_secrets
from slackbot import drafts, origins, replies
from slackbot.accounts import Sender
from slackbot.assigning import Portion
from slackbot.models import Draft
from slackbot.origins import MOST_PARTS, Origin
from slackbot.said import has_words, time_of

MOST_LIKELY = 3
# Any less of a delay may be only a difference between Slack's clock and ours.
LATE_AFTER = timedelta(minutes=1)
NOT_THEIRS = "I cannot find that store among your programmes."


@dataclass
class Taken:
    notes: list[Note] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)


def stores_known_to(sender: Sender) -> list[Store]:
    """Those whose names are recognised in their words, which is more than they can write on."""
    secrets = stores_of(secrets_known_to(sender.person))
    return list(dict.fromkeys([*stores_of(sender.programmes), *secrets]))


def within_reach(sender: Sender, portions: Sequence[Portion]) -> list[Portion]:
    """Words on a programme that they know of and cannot see are asked about, and filed nowhere."""
    secrets = {
        each.programme.pk for each in portions if each.programme and each.programme.confidential
    }
    secrets -= set(sender.answerable.filter(pk__in=secrets).values_list("pk", flat=True))
    return [
        replace(each, programme=None, doubt=NOT_THEIRS)
        if each.programme and each.programme.pk in secrets
        else each
        for each in portions
    ]


@transaction.atomic
def take(
    sender: Sender,
    portions: Sequence[Portion],
    origin: Origin,
    stores: Sequence[Store],
    *,
    may_answer: bool = True,
) -> Taken:
    """Store all of a message or none. Each note's reply is queued, but no draft's question."""
    if len(portions) > MOST_PARTS:
        raise Refused(f"That covers more than {MOST_PARTS} stores. Send it in parts.")
    if len(portions) > 1:
        portions = sorted(map(_unless_ended, portions), key=lambda each: each.programme is None)
    # Slack may deliver a message hours late, and it cannot answer what has been sent meanwhile.
    taken, sent_at = Taken(), min(timezone.now(), time_of(origin.ts) + LATE_AFTER)
    for portion, key in zip(portions, origins.part_keys(origin.key), strict=False):
        place = replace(origin, key=key)
        if portion.programme:
            taken.notes.append(
                _post(sender, portion, place, stores, sent_at, may_answer=may_answer)
            )
        else:
            taken.drafts.append(_keep(sender, portion, place, sent_at, may_answer=may_answer))
    return taken


@transaction.atomic
def file_draft(sender: Sender, draft: Draft, programme: Programme, response_url: str = "") -> Note:
    """Make it a note of the day on which it was written. Only the first answer counts."""
    draft = Draft.objects.select_for_update().get(pk=draft.pk)
    if draft.settled_at:
        if note := origins.notes_with([draft.request_key]).first():
            return note
        raise Refused("You have discarded that note. Send it again to have it recorded.")
    portion = Portion(draft.text, draft.written_at, programme, tuple(draft.links))
    in_place = "" if draft.ts else response_url
    origin = Origin(draft.request_key, draft.channel, draft.ts, draft.thread_ts, in_place)
    stores = stores_known_to(sender)
    posted = _post(sender, portion, origin, stores, draft.created_at, may_answer=draft.may_answer)
    drafts.settle(draft)
    return posted


def _unless_ended(portion: Portion) -> Portion:
    """One store that takes no more notes does not cost the others theirs."""
    try:
        if portion.programme:
            refuse_if_ended(portion.programme)
    except Refused as refusal:
        return replace(portion, programme=None, doubt=str(refusal))
    return portion


def _post(
    sender: Sender,
    portion: Portion,
    origin: Origin,
    stores: Sequence[Store],
    sent_at: datetime,
    *,
    may_answer: bool,
) -> Note:
    person, programme = sender.person, portion.programme
    assert programme
    raised = origins.escalations_in(sender, origin, programme, sent_at)
    tasks = {routing.subject_of(escalation.notice) for escalation in raised}
    thread = origins.thread_of(sender, origin, programme)
    tasks |= {each.tasks[0][1] for each in thread if each.kind == Delivery.Kind.BLOCK}
    about_task = tasks.pop() if len(tasks) == 1 else ""
    note = post_note(
        programme=programme,
        text=without_secrets(portion.text, store_of(programme), stores),
        author=person,
        source=Source.SLACK,
        request_key=origin.key,
        about_task=about_task,
        written_date=portion.written_date,
        links=portion.links,
        actor=person,
    )
    if thread_ts := origin.thread_in_channel(programme):
        replies.queue_reply(note, channel=origin.channel, thread_ts=thread_ts)
    else:
        thread_ts = origin.direct_thread_ts
        replies.queue_reply(note, response_url=origin.response_url, thread_ts=thread_ts)
    if may_answer and about_task and has_words(portion.text):
        theirs = person.deliveries.exclude(role=Delivery.Role.COPY).exclude(posted_at=None)
        theirs = theirs.exclude(kind=Delivery.Kind.RELAY)
        asked = [each for each in raised if theirs.filter(escalation=each).exists()]
        answer_with_note(escalations=asked, note=note, actor=person)
    pass_reply_on(note=note, thread=thread, actor=person)
    return note


def _keep(
    sender: Sender, portion: Portion, origin: Origin, sent_at: datetime, *, may_answer: bool
) -> Draft:
    if not (portion.text or portion.links):
        raise Refused(f"{portion.doubt} Give its reference, and then your note.".strip())
    refuse_if_too_long(portion.text)
    defaults = {
        "author": sender.person,
        "text": portion.text,
        "links": list(portion.links),
        "written_at": portion.written_at,
        "doubt": portion.doubt,
        "likely": _likely(sender, portion.likely),
        "channel": origin.channel,
        "ts": origin.ts,
        "thread_ts": origin.thread_ts,
        "may_answer": may_answer,
        "created_at": sent_at,
        "remind_at": drafts.first_reminder_at(sender.person),
    }
    return Draft.objects.get_or_create(request_key=origin.key, defaults=defaults)[0]


def _likely(sender: Sender, suggested: Sequence[int]) -> list[int]:
    """Those that its words suggest, then those its writer has lately dealt with, then their own.

    Failing those, all that they can write on, if there is room to offer them all.
    """
    person, running = sender.person, sender.answerable.exclude(status__in=ENDED)
    escalated = origins.recent_escalations(sender, timezone.now()).filter(programme__in=running)
    written_on = running.filter(notes__author=person).alias(latest=Max("notes__pk"))
    offered = set(running.filter(pk__in=suggested[:100]).values_list("pk", flat=True))
    likely = dict.fromkeys(pk for pk in suggested if pk in offered)
    for more in (
        escalated.order_by("-sent_at").values_list("programme", flat=True)[:20],
        written_on.order_by("-latest").values_list("pk", flat=True)[:MOST_LIKELY],
        running.filter(manager=person).values_list("pk", flat=True)[:MOST_LIKELY],
        with_tasks_of(person, running).values_list("pk", flat=True)[:MOST_LIKELY],
    ):
        if len(likely) < MOST_LIKELY:
            likely |= dict.fromkeys(more)
    if (
        not likely
        and len(few := running.values_list("pk", flat=True)[: MOST_LIKELY + 1]) <= MOST_LIKELY
    ):
        return list(few)
    return list(likely)[:MOST_LIKELY]
