"""Dates, float and a verdict for a plan straight from its file, with no database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from programmes.formats.imported import ImportedPlan, ImportNote, Notes
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.deadlines import deadline_floats
from programmes.scheduling.plan import Method, Plan
from reviews import rules
from reviews.importing.file_dates import completion, note_other_dates
from reviews.importing.programmes import with_dates
from reviews.importing.report import checked, refuse, tried
from reviews.importing.status import report_of
from reviews.rules import Fact, Kind, Outcome, State, TaskPosition, Told, Trial
from reviews.rules.last_days import LastDays, last_days
from reviews.rules.odds.signs import Signs, signs_of


@dataclass(frozen=True, slots=True)
class WhatIf:
    name: str
    outcome: Outcome
    positions: tuple[TaskPosition, ...]
    notes: tuple[ImportNote, ...]
    warnings: list[str]
    last_days: dict[str, LastDays] = field(default_factory=dict)
    signs: Signs | None = None
    # The keys of the tasks that the file says are stopped.
    stopped: tuple[str, ...] = ()


def what_if(
    imported: ImportedPlan, slips: Sequence[tuple[str, int]], *, today: date, week_given: bool
) -> WhatIf:
    """Count the file's progress and then the slips, of which a negative one is a recovery."""
    notes = Notes()
    status_date = imported.status_date
    plan = _with_defaults(with_dates(imported.plan, notes), today, status_date, notes)
    if plan.method == Method.NETWORK and "calendar" in imported.silent_on and not week_given:
        notes.assumed("A working week of Monday to Friday")
    if plan.method == Method.ALLOWANCE and (plan.end_key or plan.calendar != WorkCalendar()):
        notes.ignored("The end task and the working days, as allowances are in calendar days")
    warnings = checked(imported, plan) if plan.tasks else ["The plan has no tasks."]
    state = rules.opening_state(plan, manager="", manager_id=None)
    planned = [each.finish_date for each in rules.positions(plan, state) if each.finish_date]
    trial = Trial(plan, state, _reported_on(imported, today, planned), guards=False)
    trial = tried(trial, imported, report_of(imported, trial, notes))
    trial = tried(trial, imported, completion(trial, notes))
    note_other_dates(imported, rules.positions(plan, trial.state), notes)
    state = _slipped(trial, slips, status_date, notes).state

    judged_date = status_date or min([today, *planned])
    outcome = rules.judge(plan, state, Told(), judged_date)
    # With no status date, the file is at least as new as the last thing that it reports.
    latest_date = status_date or max(
        [plan.start_date or judged_date, *state.done.values(), *state.started.values()]
    )
    signs = None if imported.stopped else signs_of(outcome, latest_date, plan.end_key)
    if troubled := (*imported.stopped, *imported.at_risk):
        text = "Statuses that say stopped or at risk, as trying a file records no block and no risk"
        notes.ignored(text, *troubled)
    positions = rules.positions(plan, state)
    if plan.method == Method.NETWORK and outcome.forecast_date:
        positions = _within_deadlines(plan, state, positions, trial.on, notes)
    said, last = imported.notes + notes.all(plan), last_days(plan, state, trial.on)
    return WhatIf(imported.name, outcome, positions, said, warnings, last, signs, imported.stopped)


def _reported_on(imported: ImportedPlan, today: date, planned: list[date]) -> date:
    """A file may be years old or dated ahead of today, and its finished tasks are finished."""
    days = [imported.status_date]
    days += [day for each in imported.progress for day in (each.started_date, each.finish_date)]
    if not imported.status_date and any(x.done and not x.finish_date for x in imported.progress):
        days += [today, *planned]
    return max(filter(None, days), default=today)


def _slipped(
    trial: Trial, slips: Sequence[tuple[str, int]], status_date: date | None, notes: Notes
) -> Trial:
    # Recoveries come last, so that they have the slips to win back however they were typed.
    for key, days in sorted(slips, key=lambda slip: slip[1] < 0):
        fact = Fact(Kind.SLIP if days >= 0 else Kind.RECOVERY, trial.on, key, days=abs(days))
        try:
            trial = trial.tried([replace(fact, guard_date=status_date)])
        except rules.Objection as objection:
            refuse([f"--slip {key}={days}: {objection}"])
    for caveat in trial.caveats:
        notes.approximated(caveat.removesuffix("."))
    return trial


def _with_defaults(plan: Plan, today: date, status_date: date | None, notes: Notes) -> Plan:
    if plan.method == Method.ALLOWANCE or not plan.tasks:
        return plan
    if not plan.start_date:
        plan = replace(plan, start_date=status_date or today)
        notes.assumed(
            f"A start of {'the status date' if status_date else 'today'}, {plan.start_date}"
        )
    if not plan.target_date:
        notes.assumed("The planned finish is the target")
    if not plan.end_key:
        notes.assumed("All tasks lead to the end")
    return plan


def _within_deadlines(
    plan: Plan, state: State, positions: tuple[TaskPosition, ...], on: date, notes: Notes
) -> tuple[TaskPosition, ...]:
    if not any(each.deadline_date for each in positions):
        return positions
    limits = deadline_floats(rules.rebaselined(plan, state, on=on))
    limited = []
    for each in positions:
        if each.key in limits and (each.float_days is None or limits[each.key] < each.float_days):
            each = replace(each, float_days=limits[each.key])
            notes.assumed("Float stops at a hard deadline, before the target", each.key)
        limited.append(each)
    return tuple(limited)
