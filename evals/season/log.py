"""All that was sent and done in a season, from which its figures are worked out."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Self

from django.utils import timezone

from evals.season.words import words_of
from programmes.models import Programme
from reviews.badges import FLAGGED
from reviews.messaging.briefs import Brief, CheckIn, Digest, Letter
from reviews.models import Delivery, Summary
from reviews.queries.summaries import summary_of
from reviews.rules import NoticeKind

Kind = Delivery.Kind
# The messages that say how late a programme is, or what blocks it.
OF_LATENESS = {Kind.ESCALATION, Kind.LAPSED, Kind.BLOCK, Kind.HEAD_ALERT}


@dataclass(frozen=True)
class Said:
    """What a message lets its reader know of one programme."""

    programme_id: int
    forecast_date: date | None = None
    blocked: frozenset[str] = frozenset()
    # The tasks that would move the date if they are still open.
    unconfirmed: frozenset[str] = frozenset()
    is_called_unconfirmed: bool = False
    is_called_quiet: bool = False

    @classmethod
    def of(cls, summary: Summary) -> Self:
        return cls(
            summary.pk,
            summary.forecast_date,
            frozenset(each.task for each in summary.open_blocks if each.critical),
            frozenset(each.task for each in summary.unconfirmed_tasks if each.moves_target),
            is_called_unconfirmed=summary.badge.key == FLAGGED.key,
            is_called_quiet=summary.badge.tone == "good",
        )


@dataclass(frozen=True)
class Message:
    at: datetime
    person_id: int
    kind: str
    text: str
    said: tuple[Said, ...]


@dataclass(frozen=True)
class Deed:
    at: datetime
    person_id: int
    text: str
    taps: int


@dataclass
class CheckInUse:
    sent_at: datetime
    programme_ids: set[int]
    rows: int
    answered_at: datetime | None = None
    exceptions: int = 0
    taps: int = 0
    taps_one_by_one: int = 0


@dataclass
class Log:
    unprompted: list[Message] = field(default_factory=list)
    replies: list[Message] = field(default_factory=list)
    deeds: list[Deed] = field(default_factory=list)
    # By the delivery's id.
    check_ins: dict[int, CheckInUse] = field(default_factory=dict)

    def sent(self, delivery: Delivery, brief: Brief) -> None:
        assert delivery.person_id
        now, kind = timezone.localtime(), _kind_of(delivery, brief)
        said = tuple(_said_in(delivery, brief))
        self.unprompted.append(Message(now, delivery.person_id, kind, words_of(brief), said))
        if isinstance(brief, CheckIn) and brief.rows:
            programme_ids = {row.task.key[0] for row in brief.rows}
            self.check_ins[delivery.pk] = CheckInUse(now, programme_ids, len(brief.rows))

    def replied(self, person_id: int, programme: Programme) -> None:
        """The card that a channel shows to whoever has just reported something."""
        summary = summary_of(programme)
        text, said = f"{programme}: {summary.explanation}", (Said.of(summary),)
        self.replies.append(Message(timezone.localtime(), person_id, Kind.REPLY, text, said))

    def did(self, person_id: int, text: str, taps: int) -> None:
        self.deeds.append(Deed(timezone.localtime(), person_id, text, taps))

    def transcript(self, person_id: int) -> list[Message | Deed]:
        everything: list[Message | Deed] = [*self.unprompted, *self.replies, *self.deeds]
        return sorted((e for e in everything if e.person_id == person_id), key=lambda e: e.at)


def _kind_of(delivery: Delivery, brief: Brief) -> str:
    if isinstance(brief, CheckIn):
        return "check_in" if brief.rows else "check_in (only dates)"
    if delivery.kind == Kind.ESCALATION and delivery.escalation:
        role = "" if delivery.role == Delivery.Role.OWNER else f" ({delivery.role})"
        return f"{delivery.escalation.kind.lower()}{role}"
    return delivery.kind


def _said_in(delivery: Delivery, brief: Brief) -> list[Said]:
    if isinstance(brief, Digest):
        return [Said.of(each) for each in brief.summaries]
    if not isinstance(brief, Letter):
        return []
    if (escalation := delivery.escalation) and escalation.kind == NoticeKind.UNCONFIRMED:
        return [Said(escalation.programme_id, unconfirmed=frozenset({escalation.task}))]
    if delivery.kind == Kind.HEAD_DIGEST:
        named = dict.fromkeys(line.programme for part in brief.parts for line in part.lines)
        return [Said.of(summary_of(programme)) for programme in named if programme]
    if delivery.kind in OF_LATENESS and brief.programme:
        return [Said.of(summary_of(brief.programme))]
    return []
