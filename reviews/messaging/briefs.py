"""What a message is to say, for any channel to word. Every string here is plain text."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter

from programmes.models import Programme
from reviews.messaging.owned_tasks import OwnedTask
from reviews.models import Change, Delivery, Escalation, Note, Question, Summary
from reviews.queries.snapshots import Snapshot
from reviews.rules import Fact, Kind, OpenBlock


@dataclass(frozen=True)
class Line:
    text: str
    # What it is about, in a message that covers several.
    programme: Programme | None = None


@dataclass(frozen=True)
class Part:
    heading: str
    lines: Sequence[Line]
    # Whether the lines are only names, which read as one sentence.
    run_in: bool = False


@dataclass(frozen=True)
class Letter:
    """Anything whose words are the same in every channel."""

    headline: str
    programme: Programme | None = None
    text: str = ""
    # Why it has come to someone whose it was not.
    passed_because: str = ""
    facts: Sequence[tuple[str, str]] = ()
    parts: Sequence[Part] = ()
    footnote: str = ""
    # The earlier message in whose thread it belongs.
    follows: Delivery | None = None

    # What its reader is asked to answer, and to give news of.
    escalation: Escalation | None = None
    task: OwnedTask | None = None
    block: OpenBlock | None = None


@dataclass(frozen=True)
class Assumption:
    """A row of a check-in as it was shown, which is all that "All as planned" may record."""

    programme_id: int
    task: str
    planned: str
    kind: Kind | None
    date: datetime.date | None


ASSUMED_JSON = TypeAdapter(list[Assumption])


@dataclass(frozen=True)
class CheckInRow:
    task: OwnedTask
    # What the plan says of it, such as "was done on 22 Feb".
    planned: str
    # What "as planned" records. It moves no date, so often it is nothing.
    fact: Fact | None

    @property
    def assumption(self) -> Assumption:
        kind, on = (self.fact.kind, self.fact.date) if self.fact else (None, None)
        return Assumption(*self.task.key, self.planned, kind, on)


@dataclass(frozen=True)
class CheckIn:
    headline: str
    rows: Sequence[CheckInRow]
    # How many more tasks there were than one message holds.
    left_out: int
    moved: Sequence[Part]


@dataclass(frozen=True)
class Digest:
    week_date: datetime.date
    # Worst first.
    summaries: Sequence[Summary]


@dataclass(frozen=True)
class Proposal:
    change: Change
    snapshot: Snapshot


@dataclass(frozen=True)
class Unanswered:
    """For the manager: bad news that does not count yet, because its writer has not answered."""

    note: Note
    why: str
    questions: Sequence[Question]


@dataclass(frozen=True)
class Answer:
    """To something that the recipient wrote or asked for. Its own channel knows what to say."""


Brief = Letter | CheckIn | Digest | Proposal | Unanswered | Answer
