"""The question about a note whose programme is not known."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from programmes.models import Programme
from reviews.rules.phrases import day
from slackbot.layouts.blocks import Message, actions, button, context, option, safe, search, section
from slackbot.models import Draft

WHICH = "Which programme is this note about?"
UNSEEN = "Until you say, it counts for nothing and nobody else can see it."


def which_programme(draft: Draft, likely: Sequence[Programme], *, is_reminder: bool) -> Message:
    """The note is kept, so its writer need not type it again."""
    why = f"{safe(draft.doubt, 400)} Your note is kept."
    if is_reminder:
        zone = ZoneInfo(draft.author.time_zone or settings.TIME_ZONE)
        written = day(timezone.localdate(draft.written_at, zone), timezone.localdate(timezone=zone))
        why = f"Your note of {written} is not recorded yet."
    text = f"{why} {WHICH}".strip()
    choices = [button(str(each), f"file_draft:{at}", each.pk) for at, each in enumerate(likely)]
    discard = {
        "type": "overflow",
        "action_id": "discard_draft",
        "options": [option("Discard this note", "discard")],
    }
    picker = actions(*choices, search("file_draft:search", "Search programmes"), discard)
    shown = [f"“{safe(draft.text, 600)}”"] if draft.text else []
    shown += [safe(link["name"], 80) for link in draft.links[:5]]
    return Message(
        text,
        [
            section(text),
            context("\n".join([*shown, UNSEEN])),
            picker | {"block_id": f"draft:{draft.pk}"},
        ],
    )
