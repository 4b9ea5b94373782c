"""Which changes would give work to a leaver, and where work that is found with one goes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from programmes.access import Action, can
from programmes.leavers import leavers, refuse_named
from programmes.models import Person
from programmes.refusals import Refused
from programmes.scheduling.amendments import AddTask, ReplaceTask, SetOwner
from programmes.scheduling.plan import Task
from reviews.models import Change
from reviews.queries.snapshots import Snapshot
from reviews.rules import Fact, Kind

# Voiding a change of any other kind alters neither who holds anything nor what is open.
MAY_RETURN_WORK = (Kind.DONE, Kind.COMPLETE, Kind.MANAGER, Kind.PLAN_AMENDED)


@dataclass(frozen=True)
class Stranded:
    """What leavers hold in one programme: the programme itself, and open tasks."""

    manager: Person | None
    tasks: list[tuple[Task, Person]]

    @property
    def people(self) -> list[Person]:
        owners = (owner for _, owner in self.tasks)
        return list(dict.fromkeys(filter(None, (*owners, self.manager))))


def refuse_gifts(snapshot: Snapshot, facts: Sequence[Fact]) -> None:
    """Refuse facts that would make a leaver the manager, or the owner of an open task."""
    finished = {*snapshot.state.done, *(fact.task for fact in facts if fact.kind == Kind.DONE)}
    refuse_named(
        named
        for fact in facts
        if fact.kind == Kind.MANAGER or fact.subject not in finished
        for named in _recipient(fact, snapshot)
    )


def stranded_in(snapshot: Snapshot, gone: Mapping[int, Person] | None = None) -> Stranded:
    """`gone` is `leavers()`, for a caller that asks of many programmes."""
    gone, state = leavers() if gone is None else gone, snapshot.state
    tasks = [
        (task, owner)
        for task in (snapshot.current_plan.tasks if gone else ())
        if (owner := gone.get(task.owner_id or 0)) and task.key not in state.done
    ]
    return Stranded(gone.get(state.manager_id or snapshot.programme.manager_id), tasks)


def returned_by_voiding(change: Change, snapshot: Snapshot) -> Stranded:
    """What the void has put back with a leaver. Refused if that was all the change was for."""
    stranded, fact = stranded_in(snapshot), change.as_fact()
    if fact.kind == Kind.COMPLETE:
        return stranded
    if fact.kind == Kind.MANAGER and stranded.manager:
        raise _given_back(snapshot.programme.reference, stranded.manager, "manager")
    tasks = [(task, owner) for task, owner in stranded.tasks if task.key == fact.subject]
    if tasks and isinstance(fact.amendment, SetOwner):
        task, owner = tasks[0]
        raise _given_back(task.name, owner, "owner")
    return Stranded(None, [] if stranded.manager else tasks)


def taking_over(snapshot: Snapshot, stranded: Stranded, author: Person | None) -> list[Fact]:
    """Tasks go to the manager. If the manager has left, all goes to the administrator who acts."""
    if not stranded.people:
        return []
    programme, facts = snapshot.programme, []
    heir = Person.objects.get(pk=snapshot.state.manager_id or programme.manager_id)
    if stranded.manager:
        if author is None or not can(author, Action.CHANGE, programme):
            raise Refused(
                f"{heir} managed {programme.reference} and has left. "
                "Ask an administrator to do this."
            )
        heir, why = author, _has_left(stranded.manager)
        facts.append(Fact(Kind.MANAGER, snapshot.on, name=heir.name, person_id=heir.pk, caveat=why))
    for task, owner in stranded.tasks:
        edit = SetOwner(task.key, heir.name, heir.pk)
        facts.append(Fact(Kind.PLAN_AMENDED, snapshot.on, amendment=edit, caveat=_has_left(owner)))
    return facts


def _recipient(fact: Fact, snapshot: Snapshot) -> Iterator[tuple[str, int | None]]:
    match fact.amendment:
        case SetOwner(owner=name, owner_id=pk):
            yield name, pk
        case AddTask(added=task) if not task.done_date:
            yield task.owner, task.owner_id
        case ReplaceTask(replacement=task) if not task.done_date:
            was = snapshot.current_plan.task(task.key)
            if was and (was.owner, was.owner_id) != (task.owner, task.owner_id):
                yield task.owner, task.owner_id
        case None if fact.kind == Kind.MANAGER:
            yield fact.name, fact.person_id


def _given_back(what: str, leaver: Person, role: str) -> Refused:
    return Refused(
        f"That would give {what} back to {leaver}, who has left. Record a new {role} instead."
    )


def _has_left(person: Person) -> str:
    return f"{person} has left."
