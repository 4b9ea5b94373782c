"""Who may hold a session. Django asks again on every request, so a refusal ends one at once."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.backends import BaseBackend, ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from programmes.models import Person

DEMO_USERNAME = "demo"
WITH_PASSWORD = "openclose_site.backends.Backend"
WITHOUT_PASSWORD = "openclose_site.backends.PasswordlessBackend"


def live_logins() -> QuerySet[User]:
    """No leaver's. Production has no demo login, even on a database in which the demo once ran."""
    # One from `createsuperuser` has no person until it first writes, and then goes by its email.
    leaver = Person.objects.filter(email__iexact=OuterRef("email"), user=None, is_active=False)
    unlinked = Q(person=None) & ~Exists(leaver.exclude(email=""))
    live = User.objects.filter(Q(person__is_active=True) | unlinked, is_active=True)
    return live.exclude(username=DEMO_USERNAME) if settings.PRODUCTION else live


def is_live(login: User) -> bool:
    return live_logins().filter(pk=login.pk).exists()


def end_sessions_of(login: User) -> None:
    """For good, so that a browser left signed in is not let back in if the login is."""
    unexpired = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [
        each.pk
        for each in unexpired.iterator()
        if each.get_decoded().get(SESSION_KEY) == str(login.pk)
    ]
    Session.objects.filter(pk__in=theirs).delete()


def fix_end_of_session(*, request: HttpRequest, **signal: Any) -> None:
    """Django counts from a session's last change, so the provider might never be asked again."""
    if settings.SSO:
        request.session.set_expiry(timedelta(seconds=settings.SESSION_COOKIE_AGE))


class PasswordlessBackend(BaseBackend):
    """Holds the sessions that single sign-on or an operator's link began."""

    def get_user(self, user_id: int) -> User | None:
        return live_logins().filter(pk=user_id).first()


class Backend(ModelBackend):
    """Turning passwords off also ends the sessions that they began."""

    def user_can_authenticate(self, user: Any) -> bool:
        return settings.PASSWORDS and is_live(user)

    def get_user(self, user_id: int) -> User | None:
        return live_logins().filter(pk=user_id).first() if settings.PASSWORDS else None
