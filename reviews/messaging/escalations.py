"""An escalation, written to stand alone, and as things are at the moment of sending."""

import re
from dataclasses import replace

from django.db.models import Q
from django.utils.text import Truncator

from programmes.models import Person
from programmes.scheduling.plan import Method
from programmes.scheduling.words import count_days
from reviews import rules, wording
from reviews.messaging import routing
from reviews.messaging.briefs import Letter, Line, Part
from reviews.messaging.freshness import ChangedHands, Overtaken, block_on, current_notice
from reviews.messaging.owned_tasks import task_in
from reviews.messaging.routing import followed_by, subject_of
from reviews.models import Change, Delivery, Escalation
from reviews.queries.snapshots import Snapshot
from reviews.queries.stoppages import held_tasks
from reviews.queries.summaries import snapshot_now
from reviews.rules import REASONS, SITE, Kind, Notice, NoticeKind
from reviews.rules.phrases import day
from reviews.rules.told import ABOUT_THE_SLIP

Role = Delivery.Role

NOTES_SHOWN = 4
MOVE_NOTHING = (Kind.PERCENT, Kind.RISK, Kind.RISK_CLOSED)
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


def letter(delivery: Delivery) -> Letter:
    escalation = delivery.escalation
    assert escalation
    snapshot = snapshot_now(escalation.programme)
    notice = current_notice(escalation, snapshot)
    last = _check_recipient(delivery, escalation, notice)
    if escalation.kind in ABOUT_THE_SLIP:
        notice = replace(notice, kind=_kind_for(escalation, notice, last))
    return replace(worded(delivery, escalation, notice, snapshot), follows=last)


def worded(
    delivery: Delivery, escalation: Escalation, notice: Notice, snapshot: Snapshot
) -> Letter:
    headline = _headline(escalation, notice, snapshot)
    text = wording.in_question(notice.text) if snapshot.is_queried else notice.text
    said = Letter(
        headline,
        snapshot.programme,
        re.sub(rf"^{re.escape(headline)}( \(reason: \w+\))?\.", "", text).strip(),
        passed_because=delivery.passed_because,
    )
    if notice.kind in NEEDS_NO_ANSWER:
        return said
    if notice.task:
        said = _with_details(said, notice, snapshot)
    if delivery.role == Role.COPY:
        return replace(said, footnote=f"A copy. It is for {notice.person} to answer.")
    return asking(said, escalation, notice, snapshot)


def _with_details(said: Letter, notice: Notice, snapshot: Snapshot) -> Letter:
    outcome, about = snapshot.outcome, subject_of(notice)
    task = ("Task", f"{notice.task_name} ({notice.task})")
    facts = [("Manager", notice.person)] if about == SITE else [task, ("Owner", notice.person)]
    forecast = "No earlier than" if outcome.blocked else "Forecast"
    for label, on in [("Target", outcome.target_date), (forecast, outcome.forecast_date)]:
        facts.append((label, f"{on.day} {on:%b %Y}" if on else "Not on file"))
    if block := block_on(about, snapshot):
        lost = count_days(block.lost_days, "working" if block.in_working_days else "")
        facts += [("Lost so far", lost), ("Reason", REASONS.get(block.reason, "Not given"))]
    held = held_tasks(snapshot) if block and about == SITE else []
    parts = (
        Part("It holds", [Line(task.name) for task in held]),
        Part("Behind it", [*map(Line, _notes_behind(notice, snapshot))]),
        Part("Waiting on it", [*map(Line, _waiting_on(about, snapshot))], run_in=True),
    )
    return replace(said, facts=facts, parts=[part for part in parts if part.lines])


def asking(said: Letter, escalation: Escalation, notice: Notice, snapshot: Snapshot) -> Letter:
    """With the ways to answer it."""
    about = subject_of(notice)
    task = task_in(snapshot, about)
    if task and notice.kind == NoticeKind.UNCONFIRMED:
        return replace(said, task=task)
    return replace(said, escalation=escalation, task=task, block=block_on(about, snapshot))


def _check_recipient(delivery: Delivery, escalation: Escalation, notice: Notice) -> Delivery | None:
    """Gives what they last had on the subject."""
    owner_id = notice.person_id or escalation.programme.manager_id
    if delivery.role == Role.OWNER and owner_id != delivery.person_id:
        raise ChangedHands(Person.objects.get(pk=owner_id))
    if delivery.passed_because and routing.is_taken_up(escalation):
        raise Overtaken("It has been answered.")

    last = routing.last_message(escalation, delivery)
    if last is None and escalation.kind == NoticeKind.CLEARED:
        raise Overtaken("They were never told of the slip that has cleared.")
    if last is None and escalation.kind == NoticeKind.WITHDRAWN:
        raise Overtaken("They were never told of the block that has been withdrawn.")
    known = _still_known(escalation, last)
    if known and routing.is_taken_up(known) and known.impact_days >= notice.impact_days:
        raise Overtaken("They never heard that it had cleared, and have it in hand.")
    if escalation.kind == NoticeKind.NEW_OWNER and delivery.role == Role.OWNER:
        holder = routing.earlier_messages(escalation).filter(role=Role.OWNER).last()
        if holder and holder.person_id == delivery.person_id:
            raise Overtaken("They were already the owner when the slip was sent.")
    return last


def _still_known(escalation: Escalation, last: Delivery | None) -> Escalation | None:
    """What they last heard of a slip that has come back, if they never heard that it cleared."""
    known = last.escalation if last and escalation.kind == NoticeKind.RETURNED else None
    return known if known and known.kind not in routing.ALL_CLEARS else None


def _kind_for(escalation: Escalation, notice: Notice, last: Delivery | None) -> NoticeKind:
    """To someone who never had the first message, a follow-up is the first."""
    if known := _still_known(escalation, last):
        return NoticeKind.GROWN if notice.impact_days > known.impact_days else NoticeKind.SLIP
    return NoticeKind(escalation.kind) if last else NoticeKind.SLIP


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
    return template.format(task=_short(name, 120), days=count_days(notice.impact_days))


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
    changes = changes.exclude(kind__in=MOVE_NOTHING).exclude(
        Q(kind=Kind.PLAN_AMENDED, amendment__op="set_owner")
        | Q(note__request_key__startswith=routing.CHECK_IN_ANSWER)
    )
    latest = list(changes.select_related("author").reverse()[:NOTES_SHOWN])
    lines = []
    for change in reversed(latest):
        by = f", {_short(change.author.name, 60)}" if change.author else ""
        said = f": “{_short(change.quote, 240)}”" if change.quote else ""
        what = _short(rules.describe(change.as_fact(), snapshot.current_plan), 160)
        lines.append(f"{what} ({day(change.reported_date, snapshot.on)}{by}){said}")
    if len(latest) == NOTES_SHOWN and (more := changes.count() - NOTES_SHOWN):
        lines.insert(0, f"{more} earlier")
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


def _short(text: str, most: int) -> str:
    return Truncator(" ".join(text.split())).chars(most)
