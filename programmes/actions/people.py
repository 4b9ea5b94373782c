"""Bringing the people on file into line with a list of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F

from programmes.access import Action, Actor, require
from programmes.actions.programmes import touch_programmes_of
from programmes.formats.people import ListedPerson
from programmes.formats.tables import squash
from programmes.models import Firm, Person
from programmes.refusals import Refused
from programmes.register import lock_register
from programmes.signals import asking_for_work

MOST_PROBLEMS = 20
FIRM_LENGTH = Firm._meta.get_field("name").max_length or 0


@dataclass
class Imported:
    """What became of each person: "added", "updated" or "unchanged"."""

    outcomes: dict[Person, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Directory:
    """People and firms on file, by email and by name without its case, accents or punctuation."""

    def __init__(self) -> None:
        self.by_email: dict[str, Person] = {}
        self.by_name: dict[str, list[Person]] = defaultdict(list)
        for person in Person.objects.all():
            self.add(person)
        self.firms = {squash(firm.name): firm for firm in Firm.objects.all()}

    def firm(self, name: str) -> Firm:
        """Added if it is not on file."""
        if squash(name) not in self.firms:
            self.firms[squash(name)] = Firm.objects.create(name=name)
        return self.firms[squash(name)]

    def add(self, person: Person) -> None:
        if person.email:
            self.by_email[person.email.lower()] = person
        if person not in self.by_name[squash(person.name)]:
            self.by_name[squash(person.name)].append(person)

    def named(self, name: str) -> list[Person]:
        """Leavers count only if nobody else has the name, which may be written "Chu, Ros"."""
        last, _, first = name.partition(",")
        found = self.by_name[squash(name)] or self.by_name[squash(first + last)]
        return [person for person in found if person.is_active] or found


@transaction.atomic
def import_people(*, listed: Sequence[ListedPerson], actor: Actor = None) -> Imported:
    """Match each row by email or else by name, and add the rest. All of them, or none.

    A name on file is kept, because plans and extracts go by it. An empty cell changes nothing.
    """
    require(actor, Action.EDIT_PEOPLE)
    lock_register()
    directory, result = Directory(), Imported()
    rows = _without_repeats(listed)
    matches = _matches(rows, directory)
    people = [
        _store(row, match, directory, result) for row, match in zip(rows, matches, strict=True)
    ]
    problems = [
        problem
        for row, person in zip(rows, people, strict=True)
        if row.deputy and (problem := _set_deputy(row, person, directory, result))
    ]
    _refuse(problems)
    for person in result.outcomes:
        if not (person.email or person.slack_id):
            result.warnings.append(f"{person} has no email, so cannot be reached.")
        elif not person.is_active:
            result.warnings.append(f"{person} is on file as having left, so is sent nothing.")
    return result


@transaction.atomic
def give_emails(*, emails: Mapping[Person, str], actor: Actor = None) -> None:
    """To people who have none. All of them, or none."""
    require(actor, Action.EDIT_PEOPLE)
    lock_register()
    for person, email in emails.items():
        person.refresh_from_db()
        if person.email and person.email.lower() != email.lower():
            raise Refused(f"{person} has been given {person.email} meanwhile.")
        if problem := _invalid(person.name, email):
            raise Refused(problem)
        if holder := Person.objects.filter(email__iexact=email).exclude(pk=person.pk).first():
            raise Refused(f"{email} is {holder}'s, so it cannot be {person}'s too.")
        person.email = email
        person.link_version += 1
        person.save(update_fields=["email", "link_version"])


def _without_repeats(listed: Sequence[ListedPerson]) -> list[ListedPerson]:
    firsts: dict[str, ListedPerson] = {}
    problems = []
    for row in listed:
        first = firsts.setdefault(row.email.lower() or squash(row.name), row)
        if problem := _invalid(row.name, row.email):
            problems.append(f"{row.place}: {problem}")
        elif len(row.firm) > FIRM_LENGTH:
            problems.append(f"{row.place}: The firm's name is too long.")
        elif _details(first) != _details(row):
            same = row.email or row.name
            problems.append(f"{row.place}: {same} is also in {first.place.lower()}, differently.")
    _refuse(problems)
    return list(firsts.values())


def _details(row: ListedPerson) -> tuple[object, ...]:
    return squash(row.name), squash(row.deputy), squash(row.firm), row.prefers_email


def _invalid(name: str, email: str) -> str:
    try:
        Person(name=name, email=email).clean_fields()
    except ValidationError as error:
        if "email" in error.message_dict:
            return f"“{email[:80]}” is not one email address."
        return "The name is too long." if name else f"{email} has no name."
    return ""


def _matches(rows: Sequence[ListedPerson], directory: Directory) -> list[Person | None]:
    by_email = [directory.by_email.get(row.email.lower()) for row in rows]
    taken = set(by_email)
    claimed: dict[Person, ListedPerson] = {}
    matches, problems = [], []
    for row, match in zip(rows, by_email, strict=True):
        namesakes = [each for each in directory.named(row.name) if each not in taken]
        if match and not (_holds_nothing(match, row) and [p.email for p in namesakes] == [""]):
            namesakes = [match]
        elif not row.email:
            namesakes = directory.named(row.name)
        elif len(namesakes) == 1 and claimed.setdefault(namesakes[0], row) != row:
            other = claimed[namesakes[0]].place.lower()
            problems.append(
                f"{row.place}: this or {other} could be the {namesakes[0]} on file. "
                "Give them their email in the admin first."
            )
        if len(namesakes) > 1:
            problems.append(
                f"{row.place}: {len(namesakes)} people on file are called {row.name}. "
                "Give the right one this email in the admin first."
            )
        matches.append(namesakes[0] if namesakes else None)
    _refuse(problems)
    return matches


def _holds_nothing(person: Person, row: ListedPerson) -> bool:
    """As with someone added under another name when they first wrote a note."""
    if squash(person.name) == squash(row.name) or person.user_id:
        return False
    held = (person.tasks, person.managed_programmes, person.programmes, person.deputy_for)
    if any(rows.exists() for rows in (*held, person.headships)):
        return False
    return not any(has_work for _, has_work in asking_for_work.send(Person, person=person))


def _store(
    row: ListedPerson, person: Person | None, directory: Directory, result: Imported
) -> Person:
    outcome = "unchanged"
    if person is None:
        person, outcome = Person(name=row.name, email=row.email), "added"
    elif row.email and person.email.lower() != row.email.lower():
        _change_email(person, row.email, directory, result)
        outcome = "updated"
    elif person.name != row.name and _has_no_name(person):
        person.name, outcome = row.name, "updated"
        touch_programmes_of(person)
    elif person not in directory.named(row.name):
        result.warnings.append(f"{row.place}: {row.email} is on file as {person}, which is kept.")
    if _set_details(row, person, directory) and outcome == "unchanged":
        outcome = "updated"
    if outcome != "unchanged":
        person.save()
    directory.add(person)
    result.outcomes.setdefault(person, outcome)
    return person


def _has_no_name(person: Person) -> bool:
    """They were added when only their email or their username was known."""
    login = person.user
    is_username = login and person.name == login.get_username() and not login.get_full_name()
    return person.name == person.email or bool(is_username)


def _set_details(row: ListedPerson, person: Person, directory: Directory) -> bool:
    """Whether it changed anything."""
    before = person.firm_id, person.prefers_email
    if row.firm:
        person.firm = directory.firm(row.firm)
    if row.prefers_email is not None:
        person.prefers_email = row.prefers_email
    return before != (person.firm_id, person.prefers_email)


def _change_email(person: Person, email: str, directory: Directory, result: Imported) -> None:
    if person.email:
        result.warnings.append(f"{person}'s email was {person.email} and is now {email}.")
        del directory.by_email[person.email.lower()]
        person.slack_id = ""  # It was found by the old email.
    if holder := directory.by_email.get(email.lower()):
        result.warnings.append(f"{email} has passed from {holder} to {person}.")
        Person.objects.filter(pk=holder.pk).update(
            email="", slack_id="", is_active=False, link_version=F("link_version") + 1
        )
    person.email = email
    person.link_version += 1


def _set_deputy(row: ListedPerson, person: Person, directory: Directory, result: Imported) -> str:
    """Gives the reason if the deputy cannot be set."""
    email = row.deputy if "@" in row.deputy else ""
    known = [directory.by_email.get(email.lower())] if email else directory.named(row.deputy)
    if len(known) > 1:
        return f"{row.place}: {len(known)} people are called {row.deputy}. Give an email instead."
    if (deputy := next(iter(known), None)) is None:
        if problem := _invalid(row.deputy, email):
            return f"{row.place}, deputy: {problem}"
        deputy = _store(ListedPerson(row.place, row.deputy, email, ""), None, directory, result)
    if deputy == person:
        return f"{row.place}: nobody can be their own deputy."
    if not deputy.is_active:  # An old list is still worth loading.
        result.warnings.append(f"{row.place}: {deputy} has left, so is not made a deputy.")
    elif person.deputy_id != deputy.pk:
        person.deputy = deputy
        person.save(update_fields=["deputy"])
        if result.outcomes[person] == "unchanged":
            result.outcomes[person] = "updated"
    return ""


def _refuse(problems: Sequence[str]) -> None:
    if problems:
        more = len(problems) - MOST_PROBLEMS
        rest = [f"And {more:,} more."] if more > 0 else []
        raise Refused("\n".join(["Nobody was imported.", *problems[:MOST_PROBLEMS], *rest]))
