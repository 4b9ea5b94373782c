"""Small pieces of wording and markup for the pages."""

from datetime import date
from urllib.parse import urlencode

from django import template
from django.utils.html import format_html

from programmes.scheduling.plan import Plan
from programmes.scheduling.words import count_days
from reviews import rules
from reviews.badges import Badge
from reviews.importing.report import in_brief
from reviews.models import Change
from reviews.models.standings import Standing

register = template.Library()
register.filter("days", count_days)
register.filter("in_brief", in_brief)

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
def returning_to(url: str, here: str) -> str:
    """The address of a form that comes back here once it is done."""
    if "#" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}{urlencode({'next': here})}"
