"""A plan from a file as a new programme, or as a newer copy of a running one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta

from programmes.actions.programmes import lock, start_programme
from programmes.formats.imported import ImportedPlan, Notes
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling.plan import Method, Plan
from programmes.scheduling.words import count_days
from reviews.actions.changes import record_changes
from reviews.importing.differences import programme_differences
from reviews.importing.file_dates import completion, note_other_dates, refuse_finishes_after
from reviews.importing.newer_copy import matched
from reviews.importing.news import in_full, news_in, plan_wanted
from reviews.importing.people import emails_not_taken, finished_in, staffed, without_leavers
from reviews.importing.report import Result, checked, tried
from reviews.importing.status import report_of
from reviews.importing.troubles import troubles
from reviews.models import Source
from reviews.queries.snapshots import Snapshot, snapshot_of
from reviews.rules import Fact, Trial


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
    snapshot = snapshot_of(programme)
    facts = report_of(imported, _trial(snapshot), notes)
    snapshot = _record(snapshot, imported, facts, notes, author)
    snapshot = _record(
        snapshot, imported, troubles(imported, _trial(snapshot), notes), notes, author
    )
    if facts := completion(_trial(snapshot), notes):
        record_changes(programme=programme, facts=facts, author=author, source=Source.IMPORT)
        programme.refresh_from_db(fields=["status"])
        snapshot = snapshot_of(programme)
    note_other_dates(imported, snapshot.positions, notes)
    emails_not_taken(imported, notes)
    if not plan.target_date and snapshot.outcome.impact_days:
        notes.assumed(f"The target is the planned finish, {snapshot.outcome.target_date}")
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
    imported = in_full(imported, old, notes)
    owned = without_leavers(staffed(imported, old), imported, notes, old, snapshot.state.done)
    imported, trial = replace(imported, plan=owned), _trial(snapshot)
    new = plan_wanted(imported, trial, notes)
    warnings = checked(imported, new)
    facts = news_in(imported, new, trial, notes)
    snapshot = _record(snapshot, imported, facts, notes, author)
    bad_news = troubles(imported, _trial(snapshot), notes)
    snapshot = _record(snapshot, imported, bad_news, notes, author)
    note_other_dates(imported, snapshot.positions, notes, newer_copy=True)
    emails_not_taken(imported, notes)
    return Result(
        programme,
        False,
        snapshot.current_plan,
        [*imported.notes, *notes.all(new)],
        warnings,
        programme_differences(trial, _trial(snapshot), [*facts, *bad_news]),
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


def _trial(snapshot: Snapshot) -> Trial:
    return Trial(snapshot.baseline_plan, snapshot.state, snapshot.on)


def _record(
    snapshot: Snapshot,
    imported: ImportedPlan,
    facts: Sequence[Fact],
    notes: Notes,
    author: Person | None,
) -> Snapshot:
    if imported.status_date and (ahead := (imported.status_date - snapshot.on).days) > 0:
        notes.assumed(f"The status date is {count_days(ahead)} ahead, and work left waits for it")
    if not facts:
        return snapshot
    for caveat in tried(_trial(snapshot), imported, facts).caveats:
        notes.approximated(caveat.removesuffix("."))
    record_changes(programme=snapshot.programme, facts=facts, author=author, source=Source.IMPORT)
    return snapshot_of(snapshot.programme)
