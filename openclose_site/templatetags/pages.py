"""Small pieces of wording and markup for the pages."""

from datetime import date
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils.html import format_html

from programmes import money
from programmes.models import Programme
from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews import rules
from reviews.badges import Badge
from reviews.importing.report import in_brief
from reviews.models import Change
from reviews.models.standings import Standing
from reviews.odds_words import percentage
from reviews.rules.advice_words import last_safe_days
from reviews.rules.rationale import by_name

register = template.Library()
register.filter("days", count_days)
register.filter("in_brief", in_brief)
register.filter("by_name", by_name)
register.filter("safe_days", last_safe_days)
register.filter("percentage", percentage)

UNKNOWN = "–"


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<span class="material-symbols-outlined" aria-hidden="true">{}</span>', name)


@register.simple_tag
def badge(shown: Badge | Standing) -> str:
    if isinstance(shown, Standing):
        shown = shown.badge
    return format_html(
        '<span class="badge {}">{}{}</span>', shown.tone, icon(shown.icon), shown.label
    )


@register.simple_tag(takes_context=True)
def record_url(context: template.Context, kind: str, task: str) -> str:
    """The desk's form for this change, which comes back to the programme's page."""
    reference = [context["programme"].reference]
    query = {"kind": kind, "task": task, "next": reverse("programme", args=reference)}
    return reverse("record-change", args=reference, query=query)


@register.simple_tag(takes_context=True)
def cost(context: template.RequestContext, days: int | None, programme: Programme) -> str:
    """What so many calendar days cost, or nothing where that is unknown or not theirs to see."""
    total = money.cost_of(days, programme, context.request.user)
    return "" if total is None else money.amount(total)


@register.filter
def in_its_days(subject: rules.OpenBlock | rules.OpenRisk, days: int) -> str:
    return count_days(days, "working" if subject.in_working_days else "calendar")


@register.filter
def day(value: date | None) -> str:
    return f"{value.day} {value:%b %Y}".replace(" ", "\N{NO-BREAK SPACE}") if value else UNKNOWN


@register.filter
def figure(value: float | None) -> str:
    """With a true minus sign. Unknown is a dash, never zero."""
    return UNKNOWN if value is None else f"{value:g}".replace("-", "−")


@register.filter
def signed(value: float | None) -> str:
    return f"+{figure(value)}" if value and value > 0 else figure(value)


@register.filter
def signed_days(days: int) -> str:
    return f"{signed(days)} {'day' if abs(days) == 1 else 'days'}"


@register.filter
def described(change: Change, plan: Plan) -> str:
    return rules.describe(change.as_fact(), plan)


@register.filter
def takes_reason(change: Change) -> bool:
    return rules.Field.REASON in rules.SPECS[rules.Kind(change.kind)].fields


@register.filter
def returning_to(url: str, here: str) -> str:
    """The address of a form that comes back here once it is done."""
    if "#" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'next': here})}"
