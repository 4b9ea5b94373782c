"""A plan from a file as a new programme, or as a newer copy of a running one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from programmes.actions.programmes import lock, start_programme
from programmes.formats.imported import ImportedPlan, Notes, Progress
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling.amend import differences
from programmes.scheduling.amendments import Amendment, SetDuration, SetEnd
from programmes.scheduling.plan import Method, Plan
from programmes.scheduling.words import count_days
from reviews import rules
from reviews.actions.changes import record_changes
from reviews.importing.file_dates import completion, note_other_dates, refuse_finishes_after
from reviews.importing.newer_copy import filled_in, matched
from reviews.importing.people import finished_in, staffed, without_leavers
from reviews.importing.report import Result, checked, tried
from reviews.importing.status import report_of
from reviews.models import Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.rules import Fact, Kind, State, Trial
from reviews.rules.plans import target_in_force


def import_programme(
    *,
    imported: ImportedPlan,
    programme: Programme,
    author: Person | None,
    members: Iterable[Person] = (),
) -> Result:
    """Start a draft. Its progress is recorded as changes, so that a late task is a cause."""
    notes = Notes()
    plan = with_dates(without_leavers(staffed(imported), imported, notes, Plan(())), notes)
    if not (plan.start_date or plan.target_date):
        raise Refused("The file has no dates, so give a start date or a target date.")
    warnings = checked(imported, plan)
    refuse_finishes_after(programme.today(), imported)
    programme.status = Programme.Status.DRAFT
    start_programme(
        programme=programme,
        plan=plan,
        author=author,
        members=members,
        finished=finished_in(imported),
    )
    snapshot, _ = _record(snapshot_of(programme), imported, [], notes, author)
    if facts := completion(Trial(snapshot.baseline_plan, snapshot.state, snapshot.on), notes):
        record_changes(programme=programme, facts=facts, author=author, source=Source.IMPORT)
        snapshot = snapshot_of(programme)
    note_other_dates(imported, snapshot.positions, notes)
    all_notes = [*imported.notes, *notes.all(plan)]
    return Result(
        programme,
        True,
        snapshot.baseline_plan,
        all_notes,
        warnings,
        [],
        snapshot.outcome,
        snapshot.positions,
    )


def update_programme(
    *, imported: ImportedPlan, programme: Programme, author: Person | None
) -> Result:
    """Record how a newer copy differs, as changes. The baseline stays as it is."""
    snapshot, notes = snapshot_of(lock(programme)), Notes()
    old = snapshot.current_plan
    if imported.plan.method != old.method:
        raise Refused(
            f"{programme.reference} uses the {old.method} method, and this file reads as "
            f"{imported.plan.method}. Export the programme to see the columns that it needs."
        )
    imported = matched(imported, old)
    if not {task.key for task in old.tasks} & {task.key for task in imported.plan.tasks}:
        raise Refused(f"The file has no task in common with {programme.reference}.")
    imported = filled_in(_finishes_as_forecasts(imported, old, notes), old)
    new = without_leavers(staffed(imported, old), imported, notes, old, snapshot.state.done)
    new = _on_old_baseline(new, old, imported.status_date, notes)
    new = _without_progress(new, old, imported)
    new = _with_finished_work(new, old, snapshot.state, notes)
    warnings = checked(imported, new)
    edits = _edits(old, new)
    amended = [Fact(Kind.PLAN_AMENDED, snapshot.on, amendment=edit) for edit in edits]
    if (target := imported.plan.target_date) not in (
        None,
        target_in_force(snapshot.baseline_plan, snapshot.state),
    ):
        amended.append(Fact(Kind.DATE_MOVED, snapshot.on, date=target))
    amended += _absorbed_slips(snapshot, edits, imported.progress, notes)
    _note_still_done(snapshot.state, imported, notes)
    snapshot, facts = _record(snapshot, imported, amended, notes, author)
    note_other_dates(imported, snapshot.positions, notes, newer_copy=True)
    return Result(
        programme,
        False,
        snapshot.current_plan,
        [*imported.notes, *notes.all(new)],
        warnings,
        [rules.describe(fact, new) for fact in facts],
        snapshot.outcome,
        snapshot.positions,
    )


def with_dates(plan: Plan, notes: Notes) -> Plan:
    """An allowance plan with a target, and with finishes for tasks given in days before it."""
    if plan.method == Method.NETWORK:
        return plan
    finishes = [task.baseline_finish_date for task in plan.tasks if task.baseline_finish_date]
    target = plan.target_date or max(finishes, default=None)
    if target and not plan.target_date:
        notes.assumed(f"The target is the latest finish, {target}")
    tasks = tuple(
        replace(task, baseline_finish_date=target - timedelta(task.lead_days), lead_days=None)
        if target and task.lead_days is not None and not task.baseline_finish_date
        else task
        for task in plan.tasks
    )
    return replace(plan, tasks=tasks, target_date=target)


def _record(
    snapshot: Snapshot,
    imported: ImportedPlan,
    amended: Sequence[Fact],
    notes: Notes,
    author: Person | None,
) -> tuple[Snapshot, list[Fact]]:
    trial = Trial(snapshot.baseline_plan, snapshot.state, snapshot.on)
    if imported.status_date and (ahead := (imported.status_date - snapshot.on).days) > 0:
        notes.assumed(f"The status date is {count_days(ahead)} ahead, and work left waits for it")
    if not (facts := report_of(imported, trial, notes, amended)):
        return snapshot, []
    for caveat in tried(trial, imported, facts).caveats:
        notes.approximated(caveat.removesuffix("."))
    record_changes(programme=snapshot.programme, facts=facts, author=author, source=Source.IMPORT)
    return snapshot_of(snapshot.programme), facts


def _finishes_as_forecasts(imported: ImportedPlan, old: Plan, notes: Notes) -> ImportedPlan:
    """In an allowance sheet, a finish that has moved is a slip unless its column says Baseline."""
    if old.method != Method.ALLOWANCE or "baseline_finish_date" not in imported.silent_on:
        return imported
    notes.assumed("The sheet has no Baseline finish column, so its finish dates are forecasts")
    finishes = {t.key: Progress(t.key, False, t.baseline_finish_date) for t in imported.plan.tasks}
    for each in imported.progress:
        finishes[each.key] = replace(
            each, finish_date=each.finish_date or finishes[each.key].finish_date
        )
    return replace(imported, progress=tuple(finishes.values()))


def _on_old_baseline(new: Plan, old: Plan, status_date: date | None, notes: Notes) -> Plan:
    """Without what only a baseline can hold: its start, and what was begun or done before it."""
    started = {task.key: task.started_date for task in old.tasks}
    done = {task.key: task.done_date for task in old.tasks}
    start = new.start_date or old.start_date or date.min
    moved = old.method == Method.NETWORK and start != (old.start_date or date.min)
    later = moved and start > (old.start_date or date.min)
    if later and status_date and start <= status_date:
        later = False  # The status date holds them later still.
    elif later:
        notes.approximated(f"The later start, {start}, is kept on the tasks that wait for nothing")
    elif moved:
        notes.ignored(f"The earlier start, {start}: re-baseline the programme to take it")
    tasks = tuple(
        replace(
            task,
            aliases=(),
            started_date=started.get(task.key),
            done_date=done.get(task.key),
            not_before_date=max(start, task.not_before_date or start)
            if later and not task.links
            else task.not_before_date,
        )
        for task in new.tasks
    )
    return replace(
        new, tasks=tasks, start_date=old.start_date, target_date=new.target_date or old.target_date
    )


def _without_progress(new: Plan, old: Plan, imported: ImportedPlan) -> Plan:
    """A length or an earliest start that only reflects progress is no amendment."""
    before, status_date = {task.key: task for task in old.tasks}, imported.status_date or date.min
    counted = {each.key for each in imported.progress if each.remaining_days is not None}
    tasks = []
    for task, in_file in zip(new.tasks, imported.plan.tasks, strict=True):
        was = before.get(task.key, task)
        if was.duration_days and (
            in_file.done_date or (in_file.started_date and task.key in counted)
        ):
            task = replace(task, duration_days=was.duration_days, elapsed=was.elapsed)
        floors = filter(None, (task.not_before_date, was.not_before_date))
        if in_file.started_date or in_file.done_date or all(day <= status_date for day in floors):
            task = replace(task, not_before_date=was.not_before_date)
        tasks.append(task)
    return replace(new, tasks=tuple(tasks))


def _with_finished_work(new: Plan, old: Plan, state: State, notes: Notes) -> Plan:
    """A finished task is frozen: only a corrected actual finish can move it."""
    finished = {task.key: task for task in old.tasks if task.key in state.done}
    tasks = []
    for task in new.tasks:
        if (was := finished.get(task.key)) and was.duration_days not in (None, task.duration_days):
            notes.ignored("New durations for tasks that are done", task.key)
            task = replace(task, duration_days=was.duration_days, elapsed=was.elapsed)
        tasks.append(task)
    return replace(new, tasks=tuple(tasks))


def _edits(old: Plan, new: Plan) -> list[Amendment]:
    if not old.end_key or new.task(old.end_key):
        return differences(old, new)
    # The end cannot be dropped while it is the end.
    return [SetEnd(""), *differences(replace(old, end_key=""), new)]


def _absorbed_slips(
    snapshot: Snapshot, edits: list[Amendment], progress: Iterable[Progress], notes: Notes
) -> list[Fact]:
    """A slip already reported, and now written into a longer duration, must not count twice."""
    stated = {
        each.key for each in progress if each.finish_date or each.remaining_days or each.percent
    } | set(snapshot.state.done)
    tasks = {task.key: task for task in snapshot.current_plan.tasks}
    facts = []
    for edit in edits:
        if isinstance(edit, SetDuration) and edit.task not in stated:
            task = tasks[edit.task]
            days = min(edit.days - (task.duration_days or 0), snapshot.state.spent.get(task.key, 0))
            if days > 0 and not task.fixed_length:
                notes.assumed("A longer duration includes the slip already reported", task.key)
                facts.append(Fact(Kind.RECOVERY, snapshot.on, task.key, days=days))
    return facts


def _note_still_done(state: State, imported: ImportedPlan, notes: Notes) -> None:
    done = {each.key for each in imported.progress if each.done}
    begun = {each.key for each in imported.progress if each.started_date or each.percent}
    for key in (task.key for task in imported.plan.tasks if task.key not in done):
        if key in state.done:
            notes.assumed("Tasks reported done stay done, though the file does not say so", key)
        elif imported.status_date and key in state.started and key not in begun:
            notes.assumed("Tasks reported started stay so, though the file does not say so", key)
