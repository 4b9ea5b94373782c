"""Invitations, and the answer to "Forgotten your password?".

They are sent at once and not through the outbox, whose copies staff can read.
"""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import get_random_string

from openclose_site.addresses import client_address
from openclose_site.api.rates import seconds_to_wait, within_hourly_limit
from openclose_site.backends import is_live, live_logins
from openclose_site.email import addresses
from openclose_site.email.channel import EmailChannel, send_now
from openclose_site.email.composing import AUTOMATIC
from openclose_site.signin.links import password_path
from programmes.refusals import Refused
from reviews.messaging.troubles import BadRecipient, Trouble

logger = logging.getLogger(__name__)

RESETS_AN_HOUR = 3
REQUESTS_A_MINUTE = 10
NO_EMAIL = "Email is not set up here"


def can_send() -> bool:
    return EmailChannel().is_set_up()


def uses_password(login: User) -> bool:
    """Someone who came by single sign-on has none, and must not get round it by choosing one."""
    return settings.PASSWORDS and login.has_usable_password()


def invite(request: HttpRequest, login: User) -> None:
    if not can_send():
        raise Refused(f"{NO_EMAIL}.")
    if not (is_live(login) and login.is_staff):
        raise Refused("Their login has been ended.")
    if not addresses.is_usable(login.email):
        raise Refused("Their login has no email.")
    if not (settings.SSO or login.has_usable_password()):
        await_password(login)
        login.save(update_fields=["password"])
    try:
        send_now([_letter(request, login, "You are invited to Openclose", is_invitation=True)])
    except Trouble as trouble:
        raise Refused(f"The email did not go: {trouble}.") from None


def await_password(login: User) -> None:
    """One that nobody knows, so that they can ask for a new link if their invitation lapses."""
    login.set_password(get_random_string(40))


def offer_reset(request: HttpRequest, email: str) -> None:
    """Write to each login with this email. No refusal depends on whether there is one."""
    if seconds_to_wait(f"resets from {client_address(request)}", per_minute=REQUESTS_A_MINUTE):
        raise Refused("Too many have been asked for from here. Try again in a minute.")
    try:
        send_now(_reset_letters(request, email))
    except Trouble as trouble:
        logger.error("An email to reset a password did not go: %s", trouble)
        if not isinstance(trouble, BadRecipient):
            raise Refused(
                "Email is not working just now. Try again later, or ask an administrator."
            ) from None


def _reset_letters(request: HttpRequest, email: str) -> Iterable[EmailMessage]:
    for login in live_logins().filter(email__iexact=email, is_staff=True):
        can_sign_in = settings.SSO or uses_password(login)
        if can_sign_in and within_hourly_limit(f"resets for {login.pk}", RESETS_AN_HOUR):
            yield _letter(request, login, "Signing in to Openclose", is_invitation=False)


def _letter(
    request: HttpRequest, login: User, subject: str, *, is_invitation: bool
) -> EmailMessage:
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    context = {
        "login": login,
        "is_invitation": is_invitation,
        "provider": None if uses_password(login) else settings.SSO,
        "link": site + (password_path(login) if uses_password(login) else reverse("admin:login")),
        "days": settings.PASSWORD_RESET_TIMEOUT // (24 * 60 * 60),
    }
    body = render_to_string("signin/letter.txt", context)
    return EmailMessage(subject, body, to=[login.email], headers=AUTOMATIC)
