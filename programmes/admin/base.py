"""What every admin class shares: confidentiality, read-only history, and links to the actions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from unfold import admin as unfold
from unfold.widgets import UnfoldAdminSelectWidget

from programmes.access import is_administrator, visible_to_user, writable_by_user
from programmes.leavers import why_not
from programmes.models import Person, Programme
from programmes.time_zones import time_zone_choices

BUTTONS = "programmes/admin/buttons.html"


@dataclass(frozen=True)
class Button:
    label: str
    url: str

    @classmethod
    def to(cls, label: str, name: str, *args: Any, back: str = "", **query: Any) -> "Button":
        """A button to a named page, which afterwards returns to `back`."""
        query |= {"next": back} if back else {}
        return cls(label, reverse(name, args=args, query=query))

    @classmethod
    def to_programme(cls, programme: Programme) -> "Button":
        return cls.to("Open the programme", settings.PROGRAMME_PAGE, programme.reference)

    def in_cell(self) -> SafeString:
        return format_html(
            '<span class="oc"><a class="button small nowrap" href="{}">{}</a></span>',
            self.url,
            self.label,
        )


class ModelAdmin(unfold.ModelAdmin):
    list_before_template = change_form_outer_before_template = BUTTONS
    list_per_page = 50
    # Otherwise it is reached only from the page of what it belongs to.
    in_menu = True
    # Shown in place of an empty list, to say where its rows come from.
    when_empty = ""

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return super().get_model_perms(request) if self.in_menu else {}

    def list_buttons(self, request: HttpRequest) -> Iterable[Button]:
        return ()

    def detail_buttons(self, request: HttpRequest, obj: Any) -> Iterable[Button]:
        return ()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        buttons = {"buttons": list(self.list_buttons(request))}
        return super().changelist_view(request, buttons | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if obj := context["original"]:
            context["show_save_and_add_another"] = False
            context["buttons"] = list(self.detail_buttons(request, obj))
        return super().render_change_form(request, context, *args, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "time_zone":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        blank = [("", "The site's own")] if db_field.blank else []
        return forms.ChoiceField(
            choices=[*blank, *time_zone_choices()],
            required=not db_field.blank,
            widget=UnfoldAdminSelectWidget,
        )

    def lookup_allowed(self, lookup: str, value: Any, request: HttpRequest) -> bool:
        """Django allows one step along any relation, which would list a programme's members."""
        try:
            field = self.opts.get_field(lookup.partition("__")[0])
        except FieldDoesNotExist:
            return super().lookup_allowed(lookup, value, request)
        is_own = field.concrete and not field.many_to_many
        return is_own and super().lookup_allowed(lookup, value, request)


class NoLeaversForm(forms.ModelForm):
    """Refuses a leaver who is newly chosen as a deputy, a member or a head of programme."""

    def clean_person(self) -> Person:
        self._refuse([person := self.cleaned_data["person"]])
        return person

    def clean_deputy(self) -> Person | None:
        deputy = self.cleaned_data["deputy"]
        self._refuse([deputy] if "deputy" in self.changed_data else [])
        return deputy

    def clean_members(self) -> QuerySet[Person]:
        members, before = self.cleaned_data["members"], self.initial.get("members", ())
        self._refuse(each for each in members if each not in before)
        return members

    def _refuse(self, people: Iterable[Person | None]) -> None:
        if cause := why_not(people):
            raise forms.ValidationError(cause)


class ReadOnly:
    """History is corrected by adding rows, through the actions."""

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class AdministratorsDelete:
    """The page that confirms a deletion names what uses the row, which may be confidential."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user)


class AdministratorsOnly(admin.ModelAdmin):
    """Any of these could give someone more rights, or show a confidential programme."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        """Django's history page looks for the row first, and so would say whether it exists."""
        rows = super().get_queryset(request)
        return rows if is_administrator(request.user) else rows.none()

    def has_module_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return is_administrator(request.user) and super().has_add_permission(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return is_administrator(request.user) and super().has_delete_permission(request, obj)


class RecordAdmin(ReadOnly, ModelAdmin):
    """Rows that belong to a programme, and exist only for those who may see it.

    Each row has `is_writable`: whether this user may act on its programme.
    """

    programme_path = "programme"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        path = self.programme_path
        rows = (
            super().get_queryset(request).filter(**{f"{path}__in": visible_to_user(request.user)})
        )
        writable = writable_by_user(request.user).filter(pk=OuterRef(path))
        return rows.annotate(is_writable=Exists(writable))

    def detail_buttons(self, request: HttpRequest, obj: Any) -> Iterable[Button]:
        programme = obj
        for step in self.programme_path.split("__"):
            programme = getattr(programme, step)
        return [Button.to_programme(programme)]
