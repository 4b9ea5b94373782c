"""The forms that need no login."""

from typing import Any

import axes.utils
from django import forms
from django.conf import settings
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from unfold import forms as unfold_forms
from unfold.widgets import UnfoldAdminEmailInputWidget, UnfoldAdminPasswordWidget

from openclose_site.backends import live_logins
from openclose_site.signin.providers import Provider


class LoginForm(unfold_forms.AuthenticationForm):
    error_messages = {
        **unfold_forms.AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match a login that is in use.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Username or email"
        self.provider: Provider | None = settings.SSO
        self.takes_passwords: bool = settings.PASSWORDS

    def clean_username(self) -> str:
        """An email becomes its username, so that both count towards the same lock."""
        typed = self.cleaned_data["username"]
        if "@" not in typed or User.objects.filter(username=typed).exists():
            return typed
        found = list(live_logins().filter(email__iexact=typed))
        return found[0].get_username() if len(found) == 1 else typed.lower()

    def clean(self) -> dict[str, Any]:
        if self.provider and not self.takes_passwords:
            raise ValidationError(f"Passwords are turned off. Sign in with {self.provider.name}.")
        return super().clean()


class ForgottenForm(forms.Form):
    email = forms.EmailField(
        widget=UnfoldAdminEmailInputWidget({"autocomplete": "email", "autofocus": True})
    )


class LiftsTheLock:
    """For a form that sets the password of its `user`."""

    user: User

    def save(self, commit: bool = True) -> User:
        axes.utils.reset(username=self.user.get_username())
        return super().save(commit)  # type: ignore[misc]


class ChoosePasswordForm(LiftsTheLock, auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for field in self.fields.values():
            field.widget = UnfoldAdminPasswordWidget({"autocomplete": "new-password"})


class RescueForm(forms.Form):
    """Only a button, since a mail scanner or a chat's preview may open the link."""

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def save(self) -> User:
        return self.user
