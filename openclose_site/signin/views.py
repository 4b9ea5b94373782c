"""The pages that lead to a session without a known password."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.generic import FormView, View
from django.views.generic.base import ContextMixin

from openclose_site.backends import WITH_PASSWORD, WITHOUT_PASSWORD, is_live
from openclose_site.signin import letters
from openclose_site.signin.forms import ChoosePasswordForm, ForgottenForm, RescueForm
from openclose_site.signin.links import RescueTokens
from programmes.refusals import Refused


def locked_out(request: HttpRequest, *args: Any) -> HttpResponse:
    seconds = settings.AXES_COOLOFF_TIME.seconds
    context = admin.site.each_context(request) | {"minutes": seconds // 60}
    response = render(request, "signin/locked_out.html", context, status=429)
    response["Retry-After"] = seconds
    return response


class Themed(ContextMixin, View):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return admin.site.each_context(self.request) | super().get_context_data(**kwargs)


class Forgotten(Themed, FormView):
    template_name = "signin/forgotten.html"
    form_class = ForgottenForm
    success_url = reverse_lazy("admin:login")

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.PASSWORDS:
            messages.info(request, "Passwords are turned off.")
        elif not letters.can_send():
            advice = "so ask an administrator to set a new password for you."
            messages.info(request, f"{letters.NO_EMAIL}, {advice}")
        else:
            return super().dispatch(request, *args, **kwargs)
        return redirect(self.get_success_url())

    def form_valid(self, form: ForgottenForm) -> HttpResponse:
        email = form.cleaned_data["email"]
        try:
            letters.offer_reset(self.request, email)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            return self.form_invalid(form)
        messages.success(
            self.request,
            f"If a login has the address {email}, an email is on its way. At most "
            f"{letters.RESETS_AN_HOUR} are sent in an hour, so look in your junk folder too.",
        )
        return super().form_valid(form)


class LinkView(Themed, PasswordResetConfirmView):
    """Django moves the token from the address to the session, and signs them in at the end."""

    post_reset_login = True
    success_url = settings.LOGIN_REDIRECT_URL

    def get_user(self, uidb64: str) -> User | None:
        login = super().get_user(uidb64)
        return login if isinstance(login, User) and self.is_for(login) else None

    def is_for(self, login: User) -> bool:
        return is_live(login)


class ChoosePassword(LinkView):
    template_name = "signin/choose_password.html"
    form_class = ChoosePasswordForm
    post_reset_login_backend = WITH_PASSWORD

    def is_for(self, login: User) -> bool:
        return super().is_for(login) and letters.uses_password(login)


class Rescue(LinkView):
    template_name = "signin/rescue.html"
    form_class = RescueForm
    post_reset_login_backend = WITHOUT_PASSWORD
    token_generator = RescueTokens()
    reset_url_token = "confirm"
