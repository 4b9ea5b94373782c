"""A message as HTML, close enough to Slack's rendering for staff to check it."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from reviews.messaging import previews
from slackbot.layouts.blocks import Block, Message

LINK = re.compile(r"<[^<>|]+\|([^<>]*)>")
STYLES = {"*": "strong", "~": "s", "`": "code"}


@dataclass(frozen=True)
class Part:
    kind: str
    pieces: list[str]


def as_html(message: Message) -> SafeString:
    parts = list(_parts(message.blocks)) or [Part("text", [_marked_up(message.text)])]
    return render_to_string("slackbot/preview.html", {"parts": parts})


def _parts(blocks: list[Block]) -> Iterator[Part]:
    for block in blocks:
        if block["type"] == "actions":
            labels = (each.get("text") or each["placeholder"] for each in block["elements"])
            yield Part("buttons", [label["text"] for label in labels])
        else:
            texts = block.get("fields") or block.get("elements") or [block["text"]]
            kind = "small" if block["type"] == "context" else "text"
            yield Part(kind, [_marked_up(each["text"]) for each in texts])


def _marked_up(markup: str) -> SafeString:
    text = str(escape(html.unescape(LINK.sub(r"\1", markup))))
    for mark, tag in STYLES.items():
        text = re.sub(rf"[{mark}]([^{mark}\n]+)[{mark}]", rf"<{tag}>\1</{tag}>", text)
    return mark_safe(text.replace("\n", "<br>"))  # Escaped above.


# Released names.
preview = previews.preview
