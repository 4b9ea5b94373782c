"""How a programme stands, in a word or two. Each has its own words and shape, then a colour."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from programmes.models import Programme
from reviews.rules import Verdict

Status = Programme.Status


@dataclass(frozen=True, slots=True)
class Badge:
    key: str
    label: str
    icon: str
    # 0 is the worst. Programmes of one rank are ordered by their impact.
    rank: int
    tone: str = ""

    def doubted(self) -> "Badge":
        """Silence is not green: a good verdict that something qualifies loses its colour."""
        return replace(self, tone="", icon="pending") if self.tone == "good" else self


BLOCKED = Badge("blocked", "Blocked", "front_hand", 0, "bad")
SLIPPING = Badge(Verdict.CRITICAL_PATH_SLIP.value, "Date is slipping", "error", 0, "bad")
FLAGGED = Badge("flagged", "Unconfirmed", "help", 1, "bad")
# A good verdict, while a question waits on what may be bad news.
QUERIED = Badge("queried", "Possible delay", "help", 3, "warn")
# For a week in which a programme had no reading.
UNREAD = Badge("unread", "Not yet read", "hourglass_empty", 5, "warn")

# Worst first, which is the order of the portfolio.
BADGES = {
    badge.key: badge
    for badge in (
        BLOCKED,
        SLIPPING,
        FLAGGED,
        Badge(Verdict.FLOAT_EXHAUSTED.value, "Out of float", "warning", 2, "warn"),
        QUERIED,
        Badge(
            Verdict.CONTEXT_INCOMPLETE.value,
            "Cannot be judged",
            "indeterminate_question_box",
            4,
            "warn",
        ),
        UNREAD,
        Badge(Verdict.DATE_MOVED.value, "Date moved", "event_upcoming", 6, "info"),
        Badge(Verdict.SLIP_ABSORBED.value, "Slip absorbed", "shield", 8, "good"),
        Badge(Verdict.ON_TRACK.value, "On track", "check_circle", 10, "good"),
        Badge(Status.ON_HOLD.value, "On hold", "pause_circle", 11),
        Badge(Status.DRAFT.value, "Draft", "edit_note", 12),
        Badge(Verdict.COMPLETE.value, "Complete", "flag", 13),
        Badge(Status.CANCELLED.value, "Cancelled", "block", 14),
    )
}
VERDICT_LABELS: Mapping[str, str] = {
    key: badge.label for key, badge in BADGES.items() if key in Verdict.__members__
}


def badge_of(
    verdict: str,
    *,
    flagged: bool,
    blocked: bool = False,
    queried: bool = False,
    status: str = Status.LIVE,
) -> Badge:
    """A status outranks a block, a block any verdict, and a flag any verdict but a slip."""
    if status != Status.LIVE:
        return BADGES[Verdict.COMPLETE if status == Status.COMPLETE else status]
    if blocked:
        return BLOCKED
    if flagged and verdict != SLIPPING.key:
        return FLAGGED
    return QUERIED if queried and BADGES[verdict].tone == "good" else BADGES[verdict]
