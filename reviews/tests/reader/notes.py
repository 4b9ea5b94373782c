"""A playbook to read against, and readings in a form that is short to compare."""

from datetime import date

from reviews.reader.interface import KnownTask, NoteToRead
from reviews.reader.scoring import as_change

MONDAY = date(2026, 9, 14)
TASKS = (
    KnownTask("PERMIT", "Building permit approval", "Tom Vasquez"),
    KnownTask("UTIL", "Utility connection (power, water, gas)", "Ingrid Solberg"),
    KnownTask("FITOUT", "Fit-out construction", "Callum Reid"),
    KnownTask("FIXTURE", "Fixture delivery and install", "Mei Tanaka"),
    KnownTask("POS", "Point-of-sale and network install", "Arjun Mehta"),
    KnownTask("STOCK", "Opening stock delivery", "Zofia Nowak"),
    KnownTask("SIGN", "Signage install", "Luis Ferreira"),
)


def note(text, tasks=TASKS, **details):
    return NoteToRead(text, MONDAY, tasks, **details)


def said(facts):
    """Such as ["slip UTIL 3"]."""
    changes = (as_change(fact).model_dump(mode="json", exclude_none=True) for fact in facts)
    return [" ".join(map(str, change.values())) for change in changes]
