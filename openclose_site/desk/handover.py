"""Handing over a leaver."""

from typing import Any

from django import forms
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.api.keys import revoke_keys_of
from openclose_site.backends import end_sessions_of
from openclose_site.desk.base import ActionView
from openclose_site.desk.fields import PersonChoiceField
from programmes.access import Action, can, require
from programmes.models import Person
from reviews.actions.handover import duties_of, hand_over


class HandOverForm(forms.Form):
    successor = PersonChoiceField(label="Hand over to", required=False)
    as_member = forms.BooleanField(
        label="Make them a member wherever the leaver was",
        required=False,
        help_text="Otherwise, messages about their tasks in a confidential programme "
        "go to its manager.",
    )


class HandOver(ActionView):
    template_name = "desk/hand_over.html"
    form_class = HandOverForm
    title = "Hand over a leaver"
    button = "Hand over and end their access"
    is_drastic = True

    def load(self) -> None:
        require(self.request.user, Action.HAND_OVER)
        self.leaver = get_object_or_404(Person, pk=self.kwargs["pk"])

    def context(self) -> dict[str, Any]:
        return {"duties": duties_of(self.leaver)}

    def home(self) -> str:
        return reverse("admin:programmes_person_changelist")

    @transaction.atomic
    def act(self, form: HandOverForm) -> str:
        duties = hand_over(
            leaver=self.leaver, author=self.person, actor=self.request.user, **form.cleaned_data
        )
        if self.leaver.user:
            revoke_keys_of(self.leaver.user)
            end_sessions_of(self.leaver.user)
        successor: Person | None = form.cleaned_data["successor"]
        if successor is None:
            return f"{self.leaver} has left."
        said = f"{self.leaver} has left, and {successor} has taken over."
        if duties.programmes and not can(successor, Action.MANAGE):
            said += f" {successor} needs a login with the programme manager role."
        return said
