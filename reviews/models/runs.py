from django.db import models

from programmes.models import Programme


class ReviewRun(models.Model):
    """One review date. Its entries say which programmes were due, and what became of each."""

    review_date = models.DateField(unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-review_date"]

    def __str__(self) -> str:
        return f"Review of {self.review_date}"


class RunEntry(models.Model):
    class Status(models.TextChoices):
        DUE = "due"
        READ = "read"
        FAILED = "failed"
        MISSED = "missed"

    run = models.ForeignKey(ReviewRun, models.CASCADE, related_name="entries", db_index=False)
    programme = models.ForeignKey(Programme, models.CASCADE, related_name="run_entries")
    status = models.CharField(max_length=10, choices=Status, default=Status.DUE, db_index=True)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "run entries"
        constraints = [
            models.UniqueConstraint(fields=["run", "programme"], name="one_entry_per_run")
        ]

    def __str__(self) -> str:
        return f"{self.programme.reference}: {self.get_status_display()}"
