"""Logins in the admin, with their provider's accounts and their locks."""

from collections.abc import Iterator
from typing import Any

from allauth.socialaccount.models import SocialAccount
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from openclose_site.backends import is_live
from openclose_site.signin import letters
from openclose_site.signin.login_forms import LoginChangeForm, NewLoginForm, SetPasswordForm
from programmes import logins
from programmes.admin.base import AdministratorsOnly, Button, ModelAdmin
from programmes.models import Person
from programmes.people import person_for_user
from programmes.refusals import Refused

PASSWORD_FIELDS = ("usable_password", "password1", "password2", "password")


class ProviderAccounts(TabularInline):
    model = SocialAccount
    verbose_name = "single sign-on account"
    verbose_name_plural = "Single sign-on (delete a row to let a new account with this email in)"
    fields = readonly_fields = ("provider", "uid", "last_login")

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class UserAdmin(AdministratorsOnly, auth_admin.UserAdmin, ModelAdmin):
    form = LoginChangeForm
    add_form = NewLoginForm
    change_password_form = SetPasswordForm
    add_form_template = None
    list_display = ["username", "person", "email", "roles", "is_active", "last_login"]
    list_filter = ["is_active"]
    list_select_related = ["person"]
    filter_horizontal = []
    readonly_fields = ["last_login"]
    add_fieldsets = [
        ("Who it is", {"fields": ["known_as", "is_newcomer", "first_name", "last_name", "email"]}),
        ("What they may do", {"fields": ["groups"]}),
        (
            "Signing in",
            {"fields": ["invite", "username", "usable_password", "password1", "password2"]},
        ),
    ]
    fieldsets = [
        (None, {"fields": ["username", "password", "last_login"]}),
        ("Who it is", {"fields": ["first_name", "last_name", "email"]}),
        ("What they may do", {"fields": ["groups", "is_active", "is_staff", "is_superuser"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # It would take their history with it.

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        hidden = () if settings.PASSWORDS else PASSWORD_FIELDS
        return [
            (title, {"fields": [name for name in options["fields"] if name not in hidden]})
            for title, options in super().get_fieldsets(request, obj)
        ]

    def get_inlines(self, request: HttpRequest, obj: Any) -> list[Any]:
        return [ProviderAccounts] if obj and obj.socialaccount_set.exists() else []

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # Nobody locks themselves out.
        own = ["groups", "is_active", "is_staff", "is_superuser"] if obj == request.user else []
        return [*self.readonly_fields, *own]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "groups":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        return forms.ModelMultipleChoiceField(
            Group.objects.order_by("pk"),
            label="Roles",
            required=False,
            help_text="With no role, they can sign in but see nothing.",
            widget=UnfoldAdminCheckboxSelectMultipleWidget,
        )

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff |= not change
        super().save_model(request, obj, form, change)
        if person := form.cleaned_data.get("known_as"):
            logins.give_login(person, obj)
        person_for_user(obj)
        if form.cleaned_data.get("invite"):
            transaction.on_commit(lambda: self._invite(request, obj))

    def _invite(self, request: HttpRequest, login: User) -> None:
        try:
            letters.invite(request, login)
        except Refused as refusal:
            messages.warning(request, f"The login was added, but not invited. {refusal}")
        else:
            messages.success(request, f"An invitation has gone to {login.email}.")

    def roles(self, user: User) -> str:
        names = [group.name for group in user.groups.all()]
        return ", ".join(["Superuser", *names] if user.is_superuser else names)

    def detail_buttons(self, request: HttpRequest, obj: User) -> Iterator[Button]:
        if letters.can_send() and is_live(obj):
            yield Button.to("Email an invitation", "invite", obj.pk)
        if person := Person.objects.filter(user=obj).first():
            yield Button.to("Their details", "admin:programmes_person_change", person.pk)
            if person.is_active:
                yield Button.to("They are on file twice: merge", "merge-person", person.pk)
            if obj != request.user:
                yield Button.to("They are leaving: hand over", "hand-over", person.pk)


class FailedLoginAdmin(AdministratorsOnly, ModelAdmin):
    """Deleting a row lifts its lock."""

    fields = list_display = ("username", "ip_address", "failures_since_start", "attempt_time")
    search_fields = ["username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
