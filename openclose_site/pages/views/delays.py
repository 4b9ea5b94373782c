from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from openclose_site.pages.delay_sheet import write_log
from openclose_site.pages.rendering import download
from openclose_site.pages.views.frame import find_programme, render_tab
from openclose_site.pages.waterfall import waterfall_of
from programmes.money import cost_of
from reviews.queries.delays import delay_log
from reviews.queries.summaries import snapshot_now


@require_safe
def delays(request: HttpRequest, reference: str) -> HttpResponse:
    programme = find_programme(request, reference)
    found = delay_log(programme)
    return render_tab(
        request,
        snapshot_now(programme),
        "delays",
        delays=found,
        waterfall=waterfall_of(found),
        has_cost=cost_of(0, programme, request.user) is not None,
    )


@require_safe
def export(request: HttpRequest, reference: str, format: str) -> HttpResponse:
    programme = find_programme(request, reference)
    if format not in ("csv", "xlsx"):
        raise Http404
    found = delay_log(programme)
    content = write_log(found, programme, request.user, format)
    return download(content, f"{programme.reference}-delays-{found.on}", format)
