"""The people that a file names."""

from collections.abc import Collection
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.forms import EmailField

from programmes.formats.imported import ImportedPlan, Notes
from programmes.leavers import leavers, why_not
from programmes.models import Person
from programmes.people import find_or_add_person, find_person, people_named
from programmes.refusals import Refused
from programmes.scheduling.plan import Plan
from reviews.importing.report import refuse

EMAIL_NOT_TAKEN = "Emails that were not put on file, which an administrator can add under People"
EMAIL = EmailField(max_length=Person._meta.get_field("email").max_length)


def emails_not_taken(imported: ImportedPlan, notes: Notes) -> None:
    """Call it once the file's people are on file."""
    for name, email in imported.emails.items():
        if not people_named(email) and people_named(name):
            notes.ignored(EMAIL_NOT_TAKEN, name)


def staffed(imported: ImportedPlan, old: Plan | None = None) -> Plan:
    """The plan with a name for every task, and a person on file for every owner."""
    known = {t.key: t for t in (old.tasks if old else ()) if t.owner_id}
    people: dict[str, Person] = {}
    tasks, problems = [], []
    for task in imported.plan.tasks:
        task = replace(task, name=task.name or task.key)
        was = known.get(task.key)
        if was and was.owner.casefold() == task.owner.casefold():
            task = replace(task, owner=was.owner, owner_id=was.owner_id)
        elif task.owner:
            try:
                person = people.get(task.owner) or _person(task.owner, imported)
            except Refused as refusal:
                problems.append(imported.at(task.key, str(refusal)))
                continue
            people[task.owner] = person
            task = replace(task, owner=person.name, owner_id=person.pk)
        tasks.append(task)
    refuse(problems)
    return replace(imported.plan, tasks=tuple(tasks))


def finished_in(imported: ImportedPlan) -> set[str]:
    done = {each.key for each in imported.progress if each.done}
    return done | {task.key for task in imported.plan.tasks if task.done_date}


def without_leavers(
    plan: Plan, imported: ImportedPlan, notes: Notes, old: Plan, done: Collection[str] = ()
) -> Plan:
    """A leaver's open task keeps its owner on file, since a file lags behind a hand-over.

    One that is not on file is refused.
    """
    gone, finished = leavers(), finished_in(imported).union(done)
    known = {task.key: task for task in old.tasks}
    tasks, problems = [], []
    for task in plan.tasks:
        leaver = None if task.key in finished else gone.get(task.owner_id or 0)
        was = known.get(task.key)
        if leaver and was is None:
            problems.append(imported.at(task.key, why_not([leaver])))
        elif leaver and was and was.owner_id != leaver.pk:
            notes.ignored(f"{leaver} has left, so the owner on file is kept", task.key)
            task = replace(task, owner=was.owner, owner_id=was.owner_id)
        tasks.append(task)
    refuse(dict.fromkeys(problems))
    return replace(plan, tasks=tuple(tasks))


def _person(name: str, imported: ImportedPlan) -> Person:
    """A file's email finds a person or adds one, but never alters someone already on file."""
    try:
        email = EMAIL.clean(imported.emails.get(name))
    except ValidationError:
        return find_or_add_person(name)
    if found := people_named(email):
        return found[0]
    is_new = find_person(name).pk is None
    person = find_or_add_person(name)
    if is_new:
        person.email = email
        person.save(update_fields=["email"])
    return person
