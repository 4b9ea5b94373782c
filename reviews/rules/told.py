"""What people are told, and the memory that keeps it to once."""

from dataclasses import dataclass
from enum import StrEnum


class NoticeKind(StrEnum):
    SLIP = "slip"
    GROWN = "grown"
    CLEARED = "cleared"
    RETURNED = "returned"
    NEW_OWNER = "new_owner"
    ADDED_DELAY = "added_delay"
    MOVED_DATE_OVERRUN = "moved_date_overrun"
    REBASELINE_DUE = "rebaseline_due"
    DEADLINE_NEAR = "deadline_near"
    DEADLINE_PASSED = "deadline_passed"
    UNCONFIRMED = "unconfirmed"
    CONTEXT_INCOMPLETE = "context_incomplete"


FOLLOW_UPS = frozenset(
    {NoticeKind.GROWN, NoticeKind.CLEARED, NoticeKind.RETURNED, NoticeKind.NEW_OWNER}
)


@dataclass(frozen=True, slots=True)
class Notice:
    """One thing that one person should hear."""

    kind: NoticeKind
    # The same news has the same key on one baseline, whichever day it is worked out.
    key: str
    task: str
    task_name: str
    person: str
    person_id: int | None
    impact_days: int
    # A sentence that stands alone and shows its arithmetic.
    text: str
    cause: str = ""


@dataclass(frozen=True, slots=True)
class Policy:
    """A playbook's thresholds."""

    follow_up_days: int = 5
    deadline_warning_days: int = 14


@dataclass(frozen=True, slots=True)
class Told:
    """What has been said on one baseline."""

    # the cause last escalated.
    last_escalated: str = ""
