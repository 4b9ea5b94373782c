"""Nothing is given to someone who has left, because nobody would hear about it."""

from collections.abc import Iterable

from programmes.models import Person
from programmes.people import people_named
from programmes.refusals import Refused
from programmes.scheduling.plan import Task


def leavers() -> dict[int, Person]:
    return Person.objects.filter(is_active=False).in_bulk()


def why_not(people: Iterable[Person | None]) -> str:
    """Why these people cannot be given anything, or "" if they can."""
    gone = list(dict.fromkeys(each.name for each in people if each and not each.is_active))
    said = " ".join(f"{name} has left." for name in gone)
    return said and f"{said} Choose someone who is still here."


def refuse_leavers(people: Iterable[Person | None]) -> None:
    if cause := why_not(people):
        raise Refused(cause)


def refuse_named(named: Iterable[tuple[str, int | None]]) -> None:
    """As `refuse_leavers`, for people given by an id or, with none, by a name or an email."""
    named = dict.fromkeys(named)
    if named and (gone := leavers()):
        refuse_leavers(gone.get(pk) if pk else _first_named(name) for name, pk in named)


def refuse_owners(tasks: Iterable[Task]) -> None:
    """Finished work may be put down to anyone."""
    refuse_named((task.owner, task.owner_id) for task in tasks if not task.done_date)


def _first_named(name: str) -> Person | None:
    return next(iter(people_named(name)), None) if name.strip() else None
