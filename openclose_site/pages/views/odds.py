from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from openclose_site.pages.rendering import render_page
from programmes.access import visible_to_user
from programmes.models import Playbook
from reviews.odds_words import findings, too_little_history
from reviews.queries.track_record import calls_of
from reviews.rules.odds.scoring import score

PAGE_SIZE = 30


@require_safe
def track_record(request: HttpRequest) -> HttpResponse:
    programmes = visible_to_user(request.user)
    used = Playbook.objects.filter(pk__in=programmes.values("playbook"))
    playbooks, chosen = {str(each.pk): each for each in used}, request.GET.get("playbook", "")
    if chosen:
        if chosen not in playbooks:
            raise Http404
        programmes = programmes.filter(playbook=playbooks[chosen])
    calls = calls_of(programmes)
    found = score(calls)
    judged = sorted((c for c in calls if c.on_time is not None), key=lambda c: c.on, reverse=True)
    return render_page(
        request,
        "pages/odds.html",
        "How the odds came out",
        playbooks=playbooks,
        chosen=chosen,
        score=found,
        findings=findings(found),
        too_little=too_little_history(found),
        page=Paginator(judged, PAGE_SIZE).get_page(request.GET.get("page")),
    )
