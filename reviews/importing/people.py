"""The people that a file names."""

from dataclasses import replace

from django.core.exceptions import ValidationError
from django.forms import EmailField

from programmes.formats.imported import ImportedPlan
from programmes.models import Person
from programmes.people import find_or_add_person, people_named
from programmes.refusals import Refused
from programmes.scheduling.plan import Plan
from reviews.importing.report import refuse

EMAIL = EmailField(max_length=Person._meta.get_field("email").max_length)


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


def _person(name: str, imported: ImportedPlan) -> Person:
    """A file's email finds a person or adds one, but never alters someone already on file."""
    try:
        email = EMAIL.clean(imported.emails.get(name))
    except ValidationError:
        return find_or_add_person(name)
    if found := people_named(email):
        return found[0]
    is_new = not people_named(name)
    person = find_or_add_person(name)
    if is_new:
        person.email = email
        person.save(update_fields=["email"])
    return person
