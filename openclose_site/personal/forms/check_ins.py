"""Answering a check-in with one tap, and taking that back."""

from django import forms
from django.core.signing import BadSignature

from openclose_site.personal.check_in import Shown, current_check_in
from openclose_site.personal.forms.base import Id, PersonalForm, Receipt, Said
from programmes.refusals import Refused
from reviews.actions.check_ins import confirm_as_planned, undo_check_in
from reviews.models import Source

OVER = "That check-in is over. Go back to see how your tasks stand now."


class AllAsPlanned(PersonalForm):
    name, label = "as-planned", "All as planned"

    shown = forms.CharField(widget=forms.HiddenInput)

    def save(self) -> Receipt:
        try:
            shown = Shown.read(self.cleaned_data["shown"], self.person)
        except BadSignature:
            raise Refused(OVER) from None
        check_in = current_check_in(self.scope)
        if check_in is None or check_in.shown.request_key != shown.request_key:
            raise Refused(OVER)
        confirmed = confirm_as_planned(
            person=self.person,
            assumed=[each for each in shown.assumed if each.programme_id in self.scope.programmes],
            shown_at=shown.at,
            source=Source.WEB,
            request_key=shown.request_key,
            actor=self.person,
        )
        is_whole = confirmed.notes and not confirmed.left_out
        return Receipt(said=Said.AS_PLANNED if is_whole else Said.LEFT_OUT)


class UndoCheckIn(PersonalForm):
    name, label = "undo-check-in", "Undo"

    delivery = Id()

    def save(self) -> Receipt:
        check_in = current_check_in(self.scope)
        if check_in is None or check_in.delivery.pk != self.cleaned_data["delivery"]:
            raise Refused(OVER)
        answers = self.person.notes.filter(request_key__startswith=f"{check_in.shown.request_key}:")
        if answers.exclude(programme__in=self.scope.programmes).exists():
            raise Refused("It can no longer be undone as a whole. Undo each store's part below it.")
        undo_check_in(delivery=check_in.delivery, actor=self.person)
        return Receipt(said=Said.UNDONE)
