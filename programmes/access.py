"""Who may see and change a programme. Every page, message and API operation asks here."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q, QuerySet

from programmes.models import Person, Programme

AnyUser = User | AnonymousUser


def is_administrator(user: AnyUser | None) -> bool:
    return user is not None and user.has_perm("programmes.administer_programme")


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


def has_authority(person: Person, programme: Programme) -> bool:
    """Whether a person may confirm a moved date, a completion or a new manager."""
    return person.is_active and (person.pk == programme.manager_id or is_administrator(person.user))
