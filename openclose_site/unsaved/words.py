"""Which parts of a sent form are kept, and which are shown to be copied."""

import re

from django.http import QueryDict

from openclose_site.unsaved import stamps

TOKENS = ("csrfmiddlewaretoken", stamps.FIELD)
SECRET = re.compile(r"(?<!usable_)password|secret", re.IGNORECASE)
# Hidden fields and buttons, which nobody typed.
MACHINERY = re.compile(
    r"_.*|.*_FORMS|.*-was|agreed|baseline|chosen|decision|index|key|last_change|next|opened_revision"
    r"|overwrite|post|save|select_across|step|take|token|version"
)


def without_secrets(sent: QueryDict) -> QueryDict:
    kept = QueryDict(mutable=True)
    for name, values in sent.lists():
        # A name with a colon holds a task's key, which may be WIFI_PASSWORD or SECRET_SHOPPER.
        if name not in TOKENS and (":" in name or not SECRET.search(name)):
            kept.setlist(name, values)
    return kept


def as_text(sent: QueryDict) -> str:
    """A line for each field that was filled in."""
    return "\n".join(
        f"{name.replace('_', ' ')}: {value}"
        for name, values in without_secrets(sent).lists()
        if not MACHINERY.fullmatch(name)
        for value in values
        if value.strip()
    )
