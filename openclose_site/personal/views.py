"""The one address of a person's page. Nothing here reads or starts a session."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods

from openclose_site.desk.base import is_id
from openclose_site.personal import page, renewing
from openclose_site.personal.forms import FORMS
from openclose_site.personal.links import LIFETIME, Link, read_link
from openclose_site.personal.scope import Scope
from openclose_site.unsaved import views as unsaved
from programmes.refusals import Refused
from reviews.actions.notes import read_note
from reviews.models import Note
from reviews.readers import reading_is_quick

HEADERS = {
    # With "no-referrer" a browser's POST has no origin, and Django's CSRF check refuses it.
    "Referrer-Policy": "strict-origin",
    "X-Robots-Tag": "noindex, nofollow",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'"
    ),
}
TYPED = ("text", "date", "days", "reason")


def private(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Keep the address, which is the secret, out of caches, indexes and other requests."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        response = view(request, *args, **kwargs)
        add_never_cache_headers(response)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return guarded


@private
@require_http_methods(["GET", "HEAD", "POST"])
def personal(request: HttpRequest, token: str) -> HttpResponse:
    if (link := read_link(token)) is None:
        return _render(request, "no_link", HTTPStatus.NOT_FOUND)
    if link.is_expired:
        return _expired(request, link)
    return _act(request, link) if request.method == "POST" else _show(request, link)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The site's answer, except here, where there is no login to keep the words for."""
    if request.resolver_match and request.resolver_match.func is personal:
        return private(_render)(request, "not_saved", HTTPStatus.FORBIDDEN, lacks_cookie=True)
    return unsaved.csrf_failure(request, reason)


def _show(request: HttpRequest, link: Link) -> HttpResponse:
    scope, query = Scope(link.person), request.GET
    pk = query.get("note", "")
    note = scope.notes.filter(pk=pk).first() if is_id(pk) else None
    context = {"person": link.person} | page.receipt(scope, note, query.get("said", ""))
    reference = query.get("programme", "")
    if part := page.one_task(scope, reference, query.get("task", "")):
        return _render(request, "task", **context, **part)
    if part := page.one_programme(scope, reference, note):
        return _render(request, "programme", **context, **part)
    # A programme that has ended, or was never theirs, gives the whole page in its place.
    return _render(request, "home", **context, **page.home(scope, note))


def _act(request: HttpRequest, link: Link) -> HttpResponse:
    if (form_class := FORMS.get(request.POST.get("do", ""))) is None:
        return _render(request, "not_saved", HTTPStatus.BAD_REQUEST)
    form = form_class(Scope(link.person), request.POST)
    if (receipt := form.submit()) is None:
        return _render(request, "not_saved", form=form)
    note = receipt.note
    if note and note.status == Note.Status.UNREAD and reading_is_quick():
        read_note(note_id=note.pk)
    # From one task they go back to the check-in, for the next exception or the one tap.
    programme = None if "task" in request.GET else request.GET.get("programme")
    query = {"programme": programme, "note": note and note.pk, "said": receipt.said}
    kept = {name: value for name, value in query.items() if value}
    return redirect(reverse("personal", args=[link.token], query=kept, fragment="top"))


def _expired(request: HttpRequest, link: Link) -> HttpResponse:
    context = {"days": LIFETIME.days, "refusal": renewing.why_not(link.person)}
    if request.POST.get("do") != "renew":
        return _render(request, "expired", HTTPStatus.GONE, **context)
    try:
        renewing.email_new_link(link.person)
    except Refused as refusal:
        return _render(request, "expired", **context | {"refusal": str(refusal)})
    return _render(request, "expired", **context, is_sent=True)


def _render(
    request: HttpRequest, name: str, status: int = HTTPStatus.OK, /, **context: Any
) -> HttpResponse:
    typed = "\n".join(filter(None, map(request.POST.get, TYPED)))
    return render(request, f"personal/{name}.html", {"typed": typed, **context}, status=status)
