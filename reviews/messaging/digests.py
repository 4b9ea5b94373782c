"""How a digest sorts programmes."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from programmes.scheduling.words import counted
from reviews.badges import BLOCKED, FLAGGED, QUERIED
from reviews.models.standings import Standing
from reviews.rules import Verdict

AnyStanding = TypeVar("AnyStanding", bound=Standing)

MOVING, IN_DOUBT, NOT_WATCHED, QUIET = "Moving a date", "In doubt", "Not watched", "Quiet"
BY_BADGE: dict[str, str] = {
    BLOCKED.key: "Blocked",
    Verdict.CRITICAL_PATH_SLIP: MOVING,
    Verdict.DATE_MOVED: MOVING,
    Verdict.FLOAT_EXHAUSTED: "Out of float",
    Verdict.CONTEXT_INCOMPLETE: "Cannot be judged",
    FLAGGED.key: "Unconfirmed",
    QUERIED.key: IN_DOUBT,
    Verdict.SLIP_ABSORBED: IN_DOUBT,
    Verdict.ON_TRACK: IN_DOUBT,
    Verdict.COMPLETE: "Complete",
}
GROUPS = (*dict.fromkeys(BY_BADGE.values()), NOT_WATCHED, QUIET)


def grouped(standings: Sequence[AnyStanding]) -> dict[str, list[AnyStanding]]:
    """Each in exactly one group, the worst group first. Empty groups are left out."""
    groups: dict[str, list[AnyStanding]] = {group: [] for group in GROUPS}
    for standing in standings:
        badge = standing.badge
        group = QUIET if badge.tone == "good" else BY_BADGE.get(badge.key, NOT_WATCHED)
        groups[group].append(standing)
    return {group: members for group, members in groups.items() if members}


def tally(groups: Mapping[str, Sequence[Standing]]) -> str:
    counts = ", ".join(f"{len(members):,} {group.lower()}" for group, members in groups.items())
    return f"{counted(sum(map(len, groups.values())), 'programme')}: {counts}."
