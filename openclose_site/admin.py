"""Logins, roles and django-q2's tables, in the admin's look and for administrators only."""

from typing import Any

import allauth.account.admin
import allauth.socialaccount.admin  # noqa: F401
from allauth.account.models import EmailAddress
from allauth.socialaccount.models import SocialAccount, SocialApp, SocialToken
from axes.models import AccessAttempt
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django_q import admin as queue_admin
from django_q.models import Failure, OrmQ, Schedule, Success
from unfold.admin import ModelAdmin as UnfoldModelAdmin

import openclose_site.desk.admin  # noqa: F401
from openclose_site.api.admin import ApiKeyAdmin
from openclose_site.models import ApiKey
from openclose_site.signin.admin import FailedLoginAdmin, UserAdmin
from openclose_site.signin.forms import LoginForm
from openclose_site.signin.login_forms import NewLoginForm  # noqa: F401 (a released name)
from programmes.admin.base import AdministratorsOnly, ModelAdmin

admin.site.unregister([User, Group, Schedule, Success, Failure, OrmQ])
# A provider is named in the settings alone, and a login's own page has its accounts.
admin.site.unregister([EmailAddress, SocialAccount, SocialApp, SocialToken])
admin.site.register(ApiKey, ApiKeyAdmin)
admin.site.register(User, UserAdmin)
admin.site.register(AccessAttempt, FailedLoginAdmin)
admin.site.login_form = LoginForm
admin.site.login_template = "signin/login.html"


@admin.register(Group)
class GroupAdmin(AdministratorsOnly, auth_admin.GroupAdmin, ModelAdmin):
    pass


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
