"""What is said of a standing, whether it is today's summary or a published reading."""

from collections import Counter
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING

from programmes.models import ProgrammeKind
from programmes.scheduling.words import count_days, counted
from reviews.badges import FLAGGED, VERDICT_LABELS
from reviews.rules import Unconfirmed, Verdict
from reviews.rules.phrases import day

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
WAS = {
    Verdict.CRITICAL_PATH_SLIP.value: "slipping",
    Verdict.CONTEXT_INCOMPLETE.value: "not judged",
    Verdict.DATE_MOVED.value: "on a moved date",
    Verdict.SLIP_ABSORBED.value: "within float",
}


def doubts(standing: "Standing") -> list[str]:
    """What the verdict could not count, in a few words each."""
    kinds = Counter(each["kind"] for each in standing.caveats)
    said = [counted(kinds[kind], noun) for kind, noun in LOOSE_ENDS.items() if kinds[kind]]
    if standing.unconfirmed:
        said.append(counted(len(standing.unconfirmed), "unconfirmed task"))
    overrun = (standing.forecast_date or date.min) - (standing.target_date or date.max)
    if standing.verdict == Verdict.DATE_MOVED and overrun.days > 0:
        said.append(f"{count_days(overrun.days)} past the new date")
    if standing.plain_badge == FLAGGED:
        said.append(f"{VERDICT_LABELS[standing.verdict]} on paper")
    return said


def caveat_lines(standing: "Standing") -> list[str]:
    """Everything that qualifies the verdict, in full. Tasks that float covers share one line."""
    unconfirmed, on = standing.unconfirmed_tasks, standing.as_of_date
    lines = [_overdue(task, on) for task in unconfirmed if task.moves_target]
    if covered := [task.name for task in unconfirmed if not task.moves_target]:
        lines.append(f"Unconfirmed, within float: {', '.join(covered)}.")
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
    if not own or waiting is None:
        return counted(standing.late_count, "late task") if standing.late_count else "No late tasks"
    their, them = ("its", "it") if own == 1 else ("their", "them")
    said = f"{counted(own, 'task')} with {their} own delay"
    return f"{said}, {waiting} waiting on {them}" if waiting else said


def completion(standing: "Standing") -> str:
    """Such as "Opened on 3 Mar, 5 days late", in calendar days from the target in force."""
    if standing.complete_date is None:
        return ""
    verb = "Handed back" if standing.programme.kind == ProgrammeKind.CLOSURE else "Opened"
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
    return (
        f"Unconfirmed: {task.name} was due on {day(task.finish_date, on)}; "
        f"if it is still open, the date {moves}."
    )
