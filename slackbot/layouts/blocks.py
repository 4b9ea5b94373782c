"""Block Kit, within Slack's size limits, with users' text kept as text."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.urls import reverse

from programmes.models import Programme

Block = dict[str, Any]

NAME_LENGTH = 120
SECTION_LENGTH = 2900
# Slack documents no total, but refuses messages from about 11,000 characters.
MESSAGE_LENGTH = 10_000
MESSAGE_BLOCKS = 50
VIEW_BLOCKS = 100
MAX_OPTIONS = 100

ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


@dataclass(frozen=True)
class Message:
    # What a notification shows, and all that is sent if Slack refuses the blocks.
    text: str
    blocks: list[Block] = field(default_factory=list)
    thread_ts: str = ""

    def as_json(self) -> dict[str, Any]:
        return {"text": self.text, "blocks": self.blocks} if self.blocks else {"text": self.text}

    def as_response(self, *, replacing: bool = False) -> dict[str, Any]:
        """For a response URL. A new message there is seen only by the person who acted."""
        placing = {} if replacing else {"response_type": "ephemeral"}
        return self.as_json() | placing | {"replace_original": replacing}


def safe(value: object, most: int = NAME_LENGTH) -> str:
    """Anyone's words on one line of mrkdwn, at most `most` characters once escaped."""
    return clip(escaped(" ".join(str(value).split())), most)


def escaped(text: str) -> str:
    return re.sub("[&<>]", lambda found: ENTITIES[found[0]], text)


def clip(markup: str, most: int) -> str:
    if len(markup) <= most:
        return markup
    return re.sub(r"&\w*$|<[^>]*$", "", markup[: most - 1]).rstrip() + "…"


def plain(value: object, most: int = 75) -> Block:
    """A label. Slack reads no markup here, but may when it quotes the label elsewhere."""
    text = " ".join(str(value).split()).replace("<", "‹").replace(">", "›")
    return {"type": "plain_text", "text": clip(text, most) or "—", "emoji": False}


def mrkdwn(markup: str, most: int = SECTION_LENGTH) -> Block:
    # Without `verbatim`, Slack turns a bare @channel into a mention.
    return {"type": "mrkdwn", "text": clip(markup, most), "verbatim": True}


def section(markup: str, accessory: Block | None = None) -> Block:
    block = {"type": "section", "text": mrkdwn(markup)}
    return block | {"accessory": accessory} if accessory else block


def facts(pairs: Iterable[tuple[str, str]]) -> Block:
    cells = [mrkdwn(f"*{label}*\n{markup}", 2000) for label, markup in pairs]
    return {"type": "section", "fields": cells}


def context(markup: str) -> Block:
    return {"type": "context", "elements": [mrkdwn(markup)]}


def bullets(heading: str, names: Sequence[str], most: int) -> Block:
    """A line for each name, since a name may itself hold a comma or an "and"."""
    lines = [safe(name, 80) for name in names[:most]]
    lines += [f"and {len(names) - most:,} more"] if len(names) > most else []
    return section("\n• ".join([f"*{heading}*", *lines]))


def actions(*elements: Block) -> Block:
    return {"type": "actions", "elements": list(elements)}


def button(label: str, action_id: str, value: object, style: str = "") -> Block:
    block = {"type": "button", "text": plain(label), "action_id": action_id, "value": str(value)}
    return block | {"style": style} if style else block


def option(label: str, value: object) -> Block:
    return {"text": plain(label), "value": str(value)}


def search(action_id: str, placeholder: str, chosen: Block | None = None) -> Block:
    """A list that is filled as the user types, and so has no limit of a hundred."""
    block = {
        "type": "external_select",
        "action_id": action_id,
        "placeholder": plain(placeholder),
        "min_query_length": 0,
    }
    return block | {"initial_option": chosen} if chosen else block


def remark(text: str) -> Message:
    markup = safe(text, SECTION_LENGTH)
    return Message(markup, [section(markup)])


def title(programme: Programme) -> str:
    """The reference and the store, linked to the programme's page if the site has an address."""
    reference = link(safe(programme.reference), settings.PROGRAMME_PAGE, programme.reference)
    return f"{reference} {safe(programme.store)}"


def link(markup: str, page: str, *args: str) -> str:
    site = settings.SITE_URL
    return f"<{site}{reverse(page, args=args)}|{markup}>" if site else markup


def length_of(blocks: Sequence[Block]) -> int:
    return len(json.dumps(list(blocks), ensure_ascii=False))


def fitting(
    groups: Sequence[Sequence[Block]], *, blocks: int = MESSAGE_BLOCKS, length: int = MESSAGE_LENGTH
) -> list[Block]:
    """As many whole groups as there is room for, then a count of the rest. The first is kept."""
    kept: list[Block] = []
    for shown, group in enumerate(groups):
        length -= length_of(group)
        if shown and (len(kept) + len(group) >= blocks or length < 200):
            return [
                *kept,
                context(f"And {len(groups) - shown:,} more, for which there is no room."),
            ]
        kept += group
    return kept
