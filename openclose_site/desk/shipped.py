"""Adding the playbooks that come with Openclose."""

from typing import Any

from django import forms
from django.urls import reverse

from openclose_site.desk.base import ActionView
from openclose_site.first_run.shipped import SHIPPED, Shipped, add_shipped
from programmes.access import Action, require
from programmes.scheduling.words import counted
from reviews.rules.phrases import listed


class ShippedForm(forms.Form):
    kinds = forms.MultipleChoiceField(
        label="Playbooks to add",
        choices=lambda: [(each.kind, _label(each)) for each in SHIPPED],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one."},
    )


class AddShippedPlaybooks(ActionView):
    form_class = ShippedForm
    title = "Add a shipped playbook"
    button = "Add"
    explanation = (
        "Their tasks, roles and durations are invented, as a place to start. "
        "Edit them to match how you work."
    )

    def load(self) -> None:
        require(self.request.user, Action.ADD_PLAYBOOK)

    def context(self) -> dict[str, Any]:
        is_all = all(each.is_on_file() for each in SHIPPED)
        return {"closed": "They are all on file already." if is_all else ""}

    def act(self, form: ShippedForm) -> str:
        kinds = form.cleaned_data["kinds"]
        added = add_shipped(kinds=kinds, author=self.person, actor=self.request.user)
        if not added:
            return "That is on file already, and is left as it is."
        return f"Added {listed([each.name for each in added])}."

    def home(self) -> str:
        return reverse("admin:programmes_playbook_changelist")


def _label(shipped: Shipped) -> str:
    if shipped.is_on_file():
        return f"{shipped.name}: on file already"
    tasks = shipped.plan().tasks
    roles = {task.role for task in tasks if task.role}
    return f"{shipped.name}: {counted(len(tasks), 'task')}, {counted(len(roles), 'role')}"
