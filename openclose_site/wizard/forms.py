from collections.abc import Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from unfold.widgets import UnfoldAdminFileFieldWidget
from unfold.widgets import UnfoldAdminSelectWidget as Select
from unfold.widgets import UnfoldAdminTextInputWidget as Text

from programmes.access import Action, AnyUser, can, writable_by_user
from programmes.formats.assemble import Choices
from programmes.formats.dates import EARLIEST, LATEST
from programmes.formats.imported import ColumnUse
from programmes.formats.mapping import FIELDS, IGNORE
from programmes.models import Calendar, Programme, ProgrammeKind
from reviews.actions.changes import ENDED
from reviews.importing import files
from reviews.importing.columns import NOT_USED

PURPOSES = {
    "playbook": ("A playbook", Action.ADD_PLAYBOOK),
    "programme": ("A new programme, as a draft", Action.START),
    "copy": ("A newer copy of a running programme", Action.MANAGE),
    "day-one": ("A day-one workbook of many programmes", Action.START),
}
NEEDED = {"copy": "programme", "programme": "manager"}
# The answers that the page shows for each purpose. One that it hides must not count.
SHOWN = {
    "playbook": ("end",),
    "programme": ("end", "start_date", "target_date", "status_date"),
    "copy": ("status_date",),
}
# A request may have only 1,000 fields. Past this many, a column is offered only if it is used.
MOST_COLUMNS = 200


def purposes_for(user: AnyUser) -> dict[str, str]:
    return {key: label for key, (label, right) in PURPOSES.items() if can(user, right)}


def _text(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=Text)


def _date(label: str, meaning: str = "") -> forms.DateField:
    return forms.DateField(
        label=label,
        help_text=f"{meaning} Empty: as in the file.".lstrip(),
        required=False,
        validators=[MinValueValidator(EARLIEST), MaxValueValidator(LATEST)],
        widget=Text(attrs={"type": "date"}),
    )


class ImportForm(forms.Form):
    file = forms.FileField(
        required=False,
        allow_empty_file=True,
        help_text="CSV, XLSX, MS Project XML or P6 XER, up to 20 MB and 20,000 tasks.",
        # The theme writes a chosen file's name into the nearest text box, so it needs its own.
        widget=UnfoldAdminFileFieldWidget,
    )
    purpose = forms.ChoiceField(label="Import as", widget=Select(attrs={"x-model.fill": "purpose"}))
    name = _text("Playbook name", "Empty: named after the file. A name in use gets a new revision.")
    programme = forms.ModelChoiceField(
        Programme.objects.none(), required=False, to_field_name="reference", widget=Select
    )
    store = _text("Store", "Empty: named after the file.")
    reference = _text("Reference", "Empty: the next free one.")
    manager = _text("Programme manager", "A name, an email, or Name &lt;email&gt;.")
    confidential = forms.NullBooleanField(
        required=False,
        widget=Select(
            choices=[
                ("", "If it is a closure, or the file says so"),
                ("true", "Yes"),
                ("false", "No"),
            ]
        ),
    )
    calendar = forms.ModelChoiceField(
        Calendar.objects.all(),
        required=False,
        empty_label="The file's own, or Monday to Friday",
        widget=Select,
    )
    kind = forms.ChoiceField(
        choices=[("", "As the file says or is named, or else an opening"), *ProgrammeKind.choices],
        required=False,
        widget=Select,
    )
    start_date = _date("Start")
    target_date = _date("Target")
    status_date = _date("Status date", "Work left, and work not begun, count from this day.")
    end = _text(
        "End task", "The opening, reopening or handback, by ID or name. Empty: the last to finish."
    )
    sheet = _text("Sheet", "For a workbook. Empty: the one that looks most like a plan.")
    project = _text("Project", "For an XER file that holds several.")
    date_order = forms.ChoiceField(
        label="Dates such as 03/04/2027",
        choices=[("day-first", "Day first: 3 April"), ("month-first", "Month first: 4 March")],
        initial=lambda: "day-first" if settings.DAY_FIRST else "month-first",
        required=False,
        widget=Select,
    )

    def __init__(self, user: AnyUser, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        fields: dict[str, Any] = self.fields
        fields["purpose"].choices = list(purposes_for(user).items())
        fields["programme"].queryset = writable_by_user(user).exclude(status__in=ENDED)

    def clean(self) -> None:
        needed = NEEDED.get(self.cleaned_data.get("purpose", ""))
        if needed and needed not in self.errors and not self.cleaned_data[needed]:
            self.add_error(needed, "This field is required.")

    def as_purpose(self) -> files.Purpose:
        data = self.cleaned_data
        match data["purpose"]:
            case "playbook":
                may_replace = can(self.user, Action.EDIT_PLAYBOOK)
                return files.AsPlaybook(data["name"], data["kind"], may_replace)
            case "programme":
                names = ("manager", "reference", "store", "kind", "confidential", "calendar")
                answers = {name: data[name] for name in names}
                return files.AsNewProgramme(**answers, same_day_notice=True)
            case "copy":
                return files.AsNewerCopy(data["programme"])
        return files.AsDayOne()

    def as_choices(self) -> Choices:
        names = ("sheet", "project", *SHOWN.get(self.cleaned_data["purpose"], ()))
        return Choices(**{name: self.cleaned_data[name] for name in names})

    def day_first(self) -> bool | None:
        return {"day-first": True, "month-first": False}.get(self.cleaned_data["date_order"])


class ColumnsForm(forms.Form):
    """What each column of a sheet holds."""

    def __init__(self, uses: Sequence[ColumnUse], data: Any = None) -> None:
        super().__init__(data)
        for at, use in enumerate(uses):
            if use.field or at < MOST_COLUMNS:
                self.fields[f"column-{at}"] = forms.ChoiceField(
                    label=use.header,
                    help_text=" · ".join(use.samples) or "Empty",
                    choices=[(IGNORE, NOT_USED), *FIELDS.items()],
                    initial=use.field or IGNORE,
                    required=False,
                    widget=Select,
                )

    def changes(self) -> dict[str, str]:
        """By header, each choice that is not the one that was shown."""
        self.full_clean()
        chosen = ((self.fields[name], self.cleaned_data.get(name)) for name in self.changed_data)
        return {str(field.label): value for field, value in chosen if value}
