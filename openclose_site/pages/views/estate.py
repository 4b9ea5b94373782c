from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_safe

from openclose_site.pages.estate_filters import EstateFilters, FigureChoice, usual_periods
from openclose_site.pages.rendering import render_page
from programmes.access import visible_to_user
from programmes.money import sees_costs
from reviews.models import DelayRow
from reviews.queries import estate
from reviews.queries.stored_delays import PAGE_WAIT_SECONDS, refresh_logs
from reviews.rules.delays import Effect

TITLE = "Days lost"
FIGURES_AT_FIRST, PAGE_SIZE = 11, 50


@require_safe
def figures(request: HttpRequest) -> HttpResponse:
    filters = EstateFilters(request.GET, visible_to_user(request.user))
    programmes, period = filters.programmes(), filters.period()
    waiting = refresh_logs(programmes, seconds=PAGE_WAIT_SECONDS)
    rows, tables = estate.delay_rows(programmes, period), []
    for by, grouping in estate.GROUPINGS.items():
        found = estate.figures_by(rows, by)
        most = len(found) if request.GET.get("all") == by else FIGURES_AT_FIRST
        shown = [each for at, each in enumerate(found) if at < most or not each.key]
        tables.append({"by": by, "label": grouping.label, "figures": shown, "count": len(found)})
    return _render(
        request,
        "figures",
        filters,
        waiting=waiting,
        periods=usual_periods(timezone.localdate()),
        coverage=estate.coverage_of(programmes, period),
        shares=estate.shares_of(estate.finished_in(programmes, period)),
        overdue_count=estate.overdue_in(programmes, period).count(),
        totals=estate.totals_of(rows),
        tables=tables,
    )


@require_safe
def rows(request: HttpRequest) -> HttpResponse:
    filters = EstateFilters(request.GET, visible_to_user(request.user))
    choice = FigureChoice(request.GET)
    if not choice.is_valid():
        raise Http404
    by, key, name = (choice.cleaned_data[each] for each in ("by", "key", "name"))
    effect = Effect(choice.cleaned_data["effect"] or Effect.LOST)
    waiting = refresh_logs(filters.programmes(), seconds=PAGE_WAIT_SECONDS)
    found = estate.delay_rows(filters.programmes(), filters.period()).filter(effect=effect)
    if by:
        found = estate.rows_behind(found, by, key, name)
    listed = found.order_by("days" if effect is Effect.WON else "-days", "-on", "programme", "pk")
    listed = listed.prefetch_related("programme", *DelayRow.RELATED)
    page = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page"))
    return _render(
        request,
        "rows",
        filters,
        waiting=waiting,
        effect=effect,
        subject=_subject(by, key, page[0] if page else None),
        total=found.aggregate(
            total_days=Sum("days", default=0),
            programmes=Count("programme", distinct=True, filter=~Q(days=0)),
        ),
        page=page,
        has_cost=sees_costs(request.user) and any(r.programme.daily_cost for r in page),
    )


@require_safe
def finished(request: HttpRequest) -> HttpResponse:
    filters = EstateFilters(request.GET, visible_to_user(request.user))
    is_overdue = request.GET.get("show") == "overdue"
    select = estate.overdue_in if is_overdue else estate.finished_in
    found = select(filters.programmes(), filters.period())
    listed = found.select_related("programme").order_by("-complete_date", "target_date", "pk")
    return _render(
        request,
        "finished",
        filters,
        is_overdue=is_overdue,
        shares=estate.shares_of(found),
        page=Paginator(listed, PAGE_SIZE).get_page(request.GET.get("page")),
    )


def _render(request: HttpRequest, name: str, filters: EstateFilters, **more: Any) -> HttpResponse:
    template = f"pages/estate/{name}.html"
    return render_page(request, template, TITLE, filters=filters, period=filters.period(), **more)


def _subject(by: str, key: str, row: DelayRow | None) -> str:
    """Named from a row, so that an address cannot make the page say what it likes."""
    if not by or row is None:
        return ""
    if not key:
        return estate.GROUPINGS[by].lacking
    names = {"reason": row.reason_label, "firm": row.firm, "task": row.task_name}
    return str(names.get(by, row.programme.region))
