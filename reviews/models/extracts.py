from django.db import models

from reviews.models.readings import Reading


class StoredExtract(models.Model):
    """The extract behind a reading, as parsed: the contact section is never kept."""

    reading = models.OneToOneField(
        Reading, models.CASCADE, primary_key=True, related_name="extract"
    )
    file_name = models.TextField()
    digest = models.CharField(max_length=64)
    parsed = models.JSONField()

    class Meta:
        verbose_name = "extract"

    def __str__(self) -> str:
        return self.file_name
