"""Who may see a programme, and who may do what. The actions ask `can`, through `require`."""

from enum import Enum

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from programmes.models import Person, Programme
from programmes.refusals import NotPermitted

AnyUser = User | AnonymousUser
# A login acts on the pages and through the API, and a person in Slack. None is the system.
Actor = AnyUser | Person | None


class Action(Enum):
    """What can be asked, each with the words that refuse it."""

    # On one programme.
    CHANGE = "Only its manager or an administrator can change {reference}."
    REPORT = "You cannot post a note on {reference}."
    DECIDE = "Only the programme manager or an administrator can decide a proposal."
    REBASELINE = "Only the programme manager or an administrator can re-baseline."
    CORRECT = "Only its author or the programme manager can void or correct a change."
    ANSWER = "Only the note's writer or the programme manager can answer this."
    MARK_OFF_SITE = "Only the block's writer or the programme manager can mark a task off site."
    # On the site.
    START = "You need the programme manager role to start a programme."
    START_FOR = "Only an administrator can start a programme for someone else."
    MANAGE = "This needs the programme manager role."
    ADD_PLAYBOOK = "You need the playbook editor role to add a playbook."
    EDIT_PLAYBOOK = "You need the playbook editor role to edit a playbook."
    DECIDE_ALIAS = "You need the playbook editor role to accept or dismiss an alias."
    EDIT_CALENDAR = "Only an administrator can edit a calendar."
    EDIT_PEOPLE = "Only an administrator can import people or give them their emails."
    SEND_TEST = "Only an administrator can send a test message."
    SEE_COSTS = "Your role does not allow you to see costs."
    HAND_OVER = "Only an administrator can hand over a leaver."
    MANAGE_LOGINS = "Only an administrator can invite a login, or say whose it is."
    REVOKE_LINKS = "You can send or revoke the links only of those who work on your programmes."
    RESEND = "Only an administrator can retry a message that is on no one programme."


ADMINISTER = "programmes.administer_programme"
_PERMISSIONS = {
    Action.START: "programmes.add_programme",
    Action.START_FOR: ADMINISTER,
    Action.MANAGE: "programmes.change_programme",
    Action.ADD_PLAYBOOK: "programmes.add_playbook",
    Action.EDIT_PLAYBOOK: "programmes.change_playbook",
    Action.DECIDE_ALIAS: "reviews.change_aliassuggestion",
    Action.EDIT_CALENDAR: ADMINISTER,  # An edit moves the dates of other people's programmes.
    Action.EDIT_PEOPLE: ADMINISTER,  # Whoever has a person's email can answer for them.
    Action.SEND_TEST: ADMINISTER,
    Action.SEE_COSTS: "programmes.see_costs",
    Action.HAND_OVER: ADMINISTER,
    Action.MANAGE_LOGINS: ADMINISTER,
    Action.REVOKE_LINKS: ADMINISTER,  # Anyone's. A manager needs only CHANGE where they work.
    Action.RESEND: ADMINISTER,
}


def can(
    actor: Actor, action: Action, programme: Programme | None = None, *, whose: Person | None = None
) -> bool:
    """`whose` is the person whose own change, note or programme it is, and who always may."""
    if actor is None or (whose and actor in (whose, whose.user)):
        return True
    if permission := _PERMISSIONS.get(action):
        login = actor.user if isinstance(actor, Person) else actor
        return login is not None and login.has_perm(permission)
    if programme is None:
        raise TypeError(f"{action.name} is asked of a programme.")
    if not isinstance(actor, Person):
        return writable_by_user(actor).filter(pk=programme.pk).exists()
    if action is Action.REPORT:
        return visible_to_person(actor).filter(pk=programme.pk).exists()
    return actor.is_active and (actor.pk == programme.manager_id or is_administrator(actor.user))


def require(
    actor: Actor, action: Action, programme: Programme | None = None, *, whose: Person | None = None
) -> None:
    """Refuse unless `can`. Find the programme among the visible first, to keep a secret a 404."""
    if not can(actor, action, programme, whose=whose):
        raise NotPermitted(action.value.format(reference=programme and programme.reference))


def is_administrator(user: AnyUser | None) -> bool:
    return user is not None and user.has_perm(ADMINISTER)


def visible_to_user(user: AnyUser) -> QuerySet[Programme]:
    """The programmes that exist for a signed-in user or their API key."""
    if is_administrator(user):
        return Programme.objects.all()
    if not (isinstance(user, User) and user.has_perm("programmes.view_programme")):
        return Programme.objects.none()
    joined = Programme.members.through.objects.filter(person__user=user).values("programme")
    return Programme.objects.filter(
        Q(confidential=False) | Q(manager__user=user) | Q(pk__in=joined)
    )


def writable_by_user(user: AnyUser) -> QuerySet[Programme]:
    """The programmes on which a user may record changes, decide proposals and re-baseline."""
    if is_administrator(user):
        return Programme.objects.all()
    if not (isinstance(user, User) and user.has_perm("programmes.change_programme")):
        return Programme.objects.none()
    return Programme.objects.filter(manager__user=user)


def joined_by(person: Person) -> QuerySet[Programme]:
    """The programmes that a person manages or is a member of. Owning a task does not count."""
    joined = Programme.members.through.objects.filter(person=person).values("programme")
    return Programme.objects.filter(Q(manager=person) | Q(pk__in=joined))


def visible_to_person(person: Person) -> QuerySet[Programme]:
    """The programmes that a person, with or without a login, may be told about."""
    if not person.is_active:
        return Programme.objects.none()
    if is_administrator(person.user):
        return Programme.objects.all()
    return Programme.objects.filter(confidential=False) | joined_by(person)


def visible_to(actor: Actor) -> QuerySet[Programme]:
    if actor is None:
        return Programme.objects.all()
    return visible_to_person(actor) if isinstance(actor, Person) else visible_to_user(actor)


# Released names.
def has_authority(person: Person, programme: Programme) -> bool:
    return can(person, Action.DECIDE, programme)
