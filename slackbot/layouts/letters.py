"""A letter, with the buttons for whatever it asks."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from reviews.messaging.briefs import Letter, Line, Part
from reviews.messaging.routing import ALL_CLEARS
from reviews.models import Delivery
from reviews.rules import NoticeKind
from reviews.rules.phrases import listed
from slackbot.layouts import tasks
from slackbot.layouts.blocks import (
    SECTION_LENGTH,
    Block,
    Message,
    actions,
    button,
    clip,
    context,
    facts,
    safe,
    section,
    title,
)

# The characters that a message has for its parts, and the most that one line may take of them.
ROOM, LINE_LENGTH = 6000, 900
MOST_NAMES = 6


def letter(delivery: Delivery, said: Letter) -> Message:
    programme, headline = said.programme, safe(said.headline, 600)
    text = safe(said.text, SECTION_LENGTH if delivery.note else 1500)
    blocks = [section(f"*{title(programme)}*\n*{headline}*" if programme else f"*{headline}*")]
    if said.passed_because:
        blocks.append(section(f"*This has come to you.* {safe(said.passed_because, 600)}"))
    blocks += [section(text)] if text else []
    if said.facts:
        blocks.append(facts((label, safe(value, 200)) for label, value in said.facts))
    blocks += parts(said.parts, ROOM - len(text))
    blocks += _ways_to_answer(delivery, said)
    blocks += [context(safe(said.footnote, 600))] if said.footnote else []
    if _is_relayed(delivery):
        blocks.append(context("A reply in this thread is passed on to them."))

    summary = f"{safe(programme, 170)}: {headline}" if programme else headline
    if text:
        summary += f"{'' if summary.endswith(('.', '?')) else '.'} {text}"
    follows = said.follows
    return Message(summary, blocks, (follows.thread_ts or follows.ts) if follows else "")


def parts(all_parts: Sequence[Part], room: int) -> list[Block]:
    """Each has an equal share of the room that is left, and counts the lines that do not fit."""
    blocks: list[Block] = []
    for at, part in enumerate(all_parts):
        texts = _part(part, room // (len(all_parts) - at))
        blocks += map(section, texts)
        room -= sum(map(len, texts))
    return blocks


def _part(part: Part, room: int) -> list[str]:
    heading = f"*{safe(part.heading)}*"
    if part.run_in:
        return [f"{heading}\n{listed([safe(line.text, 80) for line in part.lines], MOST_NAMES)}"]
    texts = [heading]
    for shown, line in enumerate(_lines(part.lines)):
        room -= len(line)
        if shown and room < 0:
            texts[-1] += f"\n• and {len(part.lines) - shown:,} more"
            break
        if len(texts[-1]) + len(line) < SECTION_LENGTH - 30:
            texts[-1] += f"\n{line}"
        else:
            texts.append(line)
    return texts


def _lines(lines: Sequence[Line]) -> Iterator[str]:
    """A programme is named once for a run of lines about it."""
    for programme, run in groupby(lines, attrgetter("programme")):
        for at, line in enumerate(run):
            lead = "•" if programme is None else "    ◦" if at else f"• {title(programme)}:"
            yield clip(f"{lead} {safe(line.text, LINE_LENGTH)}", SECTION_LENGTH - 100)


def _ways_to_answer(delivery: Delivery, said: Letter) -> list[Block]:
    row, task = said.escalation, said.task
    if row is None:
        return [tasks.buttons(task)] if task else []
    if row.kind == NoticeKind.REBASELINE_DUE:
        return [actions(button("Re-baseline", "rebaseline", row.baseline_id, "primary"))]
    buttons = [
        button("I'm on it", "on_it", row.pk, "primary"),
        button("Give an update", "give_update", row.pk),
    ]
    if delivery.person_id != row.programme.manager_id:
        buttons.append(button("Not mine", "not_mine", row.pk))
    if said.block:
        buttons.append(tasks.working_again(row.programme_id, said.block.task))
    if task:
        buttons.append(tasks.other_news(task))
    return [actions(*buttons), context("Or reply in this thread, and I will read it as a note.")]


def _is_relayed(delivery: Delivery) -> bool:
    if delivery.kind == Delivery.Kind.RELAY:
        return True
    escalation = delivery.escalation
    is_managers = delivery.programme and delivery.person_id == delivery.programme.manager_id
    is_open = escalation and escalation.kind not in ALL_CLEARS
    return bool(is_managers and is_open) and delivery.role == Delivery.Role.COPY
