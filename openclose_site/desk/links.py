"""Sending and revoking someone's personal links."""

from django import forms
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView
from programmes.access import Action, require
from programmes.models import Person
from reviews.actions.links import revoke_links, revoking, send_link


class LinksView(ActionView):
    def load(self) -> None:
        require(self.request.user, Action.MANAGE)
        self.holder = get_object_or_404(Person, pk=self.kwargs["pk"])
        require(self.request.user, *revoking(self.holder, self.request.user))

    def home(self) -> str:
        return reverse("admin:programmes_person_change", args=[self.holder.pk])


class SendLink(LinksView):
    title = "Email someone their link"
    button = "Email them their link"

    @property
    def explanation(self) -> str:
        return (
            f"{self.holder} is emailed a link to their own page, where they can update their "
            "tasks and write notes with no login. Their earlier links are not ended."
        )

    def act(self, form: forms.Form) -> str:
        send_link(person=self.holder, actor=self.request.user)
        return f"A link is on its way to {self.holder}."


class RevokeLinks(LinksView):
    title = "Revoke someone's links"
    button = "Revoke their links"
    is_drastic = True

    @property
    def explanation(self) -> str:
        return (
            f"Every link that has been emailed to {self.holder} stops working, on every programme. "
            "Their next email carries a new one, so if someone else can read their mail, have an "
            "administrator change their address too."
        )

    def act(self, form: forms.Form) -> str:
        revoke_links(person=self.holder, actor=self.request.user)
        return f"The links sent to {self.holder} no longer work."
