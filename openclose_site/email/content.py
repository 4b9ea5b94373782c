"""What an email says, for the plain and the HTML template alike. Every string is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from programmes.models import Programme
from reviews.messaging.briefs import Part


class Page(StrEnum):
    OWN = "own"
    PROGRAMME = "programme"
    PORTFOLIO = "portfolio"


@dataclass(frozen=True)
class Step:
    """What the reader can do about it, and where."""

    page: Page
    label: str
    how: str = ""


@dataclass(frozen=True)
class Content:
    headline: str
    # The one that it is all about. In a message that covers several, each line has its own.
    programme: Programme | None = None
    passed_because: str = ""
    paragraphs: Sequence[str] = ()
    facts: Sequence[tuple[str, str]] = ()
    parts: Sequence[Part] = ()
    footnote: str = ""
    step: Step | None = None
    # They follow the step, so that it is not lost beneath them.
    later_parts: Sequence[Part] = ()

    @property
    def programmes(self) -> list[Programme]:
        parts = [*self.parts, *self.later_parts]
        named = [self.programme, *(line.programme for part in parts for line in part.lines)]
        return list(dict.fromkeys(filter(None, named)))
