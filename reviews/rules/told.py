"""What people are told, and the memory that keeps it to once."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date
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
    BLOCKED = "blocked"
    # A block that was told has been voided.
    WITHDRAWN = "withdrawn"


FOLLOW_UPS = frozenset(
    {NoticeKind.GROWN, NoticeKind.CLEARED, NoticeKind.RETURNED, NoticeKind.NEW_OWNER}
)
ABOUT_THE_SLIP = FOLLOW_UPS | {NoticeKind.SLIP}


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
    # The slip's latest message, with its key: what a follow-up is measured against.
    slip_key: str = ""
    task: str = ""
    person: str = ""
    person_id: int | None = None
    impact_days: int = 0
    cleared: bool = False
    # The key of the latest notice of each other kind on each task.
    keys: dict[str, str] = field(default_factory=dict)
    # Blocks that were told while the slip had another cause, so are not told again as its cause.
    blocks: tuple[str, ...] = ()

    def after(self, notice: Notice) -> "Told":
        """This memory once `notice` has gone out."""
        told = self
        if notice.kind not in ABOUT_THE_SLIP:
            told = replace(self, keys=self.keys | {f"{notice.kind}:{notice.task}": notice.key})
            if notice.kind == NoticeKind.WITHDRAWN:
                return replace(
                    told,
                    keys=told._with_block_ended(notice.task),
                    blocks=tuple(task for task in self.blocks if task != notice.task),
                    cleared=self.cleared or bool(notice.cause),
                )
            if notice.kind != NoticeKind.BLOCKED:
                return told
            if not notice.cause:
                return replace(told, blocks=tuple(sorted({*self.blocks, notice.task})))
        elif notice.kind == NoticeKind.CLEARED:
            told = replace(self, keys=self._with_block_ended(notice.cause))
        return replace(
            told,
            blocks=tuple(task for task in self.blocks if task != notice.cause),
            last_escalated=notice.cause or self.last_escalated,
            slip_key=notice.key,
            task=notice.task,
            person=notice.person,
            person_id=notice.person_id,
            impact_days=notice.impact_days,
            cleared=notice.kind == NoticeKind.CLEARED,
        )

    def _with_block_ended(self, task: str) -> dict[str, str]:
        """A block is known by its first day, but one that comes back on that day is news."""
        key = self.keys.get(_block(task))
        return self.keys | {_block(task): f"{key}:cleared"} if key else self.keys

    def standing_blocks(self) -> dict[str, date]:
        """The first day of each block of which the last thing said is that it is open."""
        return {
            subject.removeprefix(_block("")): date.fromisoformat(key.rpartition(":")[2])
            for subject, key in sorted(self.keys.items())
            if subject.startswith(_block("")) and not key.endswith(":cleared")
        }

    def carried_over(self, blocked: Collection[str]) -> "Told":
        """What a new baseline starts with: only that these open blocks have been told."""
        subjects = {task: _block(task) for task in sorted(blocked)}
        told = {task: subject for task, subject in subjects.items() if subject in self.keys}
        return Told(keys={each: self.keys[each] for each in told.values()}, blocks=tuple(told))

    def key_for(self, kind: NoticeKind, task: str, news: str = "") -> str | None:
        """The key for this news, or `None` if it is the last thing said on the subject.

        A key is `kind:number:task:news`. The number counts the notices on one subject, so news
        that comes round again (A, B, A) has a key of its own.
        """
        last = self.slip_key if kind in ABOUT_THE_SLIP else self.keys.get(f"{kind}:{task}")
        if not last:
            return f"{kind}:1:{task}:{news}"
        number = int(last.split(":")[1])
        if last == f"{kind}:{number}:{task}:{news}":
            return None
        return f"{kind}:{number + 1}:{task}:{news}"


def _block(task: str) -> str:
    return f"{NoticeKind.BLOCKED}:{task}"
