"""Catches a form whose login has gone, and hands it to its page when that login is back."""

from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import is_valid_path, reverse
from django.utils import timezone
from django.utils.encoding import escape_uri_path
from django.utils.formats import date_format
from django.utils.html import format_html

from openclose_site.models import UnsavedForm
from openclose_site.unsaved.giving_back import PARAMETER, address_of, give_back
from openclose_site.unsaved.keeping import kept_for
from openclose_site.unsaved.stamps import stamp_on
from openclose_site.unsaved.views import set_aside

REMIND = "has_unsaved_forms"
ONLY_A_FORM = "That address only takes a form, so opening it did nothing."


class UnsavedForms:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and not response.content:
            return _wrong_method(request, response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        if getattr(view, "csrf_exempt", False):
            return None  # Slack and the API, which read their own bodies.
        if request.method == "POST":
            return _take(request)
        if request.method == "GET" and PARAMETER in request.GET:
            return _fill_in(request)
        return None

    def process_template_response(self, request: HttpRequest, response: Any) -> HttpResponse:
        if request.session.accessed and request.session.pop(REMIND, False):
            _remind(request)
        return response


def note_any_waiting(*, request: HttpRequest, user: User, **signal: Any) -> None:
    """At a sign-in, which may be in another tab or at another browser than the form was."""
    if kept_for(user.pk).filter(was_shown=False).exists():
        request.session[REMIND] = True


def _take(request: HttpRequest) -> HttpResponse | None:
    is_a_door = request.path in (reverse("admin:login"), reverse("admin:logout"))
    if is_a_door or (stamp := stamp_on(request)) is None:
        return None
    if request.user.pk != stamp.user_id:
        return set_aside(request, stamp)
    form = _own(request, stamp.given_back)
    # The page that gave it back may have other forms too.
    if form and urlsplit(form.address).path == escape_uri_path(request.path):
        form.delete()
    return None


def _fill_in(request: HttpRequest) -> HttpResponse | None:
    query = request.GET.copy()
    form = _own(request, query.pop(PARAMETER)[-1])
    # So that no link on the page carries it on.
    request.GET, request.META["QUERY_STRING"] = query, query.urlencode()  # type: ignore[assignment]
    if form and urlsplit(address_of(form) or "").path == escape_uri_path(request.path):
        return give_back(request, form)
    return None


def _own(request: HttpRequest, key: str) -> UnsavedForm | None:
    if key and request.user.is_staff:
        with suppress(ValidationError):
            return kept_for(request.user.pk).filter(pk=key).first()
    return None


def _remind(request: HttpRequest) -> None:
    words = 'A form that you sent on {} was not saved. <a href="{}"><u>Get it back</u></a>.'
    for key, at in kept_for(request.user.pk).filter(was_shown=False).values_list("pk", "sent_at"):
        when = date_format(timezone.localtime(at), r"j M \a\t H:i")
        messages.warning(request, format_html(words, when, reverse("unsaved", args=[key])))


def _wrong_method(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """An address that only takes a form lies just under the page that has the form."""
    parent = request.path.rstrip("/").rpartition("/")[0] + "/"
    if request.method == "GET" and request.user.is_staff and is_valid_path(parent):
        messages.info(request, ONLY_A_FORM)
        return redirect(escape_uri_path(parent))
    response.content = render_to_string("405.html")
    return response
