from django import template

from openclose_site.unsaved.giving_back import is_giving_back
from openclose_site.unsaved.stamps import stamp_on
from openclose_site.unsaved.words import as_text

register = template.Library()


@register.inclusion_tag("unsaved/words.html", takes_context=True)
def what_was_typed(context: template.Context) -> dict[str, str]:
    """For a page that answers a form of ours and has no form to put it back in."""
    request = context.get("request")
    if request is None:
        return {}
    # An address that matches no route has been through neither the CSRF check nor ours.
    is_own = is_giving_back(request) or (request.resolver_match and stamp_on(request))
    return {"typed": as_text(request.POST)} if is_own else {}
