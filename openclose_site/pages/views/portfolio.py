from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.dateformat import format as format_date
from django.views.decorators.http import require_safe

from openclose_site.pages.attention import attention_for, logins_for
from openclose_site.pages.board_pack import CONFIDENTIAL, KEY, reasons_of, write_pack
from openclose_site.pages.filters import ORDERS, PortfolioFilters
from openclose_site.pages.portfolio import headline_of, select, totals_of
from openclose_site.pages.rendering import download, render_page
from openclose_site.pages.rows import Row, rows_of
from openclose_site.pages.views.first_run import empty_portfolio
from programmes.access import visible_to_user, writable_by_user
from programmes.formats.export import FORMATS
from programmes.money import sees_costs
from reviews.odds_words import OWN_HISTORY

PAGE_SIZE = 50
# How many items of each kind the attention list holds: at first, and when asked for all.
ATTENTION_AT_FIRST, ATTENTION_IN_FULL = 8, 200


@require_safe
def portfolio(request: HttpRequest) -> HttpResponse:
    filters = _filters(request)
    if not filters.has_programmes:
        return empty_portfolio(request)

    chosen = select(filters)
    page = Paginator(chosen.entries, PAGE_SIZE).get_page(request.GET.get("page"))
    in_full = request.GET.get("attention") == "all"
    attention = None
    if chosen.week is None:
        most = ATTENTION_IN_FULL if in_full else ATTENTION_AT_FIRST
        owed = [entry.programme_id for entry in chosen.owed]
        attention = attention_for(request.user, chosen.programmes, owed, most=most)
        attention.groups.extend(logins_for(request.user, most=most))
    return render_page(
        request,
        "pages/portfolio.html",
        "Portfolio",
        filters=filters,
        portfolio=chosen,
        headline=headline_of(chosen.in_scope),
        totals=totals_of(chosen.in_scope),
        page=page,
        **_table(rows_of(page, chosen.week), all_odds=True),
        key=KEY,
        order=ORDERS[filters.chosen("order") or ""],
        attention=attention,
        in_full=in_full,
    )


@require_safe
def board_pack(request: HttpRequest) -> HttpResponse:
    filters = _filters(request)
    file_format = request.GET.get("format", "")
    faults = [f"{field.label}: {error}" for field in filters for error in field.errors]
    if file_format and file_format not in FORMATS:
        faults.append("The format must be xlsx or csv.")
    if faults:
        return render_page(request, "pages/no_pack.html", "Board pack", status=400, faults=faults)

    chosen = select(filters)
    if chosen.owed:
        ids = [entry.programme_id for entry in chosen.owed]
        may_run = writable_by_user(request.user).filter(pk__in=ids).exists()
        return render_page(
            request,
            "pages/no_pack.html",
            "Board pack",
            status=409,
            portfolio=chosen,
            may_run=may_run,
        )

    rows = rows_of(chosen.entries, chosen.week)
    headline, on = headline_of(chosen.entries), chosen.week or timezone.localdate()
    all_odds = request.GET.get("odds") == "all"
    when = format_date(on, "j F Y")
    scope = " · ".join([f"Week of {when}" if chosen.week else when, *filters.in_words()])
    if not file_format:
        return render_page(
            request,
            "pages/board_pack.html",
            "Board pack",
            scope=scope,
            totals=totals_of(chosen.entries),
            headline=headline,
            **_table(rows, all_odds=all_odds),
            explained=reasons_of(rows),
            key=KEY,
            confidential=CONFIDENTIAL if any(row.programme.confidential for row in rows) else "",
        )
    content = write_pack(
        rows, file_format, headline=headline, scope=scope, all_odds=all_odds, user=request.user
    )
    return download(content, f"board-pack-{on}", file_format)


def _filters(request: HttpRequest) -> PortfolioFilters:
    user = request.user
    return PortfolioFilters(request.GET, visible_to_user(user), sees_costs=sees_costs(user))


def _table(rows: list[Row], *, all_odds: bool) -> dict[str, Any]:
    """With `all_odds`, those from other firms' projects are shown too."""
    return {
        "rows": rows,
        "all_odds": all_odds,
        "shows_odds": all_odds or any(row.standing and row.standing.has_own_odds for row in rows),
        "borrowed_odds": any(row.has_borrowed_odds for row in rows),
        "own_history": OWN_HISTORY,
    }
