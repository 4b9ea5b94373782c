"""Warnings above a button. Its value holds those that were shown, so a later one is asked again."""

from collections.abc import Sequence
from hashlib import sha256

from programmes.models import Baseline
from slackbot.layouts.blocks import Block, Message, actions, button, safe, section, title


def shown(warnings: Sequence[str]) -> list[Block]:
    return [section(f"*Check this first.* {safe(' '.join(warnings), 1000)}")] if warnings else []


def agreeing(pk: int, warnings: Sequence[str]) -> str:
    return f"{pk}:{_seal(warnings)}" if warnings else str(pk)


def is_agreed(value: str, warnings: Sequence[str]) -> bool:
    return not warnings or value.partition(":")[2] == _seal(warnings)


def before_rebaselining(baseline: Baseline, warnings: Sequence[str]) -> Message:
    anyway = button("Re-baseline anyway", "rebaseline", agreeing(baseline.pk, warnings), "danger")
    heading = f"*{title(baseline.programme)}* is not re-baselined yet."
    text = f"{safe(baseline.programme, 170)}: {safe(' '.join(warnings), 1000)}"
    return Message(text, [section(heading), *shown(warnings), actions(anyway)])


def _seal(warnings: Sequence[str]) -> str:
    return sha256(" ".join(warnings).encode()).hexdigest()[:16]
