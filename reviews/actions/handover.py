"""Passing everything that waits on a leaver to someone else."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from programmes.access import Action, Actor, require
from programmes.leavers import why_not
from programmes.models import Person, Programme
from programmes.refusals import Refused
from programmes.scheduling import plan
from programmes.scheduling.amendments import SetOwner
from reviews.actions.changes import ENDED, record_changes, reject_proposal
from reviews.messaging import outbox, routing
from reviews.models import Change, Source
from reviews.queries.involvement import giving_work_to
from reviews.queries.snapshots import snapshots_of
from reviews.rules import Fact, Kind


@dataclass(frozen=True)
class Duties:
    """What a person holds in programmes that have not ended."""

    open_tasks: dict[Programme, list[plan.Task]]
    programmes: list[Programme]
    # A proposal waits for whoever manages its programme, so these go with the programmes.
    proposals: list[Change]
    deputy_for: list[Person]

    def __bool__(self) -> bool:
        return bool(self.open_tasks or self.programmes or self.deputy_for)


def duties_of(person: Person) -> Duties:
    involved = list(_involving(person))
    open_tasks = {}
    for snapshot in snapshots_of(involved):
        owned = (task for task in snapshot.current_plan.tasks if task.owner_id == person.pk)
        if tasks := [task for task in owned if task.key not in snapshot.state.done]:
            open_tasks[snapshot.programme] = tasks
    managed = [programme for programme in involved if programme.manager_id == person.pk]
    waiting = Change.objects.filter(programme__in=managed, status=Change.Status.PROPOSED)
    return Duties(
        open_tasks,
        managed,
        list(waiting.select_related("programme")),
        list(person.deputy_for.filter(is_active=True)),
    )


@transaction.atomic
def hand_over(
    *,
    leaver: Person,
    successor: Person | None,
    author: Person,
    as_member: bool = False,
    actor: Actor = None,
) -> Duties:
    """Move a leaver's duties, as recorded changes, and end their login. Returns what moved.

    Owning a task gives no membership, so the successor takes the leaver's only `as_member`.
    """
    require(actor, Action.HAND_OVER)
    require(author, Action.HAND_OVER)
    _refuse_unfit(leaver, successor, author)
    # In id order, as the review takes them, so that the two cannot deadlock.
    list(_involving(leaver).order_by("pk").select_for_update(no_key=True))
    duties = duties_of(leaver)
    if successor:
        _pass_on(duties, successor, author)
        if as_member:
            successor.programmes.add(*leaver.programmes.all())
        routing.hand_on_from(leaver, successor)
        outbox.wake()
    elif duties:
        raise Refused(f"Choose who takes over from {leaver}.")

    for proposal in _proposed_as_manager(leaver):
        reject_proposal(change=proposal, person=author)
    leaver.programmes.clear()
    leaver.headships.all().delete()
    leaver.is_active = False
    leaver.link_version += 1
    leaver.save(update_fields=["is_active", "link_version"])
    if leaver.user:
        leaver.user.is_active = False
        leaver.user.save(update_fields=["is_active"])
    return duties


@transaction.atomic
def merge_twin(*, twin: Person, into: Person, author: Person, actor: Actor = None) -> None:
    """Give a twin's login, and all that it holds, to the person whom it repeats."""
    require(actor, Action.MANAGE_LOGINS)
    for person in sorted((twin, into), key=lambda person: person.pk):
        person.refresh_from_db(from_queryset=Person.objects.select_for_update(no_key=True))
    if cause := why_not([twin, into]):
        raise Refused(cause)
    if into.user_id or not twin.user_id:
        raise Refused("Merge someone who has a login into someone who has none.")
    into.user = twin.user
    into.email, into.slack_id = into.email or twin.email, into.slack_id or twin.slack_id
    # With the email, the spare record would pass for their having left.
    twin.user, twin.email, twin.slack_id = None, "", ""
    for person in (twin, into):
        person.save(update_fields=["user", "email", "slack_id"])
    for headship in twin.headships.all():
        if not into.headships.filter(region__iexact=headship.region).exists():
            into.headships.add(headship)
    author = into if author == twin else author
    hand_over(leaver=twin, successor=into, author=author, as_member=True, actor=actor)


def _refuse_unfit(leaver: Person, successor: Person | None, author: Person) -> None:
    if leaver == author:
        raise Refused("That would end your own login. Ask another administrator.")
    if successor == leaver:
        raise Refused(f"Choose someone other than {leaver}.")
    if successor and not successor.is_active:
        raise Refused(f"{successor} has left too.")


def _involving(person: Person) -> QuerySet[Programme]:
    return (person.managed_programmes.all() | giving_work_to(person)).exclude(status__in=ENDED)


def _pass_on(duties: Duties, successor: Person, author: Person) -> None:
    name, pk = successor.name, successor.pk
    for programme in {*duties.open_tasks, *duties.programmes}:
        today = programme.today()
        facts = [
            Fact(Kind.PLAN_AMENDED, today, amendment=SetOwner(task.key, name, pk))
            for task in duties.open_tasks.get(programme, ())
        ]
        if programme in duties.programmes:
            facts.append(Fact(Kind.MANAGER, today, name=name, person_id=pk))
        record_changes(programme=programme, facts=facts, author=author, source=Source.WEB)
    for person in duties.deputy_for:
        person.deputy = None if person == successor else successor
        person.save(update_fields=["deputy"])


def _proposed_as_manager(person: Person) -> QuerySet[Change]:
    """Confirming one of these later would give a programme to someone who has gone."""
    waiting = Change.objects.filter(kind=Kind.MANAGER, status=Change.Status.PROPOSED)
    namesakes = Person.objects.filter(name__iexact=person.name, is_active=True).exclude(
        pk=person.pk
    )
    if namesakes.exists():
        return waiting.filter(person=person)
    return waiting.filter(Q(person=person) | Q(person=None, name__iexact=person.name))
