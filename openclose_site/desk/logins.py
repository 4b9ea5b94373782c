"""Inviting a login, and giving one to the person on file whose it is."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView
from openclose_site.desk.fields import PersonChoiceField
from openclose_site.signin import letters
from programmes import logins
from programmes.access import Action, require
from programmes.models import Person
from reviews.actions.handover import merge_twin


class Invite(ActionView):
    title = "Email an invitation"
    button = "Send it"

    def load(self) -> None:
        require(self.request.user, Action.MANAGE_LOGINS)
        self.login = get_object_or_404(User, pk=self.kwargs["pk"])
        self.explanation = f"It tells {self.login.email or self.login} how to sign in."

    def home(self) -> str:
        return reverse("admin:auth_user_change", args=[self.login.pk])

    def act(self, form: forms.Form) -> str:
        letters.invite(self.request, self.login)
        return f"An invitation has gone to {self.login.email}."


class MergeForm(forms.Form):
    into = PersonChoiceField(logins.without_login(), label="They are already on file as")


class Merge(ActionView):
    title = "Merge someone who is on file twice"
    button = "Merge them"
    is_drastic = True

    def load(self) -> None:
        require(self.request.user, Action.MANAGE_LOGINS)
        with_login = Person.objects.filter(user__isnull=False).select_related("user")
        self.twin = get_object_or_404(with_login, pk=self.kwargs["pk"])
        assert self.twin.user
        self.login = self.twin.user
        self.explanation = (
            f"The login “{self.login}” ({self.login.email or 'no email'}) will belong to the "
            f"person that you choose, and see what they may see. Whatever {self.twin} holds moves "
            "to them too. The spare record is marked as gone, and keeps what it wrote."
        )

    def make_form(self, data: Any) -> MergeForm:
        namesakes = logins.Namesakes(logins.without_login()).of(self.login)
        return MergeForm(data, initial={"into": namesakes[0]} if len(namesakes) == 1 else {})

    def home(self) -> str:
        return reverse("admin:auth_user_change", args=[self.login.pk])

    def act(self, form: MergeForm) -> str:
        into = form.cleaned_data["into"]
        merge_twin(twin=self.twin, into=into, author=self.person, actor=self.request.user)
        return f"The login “{self.login}” now belongs to {into}."
