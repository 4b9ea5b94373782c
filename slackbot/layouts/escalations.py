"""An escalation, written to stand alone."""

import re
from datetime import date

from django.db.models import Q

from programmes.scheduling.plan import Method
from programmes.scheduling.words import count_days
from reviews import rules, wording
from reviews.models import Change, Escalation
from reviews.queries.snapshots import Snapshot
from reviews.queries.stoppages import held_tasks
from reviews.rules import REASONS, SITE, Kind, Notice, NoticeKind, OpenBlock
from reviews.rules.phrases import day, listed
from slackbot.layouts import tasks
from slackbot.layouts.blocks import (
    Block,
    Message,
    actions,
    bullets,
    button,
    context,
    facts,
    safe,
    section,
    title,
)
from slackbot.models import Delivery
from slackbot.owned_tasks import OwnedTask
from slackbot.routing import followed_by, subject_of

NOTES_SHOWN = 4
HEADLINES = {
    NoticeKind.SLIP: "{task} moves the date by {days}",
    NoticeKind.GROWN: "The slip has grown: {task} now moves the date by {days}",
    NoticeKind.CLEARED: "The slip has cleared",
    NoticeKind.RETURNED: "The slip has come back: {task} moves the date by {days}",
    NoticeKind.NEW_OWNER: "{task} has a new owner, and moves the date by {days}",
    NoticeKind.ADDED_DELAY: "{task} has made a late date {days} later",
    NoticeKind.MOVED_DATE_OVERRUN: "{task} overruns the moved date by {days}",
    NoticeKind.REBASELINE_DUE: "The date has moved, and the plan needs re-baselining",
    NoticeKind.DEADLINE_NEAR: "{task} has a hard deadline coming",
    NoticeKind.DEADLINE_PASSED: "{task} misses its hard deadline by {days}",
    NoticeKind.UNCONFIRMED: "Is {task} done?",
    NoticeKind.CONTEXT_INCOMPLETE: "The programme cannot be judged",
    NoticeKind.BLOCKED: "{task} is blocked",
    NoticeKind.WITHDRAWN: "The block on {task} has been withdrawn",
}
NEEDS_NO_ANSWER = {NoticeKind.CLEARED, NoticeKind.WITHDRAWN, NoticeKind.CONTEXT_INCOMPLETE}


def escalation(delivery: Delivery, row: Escalation, notice: Notice, snapshot: Snapshot) -> Message:
    programme = snapshot.programme
    headline = _headline(row, notice, snapshot)
    about = subject_of(notice)
    block = next((each for each in snapshot.outcome.blocks if each.task == about), None)
    why = [section(f"*This has come to you.* {safe(delivery.passed_because, 600)}")]
    text = wording.in_question(notice.text) if snapshot.is_queried else notice.text
    arithmetic = re.sub(
        rf"^{re.escape(headline)}( \(reason: \w+\))?\.", "", safe(text, 1500)
    ).strip()
    blocks = [
        section(f"*{title(programme)}*\n*{headline}*"),
        *(why if delivery.passed_because else []),
        *([section(arithmetic)] if arithmetic else []),
        *_details(notice, block, snapshot),
        *_answers(delivery, row, notice, block, snapshot),
    ]
    return Message(f"{safe(programme, 170)}: {headline}. {arithmetic}".strip(), blocks)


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


def _headline(row: Escalation, notice: Notice, snapshot: Snapshot) -> str:
    template, name = HEADLINES[notice.kind], notice.task_name or notice.task or "The plan"
    if notice.kind == NoticeKind.WITHDRAWN and notice.task == SITE:
        name = "the site"
    elif subject_of(notice) == SITE and notice.kind != NoticeKind.BLOCKED:
        name = "The stoppage" if template.startswith("{task}") else "the stoppage"
    if notice.kind == NoticeKind.CLEARED and {e.impact_days for e in followed_by(row)} == {0}:
        template = "The block has cleared"  # Only a block is told before it has cost a day.
    if notice.kind == NoticeKind.UNCONFIRMED and any(
        each.task == notice.task and each.not_started for each in snapshot.outcome.unconfirmed
    ):
        template = "Has {task} started?"
    return template.format(task=safe(name), days=count_days(notice.impact_days))


def _details(notice: Notice, block: OpenBlock | None, snapshot: Snapshot) -> list[Block]:
    if notice.kind in NEEDS_NO_ANSWER or not notice.task:
        return []
    outcome = snapshot.outcome
    task = ("Task", safe(f"{notice.task_name} ({notice.task})", 200))
    who = safe(notice.person)
    pairs = [("Manager", who)] if subject_of(notice) == SITE else [task, ("Owner", who)]
    forecast = "No earlier than" if outcome.blocked else "Forecast"
    for label, on in [("Target", outcome.target_date), (forecast, outcome.forecast_date)]:
        pairs.append((label, f"{on.day} {on:%b %Y}" if on else "Not on file"))
    if block:
        lost = count_days(block.lost_days, "working" if block.in_working_days else "")
        pairs += [("Lost so far", lost), ("Reason", REASONS.get(block.reason, "Not given"))]
    blocks = [facts(pairs)]
    if block and block.task == SITE and (held := held_tasks(snapshot)):
        blocks.append(bullets("It holds", [task.name for task in held], 12))
    if behind := _notes_behind(notice, snapshot):
        blocks.append(section("\n".join(["*Behind it*", *behind])))
    if waiting := _waiting_on(subject_of(notice), snapshot):
        names = listed([safe(name, 80) for name in waiting], 6)
        blocks.append(section(f"*Waiting on it*\n{names}"))
    return blocks


def _notes_behind(notice: Notice, snapshot: Snapshot) -> list[str]:
    causes = {notice.task}
    if notice.cause and notice.kind != NoticeKind.ADDED_DELAY:
        causes.add(notice.cause)
        if snapshot.current_plan.method == Method.NETWORK:  # Delays along one path add up.
            delayed = {task.key for task in snapshot.positions if task.spent_days > 0}
            causes |= delayed.intersection(snapshot.outcome.driving_path)
        path = {notice.task, *snapshot.outcome.driving_path}
        if any(task.stopped_days for task in snapshot.positions if task.key in path):
            causes.add(SITE)
    relevant = Q(baseline=snapshot.baseline)
    for block in snapshot.outcome.blocks:  # It may have been reported on an earlier baseline.
        relevant |= Q(kind=Kind.BLOCKED, task=block.task, reported_date__gte=block.since_date)
    changes = snapshot.programme.changes.filter(
        relevant, status=Change.Status.ACCEPTED, task__in=causes - {""}
    )
    latest = list(changes.select_related("author").reverse()[:NOTES_SHOWN])
    lines = []
    for change in reversed(latest):
        by = f", {safe(change.author, 60)}" if change.author else ""
        said = f": “{safe(change.quote, 240)}”" if change.quote else ""
        what = safe(rules.describe(change.as_fact(), snapshot.current_plan), 160)
        lines.append(f"• {what} ({day(change.reported_date, snapshot.on)}{by}){said}")
    if len(latest) == NOTES_SHOWN and (more := changes.count() - NOTES_SHOWN):
        lines.insert(0, f"• {more} earlier")
    return lines


def _waiting_on(key: str, snapshot: Snapshot) -> list[str]:
    """The names of the open tasks that come next. A chain may name some that are not tracked."""
    plan = snapshot.current_plan
    if plan.method == Method.NETWORK:
        keys = [t.key for t in plan.tasks if any(link.predecessor == key for link in t.links)]
    else:
        chain = list(plan.chain or ())
        keys = chain[chain.index(key) + 1 :] if key in chain else []
    names = {task.key: task.name for task in plan.tasks}
    return [names.get(each) or each for each in keys if each not in snapshot.state.done]


def _answers(
    delivery: Delivery, row: Escalation, notice: Notice, block: OpenBlock | None, snapshot: Snapshot
) -> list[Block]:
    if notice.kind in NEEDS_NO_ANSWER:
        return []
    if notice.kind == NoticeKind.REBASELINE_DUE:
        return [actions(button("Re-baseline", "rebaseline", row.baseline_id, "primary"))]
    if delivery.role == Delivery.Role.COPY:
        return [context(f"A copy. It is for {safe(notice.person)} to answer.")]
    task = next((each for each in snapshot.positions if each.key == notice.task), None)
    if task and notice.kind == NoticeKind.UNCONFIRMED:
        return [tasks.buttons(OwnedTask(snapshot, task))]
    buttons = [
        button("I'm on it", "on_it", row.pk, "primary"),
        button("Give an update", "give_update", row.pk),
    ]
    if delivery.person_id != row.programme.manager_id:
        buttons.append(button("Not mine", "not_mine", row.pk))
    if block:
        buttons.append(tasks.working_again(row.programme_id, block.task))
    if task and not task.done and subject_of(notice) != SITE:
        buttons.append(tasks.other_news(OwnedTask(snapshot, task)))
    return [actions(*buttons), context("Or reply in this thread, and I will read it as a note.")]
