"""A message that may be too long for Slack, in pages, so that no part of it is lost."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from programmes.scheduling.words import counted
from reviews.rules.phrases import listed
from slackbot.layouts.blocks import MESSAGE_BLOCKS, MESSAGE_LENGTH, Block, actions, button, context

# What the count of the rest and its two buttons take.
FOOT_BLOCKS, FOOT_LENGTH = 2, 600


@dataclass(frozen=True)
class Part:
    """Blocks that stay together: the row that they show, and what to count it as."""

    row: object
    noun: str
    blocks: list[Block]


def paged(
    head: list[Block],
    parts: Sequence[Part],
    *,
    subject: int,
    page: int = 0,
    showing: object = None,
    turn_to: int | None = None,
) -> list[Block]:
    """The head, one page of the parts, and a count of the others with buttons to reach them."""
    whole = [*head, *(block for part in parts for block in part.blocks)]
    if len(whole) <= MESSAGE_BLOCKS and _length(whole) <= MESSAGE_LENGTH:
        return whole
    pages = _pages(head, parts)
    holding = (at for at, each in enumerate(pages) if any(part.row == showing for part in each))
    page = next(holding, min(page, len(pages) - 1))
    others = Counter(part.noun for at, each in enumerate(pages) if at != page for part in each)
    rest = listed([counted(count, f"more {noun}") for noun, count in others.items()], 8)
    turns = [button("Previous", "page:back", f"{subject}:{page - 1}")] if page else []
    if page + 1 < len(pages):
        to = page + 1 if turn_to is None else turn_to
        turns.append(button("Next", "page:on", f"{subject}:{to}"))
    foot = [context(f"Page {page + 1} of {len(pages)}. There is also: {rest}."), actions(*turns)]
    return [*head, *(block for part in pages[page] for block in part.blocks), *foot * bool(turns)]


def _pages(head: list[Block], parts: Sequence[Part]) -> list[list[Part]]:
    pages: list[list[Part]] = [[]]
    blocks = head
    for part in parts:
        blocks = blocks + part.blocks
        is_full = (
            len(blocks) > MESSAGE_BLOCKS - FOOT_BLOCKS
            or _length(blocks) > MESSAGE_LENGTH - FOOT_LENGTH
        )
        if is_full and pages[-1]:
            pages.append([])
            blocks = head + part.blocks
        pages[-1].append(part)
    return pages


def _length(blocks: Sequence[Block]) -> int:
    return len(json.dumps(blocks, ensure_ascii=False))
