from django.db import models
from pydantic import TypeAdapter

from programmes.scheduling.plan import KEY_LENGTH
from reviews.models.notes import Note
from reviews.reader.interface import KnownLesson

LESSON_JSON = TypeAdapter(KnownLesson)


class Lesson(models.Model):
    """What some words of a note were said to mean, in a correction or an answer.

    It is never edited. It holds while the note has a change of this kind and task from those words.
    """

    note = models.ForeignKey(Note, models.CASCADE, related_name="lessons")
    quote = models.TextField()
    # Both are empty for "no change", which holds until a later lesson on the same words.
    kind = models.CharField(max_length=20, blank=True)
    task = models.CharField(max_length=KEY_LENGTH, blank=True)
    learnt = models.JSONField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ()

    def __str__(self) -> str:
        return f"Lesson {self.pk}"

    @property
    def known(self) -> KnownLesson:
        return LESSON_JSON.validate_python(self.learnt)
