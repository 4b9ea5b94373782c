"""Short ways for a test to put a change or a note on a programme."""

from reviews.actions.changes import record_changes
from reviews.actions.notes import post_note, read_note
from reviews.models import Source
from reviews.rules.facts import Fact, Kind


def record(programme, kind, task="", days=None, *, on=None, author=None, **more):
    fact = Fact(Kind(kind), on or programme.today(), task, days, **more)
    return record_changes(programme=programme, facts=[fact], author=author, source=Source.WEB)[0]


def write(programme, text, author=None, **more):
    """Post a site note and read it."""
    note = post_note(programme=programme, text=text, author=author, source=Source.SLACK, **more)
    return read_note(note_id=note.pk)
