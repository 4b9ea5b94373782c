"""What the desk's pages share: the frame, the way back, and who may act."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

from django import forms
from django.contrib import messages
from django.contrib.admin.views.decorators import staff_member_required
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.functional import cached_property
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import View
from django.views.decorators.cache import never_cache

from openclose_site.pages.rendering import render_page
from openclose_site.unsaved.giving_back import gives_back, is_giving_back
from programmes.access import Action, require, visible_to_user
from programmes.models import Person, Programme
from programmes.people import person_for_user
from programmes.refusals import Refused

Row = TypeVar("Row", bound=models.Model)


def is_id(text: str) -> bool:
    return text.isdecimal() and len(text) < 19


class AskFirst(Exception):
    """Raised by `act` before it saves anything, to show the preview instead."""


@method_decorator([gives_back, staff_member_required, never_cache], name="dispatch")
class ActionView(View):
    """GET shows the form. POST acts and goes back, unless its button was named "preview"."""

    template_name = "desk/action.html"
    form_class: type[forms.Form] = forms.Form
    title = ""
    button = ""
    is_drastic = False
    message_level = messages.SUCCESS

    def load(self) -> None:
        """Find what is acted on. Raise Http404 if it is hidden, or PermissionDenied."""

    def make_form(self, data: Any) -> forms.Form:
        return self.form_class(data)

    def context(self) -> dict[str, Any]:
        return {}

    def preview(self, form: Any) -> dict[str, Any]:
        """More context, from a valid form. Saves nothing."""
        return {}

    def act(self, form: Any) -> str:
        """Do it, and say what was done. `Refused` undoes all of it."""
        raise NotImplementedError

    def home(self) -> str:
        """Where to go afterwards when the address has no `next`."""
        return "/"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.load()
        return super().dispatch(request, *args, **kwargs)

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form = self.make_form(request.POST if is_giving_back(request) else None)
        form.full_clean()
        return self.render(form)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        form = self.make_form(request.POST)
        try:
            if form.is_valid():
                if "preview" not in request.POST:
                    with suppress(AskFirst):
                        messages.add_message(request, self.message_level, self.act(form))
                        return redirect(self.onward(form))
                return self.render(form, previewed=True, **self.preview(form))
        except Refused as refusal:
            form.add_error(None, str(refusal))
        return self.render(form)

    def ask_about(self, warnings: Sequence[str]) -> None:
        """The form holds the warnings that were shown, so that any other is asked about again."""
        if warnings and self.request.POST.get("agreed") != " ".join(warnings):
            raise AskFirst

    def say_not_recorded(self, words: str, *, on_file: str) -> None:
        """For a reason that came with something which had been done already."""
        if words and words != on_file:
            said = f"That had been done already, so your words were not recorded: “{words}”"
            messages.warning(self.request, said)

    def onward(self, form: Any) -> str:
        return self.back

    def render(self, form: forms.Form, **more: Any) -> HttpResponse:
        context: dict[str, Any] = {"view": self, "form": form} | self.context() | more
        return render_page(self.request, self.template_name, self.title, **context)

    @cached_property
    def next_url(self) -> str:
        wanted = self.request.POST.get("next") or self.request.GET.get("next", "")
        is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
        return wanted if is_ours else ""

    @property
    def back(self) -> str:
        return self.next_url or self.home()

    @cached_property
    def person(self) -> Person:
        return person_for_user(self.request.user)


class ProgrammeActionView(ActionView):
    """An action on one programme, by its manager or an administrator."""

    programme: Programme

    def load(self) -> None:
        if "\0" in self.kwargs["reference"]:  # PostgreSQL cannot even look for one.
            raise Http404
        visible = visible_to_user(self.request.user).select_related("manager")
        self.programme = get_object_or_404(visible, reference=self.kwargs["reference"])
        self.require(Action.CHANGE)

    def find(self, rows: models.QuerySet[Row], path: str = "programme") -> Row:
        """The row that the address names, if its programme exists for this user."""
        visible = {f"{path}__in": visible_to_user(self.request.user)}
        return get_object_or_404(rows.filter(**visible), pk=self.kwargs["pk"])

    def require(self, action: Action, whose: Person | None = None) -> None:
        """Show a 403 page in place of a form that the action would refuse."""
        require(self.request.user, action, self.programme, whose=whose)

    def home(self) -> str:
        # A manager who hands on a confidential programme can no longer see it.
        if visible_to_user(self.request.user).filter(pk=self.programme.pk).exists():
            return reverse("programme", args=[self.programme.reference])
        return "/"
