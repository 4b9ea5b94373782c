"""Drawing a kept form again, filled in. It is always a GET, so nothing is written."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.admin import ModelAdmin
from django.http import HttpRequest, HttpResponse, QueryDict
from django.urls import Resolver404, ResolverMatch, resolve
from django.utils.encoding import uri_to_iri

from openclose_site.models import UnsavedForm

View = TypeVar("View", bound=Callable[..., Any])

PARAMETER = "unsaved"
NOT_SAVED = "This is what you sent before you signed in again. It is not saved until you send it."


def gives_back(view: View) -> View:
    """Marks a view whose GET fills its form from `request.POST` when it `is_giving_back`."""
    view.gives_back = True  # type: ignore[attr-defined]
    return view


def given_back_at(address_for: Callable[..., str]) -> Callable[[View], View]:
    """For a view that only takes a POST: its form's page, from the data and the route's values."""

    def mark(view: View) -> View:
        view.given_back_at = address_for  # type: ignore[attr-defined]
        return view

    return mark


def is_giving_back(request: HttpRequest) -> bool:
    return hasattr(request, "given_back")


def address_of(form: UnsavedForm) -> str | None:
    """The page that can fill this form in again, if there is one."""
    try:
        match = resolve(uri_to_iri(urlsplit(form.address).path))
    except Resolver404:
        return None
    if address_for := getattr(match.func, "given_back_at", None):
        address = address_for(QueryDict(form.data), **match.kwargs)
    elif getattr(match.func, "gives_back", False) or _admin_of(match):
        address = form.address
    else:
        return None
    parts = urlsplit(address)
    query = QueryDict(parts.query, mutable=True)
    query[PARAMETER] = str(form.pk)
    return parts._replace(query=query.urlencode()).geturl()


def give_back(request: HttpRequest, form: UnsavedForm) -> HttpResponse | None:
    """Put the form in the request for its view to draw, or draw it if it is the admin's."""
    request.FILES.clear()  # Django reads both at the first look at either, over what is set here.
    request.POST = QueryDict(form.data)
    request.given_back = str(form.pk)  # type: ignore[attr-defined]
    messages.warning(request, NOT_SAVED)
    if form.file_names:
        messages.warning(request, f"Files are not kept, so choose {form.file_names} again.")
    assert request.resolver_match
    if model_admin := _admin_of(request.resolver_match):
        return _draw_admin_form(request, model_admin, **request.resolver_match.kwargs)
    return None


def _admin_of(match: ResolverMatch) -> ModelAdmin | None:
    is_form = (match.url_name or "").endswith(("_add", "_change"))
    return getattr(match.func, "model_admin", None) if is_form else None


def _draw_admin_form(request: HttpRequest, original: ModelAdmin, **kwargs: str) -> HttpResponse:
    """The admin fills a form in only from a POST, and saves it only if it is valid."""

    class NeverValid:
        def is_valid(self) -> bool:
            super().is_valid()  # type: ignore[misc]
            return False

    class NeverSaving(type(original)):  # type: ignore[misc]
        def get_form(self, *args: Any, **kwargs: Any) -> type:
            form = super().get_form(*args, **kwargs)
            return type(form.__name__, (NeverValid, form), {})

    model_admin = NeverSaving(original.model, original.admin_site)
    view = model_admin.change_view if kwargs else model_admin.add_view
    request.method = "POST"
    return original.admin_site.admin_view(view)(request, **kwargs)
