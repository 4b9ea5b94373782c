"""What has become of an escalation."""

from datetime import date

from reviews.messaging import escalations
from reviews.models import Delivery, Escalation
from reviews.queries.snapshots import Snapshot
from reviews.rules import Notice
from reviews.rules.phrases import day
from slackbot.layouts import letters
from slackbot.layouts.blocks import Block, Message, context, safe


def answer(row: Escalation, today: date) -> str:
    """What has become of an escalation, as a sentence of mrkdwn, or ""."""
    who = safe(row.answered_by)
    if row.answer == Escalation.Answer.ON_IT:
        when = f" by {day(row.promise_date, today)}" if row.promise_date else ""
        return f"{who} is on it{when}: {safe(row.promise, 600)}"
    if row.answer == Escalation.Answer.NOT_MINE:
        return f"{who} says that it is not theirs. It is still open, with the programme manager."
    return ""


def with_answer(message: Block, row: Escalation) -> Message:
    """A message as it was sent, and beneath it the latest answer."""
    said = context(answer(row, row.programme.today())) | {"block_id": "answer"}
    return Message(message["text"], [*message.get("blocks", []), said])


# Released names.
HEADLINES, NEEDS_NO_ANSWER = escalations.HEADLINES, escalations.NEEDS_NO_ANSWER
NOTES_SHOWN = escalations.NOTES_SHOWN


def escalation(delivery: Delivery, row: Escalation, notice: Notice, ledger: Snapshot) -> Message:
    return letters.letter(delivery, escalations.worded(delivery, row, notice, ledger))
