"""Links that stand for a login. Each works once: signing in changes what it was signed with."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

RESCUE_MINUTES = 15


class RescueTokens:
    """Like Django's tokens for a password, but short-lived and never accepted in their place."""

    def make_token(self, login: User) -> str:
        return self._signer(login).sign("in")

    def check_token(self, login: User, token: str | None) -> bool:
        try:
            self._signer(login).unsign(token or "", timedelta(minutes=RESCUE_MINUTES))
        except BadSignature:
            return False
        return True

    def _signer(self, login: User) -> TimestampSigner:
        return TimestampSigner(salt=f"rescue {login.pk} {login.password} {login.last_login}")


def password_path(login: User) -> str:
    return _path("choose-password", login, default_token_generator.make_token(login))


def rescue_path(login: User) -> str:
    return _path("rescue", login, RescueTokens().make_token(login))


def _path(name: str, login: User, token: str) -> str:
    return reverse(name, args=[urlsafe_base64_encode(str(login.pk).encode()), token])
