"""The playbook editor: one page to edit, check, duplicate and see the history."""

from copy import copy
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView
from openclose_site.desk.playbook_forms import MAX_ROWS, PlaybookForm
from openclose_site.desk.playbook_rows import Row
from programmes.access import Action, can, require, visible_to_user
from programmes.actions.playbooks import save_playbook
from programmes.models import Playbook, Programme
from programmes.plans import playbook_plan
from programmes.scheduling.plan import Plan, Task
from reviews.models import AliasSuggestion
from reviews.queries.durations import overruns_of
from reviews.queries.roll_out import behind

BLANK_ROWS = 3
REVISIONS_SHOWN = 10


class NewPlaybook(ActionView):
    """An empty playbook or, given a `pk`, a copy of that one. Nothing exists until it is saved."""

    template_name = "desk/edit_playbook.html"
    title = "New playbook"
    can_edit = True

    def load(self) -> None:
        require(self.request.user, Action.ADD_PLAYBOOK)
        self.playbook, self.plan = Playbook(), Plan(())
        if "pk" in self.kwargs:
            self.playbook = get_object_or_404(Playbook, pk=self.kwargs["pk"])
            self.plan = playbook_plan(self.playbook)
            self.title = f"Duplicate {self.playbook}"
            self.playbook.pk, self.playbook._state.adding = None, True
            self.playbook.name, self.playbook.revision = f"{self.playbook} (copy)", 0
            self.playbook.same_day_notice = True  # As for any new one, whatever the original has.

    def make_form(self, data: Any) -> Any:
        return PlaybookForm(data, playbook=copy(self.playbook), plan=self.plan)

    def render(self, form: Any, **more: Any) -> HttpResponse:
        rows = form.rows or [Row.of(f"r{at}", Task("")) for at in range(BLANK_ROWS)]
        roles = sorted({row.typed["role"] for row in rows} - {""})
        too_long = len(self.plan.tasks) > MAX_ROWS
        more |= {"rows": rows, "roles": roles, "too_long": too_long, "max_rows": MAX_ROWS}
        more["shows_details"] = form.has_faulty_details() or form.data.get("columns") == "details"
        return super().render(form, blank_row=Row.of("TOKEN", Task("")), **more)

    def act(self, form: PlaybookForm) -> str:
        self.playbook = save_playbook(
            playbook=form.instance, plan=form.plan, author=self.person, actor=self.request.user
        )
        return f"Saved as revision {self.playbook.revision}. Running programmes keep their plans."

    def home(self) -> str:
        return reverse("admin:programmes_playbook_changelist")

    def onward(self, form: PlaybookForm) -> str:
        return self.next_url or reverse("edit-playbook", args=[self.playbook.pk])


class EditPlaybook(NewPlaybook):
    def load(self) -> None:
        if not self.request.user.has_perm("programmes.view_playbook"):
            raise PermissionDenied
        self.can_edit = can(self.request.user, Action.EDIT_PLAYBOOK)
        self.playbook = get_object_or_404(Playbook, pk=self.kwargs["pk"])
        self.plan, self.title = playbook_plan(self.playbook), self.playbook.name

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        require(request.user, Action.EDIT_PLAYBOOK)
        return super().post(request)

    def render(self, form: Any, **more: Any) -> HttpResponse:
        revisions = self.playbook.revisions.select_related("author")
        opened = form.cleaned_data.get("opened_revision") if form.is_bound else None
        waiting = self.playbook.alias_suggestions.filter(status=AliasSuggestion.Status.WAITING)
        visible = visible_to_user(self.request.user)
        started = visible.filter(playbook=self.playbook).exclude(status=Programme.Status.DRAFT)
        overruns = overruns_of(self.plan, started)
        for row in form.rows:
            row.overrun = overruns.get(row.typed["was"])
        return super().render(
            form,
            behind_count=behind(self.playbook, visible).count(),
            overrun_rows=[row for row in form.rows if row.overrun],
            revisions=revisions[:REVISIONS_SHOWN],
            meanwhile=[] if opened is None else list(revisions.filter(number__gt=opened)),
            suggestion_count=waiting.count(),
            **more,
        )

    def act(self, form: PlaybookForm) -> str:
        # Overwriting names the revision that the warning showed, so a still later one warns again.
        seen = self.request.POST.get("overwrite", "")
        is_latest = seen == str(self.playbook.revision)
        form.instance.revision = int(seen) if is_latest else form.cleaned_data["opened_revision"]
        return super().act(form)
