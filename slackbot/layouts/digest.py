"""The weekly digest, and the status of one programme or of several."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from programmes.models import Programme
from programmes.scheduling.words import count_days
from reviews.caveats import CaveatKind
from reviews.models import Reading
from reviews.models.readings import VERDICT_LABELS
from reviews.queries.snapshots import Snapshot
from reviews.rules import Verdict
from reviews.rules.phrases import day, listed
from slackbot.layouts.blocks import Block, Message, clip, context, facts, link, safe, section, title

MOVING = "Moving a date"
EXHAUSTED = "Out of float"
UNJUDGED = "Cannot be judged"
UNCONFIRMED = "Unconfirmed"
COMPLETE = "Complete"
QUIET = "Quiet"
# Each group's share of a message's characters, in the order shown.
ROOM = {MOVING: 2800, EXHAUSTED: 1600, UNJUDGED: 1600, UNCONFIRMED: 1900, COMPLETE: 600}
BY_VERDICT: dict[str, str] = {
    Verdict.CRITICAL_PATH_SLIP: MOVING,
    Verdict.DATE_MOVED: MOVING,
    Verdict.FLOAT_EXHAUSTED: EXHAUSTED,
    Verdict.CONTEXT_INCOMPLETE: UNJUDGED,
    Verdict.COMPLETE: COMPLETE,
}
LOOSE_ENDS: dict[str, str] = {
    CaveatKind.UNREAD_NOTE: "unread note",
    CaveatKind.OPEN_QUESTION: "open question",
    CaveatKind.PROPOSAL: "waiting proposal",
}


def digest(week: date, readings: Sequence[Reading], unread: Sequence[Programme]) -> Message:
    """Every programme is in exactly one group. `readings` come worst first."""
    return overview(f"Week of {week.day} {week:%b %Y}", week, readings, unread)


def overview(
    heading: str, since: date, readings: Sequence[Reading], unread: Sequence[Programme]
) -> Message:
    """A reading from before `since` is shown with its date."""
    lines = defaultdict(list)
    for reading in readings:
        group, what = _placed(reading)
        dated = (
            f" (read on {day(reading.review_date, since)})" if reading.review_date < since else ""
        )
        lines[group].append((reading.programme, what + dated))
    lines[UNJUDGED] += [(programme, "not reviewed yet") for programme in unread]

    total = len(readings) + len(unread)
    counts = ", ".join(f"{len(lines[g]):,} {g.lower()}" for g in (*ROOM, QUIET) if lines[g])
    summary = f"{total:,} {'programme' if total == 1 else 'programmes'}: {counts}."
    blocks = [section(f"*{link(heading, 'portfolio')}*\n{summary}")]
    blocks += [_group(group, lines[group]) for group in ROOM if lines[group]]
    if quiet := len(lines[QUIET]):
        blocks.append(context(f"Quiet, on track or within float: {quiet:,}"))
    return Message(f"{heading}. {summary}", blocks)


def status(snapshot: Snapshot) -> Message:
    """Where one programme stands now, counting what has been reported since its last review."""
    programme, outcome = snapshot.programme, snapshot.outcome
    label = VERDICT_LABELS[outcome.verdict]
    if programme.status != Programme.Status.LIVE:
        label = programme.get_status_display()
    dates = [("Target", outcome.target_date), ("Forecast", outcome.forecast_date)]
    pairs = [(name, day(on, snapshot.on) if on else "Not known") for name, on in dates]
    if outcome.binding_task:
        pairs += [("Task", safe(outcome.binding_task_name)), ("Owner", safe(outcome.owner))]
    rationale = safe(outcome.rationale, 1500)
    blocks = [section(f"*{title(programme)}*\n*{label}.* {rationale}"), facts(pairs)]
    if overdue := [safe(each.name, 80) for each in outcome.unconfirmed]:
        blocks.append(context(f"Past their finish and not reported done: {listed(overdue)}."))
    return Message(f"{safe(programme, 170)}: {label}. {rationale}", blocks)


def _placed(reading: Reading) -> tuple[str, str]:
    loose_ends = _loose_ends(reading)
    group = BY_VERDICT.get(reading.verdict, UNCONFIRMED if loose_ends else QUIET)
    if group == COMPLETE:
        return group, "complete"
    return group, "; ".join(filter(None, [_finding(reading), *loose_ends]))


def _finding(reading: Reading) -> str:
    task = f"{safe(reading.binding_task_name, 50)} ({safe(reading.owner_name, 40)})"
    days = count_days(abs(reading.impact_days))
    match reading.verdict:
        case Verdict.CRITICAL_PATH_SLIP:
            return f"*+{days}*, {task}"
        case Verdict.DATE_MOVED:
            return f"target moved {days} {'later' if reading.impact_days >= 0 else 'earlier'}"
        case Verdict.FLOAT_EXHAUSTED:
            return task
        case Verdict.CONTEXT_INCOMPLETE:
            return safe(f"lacks {listed(reading.missing, 2)}")
    return ""


def _loose_ends(reading: Reading) -> list[str]:
    """Silence is not green: what would keep a programme from being counted as quiet."""
    ends = []
    if reading.flagged:
        names = [safe(task.name, 40) for task in reading.unconfirmed_tasks if task.moves_target]
        ends.append(f"the date moves if still open: {listed(names, 2)}")
    waiting = Counter(LOOSE_ENDS.get(caveat["kind"]) for caveat in reading.caveats)
    return ends + [f"{n} {noun}{'s' * (n > 1)}" for noun, n in waiting.items() if noun]


def _group(name: str, entries: Sequence[tuple[Programme, str]]) -> Block:
    text = f"*{name} ({len(entries):,})*"
    for shown, (programme, what) in enumerate(entries):
        line = clip(f"\n• {title(programme)}: {what}", 500)
        if len(text) + len(line) > ROOM[name]:
            return section(f"{text}\n• and {len(entries) - shown:,} more")
        text += line
    return section(text)
