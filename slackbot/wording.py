"""Which layout each kind of brief has."""

from dataclasses import replace
from typing import assert_never

from reviews.messaging.briefs import Answer, Brief, CheckIn, Digest, Letter, Proposal, Unanswered
from reviews.messaging.freshness import Overtaken
from reviews.models import Delivery
from reviews.queries.summaries import snapshot_now
from slackbot import drafts
from slackbot.layouts import check_ins, digest, letters, notes
from slackbot.layouts.blocks import Message


def message_for(delivery: Delivery, brief: Brief) -> Message:
    match brief:
        case Letter():
            return letters.letter(delivery, brief)
        case CheckIn():
            return check_ins.check_in(delivery, brief)
        case Digest():
            return digest.weekly(brief.week_date, brief.summaries)
        case Proposal():
            return notes.proposal(brief.change, brief.snapshot)
        case Unanswered():
            return notes.unanswered(brief)
        case Answer():
            return replace(_answer(delivery), thread_ts=delivery.thread_ts)
        case _:
            assert_never(brief)


def _answer(delivery: Delivery) -> Message:
    if note := delivery.note:
        return notes.reply(note, snapshot_now(note.programme))
    if draft := delivery.drafts.first():
        if draft.settled_at:
            raise Overtaken("Its writer has answered.")
        return drafts.question(draft, is_reminder=drafts.is_reminder(draft, delivery))
    return Message(**(delivery.message or {}))
