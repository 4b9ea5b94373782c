import re
from typing import Any

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from openclose_site.first_run.progress import checklist_for, is_established
from programmes.access import is_administrator

register = template.Library()


@register.inclusion_tag("first_run/line.html", takes_context=True)
def first_run_line(context: template.RequestContext) -> dict[str, Any]:
    """What is left of the checklist, for an administrator of a new installation."""
    user = context.request.user
    if not is_administrator(user) or is_established():
        return {}
    return {"checklist": checklist_for(user)}


@register.filter
def with_code(text: str) -> SafeString:
    """A health check puts the name of a command between backticks."""
    return SafeString(re.sub(r"`([\w ]+)`", r"<code>\1</code>", escape(text)))
