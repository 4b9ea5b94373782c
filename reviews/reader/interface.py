"""What every reader of site notes takes and gives. A reader extracts; it never decides."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Protocol

from reviews.rules.facts import Fact

MAX_NOTE_LENGTH = 4000


@dataclass(frozen=True, slots=True)
class KnownTask:
    key: str
    name: str
    owner: str = ""
    aliases: tuple[str, ...] = ()
    is_open: bool = True
    # An open task that is neither has not started. A blocked one may have.
    is_under_way: bool = False
    is_blocked: bool = False


@dataclass(frozen=True, slots=True)
class KnownLesson:
    """Words of an earlier note on the same programme, and what they were said to mean."""

    quote: str
    written_date: date
    # What the reader took them for, or drafted.
    read: Fact | None
    # None if they were no change.
    meant: Fact | None
    # Set if they showed these to be the writer's name for the task that was meant.
    task_words: str = ""


@dataclass(frozen=True, slots=True)
class NoteToRead:
    """All that a reader may know. It is the allow-list of what can reach a language model."""

    text: str
    written_date: date
    tasks: tuple[KnownTask, ...]
    author: str = ""
    store: str = ""
    day_first: bool = True
    is_site_blocked: bool = False
    reference: str = ""
    # Oldest first. The pipeline applies them, and a back end is given none.
    lessons: tuple[KnownLesson, ...] = ()


class Unclear(StrEnum):
    """What a question is about."""

    TASK = "task"
    AMOUNT = "amount"
    MEANING = "meaning"
    # The rest are asked by the product, not by a reader.
    REPEAT = "repeat"
    FINISH_DATE = "finish_date"
    SAME_DAYS = "same_days"
    GOOD_NEWS = "good_news"
    ORDER = "order"
    SITE_WORKING = "site_working"
    EARLIER_WORK = "earlier_work"
    STORE = "store"


@dataclass(frozen=True, slots=True)
class Option:
    """A likely answer, and the complete facts that choosing it records (perhaps none)."""

    label: str
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True, slots=True)
class Ask:
    about: Unclear
    text: str
    quote: str
    options: tuple[Option, ...] = ()
    # As much of the fact as was clear, for a form to start from.
    draft: Fact | None = None
    # The writer's name for a task that could not be told, which may become an alias.
    task_words: str = ""


@dataclass(frozen=True, slots=True)
class ReadNote:
    facts: tuple[Fact, ...]
    asks: tuple[Ask, ...]
    # The reader's name and version, kept with every change.
    reader: str
    # Anything that the writer should know about how it was read, such as a fallback.
    remark: str = ""
    # Sentences that look like news and gave nothing, each with what it may have meant.
    # They are shown to the writer, and wait for no answer.
    passed_over: tuple[Ask, ...] = ()


class Reader(Protocol):
    def read(self, note: NoteToRead) -> ReadNote: ...
