"""Making, checking and revoking API keys."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.models import Permission, User
from django.db.models import QuerySet
from django.utils import timezone

from openclose_site.backends import live_logins
from openclose_site.models import ApiKey
from programmes.access import is_administrator
from programmes.refusals import Refused

PREFIX = "oc_"
LAST_USED_PRECISION = timedelta(minutes=1)


def logins_open_to(maker: User) -> QuerySet[User]:
    """The logins for which someone may make a key: none that has a right which they lack."""
    active = live_logins().order_by("username")
    if maker.is_superuser:
        return active
    # Memberships are rights too, and only an administrator is sure to have them all.
    if not is_administrator(maker):
        return active.filter(pk=maker.pk)
    lacked = Permission.objects.exclude(group__user=maker).exclude(user=maker)
    return (
        active.filter(is_superuser=False)
        .exclude(user_permissions__in=lacked)
        .exclude(groups__permissions__in=lacked)
    )


def issue_key(*, user: User, name: str, maker: User) -> str:
    """Make a key. Its secret is returned now and never again."""
    if not logins_open_to(maker).filter(pk=user.pk).exists():
        raise Refused(f"You cannot make a key for {user}.")
    secret = PREFIX + secrets.token_urlsafe(32)
    details = {"prefix": secret[:9], "digest": _digest(secret), "created_by": maker}
    _, is_new = ApiKey.objects.get_or_create(
        user=user, name=name, revoked_at=None, defaults=details
    )
    if not is_new:
        raise Refused(f"{user} already has a key called “{name}”. Revoke it or choose a new name.")
    return secret


def user_of_key(secret: str) -> User | None:
    """Whom a key acts as, unless it is unknown or revoked or their login has ended."""
    live = ApiKey.objects.filter(digest=_digest(secret), revoked_at=None, user__in=live_logins())
    key = live.select_related("user").first()
    if key is None:
        return None
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > LAST_USED_PRECISION:
        ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)
    return key.user


def revoke_keys(keys: QuerySet[ApiKey]) -> int:
    """End these keys for good. Returns how many were still live."""
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def revoke_keys_of(user: User) -> int:
    """End a leaver's keys, so that they stay dead even if the login is brought back."""
    return revoke_keys(ApiKey.objects.filter(user=user))


def _digest(secret: str) -> str:
    # A key is 256 random bits, so it needs neither the salt nor the slowness that a password does.
    return sha256(secret.encode()).hexdigest()
