import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("arm", models.CharField(max_length=40)),
                ("corpus_name", models.TextField(verbose_name="corpus")),
                ("guards", models.JSONField()),
                ("counts", models.JSONField()),
                ("spend", models.JSONField()),
                ("interruption", models.TextField(blank=True)),
                (
                    "created_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="ran at"),
                ),
            ],
            options={
                "verbose_name": "eval run",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="CorpusExtract",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("corpus_hash", models.CharField(max_length=64)),
                ("programme", models.CharField(max_length=40)),
                ("review_date", models.DateField()),
                ("text", models.TextField()),
            ],
            options={
                "ordering": ["programme", "review_date"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("corpus_hash", "programme", "review_date"),
                        name="one_extract_per_reading",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PaidCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("job", models.CharField(max_length=64)),
                ("request_hash", models.CharField(max_length=64)),
                ("text", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("input_tokens", models.PositiveIntegerField(default=0)),
                ("output_tokens", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField()),
                ("trace_id", models.BigIntegerField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("job", "request_hash"), name="one_answer_per_request"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Failure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fault", models.CharField(max_length=200)),
                ("key", models.JSONField()),
                ("answer", models.JSONField(blank=True, null=True)),
                ("remark", models.TextField(blank=True)),
                (
                    "extract",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="evals.corpusextract",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failures",
                        to="evals.run",
                    ),
                ),
            ],
            options={
                "verbose_name": "eval failure",
                "ordering": ["pk"],
            },
        ),
    ]
