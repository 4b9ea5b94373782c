from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from openclose_site.desk.progress import by_way_of_offers, warn_of
from openclose_site.pages.gantt import gantt_of
from openclose_site.pages.views.frame import find_programme, find_writable_programme, render_tab
from openclose_site.pages.ways import offer_from, ways_from
from openclose_site.pages.whatif import apply_trial, scenario_of, version_of
from openclose_site.unsaved.giving_back import given_back_at
from programmes.people import person_for_user
from programmes.refusals import Refused
from programmes.scheduling.words import counted
from reviews.queries.summaries import snapshot_now, summary_if


@require_safe
def what_if(request: HttpRequest, reference: str) -> HttpResponse:
    programme = find_programme(request, reference)
    # Taken first, so that a change which lands meanwhile cannot pass for one that was seen.
    version = version_of(programme)
    snapshot = snapshot_now(programme)
    scenario = scenario_of(snapshot, request.GET.getlist("step"))
    form = scenario.form(request.GET if "kind" in request.GET else None)
    if form.is_bound and scenario.take(form):
        return redirect(_address(reference, scenario.codes))

    codes, trial = scenario.codes, scenario.trial
    outcome = scenario.outcome
    return render_tab(
        request,
        snapshot,
        "what_if",
        trial=scenario,
        form=form,
        version=version,
        then=summary_if(snapshot, outcome, trial.state) if codes else None,
        steps=[
            (step, _address(reference, codes[:at] + codes[at + 1 :]))
            for at, step in enumerate(scenario.steps)
        ],
        applied=[
            (each, _address(reference, [*codes, each.code_to_repeat])) for each in scenario.applied
        ],
        offer=offer_from(snapshot, trial.state, codes),
        ways=ways_from(snapshot, trial.state, codes),
        gantt=gantt_of(
            trial.current_plan, outcome, snapshot.on, request.GET.get("tasks", ""), trial.last_days
        ),
    )


def _tried(sent: QueryDict, reference: str) -> str:
    return _address(reference, sent.getlist("step"))


@given_back_at(_tried)
@require_POST
def apply(request: HttpRequest, reference: str) -> HttpResponse:
    programme, codes = find_writable_programme(request, reference), request.POST.getlist("step")
    before = snapshot_now(programme)
    try:
        changes = apply_trial(
            programme=programme,
            codes=codes,
            version=request.POST.get("version", ""),
            author=person_for_user(request.user),
            actor=request.user,
        )
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect(_address(reference, codes))
    messages.success(request, f"Recorded {counted(len(changes), 'change')}.")
    warn_of(request, changes, before=before)
    return redirect(by_way_of_offers(reverse("programme", args=[reference]), changes))


def _address(reference: str, codes: Sequence[str]) -> str:
    return reverse("what-if", args=[reference], query=[("step", code) for code in codes])
