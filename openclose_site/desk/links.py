"""Revoking someone's personal links."""

from django import forms
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView
from programmes.access import Action, require
from programmes.models import Person
from reviews.actions.links import revoke_links, revoking


class RevokeLinks(ActionView):
    title = "Revoke someone's links"
    button = "Revoke their links"
    is_drastic = True

    def load(self) -> None:
        require(self.request.user, Action.MANAGE)
        self.holder = get_object_or_404(Person, pk=self.kwargs["pk"])
        require(self.request.user, *revoking(self.holder, self.request.user))

    @property
    def explanation(self) -> str:
        return (
            f"Every link that has been emailed to {self.holder} stops working, on every programme. "
            "Their next email carries a new one, so if someone else can read their mail, have an "
            "administrator change their address too."
        )

    def home(self) -> str:
        return reverse("admin:programmes_person_change", args=[self.holder.pk])

    def act(self, form: forms.Form) -> str:
        revoke_links(person=self.holder, actor=self.request.user)
        return f"The links sent to {self.holder} no longer work."
