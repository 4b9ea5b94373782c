"""Two models come from slackbot. Their tables stay as they are, under the same names."""

import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

MODELS = [
        migrations.CreateModel(
            name="Outbox",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("hold_reason", models.TextField(blank=True)),
                ("paused_until_at", models.DateTimeField(blank=True, null=True)),
                ("listed_week_date", models.DateField(blank=True, null=True)),
            ],
            options={
"db_table": "slackbot_outbox",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("escalation", "Escalation"),
                            ("reply", "Reply to a note"),
                            ("proposal", "Proposal"),
                            ("digest", "Weekly digest"),
                            ("task_list", "Weekly task list"),
                            ("held_digest", "Held Digest"),
                            ("remark", "Remark"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("owner", "Owner"),
                            ("copy", "Copy"),
                            ("deputy", "Deputy"),
                            ("manager", "Passed to the manager"),
                        ],
                        max_length=10,
                    ),
                ),
                ("channel", models.CharField(blank=True, max_length=40)),
                ("tasks", models.JSONField(blank=True, default=list)),
                (
                    "week_date",
                    models.DateField(blank=True, db_index=True, null=True, verbose_name="week of"),
                ),
                ("passed_because", models.TextField(blank=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("sending", "Sending"),
                            ("uncertain", "Uncertain"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True, default="It is in the queue.")),
                (
                    "due_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="next try"
                    ),
                ),
                ("claims", models.PositiveIntegerField(default=0)),
                ("setbacks", models.PositiveIntegerField(default=0)),
                ("lost_posts", models.PositiveIntegerField(default=0)),
                ("posted_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                ("marker", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("failed_address", models.CharField(blank=True, max_length=300)),
                ("dormant_since_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "pass_on_at",
                    models.DateTimeField(
                        blank=True,
                        db_index=True,
                        null=True,
                        verbose_name="passed on, if unanswered, at",
                    ),
                ),
                ("response_url", models.TextField(blank=True)),
                ("conversation", models.CharField(blank=True, max_length=40)),
                ("thread_ts", models.CharField(blank=True, max_length=40)),
                ("ts", models.CharField(blank=True, max_length=40)),
                ("message", models.JSONField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent_at", models.DateTimeField(blank=True, null=True)),
                (
                    "change",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reviews.change",
                    ),
                ),
                (
                    "covers",
                    models.ManyToManyField(blank=True, related_name="+", to="programmes.programme"),
                ),
                (
                    "escalation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reviews.escalation",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="reviews.note",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="deliveries",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="programmes.programme",
                    ),
                ),
            ],
            options={
"db_table": "slackbot_delivery",
"default_permissions": (),
                "verbose_name_plural": "deliveries",
                "ordering": ["pk"],
                "indexes": [models.Index(fields=["status", "due_at"], name="deliveries_due")],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("channel", ""), ("person__isnull", False)),
                            models.Q(("person", None), models.Q(("channel", ""), _negated=True)),
                            _connector="OR",
                        ),
                        name="delivery_has_one_recipient",
                    )
                ],
            },
        ),
]


class Migration(migrations.Migration):
    dependencies = [("reviews", "0012_withdrawn_blocks"), ("slackbot", "0001_initial")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=MODELS)]
