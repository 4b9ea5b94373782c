"""The forms with which an administrator adds and changes a login."""

from copy import copy
from typing import Any

from allauth.utils import generate_unique_username
from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from unfold import forms as unfold_forms
from unfold.widgets import (
    UnfoldAdminRadioSelectWidget,
    UnfoldAdminSelectWidget,
    UnfoldBooleanWidget,
)

from openclose_site.desk.fields import PersonChoiceField, with_email
from openclose_site.signin import letters
from openclose_site.signin.forms import LiftsTheLock
from programmes import logins
from programmes.models import Person


class ChecksEmail(forms.ModelForm):
    """Single sign-on and a forgotten password both find a login by its email."""

    def refuse_taken(self, email: str) -> None:
        holders = logins.holding(email)
        leavers = Person.objects.filter(email__iexact=email, is_active=False)
        if (leaver := leavers.first()) and leaver.user != self.instance:
            self.add_error("email", logins.still_gone(leaver))
        elif other := holders.filter(is_active=True).exclude(pk=self.instance.pk).first():
            self.add_error("email", f"The login “{other}” already has this email.")


class NewLoginForm(ChecksEmail, unfold_forms.UserCreationForm):
    known_as = PersonChoiceField(
        logins.without_login(),
        label="Person",
        required=False,
        empty_label="Find them by email, or add them",
        help_text="Choose them if they are on file. Their name and email are then filled in.",
        widget=UnfoldAdminSelectWidget,
    )
    is_newcomer = forms.BooleanField(
        label="They only share a name with someone on file",
        required=False,
        widget=UnfoldBooleanWidget,
    )
    invite = forms.BooleanField(
        label="Email them an invitation", required=False, widget=UnfoldBooleanWidget
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].required = False
        self.fields["username"].help_text = "Leave it empty to have one made from their email."
        self.fields["username"].widget.attrs.pop("autofocus", None)
        self.fields["password1"].help_text = "Leave it empty to let them choose, when invited."
        self.fields["usable_password"] = forms.ChoiceField(
            label="They sign in with",
            required=False,
            choices={"true": "A password", "false": _without_password()},
            initial="false" if settings.SSO else "true",
            widget=UnfoldAdminRadioSelectWidget,
        )
        self.fields["invite"].initial = letters.can_send()
        if not letters.can_send():
            self.fields["invite"].disabled = True
            self.fields["invite"].help_text = f"{letters.NO_EMAIL}."

    def clean(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        if not settings.PASSWORDS:
            data["usable_password"] = "false"
        self._fill_in_from_person()
        if data.get("email"):
            self.refuse_taken(data["email"])
        elif "email" not in self.errors and (need := self._need_of_email()):
            self.add_error("email", f"An email is needed {need}.")
        if not self.errors:
            self._check_person()
        if not data.get("username") and "username" not in self.errors:
            names = [data.get(name, "") for name in ("email", "first_name", "last_name")]
            if any(names):
                data["username"] = generate_unique_username([*names, "user"])
            elif not self.errors:
                self.add_error("username", "Give a person, an email or a username.")
        return super().clean()

    def validate_passwords(self, *args: Any, **kwargs: Any) -> None:
        data = self.cleaned_data
        is_empty = not (data.get("password1") or data.get("password2"))
        self.will_choose = data["invite"] and is_empty and data.get("usable_password") != "false"
        if self.will_choose:
            data["usable_password"] = "false"
        super().validate_passwords(*args, **kwargs)

    def save(self, commit: bool = True) -> User:
        login = super().save(commit=False)
        if self.will_choose:
            letters.await_password(login)
        if commit:
            login.save()
            self.save_m2m()
        return login

    def _fill_in_from_person(self) -> None:
        data = self.cleaned_data
        if person := data.get("known_as"):
            if data.get("email") == "":
                data["email"] = person.email
            if not (data.get("first_name") or data.get("last_name")):
                first, _, last = person.name.partition(" ")
                data["first_name"], data["last_name"] = first[:150], last[:150]

    def _need_of_email(self) -> str:
        if self.cleaned_data["invite"]:
            return "to invite them"
        return "" if settings.PASSWORDS else "for single sign-on"

    def _check_person(self) -> None:
        data = self.cleaned_data
        chosen, email = data["known_as"], data["email"]
        holder = logins.without_login().filter(email__iexact=email).first() if email else None
        if chosen and holder and chosen != holder:
            self.add_error("email", f"This is the email of {holder}, not of {chosen}.")
        elif chosen and data["is_newcomer"]:
            self.add_error("known_as", "Choose a person or tick the box below, but not both.")
        elif not (chosen or holder or data["is_newcomer"]):
            self._offer_namesakes()

    def _offer_namesakes(self) -> None:
        names = ("username", "first_name", "last_name", "email")
        login = User(**{name: self.cleaned_data[name] for name in names})
        if not (found := logins.Namesakes(logins.without_login()).of(login)):
            return
        advice = "Choose one here"
        if len(found) == 1:
            self.data = copy(self.data)
            self.data["known_as"] = found[0].pk  # type: ignore[index]
            advice = "They are now chosen here: save again"
        self.add_error(
            "known_as",
            f"On file with no login: {' and '.join(map(with_email, found))}. {advice} to give "
            "them this login, and with it their programmes and tasks. If this is someone else, "
            "choose nobody and tick the box below.",
        )


class LoginChangeForm(ChecksEmail, unfold_forms.UserChangeForm):
    def clean(self) -> dict[str, Any] | None:
        data, login = self.cleaned_data, self.instance
        is_revived = data.get("is_active") and not login.is_active
        if is_revived and (leaver := Person.objects.filter(user=login, is_active=False).first()):
            self.add_error("is_active", logins.still_gone(leaver))
        elif data.get("email") and (is_revived or "email" in self.changed_data):
            self.refuse_taken(data["email"])
        return super().clean()


class SetPasswordForm(LiftsTheLock, unfold_forms.AdminPasswordChangeForm):
    pass


def _without_password() -> str:
    return settings.SSO.name if settings.SSO else "Nothing: it is only for API keys"
