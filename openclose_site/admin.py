"""Logins, roles and django-q2's tables, in the admin's look and for administrators only."""

from collections.abc import Iterator
from typing import Any

from axes.models import AccessAttempt
from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django_q import admin as queue_admin
from django_q.models import Failure, OrmQ, Schedule, Success
from unfold import forms as unfold_forms
from unfold.admin import ModelAdmin as UnfoldModelAdmin
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget, UnfoldAdminSelectWidget

import openclose_site.desk.admin  # noqa: F401
from openclose_site.api.admin import ApiKeyAdmin
from openclose_site.models import ApiKey
from programmes.admin.base import AdministratorsOnly, Button, ModelAdmin
from programmes.models import Person
from programmes.people import person_for_user

admin.site.unregister([User, Group, Schedule, Success, Failure, OrmQ])
admin.site.register(ApiKey, ApiKeyAdmin)


class NewLoginForm(unfold_forms.UserCreationForm):
    known_as = forms.ModelChoiceField(
        Person.objects.filter(user=None, is_active=True),
        label="Person",
        required=False,
        empty_label="Find them by email, or add them",
        help_text="Choose them here if they already own tasks or manage programmes.",
        widget=UnfoldAdminSelectWidget,
    )


@admin.register(User)
class UserAdmin(AdministratorsOnly, auth_admin.UserAdmin, ModelAdmin):
    form = unfold_forms.UserChangeForm
    add_form = NewLoginForm
    change_password_form = unfold_forms.AdminPasswordChangeForm
    add_form_template = None
    list_display = ["username", "person", "email", "roles", "is_active", "last_login"]
    list_filter = ["is_active"]
    list_select_related = ["person"]
    filter_horizontal = []
    readonly_fields = ["last_login"]
    add_fieldsets = [
        (None, {"fields": ["username", "usable_password", "password1", "password2", "groups"]}),
        ("Who it is", {"fields": ["first_name", "last_name", "email", "known_as"]}),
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
            person.user = obj
            person.save(update_fields=["user"])
        person_for_user(obj)

    def roles(self, user: User) -> str:
        names = [group.name for group in user.groups.all()]
        return ", ".join(["Superuser", *names] if user.is_superuser else names)

    def detail_buttons(self, request: HttpRequest, obj: User) -> Iterator[Button]:
        if person := Person.objects.filter(user=obj).first():
            yield Button.to("Their details", "admin:programmes_person_change", person.pk)
            if obj != request.user:
                yield Button.to("They are leaving: hand over", "hand-over", person.pk)


@admin.register(Group)
class GroupAdmin(AdministratorsOnly, auth_admin.GroupAdmin, ModelAdmin):
    pass


@admin.register(AccessAttempt)
class FailedLoginAdmin(AdministratorsOnly, ModelAdmin):
    """Deleting a row lifts its lock."""

    fields = list_display = ("username", "ip_address", "failures_since_start", "attempt_time")
    search_fields = ["username"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Schedule)
class ScheduleAdmin(AdministratorsOnly, queue_admin.ScheduleAdmin, UnfoldModelAdmin):
    """A schedule names any function and a worker calls it, so only its timing can be edited."""

    fields = ["name", "func", "minutes", "next_run"]
    readonly_fields = ["name", "func", "minutes"]
    list_display = ["name", "minutes", "next_run", "get_last_run", "get_success"]
    list_display_links = ["name"]
    list_filter = []

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Success)
class SuccessAdmin(AdministratorsOnly, queue_admin.TaskAdmin, UnfoldModelAdmin):
    pass


@admin.register(Failure)
class FailureAdmin(AdministratorsOnly, queue_admin.FailAdmin, UnfoldModelAdmin):
    pass


@admin.register(OrmQ)
class QueueAdmin(AdministratorsOnly, queue_admin.QueueAdmin, UnfoldModelAdmin):
    pass
