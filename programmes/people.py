"""Finding the person that a name, an email or a login stands for."""

import re

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import transaction

from programmes.models import Person
from programmes.refusals import Refused, validate
from programmes.register import lock_register

WITH_EMAIL = re.compile(r"([^<>]*)<([^<>]*@[^<>]*)>")


class EmailNotOnFile(Refused):
    """Whoever has a person's email can answer for them, so naming one never gives it to them."""


def people_named(name: str) -> list[Person]:
    """Everyone with this email or name, leavers only if nobody else has it."""
    name = " ".join(name.split())
    if "@" in name:
        found = list(Person.objects.filter(email__iexact=name))
    elif name.isascii():
        found = list(Person.objects.filter(name__iexact=name))
    else:  # SQLite folds the case of ASCII letters only.
        found = [one for one in Person.objects.all() if one.name.casefold() == name.casefold()]
    return [person for person in found if person.is_active] or found


def find_person(name: str) -> Person:
    """The one person with this name, email or `Name <email>`. A newcomer comes back unsaved."""
    name = " ".join(name.split())
    email = name if "@" in name else ""
    if both := WITH_EMAIL.fullmatch(name):
        email = both[2].strip()
        name = both[1].strip(' "') or email
    found = people_named(email or name)
    if len(found) > 1:
        raise Refused(f"{len(found)} people are called {name}. Give an email instead.")
    if found:
        return found[0]
    if both and any(not namesake.email for namesake in people_named(name)):
        raise EmailNotOnFile(
            f"{name} is on file with no email. Give only the name, or have an administrator add "
            "the email under People."
        )
    person = Person(name=name, email=email)
    validate(person)
    return person


def find_or_add_person(name: str) -> Person:
    """As `find_person`, but they are added if they are not on file."""
    if len(found := people_named(name)) == 1:
        return found[0]
    with transaction.atomic():
        lock_register()
        person = find_person(name)
        if person.pk is None:  # Or else someone else added them meanwhile.
            person.save()
    return person


def person_for_user(user: User | AnonymousUser) -> Person:
    """The person behind a login, matched by email or added when first needed."""
    if not isinstance(user, User):
        raise PermissionDenied
    if person := Person.objects.filter(user=user).first():
        return person
    namesake = Person.objects.filter(email__iexact=user.email).first() if user.email else None
    if namesake and namesake.user_id is None:
        namesake.user = user
        namesake.save(update_fields=["user"])
        return namesake
    name = user.get_full_name() or user.get_username()
    if people_named(name):  # Plans and extracts go by name, and must go on finding the first.
        name = f"{name[:150]} (login {user.get_username()[:40]})"
    details = {"name": name[:200], "email": "" if namesake else user.email}
    return Person.objects.get_or_create(user=user, defaults=details)[0]
