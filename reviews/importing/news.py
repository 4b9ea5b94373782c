"""What is news in a newer copy of a programme's plan."""

from dataclasses import replace
from datetime import date

from programmes.formats.imported import ImportedPlan, Notes, Progress
from programmes.scheduling.amend import differences
from programmes.scheduling.amendments import Amendment, SetEnd
from programmes.scheduling.plan import Method, Plan
from reviews.importing.newer_copy import filled_in
from reviews.importing.progress import days_added
from reviews.importing.status import report_of
from reviews.rules import Fact, Kind, State, Trial
from reviews.rules.plans import target_in_force


def in_full(imported: ImportedPlan, old: Plan, notes: Notes) -> ImportedPlan:
    """A copy whose tasks are matched, with what is on file wherever it is silent."""
    return filled_in(_finishes_as_forecasts(imported, old, notes), old)


def plan_wanted(imported: ImportedPlan, trial: Trial, notes: Notes) -> Plan:
    """The copy's plan, less whatever no amendment can or should bring about."""
    old = trial.current_plan
    new = _on_old_baseline(imported.plan, old, imported.status_date, notes)
    new = _without_progress(new, old, imported)
    new = _with_finished_work(new, old, trial.state, notes)
    return _without_fixed_delays(new, trial, notes)


def news_in(imported: ImportedPlan, wanted: Plan, trial: Trial, notes: Notes) -> list[Fact]:
    """The one report that brings a programme into line with the copy."""
    edits = _edits(trial.current_plan, wanted)
    facts = [Fact(Kind.PLAN_AMENDED, trial.on, amendment=edit) for edit in edits]
    target = imported.plan.target_date
    if target not in (None, target_in_force(trial.baseline_plan, trial.state)):
        facts.append(Fact(Kind.DATE_MOVED, trial.on, date=target))
    _note_still_done(trial.state, imported, notes)
    return report_of(imported, trial, notes, facts)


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


def _without_fixed_delays(new: Plan, trial: Trial, notes: Notes) -> Plan:
    """A task of fixed length cannot give a slip back, so its new duration leaves the slip out."""
    fixed = {task.key: task for task in trial.current_plan.tasks if task.fixed_length}
    added = days_added(trial.baseline_plan, trial.state) if fixed else {}
    tasks = []
    for task in new.tasks:
        was, now = fixed.get(task.key, task).duration_days, task.duration_days
        if was and now and (days := min(now - was, added.get(task.key, 0))) > 0:
            notes.assumed("A longer duration includes the slip already reported", task.key)
            task = replace(task, duration_days=now - days)
        tasks.append(task)
    return replace(new, tasks=tuple(tasks))


def _note_still_done(state: State, imported: ImportedPlan, notes: Notes) -> None:
    done = {each.key for each in imported.progress if each.done}
    begun = {each.key for each in imported.progress if each.started_date or each.percent}
    for key in (task.key for task in imported.plan.tasks if task.key not in done):
        if key in state.done:
            notes.assumed("Tasks reported done stay done, though the file does not say so", key)
        elif imported.status_date and key in state.started and key not in begun:
            notes.assumed("Tasks reported started stay so, though the file does not say so", key)
