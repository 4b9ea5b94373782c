"""Importing people from a sheet, and giving emails to those whom a plan named without one."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils.html import format_html

from openclose_site.desk.base import ActionView, AskFirst, is_id
from openclose_site.email import addresses
from openclose_site.first_run.progress import without_email
from programmes.access import Action, require, visible_to_user
from programmes.actions.people import Imported, give_emails, import_people
from programmes.formats.limits import MAX_BYTES, check_size
from programmes.formats.people import read_people, tidy_address
from programmes.formats.text import FormatError
from programmes.models import Person
from programmes.refusals import Refused
from reviews.importing import uploads
from reviews.importing.uploads import Upload
from reviews.rules.phrases import listed

MOST_ROWS = 200
OUTCOMES = ("added", "updated", "unchanged")
GONE = "That preview has expired. Choose the file again."


class PeopleView(ActionView):
    def load(self) -> None:
        require(self.request.user, Action.EDIT_PEOPLE)

    def home(self) -> str:
        return reverse("admin:programmes_person_changelist")


class SheetForm(forms.Form):
    file = forms.FileField(required=False, help_text="CSV or XLSX.")
    token = forms.CharField(required=False, widget=forms.HiddenInput)


class ImportPeople(PeopleView):
    """A preview is the import itself, rolled back. Saving does only what was last previewed."""

    template_name = "desk/import_people.html"
    title = "Import people"
    button = "Import"

    def make_form(self, data: Any) -> SheetForm:
        return SheetForm(data, None if data is None else self.request.FILES)

    @transaction.atomic
    def preview(self, form: SheetForm) -> dict[str, Any]:
        upload = self._upload(form)
        with transaction.atomic():
            result = self._import(upload)
            transaction.set_rollback(True)
        shown = replace(upload, shown={"code": _code_of(result)})
        rows = sorted(result.outcomes.items(), key=lambda row: OUTCOMES.index(row[1]))
        return {
            "token": uploads.keep(shown, user_id=self.request.user.pk),
            "file_name": upload.name,
            "tally": _tally(result),
            "warnings": result.warnings,
            "rows": rows[:MOST_ROWS],
            "left_out": max(0, len(rows) - MOST_ROWS),
            "is_held": "preview" not in self.request.POST,
        }

    @transaction.atomic
    def act(self, form: SheetForm) -> str:
        upload = self._upload(form)
        if said := upload.shown.get("said"):  # A second click ends where the first did.
            return str(said)
        result = self._import(upload)
        if upload.shown.get("code") != _code_of(result):
            raise AskFirst
        said = f"People from {upload.name}: {_tally(result)}."
        saved = replace(upload, shown={"said": said})
        uploads.keep(saved, user_id=self.request.user.pk, token=form.cleaned_data["token"])
        return said

    def _upload(self, form: SheetForm) -> Upload:
        file, token = form.cleaned_data["file"], form.cleaned_data["token"]
        if file:
            file.seek(0)
            return Upload(file.name, file.read(MAX_BYTES + 1), {})
        if kept := uploads.hold(token, user_id=self.request.user.pk):
            return kept
        raise Refused(GONE if token else "Choose a file.")

    def _import(self, upload: Upload) -> Imported:
        try:
            check_size(len(upload.data))
            sheet = read_people(upload.data)
        except FormatError as error:
            raise Refused(str(error)) from None
        result = import_people(listed=sheet.people, actor=self.request.user)
        result.warnings[:0] = sheet.warnings
        return result


class AddressField(forms.CharField):
    """Takes an address as it is pasted from a mail program."""

    widget = forms.TextInput(attrs={"inputmode": "email", "autocomplete": "off"})

    def __init__(self, person: Person) -> None:
        super().__init__(label=person.name, max_length=500, required=False)
        self.person = person

    def clean(self, value: Any) -> str:
        if not (typed := super().clean(value)):
            return ""
        if not addresses.is_usable(email := tidy_address(typed)):
            raise forms.ValidationError("That is not one email address.")
        if holder := Person.objects.filter(email__iexact=email).exclude(pk=self.person.pk).first():
            raise forms.ValidationError(self._taken_by(holder))
        return email

    def _taken_by(self, holder: Person) -> str:
        if self.person.user_id or not holder.is_active:
            return f"That is {holder}'s email."
        query = {"next": reverse("give-emails")}
        return format_html(
            "That is {}'s email. If they are one person, <a href=\"{}\">hand {}'s work over</a>.",
            holder,
            reverse("hand-over", args=[self.person.pk], query=query),
            self.person,
        )


class EmailsForm(forms.Form):
    def __init__(self, data: Any, *, people: Iterable[Person]) -> None:
        super().__init__(data)
        self.people = {f"email-{person.pk}": person for person in people}
        self.fields.update({name: AddressField(person) for name, person in self.people.items()})

    def clean(self) -> None:
        if not (self.errors or self.emails()):
            raise forms.ValidationError("Give at least one email.")

    def emails(self) -> dict[Person, str]:
        return {self.people[name]: email for name, email in self.cleaned_data.items() if email}


class GiveEmails(PeopleView):
    title = "Give people their emails"
    button = "Save the emails"
    explanation = (
        "Nobody can be told of a slip without an email, which also finds them in Slack. "
        "Leave empty any that you do not know."
    )

    def make_form(self, data: Any) -> EmailsForm:
        """Whoever was typed for stays on the form, though they have been given one meanwhile."""
        typed = [name.removeprefix("email-") for name, value in (data or {}).items() if value]
        needed = without_email(visible_to_user(self.request.user))[:MOST_ROWS]
        people = Person.objects.filter(
            Q(pk__in=[*(person.pk for person in needed), *filter(is_id, typed)])
            | Q(user=self.request.user, email="")
        )
        self.form = EmailsForm(data, people=people)
        return self.form

    def context(self) -> dict[str, Any]:
        return {"closed": "" if self.form.fields else "Every owner and manager has an email."}

    def act(self, form: EmailsForm) -> str:
        emails = form.emails()
        give_emails(emails=emails, actor=self.request.user)
        return f"{listed([person.name for person in emails], 6)} can now be messaged."


def _tally(result: Imported) -> str:
    counts = Counter(result.outcomes.values())
    return ", ".join(f"{counts[each]:,} {each}" for each in OUTCOMES)


def _code_of(result: Imported) -> str:
    rows = [(person.name, person.email, outcome) for person, outcome in result.outcomes.items()]
    return hashlib.sha256(repr((rows, result.warnings)).encode()).hexdigest()
