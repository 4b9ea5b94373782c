"""The round trip to the provider. django-allauth speaks the protocol; `admit` decides."""

import logging
from typing import Any

from allauth.account.utils import get_next_redirect_url
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthError, AuthProcess
from allauth.socialaccount.providers.openid_connect import views as allauth_views
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from openclose_site.backends import WITHOUT_PASSWORD
from openclose_site.signin.admission import admit
from programmes.refusals import Refused

logger = logging.getLogger(__name__)

# What requests and django-allauth raise when a provider is away, or is not one.
BAD_ANSWER = (OSError, KeyError)


@never_cache
def start(request: HttpRequest) -> HttpResponse:
    next_url = get_next_redirect_url(request)
    if request.method != "POST" or not settings.SSO:
        return _to_login(next_url)
    provider = get_adapter().get_provider(request, settings.SSO.key)
    try:
        return provider.redirect(request, AuthProcess.LOGIN, next_url)
    except BAD_ANSWER as error:
        return _failed(request, repr(error), next_url)


@never_cache
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    if not (settings.SSO and provider_id == settings.SSO.key):
        return _to_login(None)
    try:
        return allauth_views.callback(request, provider_id)
    except BAD_ANSWER as error:
        return _failed(request, repr(error), None)


class Adapter(DefaultSocialAccountAdapter):
    def list_apps(self, request: HttpRequest, *args: Any, **kwargs: Any) -> list[SocialApp]:
        """Only the provider in the settings, and none from the database."""
        if not (ours := settings.SSO):
            return []
        client = {"client_id": ours.client_id, "secret": ours.secret, "settings": ours.options()}
        return [
            SocialApp(provider="openid_connect", provider_id=ours.key, name=ours.name, **client)
        ]

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """It leaves with a stored login or not at all, so allauth's sign-up is never reached."""
        assert settings.SSO
        try:
            sociallogin.user = admit(sociallogin, settings.SSO)
        except Refused as refusal:
            logger.warning("Single sign-on refused %r: %s", sociallogin.account.uid, refusal)
            messages.error(request, str(refusal))
            raise ImmediateHttpResponse(_to_login(sociallogin.state.get("next"))) from None
        sociallogin.user.backend = WITHOUT_PASSWORD

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> None:
        state = (extra_context or {}).get("state")
        if state is None:
            messages.error(request, "That sign-in has expired or been used. Try again.")
            raise ImmediateHttpResponse(_to_login(None))
        if error == AuthError.CANCELLED:
            advice = "If you did not cancel, ask your IT team for access to Openclose."
            messages.error(request, f"{provider.name} did not sign you in. {advice}")
            raise ImmediateHttpResponse(_to_login(state.get("next")))
        said = [request.GET.get(name) for name in ("error", "error_description")]
        cause = f"{exception!r}, from {exception.__cause__!r}" if exception else repr(said)
        raise ImmediateHttpResponse(_failed(request, cause, state.get("next")))


def _failed(request: HttpRequest, cause: str, next_url: str | None) -> HttpResponse:
    assert settings.SSO
    logger.error("Single sign-on failed: %s", cause)
    messages.error(
        request,
        f"Signing in with {settings.SSO.name} did not work. Try again, or tell whoever runs "
        "Openclose: its log has the cause.",
    )
    return _to_login(next_url)


def _to_login(next_url: str | None) -> HttpResponse:
    return redirect(reverse("admin:login", query={"next": next_url} if next_url else None))
