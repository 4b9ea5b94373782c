from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from openclose_site.pages.estate_filters import NO_PLAYBOOK
from openclose_site.pages.rendering import render_page
from programmes.access import visible_to_user
from programmes.models import Programme
from reviews.queries.durations import PROGRAMMES_SAMPLED, durations_of
from reviews.queries.estate import Period, delay_rows, worst_by_task
from reviews.queries.stored_delays import PAGE_WAIT_SECONDS, refresh_logs


@require_safe
def insights(request: HttpRequest) -> HttpResponse:
    started = visible_to_user(request.user).exclude(status=Programme.Status.DRAFT)
    used = started.values("playbook", "playbook__name").annotate(programmes=Count("pk"))
    playbooks = {
        str(each["playbook"] or NO_PLAYBOOK): each
        for each in sorted(used.order_by("playbook"), key=lambda each: -each["programmes"])
    }
    key = request.GET.get("playbook") or next(iter(playbooks), "")
    if not key:
        return render_page(request, "pages/insights.html", "Across programmes")
    if key not in playbooks:
        raise Http404
    programmes = started.filter(playbook=playbooks[key]["playbook"])
    durations = durations_of(programmes)
    waiting = refresh_logs(programmes, seconds=PAGE_WAIT_SECONDS)
    return render_page(
        request,
        "pages/insights.html",
        "Across programmes",
        playbooks=playbooks,
        chosen=playbooks[key],
        sampled=PROGRAMMES_SAMPLED,
        playbook_key=key,
        waiting=waiting,
        costs=worst_by_task(delay_rows(programmes, Period())),
        off_plan=[each for each in durations if each.overran or each.over_days],
        on_plan=[each for each in durations if not (each.overran or each.over_days)],
        longest=max((max(d.planned_days or 0, d.actual_days or 0) for d in durations), default=0),
    )
