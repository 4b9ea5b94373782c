"""Where a programme stands, in a word or two. Each has its own words and shape, then a colour."""

from dataclasses import dataclass, replace

from programmes.models import Programme
from reviews.models.readings import VERDICT_LABELS
from reviews.rules import Verdict


@dataclass(frozen=True, slots=True)
class Badge:
    key: str
    label: str
    icon: str
    tone: str = ""

    def doubted(self) -> "Badge":
        """Silence is not green: a good verdict that something qualifies loses its colour."""
        return replace(self, tone="", icon="pending") if self.tone == "good" else self


def _verdict(verdict: Verdict, icon: str, tone: str = "") -> Badge:
    return Badge(verdict.value, VERDICT_LABELS[verdict], icon, tone)


def _status(status: Programme.Status, icon: str) -> Badge:
    return Badge(status.value, str(status.label), icon)


FLAGGED = Badge("flagged", "Unconfirmed", "help", "bad")
UNREAD = Badge("unread", "Not yet read", "hourglass_empty", "warn")

# Worst first, which is the order of the portfolio.
BADGES = {
    badge.key: badge
    for badge in (
        _verdict(Verdict.CRITICAL_PATH_SLIP, "error", "bad"),
        FLAGGED,
        _verdict(Verdict.FLOAT_EXHAUSTED, "warning", "warn"),
        _verdict(Verdict.CONTEXT_INCOMPLETE, "indeterminate_question_box", "warn"),
        UNREAD,
        _verdict(Verdict.DATE_MOVED, "event_upcoming", "info"),
        _verdict(Verdict.SLIP_ABSORBED, "shield", "good"),
        _verdict(Verdict.ON_TRACK, "check_circle", "good"),
        _status(Programme.Status.ON_HOLD, "pause_circle"),
        _status(Programme.Status.DRAFT, "edit_note"),
        _verdict(Verdict.COMPLETE, "flag"),
        _status(Programme.Status.CANCELLED, "block"),
    )
}


def verdict_badge(verdict: str, *, flagged: bool) -> Badge:
    """A flag outranks every verdict but a slip, as it does in `Reading.rank`."""
    return FLAGGED if flagged and verdict != Verdict.CRITICAL_PATH_SLIP else BADGES[verdict]


def status_badge(status: str) -> Badge | None:
    """For a programme that is not being watched."""
    return BADGES.get(Verdict.COMPLETE if status == Programme.Status.COMPLETE else status)
