"""The admin's pages for bringing plans in and taking them out."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.utils.text import slugify

from openclose_site.pages.rendering import download
from openclose_site.unsaved.giving_back import gives_back, is_giving_back
from openclose_site.wizard.forms import ImportForm, purposes_for
from openclose_site.wizard.steps import Saved, preview_again, take_step
from programmes.access import visible_to_user
from programmes.formats.export import FORMATS
from programmes.models import Playbook
from reviews.importing import exports
from reviews.importing.day_one import day_one_template


@gives_back
def import_plan(request: HttpRequest) -> HttpResponse:
    """Upload and preview, as often as needed; then save exactly what was previewed."""
    if not purposes_for(request.user):
        raise PermissionDenied
    if is_giving_back(request):
        return _page(request, **preview_again(request))
    if request.method != "POST":
        initial = request.GET.dict()
        if "programme" in initial:
            initial.setdefault("purpose", "copy")
        return _page(request, ImportForm(request.user, initial=initial))

    step = take_step(request)
    if not isinstance(step, Saved):
        return _page(request, **step)
    messages.success(request, step.said)
    return HttpResponseRedirect(step.url, content="That file is saved already.")


@permission_required("programmes.view_playbook", raise_exception=True)
def download_template(request: HttpRequest) -> HttpResponse:
    return _download(day_one_template(), "day-one", "xlsx")


@permission_required("programmes.view_playbook", raise_exception=True)
def export_playbook(request: HttpRequest, pk: int, format: str) -> HttpResponse:
    playbook = get_object_or_404(Playbook, pk=pk)
    return _download(exports.export_playbook(playbook, _known(format)), playbook.name, format)


def export_programme(request: HttpRequest, reference: str, format: str) -> HttpResponse:
    programme = get_object_or_404(visible_to_user(request.user), reference=reference)
    return _download(exports.export_programme(programme, _known(format)), reference, format)


def _page(request: HttpRequest, form: ImportForm, **shown: Any) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": "Import a plan", "form": form}
    return render(request, "wizard/import_plan.html", context | shown)


def _known(file_format: str) -> str:
    if file_format not in FORMATS:
        raise Http404
    return file_format


def _download(content: bytes, name: str, file_format: str) -> HttpResponse:
    return download(content, slugify(name) or "plan", file_format)
