"""A plan from a file as a playbook."""

from dataclasses import replace
from datetime import date

from programmes.actions.playbooks import save_playbook
from programmes.formats.imported import ImportedPlan, Notes
from programmes.models import Person, Playbook
from programmes.plans import playbook_plan
from programmes.refusals import Refused
from programmes.scheduling.calendars import WorkCalendar
from programmes.scheduling.plan import Method, Plan, Task
from reviews.importing.differences import plan_differences
from reviews.importing.newer_copy import filled_in, matched
from reviews.importing.report import Result, checked


def import_playbook(
    *, imported: ImportedPlan, name: str, kind: str, may_replace: bool, author: Person | None
) -> Result:
    """Save a new playbook, or a new revision of the one with this name."""
    playbook = Playbook.objects.filter(name__iexact=name).first() or Playbook(name=name, kind=kind)
    created, notes = playbook.pk is None, Notes()
    imported = _as_template(imported, notes)
    edits = []
    if not created:
        old = playbook_plan(playbook)
        imported = filled_in(matched(imported, old), old)
        edits = plan_differences(old, imported.plan)
    warnings = checked(imported, imported.plan)
    if edits and not may_replace:
        raise Refused(
            f"The playbook “{playbook}” exists already, and differs from this file. "
            "Give another name, or say that it is to be replaced."
        )
    if created or edits:
        save_playbook(playbook=playbook, plan=imported.plan, author=author)
    return Result(
        playbook,
        created,
        imported.plan,
        [*imported.notes, *notes.all(imported.plan)],
        warnings,
        edits,
    )


def _as_template(imported: ImportedPlan, notes: Notes) -> ImportedPlan:
    """A playbook has roles, not people, and no dates."""
    plan = imported.plan
    finishes = [task.baseline_finish_date for task in plan.tasks if task.baseline_finish_date]
    target = plan.target_date or max(finishes, default=None)
    if finishes:
        notes.approximated(f"Finish dates are kept as days before the target, here {target}")
    elif plan.start_date or plan.target_date or plan.calendar != WorkCalendar():
        notes.ignored("The start, target and calendar, which each programme sets for itself")
    if imported.progress:
        notes.ignored("Progress, which only a programme has", *(p.key for p in imported.progress))
    if imported.status_date:
        notes.ignored("The status date, which only a programme has")
    tasks = tuple(_template_task(task, target, notes) for task in plan.tasks)
    template = Plan(tasks, plan.method, end_key=plan.end_key, chain=plan.chain)
    if plan.method == Method.NETWORK and not plan.end_key:
        notes.assumed("No end task is named, so the end is the latest finish of all")
    said = {"baseline_finish_date"} | (set() if "owner" in imported.silent_on else {"role"})
    return replace(imported, plan=template, silent_on=imported.silent_on - said)


def _template_task(task: Task, target: date | None, notes: Notes) -> Task:
    if task.not_before_date or task.deadline_date:
        notes.ignored("Earliest starts and deadlines, which only a programme has", task.key)
    if task.owner and task.role:
        notes.ignored("Owners' names, as a playbook keeps only roles")
    elif task.owner:
        notes.assumed("With no role on file, a task's owner is the name of its role")
    finish = task.baseline_finish_date
    return replace(
        task,
        name=task.name or task.key,
        role=task.role or task.owner,
        owner="",
        lead_days=(target - finish).days if target and finish else task.lead_days,
        baseline_finish_date=None,
        not_before_date=None,
        deadline_date=None,
        done_date=None,
        started_date=None,
    )
