"""What the page's forms share: their fields, and being saved once however often they are sent."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any, ClassVar
from uuid import uuid4

from django import forms
from django.db import models, transaction
from django.http import QueryDict

from openclose_site.personal.scope import Scope
from openclose_site.personal.waiting import standing
from programmes.refusals import Refused
from reviews.models import Note
from reviews.queries.snapshots import Snapshot

GONE = "That is no longer open, or no longer yours."


class Said(models.TextChoices):
    """What the next page says was done, when there is no note to show for it."""

    ON_IT = "on-it", "You are down as on it. You will be asked again if that day passes."
    NOT_MINE = "not-mine", "The programme's manager will be told that it is not yours."
    AS_PLANNED = "as-planned", "Thank you. Your check-in is answered."
    LEFT_OUT = (
        "left-out",
        "Tasks with other news, or with a note or question still open, were left out. "
        "Check yours below.",
    )
    UNDONE = "undone", "Undone. Your check-in is open again."


@dataclass(frozen=True)
class Receipt:
    note: Note | None = None
    said: Said | None = None


class Words(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class Day(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")


class Id(forms.IntegerField):
    widget = forms.HiddenInput


class PersonalForm(forms.Form):
    name: ClassVar[str]
    # On its only button or, if it has fields to fill in, on the one that opens it.
    label: str
    button = "Save"
    # What it has been found to be about, for the page that shows an error.
    about = ""

    # Tells a double tap from the same thing said again on a later page.
    key = forms.CharField(widget=forms.HiddenInput, initial=lambda: uuid4().hex)

    def __init__(self, scope: Scope, data: QueryDict | None = None, **initial: object) -> None:
        super().__init__(data, initial=initial, auto_id=f"{uuid4().hex}-%s")
        self.scope, self.person = scope, scope.person

    def save(self) -> Receipt:
        """Find its subject afresh, and act. `Refused` undoes all of it."""
        raise NotImplementedError

    def saved_already(self) -> Receipt | None:
        note = self.person.notes.filter(request_key=self.request_key).first()
        return Receipt(note) if note else None

    def submit(self) -> Receipt | None:
        """None if it was not saved, in which case it has errors."""
        if not self.is_valid():
            return None
        try:
            with transaction.atomic():
                return self.saved_already() or self.save()
        except Refused as refusal:
            # The first of two taps may have ended what the second was about to act on.
            if not (receipt := self.saved_already()):
                self.add_error(None, str(refusal))
            return receipt

    @property
    def request_key(self) -> str:
        sent = repr((self.person.pk, self.name, self.cleaned_data))
        return f"link:{sha256(sent.encode()).hexdigest()}"

    def workplace(self, pk: int) -> Snapshot:
        """A programme on which they may report."""
        scope = self.scope
        if pk not in scope.programmes:
            raise Refused(GONE)
        if not scope.may_report_on(pk, {each.programme.pk for each in standing(scope, pk)}):
            raise Refused(GONE)
        self.about = str(scope.programmes[pk])
        return scope.snapshot(pk)
