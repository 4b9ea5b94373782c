"""A check-in, and what takes its place once it is answered."""

from collections import defaultdict
from collections.abc import Sequence

from programmes.scheduling.words import counted
from reviews.actions.check_ins import Confirmed
from reviews.messaging.briefs import CheckIn, CheckInRow
from reviews.models import Delivery
from reviews.rules.phrases import listed
from slackbot.layouts import letters, tasks
from slackbot.layouts.blocks import (
    MESSAGE_LENGTH,
    SECTION_LENGTH,
    Block,
    Message,
    actions,
    button,
    context,
    length_of,
    safe,
    search,
    section,
    title,
)

# With more rows than this, they share one menu in place of their buttons.
MOST_WITH_BUTTONS = 5
HOW = "Report any that is not. *All as planned* then records the rest as they are written here."


def check_in(delivery: Delivery, brief: CheckIn) -> Message:
    blocks = [section(f"*{safe(brief.headline)}*")]
    if len(brief.rows) > MOST_WITH_BUTTONS:
        blocks += _in_brief(brief.rows)
        blocks += [context(HOW), actions(_all_as_planned(delivery), _exceptions(delivery))]
    elif brief.rows:
        blocks += [block for row in brief.rows for block in _in_full(row)]
        blocks += [context(HOW), actions(_all_as_planned(delivery))]
    if brief.left_out:
        more = counted(brief.left_out, "more task")
        blocks.append(context(f"It does not cover {more}, which the Home tab lists."))
    blocks += letters.parts(brief.moved, MESSAGE_LENGTH - length_of(blocks) - 500)
    return Message(safe(brief.headline), blocks)


def answered(delivery: Delivery, confirmed: Confirmed) -> Message:
    """It keeps the moved starts, which its reader may yet need."""
    notes = confirmed.notes
    text = "Thank you. That is recorded." if notes else "Nothing was recorded."
    lines = [f"*{safe(note.programme, 60)}* {safe(note.text, 2000)}" for note in notes]
    blocks = [section(f"*{text}*"), *_sections(lines, MESSAGE_LENGTH // 2)]
    if left_out := [safe(task.name, 60) for task in confirmed.left_out]:
        names = listed(left_out, 8)
        blocks.append(context(f"Left as it stands, having had news since I asked: {names}."))
    undo = [button("Undo", "check_in_undo", delivery.pk)] if notes else []
    return Message(text, [*blocks, actions(*undo, _exceptions(delivery))])


def _all_as_planned(delivery: Delivery) -> Block:
    return button("All as planned", "check_in", delivery.pk, "primary")


def _exceptions(delivery: Delivery) -> Block:
    return search(f"check_in_task:{delivery.pk}", "One is not as planned")


def _in_full(row: CheckInRow) -> list[Block]:
    said = f"*{safe(row.task.name, 80)}* {row.planned}\n{title(row.task.snapshot.programme)}"
    return [section(said), tasks.buttons(row.task, on_track=False)]


def _in_brief(rows: Sequence[CheckInRow]) -> list[Block]:
    """Short enough that a full check-in always fits."""
    by_programme = defaultdict(list)
    for row in rows:
        by_programme[row.task.snapshot.programme].append(row)
    lines = []
    for programme, theirs in by_programme.items():
        lines.append(f"*{safe(programme, 50)}*")
        lines += [f"• {safe(row.task.name, 55)} {row.planned}" for row in theirs]
    return _sections(lines, MESSAGE_LENGTH)


def _sections(lines: Sequence[str], room: int) -> list[Block]:
    texts: list[str] = []
    for shown, line in enumerate(lines):
        if (room := room - len(line)) < 0:
            texts.append(f"And {len(lines) - shown:,} more.")
            break
        if texts and len(texts[-1]) + len(line) < SECTION_LENGTH:
            texts[-1] += f"\n{line}"
        else:
            texts.append(line)
    return [section(text) for text in texts]
