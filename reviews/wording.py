"""What is said of a standing, whether it is today's summary or a published reading."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

from programmes.models import ProgrammeKind
from programmes.scheduling.words import count_days, counted
from reviews.badges import FLAGGED, VERDICT_LABELS
from reviews.rules import SITE, Unconfirmed, Verdict
from reviews.rules.outcome import OpenBlock, OpenRisk
from reviews.rules.phrases import because, day, float_of

if TYPE_CHECKING:
    from reviews.models.standings import Standing


class CaveatKind(StrEnum):
    UNREAD_NOTE = "unread_note"
    OPEN_QUESTION = "open_question"
    PROPOSAL = "proposal"
    CORRECTION = "correction"
    MISSED_REVIEW = "missed_review"
    # A change counted, but not just as it was given.
    ADJUSTED = "adjusted"


LOOSE_ENDS = {
    CaveatKind.UNREAD_NOTE: "unread note",
    CaveatKind.OPEN_QUESTION: "open question",
    CaveatKind.PROPOSAL: "waiting proposal",
}
# Of the blocks, or the risks, in a list of doubts. The caveats give them all.
COMPLETED: dict[str, str] = {
    ProgrammeKind.OPENING: "Opened",
    ProgrammeKind.CLOSURE: "Handed back",
    ProgrammeKind.REFIT: "Reopened",
}
MOST_NAMED = 2
WAS = {
    Verdict.CRITICAL_PATH_SLIP.value: "slipping",
    Verdict.CONTEXT_INCOMPLETE.value: "not judged",
    Verdict.DATE_MOVED.value: "on a moved date",
    Verdict.SLIP_ABSORBED.value: "within float",
}
_DATE_HOLDS = re.compile(r"(?:, so| and) the date holds(?: so far)?")
IN_QUESTION = "A question on what may be a delay is open, so the date is in doubt."


def is_queried(caveats: Iterable[Mapping[str, object]]) -> bool:
    """Whether any is a question that waits on what may be bad news."""
    return any(each.get("is_bad_news") for each in caveats)


def in_question(rationale: str) -> str:
    """The rules' sentence without its promise, for as long as such a question waits."""
    said, promises = _DATE_HOLDS.subn("", rationale)
    return f"{said} {IN_QUESTION}" if promises else said


def effect_in_question(effect: str) -> str:
    """Likewise for the clause that says what a note has done to the date."""
    return re.sub("the date holds$", "the date depends on an open question", effect)


def doubts(standing: "Standing") -> list[str]:
    """What the verdict could not count, in a few words each."""
    on, kinds = standing.as_of_date, Counter(each["kind"] for each in standing.caveats)
    said = _first_few([_block_in_brief(each, on) for each in standing.open_blocks], "block")
    said += [counted(kinds[kind], noun) for kind, noun in LOOSE_ENDS.items() if kinds[kind]]
    unstarted = sum(task.not_started for task in standing.unconfirmed_tasks)
    if unfinished := len(standing.unconfirmed) - unstarted:
        said.append(counted(unfinished, "unconfirmed task"))
    if unstarted:
        said.append(f"{counted(unstarted, 'task')} not reported started")
    said += _first_few([f"At risk: {_risk(each)}" for each in standing.tight_risks], "risk")
    overrun = (standing.forecast_date or date.min) - (standing.target_date or date.max)
    if standing.verdict == Verdict.DATE_MOVED and overrun.days > 0:
        said.append(f"{count_days(overrun.days)} past the new date")
    if standing.plain_badge == FLAGGED:
        said.append(f"{VERDICT_LABELS[standing.verdict]} on paper")
    return said


def caveat_lines(standing: "Standing") -> list[str]:
    """Everything that qualifies the verdict, in full. Tasks that float covers share one line."""
    unconfirmed, on = standing.unconfirmed_tasks, standing.as_of_date
    lines = [_block_in_full(block, standing) for block in standing.open_blocks]
    lines += [_overdue(task, on) for task in unconfirmed if task.moves_target]
    for heading, not_started in (("Unconfirmed", False), ("Not reported started", True)):
        covered = (t for t in unconfirmed if not t.moves_target and t.not_started == not_started)
        if names := ", ".join(task.name for task in covered):
            lines.append(f"{heading}, within float: {names}.")
    lines += [f"At risk since {day(r.since_date, on)}: {_risk(r)}." for r in standing.open_risks]
    return lines + [each["text"] for each in standing.caveats]


def remarks(standing: "Standing") -> list[str]:
    """What is worth knowing about its history, and casts no doubt on it."""
    kinds = Counter(each["kind"] for each in standing.caveats)
    said = ["Follows a missed review"] if kinds[CaveatKind.MISSED_REVIEW] else []
    if corrections := kinds[CaveatKind.CORRECTION]:
        said.append(counted(corrections, "correction"))
    return said


def lateness(standing: "Standing") -> str:
    """The tasks that are late of themselves, told apart from those that only wait on them."""
    own, waiting = len(standing.delayed), standing.waiting_count
    if not standing.is_judged:
        return ""
    if standing.stopped_count and waiting and not own:
        return f"{counted(waiting, 'task')} held up by the stoppage"
    if not own or waiting is None:
        return counted(standing.late_count, "late task") if standing.late_count else "No late tasks"
    their, them = ("its", "it") if own == 1 else ("their", "them")
    said = f"{counted(own, 'task')} with {their} own delay"
    stoppage = " or on the stoppage" if standing.stopped_count else ""
    return f"{said}, {waiting} waiting on {them}{stoppage}" if waiting else said


def completion(standing: "Standing") -> str:
    """Such as "Opened on 3 Mar, 5 days late", in calendar days from the target in force."""
    if standing.complete_date is None:
        return ""
    verb = COMPLETED.get(standing.programme.kind, "Completed")
    said, days = f"{verb} on {day(standing.complete_date, standing.as_of_date)}", standing.days_late
    if not days:
        return said if days is None else f"{said}, on time"
    return f"{said}, {count_days(abs(days))} {'late' if days > 0 else 'early'}"


def movement_between(before: "Standing | None", after: "Standing") -> list[str]:
    """What differs between two standings of one programme, the most telling first."""
    return ["First reading"] if before is None else differences(before, after) or ["No change"]


def differences(before: "Standing", after: "Standing") -> list[str]:
    said = []
    if before.baseline_id != after.baseline_id:
        said.append("Re-baselined")
    if days := _days_later(before, after):
        said.append(f"{count_days(abs(days))} {'later' if days > 0 else 'earlier'}")
    if (was := before.verdict_badge) != after.verdict_badge:
        said.append(f"Was {WAS.get(was.key, was.label.lower())}")
    elif before.binding_task not in ("", after.binding_task):
        said.append(f"Was {before.binding_task_name}")
    if not said and not after.missing and (more := after.late_count - before.late_count):
        tasks = "task" if abs(more) == 1 else "tasks"
        said.append(f"{abs(more)} {'more' if more > 0 else 'fewer'} late {tasks}")
    return said


def _days_later(before: "Standing", after: "Standing") -> int:
    if before.forecast_date and after.forecast_date:
        return (after.forecast_date - before.forecast_date).days
    both_slipping = before.verdict == after.verdict == Verdict.CRITICAL_PATH_SLIP
    return after.impact_days - before.impact_days if both_slipping else 0


def _overdue(task: Unconfirmed, on: date) -> str:
    moves = f"moves to {day(task.would_end_date, on)}" if task.would_end_date else "moves"
    if task.start_date:
        return (
            f"Not reported started: {task.name} was due to start on {day(task.start_date, on)}; "
            f"if it starts today, the date {moves}."
        )
    return (
        f"Unconfirmed: {task.name} was due on {day(task.finish_date, on)}; "
        f"if it is still open, the date {moves}."
    )


def _block_in_brief(block: OpenBlock, on: date) -> str:
    moves = (
        f", moves the date from {day(block.moves_from_date, on)}" if block.moves_from_date else ""
    )
    name = "Site" if block.task == SITE else block.name
    return f"{name} blocked since {_since_and_lost(block, on)}{moves}"


def _block_in_full(block: OpenBlock, standing: "Standing") -> str:
    on = standing.as_of_date
    if block.moves_from_date:
        outlook = f"If it lasts, it begins to move the date on {day(block.moves_from_date, on)}."
    elif not block.critical:
        outlook = "It does not lead to the end, so it cannot move the date."
    elif standing.forecast_date:
        outlook = f"The date is no earlier than {day(standing.forecast_date, on)}."
    else:
        outlook = "What that does to the date is not known."
    name = "the site" if block.task == SITE else block.name
    return f"Blocked: {name}, since {_since_and_lost(block, on)}. {outlook}"


def _since_and_lost(block: OpenBlock, on: date) -> str:
    days = count_days(block.lost_days, "working" if block.in_working_days else "")
    lost = f", {days} lost" if block.lost_days else ""
    return f"{day(block.since_date, on)}{because(block.reason)}{lost}"


def _risk(risk: OpenRisk) -> str:
    said = f"{risk.name}{because(risk.reason)}"
    if risk.float_days is None:
        return said
    kind = "working" if risk.in_working_days else ""
    return f"{said}, with {float_of(max(0, risk.float_days), kind)}"


def _first_few(phrases: list[str], noun: str) -> list[str]:
    if len(phrases) <= MOST_NAMED + 1:
        return phrases
    return [*phrases[:MOST_NAMED], counted(len(phrases) - MOST_NAMED, f"more {noun}")]
