"""A hidden field in each signed-in form, which says whose it is once the session cannot."""

from dataclasses import dataclass
from datetime import timedelta

from django import template
from django.core import signing
from django.http import HttpRequest
from django.template.base import Parser, Token
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

FIELD = "drawn_for"
# Longer than a session, which is the point.
LIFETIME = timedelta(days=60)

register = template.Library()


@dataclass(frozen=True)
class Stamp:
    user_id: int
    # The key of the unsaved form that the page gave back, if it gave one.
    given_back: str


def stamp_on(request: HttpRequest) -> Stamp | None:
    """It proves only that we drew the form for that login. It lets nobody write anything."""
    try:
        value = _signer().unsign(request.POST.get(FIELD, ""), max_age=LIFETIME)
    except signing.BadSignature:
        return None
    user_id, _, given_back = value.partition("/")
    return Stamp(int(user_id), given_back)


class StampedToken(CsrfTokenNode):
    def render(self, context: template.Context) -> str:
        token, request = super().render(context), context.get("request")
        # Set by the admin's frame for staff. The no-login page must not look at the session.
        if not (request and context.get("has_permission")):
            return token
        value = _signer().sign(f"{request.user.pk}/{getattr(request, 'given_back', '')}")
        return format_html('{}<input type="hidden" name="{}" value="{}">', token, FIELD, value)


@register.tag
def csrf_token(parser: Parser, token: Token) -> StampedToken:
    """Takes the place of Django's tag, so that no form can be missed, even the admin's own."""
    return StampedToken()


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt=__name__)
