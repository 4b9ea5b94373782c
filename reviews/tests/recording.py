"""Short ways for a test to put a change or a note on a programme."""

from reviews.actions.changes import record_changes
from reviews.actions.notes import post_note, read_note
from reviews.models import Source
from reviews.reader.interface import ReadNote
from reviews.rules.facts import Fact, Kind


def record(programme, kind, task="", days=None, *, on=None, author=None, **more):
    fact = Fact(Kind(kind), on or programme.today(), task, days, **more)
    return record_changes(programme=programme, facts=[fact], author=author, source=Source.WEB)[0]


def write(programme, text, author=None, **more):
    """Post a site note and read it."""
    note = post_note(programme=programme, text=text, author=author, source=Source.SLACK, **more)
    return read_note(note_id=note.pk)


class Finding:
    """A reader that finds exactly this in any note."""

    def __init__(self, *facts, asks=(), passed_over=()):
        self.found = ReadNote(facts, tuple(asks), "test", passed_over=tuple(passed_over))

    def read(self, note):
        return self.found


def read_as(programme, *facts, author=None, text="An update", **more):
    """Post a site note in which a reader finds these facts, `asks` and `passed_over`."""
    note = post_note(programme=programme, text=text, author=author, source=Source.SLACK)
    return read_note(note_id=note.pk, reader=Finding(*facts, **more))
