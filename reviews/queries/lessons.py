"""What a programme's writers have taught its reader, and have not taken back."""

from django.db.models import Exists, OuterRef, Q

from programmes.models import Programme
from reviews.models import Change, Lesson
from reviews.reader.interface import KnownLesson

MOST_LESSONS = 500


def lessons_of(programme: Programme) -> tuple[KnownLesson, ...]:
    """The latest that still hold, oldest first."""
    standing = Change.objects.filter(
        status__in=[Change.Status.ACCEPTED, Change.Status.PROPOSED],
        **{name: OuterRef(name) for name in ("note", "quote", "kind", "task")},
    )
    held = Lesson.objects.filter(Q(kind="") | Q(Exists(standing)), note__programme=programme)
    return tuple(lesson.known for lesson in held.reverse()[:MOST_LESSONS])[::-1]
