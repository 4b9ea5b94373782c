"""API keys in the admin. Everyone looks after their own, and administrators after all."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse

from openclose_site.api.keys import issue_key, logins_open_to, revoke_keys
from openclose_site.models import ApiKey
from openclose_site.pages.rendering import render_page
from programmes.access import is_administrator
from programmes.admin.base import Button, ModelAdmin, ReadOnly
from programmes.refusals import Refused

KEY_LIST = "admin:openclose_site_apikey_changelist"


class NewKeyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What it is for, such as “Facilities sync”.")
    user = forms.ModelChoiceField(
        User.objects.none(),
        label="Acts as",
        empty_label=None,
        help_text="The key can do what this login can, and no more.",
    )

    def __init__(self, data: Any, *, maker: User) -> None:
        super().__init__(data, initial={"user": maker})
        logins = self.fields["user"]
        assert isinstance(logins, forms.ModelChoiceField)
        logins.queryset = logins_open_to(maker)


class ApiKeyAdmin(ReadOnly, ModelAdmin):
    when_empty = "A key lets another system use the API with one user's rights."
    fields = ["name", "user", "prefix", "created_by", "created_at", "last_used_at", "revoked_at"]
    list_display = ["name", "user", "prefix", "created_at", "last_used_at", "state"]
    list_select_related = ["user"]
    search_fields = ["name", "prefix", "user__username"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("programmes.view_programme")

    def get_queryset(self, request: HttpRequest) -> QuerySet[ApiKey]:
        keys = super().get_queryset(request)
        return keys if is_administrator(request.user) else keys.filter(user=request.user)

    def get_urls(self) -> list[URLPattern]:
        staff_only = self.admin_site.admin_view
        return [
            path("new/", staff_only(self.make), name="make-api-key"),
            path("<int:pk>/revoke/", staff_only(self.revoke), name="revoke-api-key"),
            *super().get_urls(),
        ]

    def list_buttons(self, request: HttpRequest) -> Iterator[Button]:
        yield Button.to("Make a key", "admin:make-api-key")
        yield Button.to("API reference", "api:openapi-view")

    def detail_buttons(self, request: HttpRequest, obj: ApiKey) -> Iterator[Button]:
        if obj.revoked_at is None:
            yield Button.to("Revoke it", "admin:revoke-api-key", obj.pk)

    def state(self, key: ApiKey) -> str:
        if key.revoked_at:
            return "Revoked"
        return "Live" if key.user.is_active else "Its login has ended"

    def make(self, request: HttpRequest) -> HttpResponse:
        """The secret is in this one response: not in a redirect, a message or the session."""
        assert isinstance(request.user, User)
        form = NewKeyForm(request.POST if request.method == "POST" else None, maker=request.user)
        secret = ""
        if form.is_valid():
            try:
                secret = issue_key(maker=request.user, **form.cleaned_data)
            except Refused as refusal:
                form.add_error("name", str(refusal))
        address = request.build_absolute_uri(reverse("api:get_caller"))
        title = "Your new key" if secret else "Make an API key"
        return render_page(
            request, "api/make_key.html", title, form=form, secret=secret, address=address
        )

    def revoke(self, request: HttpRequest, pk: int) -> HttpResponse:
        key = get_object_or_404(self.get_queryset(request), pk=pk)
        if request.method != "POST":
            return render_page(request, "api/revoke_key.html", "Revoke a key", key=key)
        revoke_keys(ApiKey.objects.filter(pk=key.pk))
        self.message_user(request, f"“{key}” is revoked.")
        return redirect(KEY_LIST)
