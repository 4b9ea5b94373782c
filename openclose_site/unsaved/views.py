"""The way from a form that could not be taken, through the login, and back to the form."""

from http import HTTPStatus
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from openclose_site.pages.rendering import render_page
from openclose_site.unsaved.giving_back import address_of
from openclose_site.unsaved.keeping import KEPT_FOR, keep, kept_for, page_of
from openclose_site.unsaved.stamps import Stamp, stamp_on
from openclose_site.unsaved.words import as_text, without_secrets

SIGN_IN = "Your login had ended, so nothing was saved. Sign in, and you get back what you typed."
NOTHING_DONE = "That page was from an earlier sign-in, so nothing was done. Try again."
NOT_YOURS = (
    "Nothing is waiting here for you. A form that was not saved is kept for "
    f"{KEPT_FOR.days} days, and only for the login that filled it in."
)


def set_aside(request: HttpRequest, stamp: Stamp) -> HttpResponse:
    """Answer a form that cannot be taken from this browser as it now stands."""
    is_signed_in = request.user.is_staff
    has_data = bool(without_secrets(request.POST) or request.FILES)
    form = keep(request, user_id=stamp.user_id) if has_data else None
    if is_signed_in and request.user.pk != stamp.user_id:
        context = {"is_kept": form is not None}
        return render(request, "unsaved/anothers.html", context, status=HTTPStatus.FORBIDDEN)
    if form is None:
        messages.warning(request, NOTHING_DONE)
    elif not is_signed_in:
        messages.warning(request, SIGN_IN)
    # Its own address may name a confidential programme, and anyone may sign in next.
    onward = reverse("unsaved", args=[form.pk]) if form else page_of(request)
    return redirect(onward) if is_signed_in else redirect_to_login(onward)


@never_cache
def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Nothing is ever written from here. Another site's post is not even kept or shown."""
    typed = ""
    if request.method == "POST" and (is_ours := _is_from_this_site(request)) is not False:
        if stamp := stamp_on(request):
            return set_aside(request, stamp)
        if is_ours and (onward := _past_the_login(request)):
            return redirect(onward)
        typed = as_text(request.POST) if is_ours else ""
    return render(request, "403_csrf.html", {"typed": typed}, status=HTTPStatus.FORBIDDEN)


def unsaved(request: HttpRequest, key: UUID) -> HttpResponse:
    if (form := kept_for(request.user.pk).filter(pk=key).first()) is None:
        messages.warning(request, NOT_YOURS)
        return redirect("/")
    kept_for(request.user.pk).filter(pk=key).update(was_shown=True)
    if address := address_of(form):
        return redirect(address)
    if not (typed := as_text(QueryDict(form.data))):
        messages.warning(request, NOTHING_DONE)
        return redirect(form.page)
    return render_page(request, "unsaved/copy.html", "Not saved", form=form, typed=typed)


def _is_from_this_site(request: HttpRequest) -> bool | None:
    """None if the browser does not say."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site == "same-origin"
    if origin := request.headers.get("Origin"):
        return origin == f"{request.scheme}://{request.get_host()}"
    return None


def _past_the_login(request: HttpRequest) -> str | None:
    """Where a login page was leading, if it went stale because another tab signed in."""
    if not (request.user.is_staff and request.path == reverse("admin:login")):
        return None
    onward = request.POST.get("next") or request.GET.get("next", "")
    is_safe = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    return onward if is_safe else "/"
