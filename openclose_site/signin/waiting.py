"""The logins that wait for an administrator."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from openclose_site.backends import live_logins
from programmes import logins
from programmes.models import Person

NEW_FOR = timedelta(days=14)


def without_role() -> QuerySet[User]:
    """Those who have signed in, and were shown nothing."""
    arrived = live_logins().filter(is_staff=True, is_superuser=False, last_login__isnull=False)
    return arrived.filter(groups=None, user_permissions=None).order_by("-last_login")


def likely_twins() -> list[tuple[User, Person]]:
    """Each login with someone else's email, or with their name and no two emails to settle it.

    A provider may know someone by another address, so two do not settle it for a newcomer.
    """
    linked = live_logins().filter(person__isnull=False).select_related("person").order_by("pk")
    emails = {login: (login.email or login.person.email).lower() for login in linked}
    since = timezone.now() - NEW_FOR
    newcomers = set(linked.filter(date_joined__gt=since, socialaccount__isnull=False))
    people = logins.without_login().alias(lowered=Lower("email"))
    if all(emails.values()) and not newcomers:
        people = people.filter(lowered__in=["", *emails.values()])
    namesakes = logins.Namesakes(people)
    holders: dict[str, list[Person]] = {each.email.lower(): [each] for each in people if each.email}
    return [
        (login, person)
        for login, email in emails.items()
        for person in holders.get(email)
        or [
            each for each in namesakes.of(login) if login in newcomers or not (email and each.email)
        ]
    ]
