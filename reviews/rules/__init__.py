"""The review rules R-1 to R-9, as docs/rules.md states them: no Django, clock or network.

Everywhere here `plan` is the baseline, unamended; the amendments travel in the `State`.
"""

from reviews.rules.changes import advance, opening_state, replay_needed
from reviews.rules.facts import NEEDS_AUTHORITY, Fact, Kind, Unit
from reviews.rules.kinds import REASONS, SITE, SPECS, About, Field, KindSpec, Reason
from reviews.rules.notices import Judgement, review
from reviews.rules.objections import objection
from reviews.rules.outcome import (
    PLAN,
    OpenBlock,
    OpenRisk,
    Outcome,
    TaskPosition,
    Unconfirmed,
    Verdict,
)
from reviews.rules.plans import carried_over, current_plan, positions, rebaselined
from reviews.rules.state import State, as_of
from reviews.rules.told import FOLLOW_UPS, Notice, NoticeKind, Policy, Told
from reviews.rules.trial import Objection, Trial
from reviews.rules.verdicts import judge
from reviews.rules.wording import consequence, describe

# Kept with every reading. Raise it whenever the same changes would give another answer.
VERSION = "1"

__all__ = [
    "FOLLOW_UPS",
    "NEEDS_AUTHORITY",
    "PLAN",
    "REASONS",
    "SITE",
    "SPECS",
    "VERSION",
    "About",
    "Fact",
    "Field",
    "Judgement",
    "Kind",
    "KindSpec",
    "Notice",
    "NoticeKind",
    "Objection",
    "OpenBlock",
    "OpenRisk",
    "Outcome",
    "Policy",
    "Reason",
    "State",
    "TaskPosition",
    "Told",
    "Trial",
    "Unconfirmed",
    "Unit",
    "Verdict",
    "advance",
    "as_of",
    "carried_over",
    "consequence",
    "current_plan",
    "describe",
    "judge",
    "objection",
    "opening_state",
    "positions",
    "rebaselined",
    "replay_needed",
    "review",
]
