"""The admin's pages for bringing plans in and taking them out."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from openclose_site.wizard.forms import ImportForm, purposes_for
from programmes.access import visible_to_user
from programmes.formats.export import FORMATS
from programmes.formats.limits import MAX_BYTES, check_size
from programmes.formats.text import FormatError
from programmes.models import Playbook, Programme
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews.importing import exports, uploads
from reviews.importing.day_one import day_one_template
from reviews.importing.files import import_file
from reviews.importing.preview import tables_of
from reviews.importing.report import Report
from reviews.importing.uploads import Upload


def import_plan(request: HttpRequest) -> HttpResponse:
    """Upload and preview, as often as needed; then save exactly what was previewed."""
    if not purposes_for(request.user):
        raise PermissionDenied
    if request.method != "POST":
        initial = request.GET.dict()
        if "programme" in initial:
            initial.setdefault("purpose", "copy")
        return _page(request, ImportForm(request.user, initial=initial))

    upload, saving = _upload(request), "save" in request.POST
    form = ImportForm(request.user, upload.answers if upload else request.POST)
    if upload is None:
        gone = "That file has been saved already, or its preview has expired. Choose it again."
        if saving:
            return _page(request, ImportForm(request.user), problems=[gone])
        form.add_error("file", gone if request.POST.get("token") else "Choose a file.")
        return _page(request, form)
    try:
        check_size(len(upload.data))
    except FormatError as error:
        return _page(request, form, problems=error.problems)

    shown: dict[str, Any] = {}
    if form.is_valid():
        try:
            report = _import(request, form, upload, preview=not saving)
        except (FormatError, Refused) as error:
            shown = {"problems": str(error).split("\n")}
        else:
            if saving:
                return _saved(request, report)
            shown = {"report": report, **tables_of(report)}
    token = uploads.keep(upload, user_id=request.user.pk)
    return _page(request, form, token=token, file_name=upload.name, **shown)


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


def _upload(request: HttpRequest) -> Upload | None:
    kept = uploads.take(request.POST.get("token", ""), user_id=request.user.pk)
    if "save" in request.POST:
        return kept
    answers = {name: request.POST.get(name, "") for name in ImportForm.base_fields}
    if file := request.FILES.get("file"):
        return Upload(file.name or "plan", file.read(MAX_BYTES + 1), answers)
    return kept and Upload(kept.name, kept.data, answers)


def _import(request: HttpRequest, form: ImportForm, upload: Upload, *, preview: bool) -> Report:
    return import_file(
        data=upload.data,
        name=upload.name,
        purpose=form.as_purpose(),
        choices=form.as_choices(),
        author=person_for_user(request.user),
        day_first=form.day_first(),
        preview=preview,
        actor=request.user,
    )


def _saved(request: HttpRequest, report: Report) -> HttpResponse:
    first, count = report.results[0], len(report.results)
    said = f"The {first.kind} “{first.saved}” was {first.action}."
    if count > 1:
        said = f"{count} {first.kind}s were imported."
    if first.kind == "programme" and first.created:
        said += " A draft sends nothing until it is set live."
    messages.success(request, said)
    if count > 1:
        # The list of drafts is where they are set live together.
        drafts = {"status__exact": Programme.Status.DRAFT} if first.kind == "programme" else {}
        return redirect(reverse(f"admin:programmes_{first.kind}_changelist", query=drafts))
    if isinstance(first.saved, Playbook):
        return redirect("edit-playbook", first.saved.pk)
    return redirect("programme", first.saved.reference)


def _page(request: HttpRequest, form: ImportForm, **shown: Any) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": "Import a plan", "form": form}
    return render(request, "wizard/import_plan.html", context | shown)


def _known(file_format: str) -> str:
    if file_format not in FORMATS:
        raise Http404
    return file_format


def _download(content: bytes, name: str, file_format: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name) or 'plan'}.{file_format}")
    return HttpResponse(content, FORMATS[file_format], headers={"Content-Disposition": disposition})
