"""What one press of Preview or Save comes to."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from openclose_site.wizard.forms import ColumnsForm, ImportForm
from programmes.access import is_administrator, visible_to_user
from programmes.formats.assemble import Choices
from programmes.formats.imported import ColumnUse
from programmes.formats.limits import MAX_BYTES, check_size
from programmes.formats.text import FormatError
from programmes.models import Playbook, Programme
from programmes.people import person_for_user
from programmes.refusals import Refused
from reviews.importing import uploads
from reviews.importing.columns import Columns, columns_in, overridden
from reviews.importing.files import NotAsPreviewed, import_file
from reviews.importing.preview import editors_since, tables_of
from reviews.importing.report import Report
from reviews.importing.uploads import Upload

GONE = "That file has been saved already, or its preview has expired. Choose it again."
# No import has this code, so a file that has had no good preview gets one before it is saved.
NEVER_PREVIEWED = "none"
LAST_SAVED = "last_imported"


@dataclass(frozen=True, slots=True)
class Saved:
    """Kept in the upload's place, so that a second click ends where the first did."""

    said: str
    url: str


@transaction.atomic
def take_step(request: HttpRequest, *, may_save: bool = True) -> Saved | dict[str, Any]:
    """Where to go once it is saved, or else what the page is to show."""
    token, is_saving = request.POST.get("token", ""), may_save and "save" in request.POST
    kept = uploads.hold(token, user_id=request.user.pk)
    if kept and "saved" in kept.shown:
        if is_saving:
            return Saved(**kept.shown["saved"])
        kept = None
    answers = {name: request.POST.get(name, "") for name in ImportForm.base_fields}
    if kept and is_saving:
        answers = kept.answers | {name: answers[name] for name in answers if name in request.POST}
    form, file = ImportForm(request.user, answers), request.FILES.get("file")
    if file:
        upload = Upload(file.name or "plan", file.read(MAX_BYTES + 1), answers)
    elif kept:
        upload = Upload(kept.name, kept.data, answers)
    else:
        form.add_error("file", GONE if token else "Choose a file.")
        return {"form": form}
    try:
        check_size(len(upload.data))
    except FormatError as error:
        return {"form": form, "problems": error.problems}

    outcome = _Step(request, form, upload, kept or upload).take(is_saving=is_saving)
    _note_any_repeat(request, upload, outcome)
    if isinstance(outcome, Saved) and kept:
        receipt = Upload(upload.name, b"", {}, {"saved": asdict(outcome)})
        uploads.keep(receipt, user_id=request.user.pk, token=token)
    return outcome


def preview_again(request: HttpRequest) -> dict[str, Any]:
    """For a form that is given back. Whichever button was pressed, it only previews."""
    if not request.POST.get("token"):
        return {"form": ImportForm(request.user, initial=request.POST.dict())}
    shown = take_step(request, may_save=False)
    assert not isinstance(shown, Saved)
    return shown


def _note_any_repeat(request: HttpRequest, upload: Upload, outcome: Saved | dict[str, Any]) -> None:
    """Back sends the file again, and so gets a new preview of what has just been saved."""
    digest = sha256(upload.data + repr(upload.answers).encode()).hexdigest()
    if isinstance(outcome, Saved):
        request.session[LAST_SAVED] = {digest: outcome.url}
    else:
        outcome["imported_url"] = request.session.get(LAST_SAVED, {}).get(digest)


class _Step:
    def __init__(
        self, request: HttpRequest, form: ImportForm, upload: Upload, last: Upload
    ) -> None:
        """`last` is the upload as the page last showed it."""
        self.request, self.form, self.upload, self.last = request, form, upload, last
        self.chosen = self._chosen_columns()

    def take(self, *, is_saving: bool) -> Saved | dict[str, Any]:
        if not self.form.is_valid():
            return self._page(self._columns(self.chosen))
        try:
            if is_saving:
                with suppress(NotAsPreviewed):
                    return self._save()
            report = self._import(preview=True)
        except (FormatError, Refused) as error:
            return self._page(self._columns(self.chosen), problems=str(error).split("\n"))
        return self._page(
            report.columns,
            code=report.code,
            report=report,
            held=self._why_held(report) if is_saving else "",
            may_set_live=self._may_set_live(report),
            **tables_of(report),
        )

    def _chosen_columns(self) -> dict[str, str]:
        """They hold for a corrected file or another sheet only if it has the same headers."""
        last, upload = self.last, self.upload
        uses = tuple(ColumnUse(*each) for each in last.shown.get("columns", ()))
        changed = ColumnsForm(uses, self.request.POST).changes()
        chosen = overridden(last.shown.get("chosen", {}), changed)
        is_same = (last.data, last.answers.get("sheet")) == (upload.data, upload.answers["sheet"])
        if upload.answers["purpose"] == "day-one":
            return {}
        if chosen and not is_same and self._columns({}).digest != Columns(uses).digest:
            return {}
        return chosen

    def _columns(self, chosen: dict[str, str]) -> Columns:
        upload = self.upload
        if upload.answers["purpose"] == "day-one":
            return Columns()
        choices = Choices(sheet=upload.answers["sheet"].strip(), columns=chosen)
        return columns_in(upload.data, upload.name, choices=choices)

    def _import(self, **how: Any) -> Report:
        return import_file(
            data=self.upload.data,
            name=self.upload.name,
            purpose=self.form.as_purpose(),
            choices=replace(self.form.as_choices(), columns=self.chosen),
            author=person_for_user(self.request.user),
            day_first=self.form.day_first(),
            actor=self.request.user,
            **how,
        )

    def _save(self) -> Saved:
        code, is_live = self.last.shown.get("code"), self.request.POST["save"] == "live"
        report = self._import(as_previewed=code or NEVER_PREVIEWED, live=is_live)
        return Saved(_said(report, is_live), self._home(report))

    def _home(self, report: Report) -> str:
        first = report.results[0]
        if len(report.results) > 1:
            # The list of drafts is where they are set live together.
            drafts = {"status__exact": Programme.Status.DRAFT} if first.is_draft else {}
            return reverse(f"admin:programmes_{first.kind}_changelist", query=drafts)
        if isinstance(first.saved, Playbook):
            return reverse("edit-playbook", args=[first.saved.pk])
        is_visible = visible_to_user(self.request.user).filter(pk=first.saved.pk).exists()
        return reverse("programme", args=[first.saved.reference]) if is_visible else "/"

    def _may_set_live(self, report: Report) -> bool:
        """The preview's rows are gone, so `can` cannot be asked. Saving asks it."""
        user = self.request.user
        return all(
            isinstance(each.saved, Programme)
            and each.is_draft
            and (each.saved.manager.user_id == user.pk or is_administrator(user))
            for each in report.results
        )

    def _why_held(self, report: Report) -> str:
        last, upload = self.last, self.upload
        if (last.data, last.answers, last.shown.get("chosen")) != (
            upload.data,
            upload.answers,
            self.chosen,
        ):
            return "You changed an answer after the preview."
        if editors := editors_since(report, datetime.fromisoformat(last.shown["at"])):
            return (
                f"{' and '.join(editors)} changed this {report.results[0].kind} after your preview."
            )
        return "Something has changed since your preview."

    def _page(self, columns: Columns, *, code: str = "", **more: Any) -> dict[str, Any]:
        shown = {
            "code": code,
            "at": timezone.now().isoformat(),
            "columns": [(each.header, each.field) for each in columns.uses],
            "chosen": self.chosen,
        }
        return more | {
            "form": self.form,
            "columns": ColumnsForm(columns.uses),
            "file_name": self.upload.name,
            "token": uploads.keep(replace(self.upload, shown=shown), user_id=self.request.user.pk),
        }


def _said(report: Report, is_live: bool) -> str:
    first, count = report.results[0], len(report.results)
    said = f"The {first.kind} “{first.saved}” was {first.action}"
    how = "It is a draft, and sends nothing until its manager chooses “Go live” on its page."
    if count > 1:
        said = f"{count} {first.kind}s were imported"
        how = "Drafts send nothing: tick them here, and choose “Set the selected drafts live”."
    if is_live:
        return f"{said}, and {'are' if count > 1 else 'is'} live."
    return f"{said}. {how}" if first.is_draft else f"{said}."
