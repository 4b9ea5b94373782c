from programmes.models.calendars import Calendar, ClosedDay
from programmes.models.people import Firm, Head, Person
from programmes.models.playbooks import Playbook, PlaybookLink, PlaybookRevision, PlaybookTask
from programmes.models.programmes import Baseline, Link, Programme, StatusChange, Task
from programmes.models.rows import ProgrammeKind

__all__ = [
    "Baseline",
    "Calendar",
    "ClosedDay",
    "Firm",
    "Head",
    "Link",
    "Person",
    "Playbook",
    "PlaybookLink",
    "PlaybookRevision",
    "PlaybookTask",
    "Programme",
    "ProgrammeKind",
    "StatusChange",
    "Task",
]
