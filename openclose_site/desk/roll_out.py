"""Offering a playbook's latest revision to its running programmes, all together or one alone."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from openclose_site.desk.base import ActionView, ProgrammeActionView, is_id
from openclose_site.desk.effects import Effect, effect_of, forecast_of
from programmes.access import visible_to_user, writable_by_user
from programmes.models import Playbook, Programme
from programmes.refusals import Refused
from programmes.revisions import cell_edits
from programmes.scheduling.amend import describe
from programmes.scheduling.amendments import AddTask, Amendment, ReplaceTask
from programmes.scheduling.plan import Plan
from reviews.actions.roll_out import Update, take_update, try_update
from reviews.queries.roll_out import Revisions, behind
from reviews.queries.snapshots import Snapshot
from reviews.queries.summaries import snapshots_now
from reviews.rules.phrases import listed
from reviews.wording import counted

# Each is merged and scheduled afresh, both to be shown and to be recorded.
PAGE_SIZE = 50


@dataclass(frozen=True)
class Offer:
    """One programme's row. It has an update and its effect, or else says `why_not`."""

    programme: Programme
    may_change: bool
    update: Update | None = None
    effect: Effect | None = None
    why_not: str = ""

    @property
    def forecasts(self) -> tuple[str | None, str | None]:
        assert self.effect
        return forecast_of(self.effect.before), forecast_of(self.effect.after)

    @property
    def days_later(self) -> int | None:
        assert self.effect
        was, now = self.effect.before.forecast_date, self.effect.after.forecast_date
        return (now - was).days if was and now else None

    @property
    def amendments(self) -> list[str]:
        assert self.update
        before, after = self.update.snapshot.current_plan, self.update.trial.current_plan
        return [_in_words(each, before, after) for each in self.update.merge.amendments]


class RollOut(ActionView):
    template_name = "desk/roll_out.html"
    # Why each programme that was chosen has been left as it was, by its id.
    held: dict[int, str]

    def load(self) -> None:
        if not self.request.user.has_perm("programmes.view_playbook"):
            raise PermissionDenied
        self.offer(get_object_or_404(Playbook, pk=self.kwargs["pk"]))

    def offer(self, playbook: Playbook) -> None:
        self.playbook, self.held = playbook, {}
        self.title = f"Roll out revision {playbook.revision} of {playbook}"

    def programmes(self) -> QuerySet[Programme]:
        return visible_to_user(self.request.user).filter(playbook=self.playbook)

    def context(self) -> dict[str, Any]:
        waiting = behind(self.playbook, self.programmes()).select_related("manager", "playbook")
        writable = set(writable_by_user(self.request.user).values_list("pk", flat=True))
        # What can be acted on comes first, so that it is on the first page.
        ordered = sorted(waiting, key=lambda p: (p.pk not in self.held, p.pk not in writable))
        page = Paginator(ordered, PAGE_SIZE).get_page(self.request.GET.get("page"))
        revisions = Revisions(self.playbook)
        offers = [
            _offer(each, revisions, each.programme.pk in writable)
            for each in snapshots_now(list(page))
        ]
        oldest = min((each.playbook_revision or 0 for each in ordered), default=0)
        return {
            "page": page,
            "ticked": {int(pk) for pk in self._seals() if is_id(pk)},
            "offers": [(offer, self.held.get(offer.programme.pk)) for offer in offers],
            "can_act": any(offer.update and offer.may_change for offer in offers),
            "revisions": self.playbook.revisions.filter(number__gt=oldest).select_related("author"),
        }

    def act(self, form: forms.Form) -> str:
        seals = self._seals()
        chosen = [each for each in self.programmes() if str(each.pk) in seals]
        if not chosen:
            raise Refused("Tick the programmes that are to take it.")
        taken, amendments = 0, 0
        for programme in chosen:
            try:
                changes = take_update(
                    programme=programme,
                    seal=seals[str(programme.pk)],
                    author=self.person,
                    actor=self.request.user,
                )
            except Refused as refusal:
                self.held[programme.pk] = str(refusal)
            else:
                taken, amendments = taken + (changes is not None), amendments + len(changes or ())
        said = (
            f"Revision {self.playbook.revision} is rolled out to {counted(taken, 'programme')}, "
            f"with {counted(amendments, 'amendment')}."
        )
        if self.held:
            if taken:
                messages.success(self.request, said)
            names = [each.store for each in chosen if each.pk in self.held]
            raise Refused(f"Held, with nothing recorded: {listed(names, 8)}.")
        return said if taken else f"Revision {self.playbook.revision} was rolled out already."

    def _seals(self) -> dict[str, str]:
        return dict(each.partition(":")[::2] for each in self.request.POST.getlist("take"))

    def home(self) -> str:
        return reverse("edit-playbook", args=[self.playbook.pk])


class TakeUpdate(ProgrammeActionView, RollOut):
    def load(self) -> None:
        super().load()
        if self.programme.playbook is None:
            raise Http404
        self.offer(self.programme.playbook)
        self.title = f"Take revision {self.playbook.revision} of {self.playbook}"

    def programmes(self) -> QuerySet[Programme]:
        return Programme.objects.filter(pk=self.programme.pk)


def _offer(snapshot: Snapshot, revisions: Revisions, may_change: bool) -> Offer:
    try:
        update = try_update(snapshot, revisions)
    except Refused as refusal:
        return Offer(snapshot.programme, may_change, why_not=str(refusal))
    return Offer(snapshot.programme, may_change, update, effect_of(snapshot, update.trial))


def _in_words(amendment: Amendment, before: Plan, after: Plan) -> str:
    """With the values that its usual words leave out."""
    known = (*before.tasks, *(task for task in after.tasks if not before.task(task.key)))
    said = describe(amendment, Plan(known))
    match amendment:
        case AddTask(task):
            due = f", due {task.baseline_finish_date}" if task.baseline_finish_date else ""
            return f"{said}{due}, {f'for {task.owner}' if task.owner else 'with no owner'}"
        case ReplaceTask(task) if was := before.task(task.key):
            return f"{said}: {'; '.join(cell_edits(was, task))}"
    return said
