"""One revision of a playbook in full, and restoring it."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView
from programmes.access import Action, can, require
from programmes.actions.playbooks import restore_revision
from programmes.models import PlaybookRevision
from programmes.revisions import as_text, cells, content_now, content_of, edits_between
from programmes.scheduling.plan import Task


class RestoreForm(forms.Form):
    opened_revision = forms.IntegerField(widget=forms.HiddenInput, min_value=0)


class Revision(ActionView):
    template_name = "desk/revision.html"
    form_class = RestoreForm

    def load(self) -> None:
        if not self.request.user.has_perm("programmes.view_playbook"):
            raise PermissionDenied
        revisions = PlaybookRevision.objects.select_related("playbook", "author")
        named = {"playbook": self.kwargs["pk"], "number": self.kwargs["number"]}
        self.revision = get_object_or_404(revisions, **named)
        self.playbook, self.title = self.revision.playbook, str(self.revision)

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        require(request.user, Action.EDIT_PLAYBOOK)
        return super().post(request)

    def context(self) -> dict[str, Any]:
        if (content := content_of(self.revision)) is None:
            return {}
        earlier = self.playbook.revisions.filter(number__lt=self.revision.number).first()
        before = content_of(earlier) if earlier else None
        gone = [t for t in before.plan.tasks if not content.plan.task(t.key)] if before else []
        settings = {name: as_text(value) for name, value in content.all_settings().items()}
        return {
            "settings": {name: text for name, text in settings.items() if text},
            "tasks": _table(list(content.plan.tasks)),
            "removed": gone and _table(gone),
            "restoring": edits_between(content_now(self.playbook), content),
            "can_edit": can(self.request.user, Action.EDIT_PLAYBOOK),
        }

    def act(self, form: RestoreForm) -> str:
        saved = restore_revision(
            revision=self.revision,
            over=form.cleaned_data["opened_revision"],
            author=self.person,
            actor=self.request.user,
        )
        return (
            f"Revision {self.revision.number} is restored, as revision {saved.revision}. "
            "Running programmes keep their plans."
        )

    def home(self) -> str:
        return reverse("edit-playbook", args=[self.playbook.pk])


def _table(tasks: list[Task]) -> dict[str, Any]:
    """Without the columns in which no task has anything."""
    rows = [
        {name: "" if value is False else as_text(value) for name, value in cells(task).items()}
        for task in tasks
    ]
    columns = [name for name in rows[0] if any(row[name] for row in rows)]
    return {
        "columns": columns,
        "rows": [
            (task.key, [(name, row[name]) for name in columns])
            for task, row in zip(tasks, rows, strict=True)
        ],
    }
