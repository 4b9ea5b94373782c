"""The update sheet: a programme's week, saved in one go."""

from hashlib import sha256
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from openclose_site.desk.base import AskFirst
from openclose_site.desk.progress import RecordsChanges
from openclose_site.desk.sheet_forms import SheetForm
from openclose_site.models import IdempotencyRecord
from openclose_site.pages.whatif import version_of
from programmes.actions.programmes import lock
from programmes.refusals import Refused
from programmes.scheduling.words import counted
from reviews import rules
from reviews.actions.changes import refuse_if_ended
from reviews.queries.snapshots import snapshot_of
from reviews.queries.summaries import summary_of

CHANGES_SHOWN = 20


class UpdateSheet(RecordsChanges):
    template_name = "desk/update_sheet.html"
    title = "Update sheet"
    button = "Save"
    message_level = messages.INFO  # The news may be bad, so it is not shown in green.

    def make_form(self, data: Any) -> SheetForm:
        # Taken first, so that a change which lands meanwhile cannot pass for one that was seen.
        version = f"{self.programme.today()}/{version_of(self.programme)}"
        return SheetForm(data, snapshot=snapshot_of(self.programme), version=version)

    @transaction.atomic
    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        """The second click of two waits at the lock, and is then sent where the first was."""
        self.programme = lock(self.programme)
        digest = sha256(repr((request.path, sorted(request.POST.lists()))).encode()).hexdigest()
        same = {"user_id": request.user.pk, "key": f"sheet:{digest}"}
        if first := IdempotencyRecord.objects.filter(**same).first():
            messages.info(request, "The sheet is saved.")
            return redirect(first.body)
        response = super().post(request)
        if self.recorded:
            IdempotencyRecord.objects.create(**same, status=302, body=response["Location"])
        return response

    def render(self, form: Any, **more: Any) -> HttpResponse:
        summary, plan = summary_of(self.programme), form.snapshot.current_plan
        try:
            refuse_if_ended(self.programme)
        except Refused as refusal:
            return super().render(form, closed=str(refusal))
        if summary.completion:
            return super().render(form, closed=f"{summary.completion}.")
        if form.is_stale and (seen := form.cleaned_data.get("last_change")) is not None:
            newer = self.programme.changes.filter(pk__gt=seen).select_related("author")
            more["meanwhile"] = [
                (change, rules.describe(change.as_fact(), plan)) for change in newer[:CHANGES_SHOWN]
            ]
        as_planned = [rules.describe(fact, plan) for fact in form.as_planned()]
        return super().render(form, summary=summary, as_planned=as_planned, **more)

    def act(self, form: SheetForm) -> str:
        if form.needs_checking:
            raise AskFirst
        if not form.facts():
            return "There was nothing to record."
        self.record_entered(form)
        summary = summary_of(self.programme)
        count = counted(len(self.recorded), "change")
        return f"Recorded {count}. {summary.badge.label}. {summary.explanation}"
