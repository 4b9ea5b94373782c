"""Run history. Nothing here points at a programme."""

import json

from django.db import models
from django.utils import timezone

from evals.rates import Rate


class Run(models.Model):
    """One arm on one corpus."""

    arm = models.CharField(max_length=40)
    corpus_name = models.TextField("corpus")
    guards = models.JSONField()
    # By metric: its count and its denominator.
    counts = models.JSONField()
    spend = models.JSONField()
    # Why some readings were never put to the arm. Such a run is never differenced.
    interruption = models.TextField(blank=True)
    created_at = models.DateTimeField("ran at", default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "eval run"

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.arm}"

    @property
    def rates(self) -> dict[str, Rate]:
        return {name: Rate(*pair) for name, pair in self.counts.items()}


class CorpusExtract(models.Model):
    """What the parser kept of an extract, stored once however many runs fail on it."""

    corpus_hash = models.CharField(max_length=64)
    programme = models.CharField(max_length=40)
    review_date = models.DateField()
    text = models.TextField()

    class Meta:
        ordering = ["programme", "review_date"]
        constraints = [
            models.UniqueConstraint(
                fields=["corpus_hash", "programme", "review_date"], name="one_extract_per_reading"
            )
        ]

    def __str__(self) -> str:
        return f"{self.programme} {self.review_date}"

    def earlier(self) -> models.QuerySet["CorpusExtract"]:
        return CorpusExtract.objects.filter(
            corpus_hash=self.corpus_hash, programme=self.programme, review_date__lt=self.review_date
        )


class Failure(models.Model):
    """A reading that differs from its key, or a note that differs from its label."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="failures")
    extract = models.ForeignKey(CorpusExtract, models.PROTECT, related_name="+")
    # The fields that differ, or the note's grade.
    fault = models.CharField(max_length=200)
    key = models.JSONField()
    answer = models.JSONField(null=True, blank=True)
    remark = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = "eval failure"

    def __str__(self) -> str:
        return f"{self.extract}: {self.fault}"

    def side_by_side(self) -> list[tuple[str, object, object]]:
        """Each field, with the key's value and the answer's."""
        answer = self.answer or {}
        return [(name, _plain(self.key[name]), _plain(answer.get(name))) for name in self.key]


class PaidCall(models.Model):
    """A model's answer, kept until its job is finished so that it is paid for only once."""

    job = models.CharField(max_length=64)
    request_hash = models.CharField(max_length=64)
    text = models.TextField(blank=True)
    error = models.TextField(blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    seconds = models.FloatField()
    # Not a foreign key, since traces expire.
    trace_id = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["job", "request_hash"], name="one_answer_per_request")
        ]

    def __str__(self) -> str:
        return f"Paid call {self.pk}"


def _plain(value: object) -> object:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | bool) else value
