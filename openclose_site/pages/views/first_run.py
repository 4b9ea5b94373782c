from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from openclose_site.first_run.progress import (
    checklist_for,
    end_first_run,
    is_established,
    without_email,
)
from openclose_site.health.checks import CHECKS
from openclose_site.pages.navigation import VIEW
from openclose_site.pages.rendering import render_page
from programmes.access import is_administrator, visible_to_user
from programmes.calendars import only_calendar
from programmes.models import Playbook, Programme
from reviews.messaging import channels
from reviews.models import Medium


@require_safe
@permission_required(VIEW, raise_exception=True)
def checklist(request: HttpRequest) -> HttpResponse:
    return render_page(request, "first_run/checklist.html", "First run", **_context(request))


@require_POST
def dismiss(request: HttpRequest) -> HttpResponse:
    """A company that imports each store's own plan never needs a playbook."""
    if not is_administrator(request.user):
        raise PermissionDenied
    end_first_run()
    messages.success(request, "The reminder has gone. The checklist is under Set-up → First run.")
    return redirect("portfolio")


def empty_portfolio(request: HttpRequest) -> HttpResponse:
    shown = _context(request) if request.user.has_perm(VIEW) and not is_established() else {}
    return render_page(request, "first_run/empty_portfolio.html", "Portfolio", **shown)


def _context(request: HttpRequest) -> dict[str, Any]:
    programmes = visible_to_user(request.user)
    context = {
        "checklist": checklist_for(request.user),
        "back": reverse("first-run"),
        "has_playbook": Playbook.objects.exists(),
        "lacks_emails": without_email(programmes).exists(),
        "draft": programmes.filter(status=Programme.Status.DRAFT).first(),
        "live": programmes.filter(status=Programme.Status.LIVE).order_by("pk").last(),
        "import_url": _import_url(request.user),
    }
    if is_administrator(request.user):  # A finding may name the mail server, or quote a refusal.
        context["set_up"] = [channel.medium for channel in channels.set_up()]
        context["findings"] = {name: CHECKS[name]() for name in (*Medium.values, "worker")}
    return context


def _import_url(user: Any) -> str:
    """With the answers that are known already."""
    person = getattr(user, "person", None)
    known = (person.email, person.name) if person else (user.email, user.get_full_name())
    query = {"purpose": "programme", "manager": next(filter(None, known), user.get_username())}
    if calendar := only_calendar():
        query["calendar"] = calendar.pk
    return reverse("import-plan", query=query)
