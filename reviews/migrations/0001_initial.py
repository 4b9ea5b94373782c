import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("programmes", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Reading",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("review_date", models.DateField(db_index=True)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("CRITICAL_PATH_SLIP", "Date is slipping"),
                            ("FLOAT_EXHAUSTED", "Out of float"),
                            ("CONTEXT_INCOMPLETE", "Cannot be judged"),
                            ("DATE_MOVED", "Date moved"),
                            ("SLIP_ABSORBED", "Slip absorbed"),
                            ("ON_TRACK", "On track"),
                            ("COMPLETE", "Complete"),
                        ],
                        max_length=20,
                    ),
                ),
                ("binding_task", models.CharField(blank=True, max_length=100)),
                ("binding_task_name", models.CharField(blank=True, max_length=500)),
                ("owner_name", models.CharField(max_length=200)),
                ("impact_days", models.IntegerField()),
                ("escalate_now", models.BooleanField()),
                ("rationale", models.TextField()),
                ("target_date", models.DateField(blank=True, null=True)),
                ("forecast_date", models.DateField(blank=True, null=True)),
                ("cause", models.CharField(blank=True, max_length=100)),
                ("late_count", models.PositiveIntegerField(verbose_name="late tasks")),
                ("least_float_days", models.IntegerField(blank=True, null=True)),
                ("driving_path", models.JSONField(default=list)),
                ("next_task", models.CharField(blank=True, max_length=100)),
                ("missing", models.JSONField(default=list)),
                ("unconfirmed", models.JSONField(default=list)),
                ("flagged", models.BooleanField(default=False)),
                ("rank", models.PositiveSmallIntegerField(help_text="0 is the worst.")),
                ("caveats", models.JSONField(default=list)),
                ("rules_version", models.CharField(max_length=20)),
                ("created_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                (
                    "baseline",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="readings",
                        to="programmes.baseline",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="readings",
                        to="programmes.programme",
                    ),
                ),
            ],
            options={
                "get_latest_by": "review_date",
            },
        ),
        migrations.CreateModel(
            name="ModelCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "started_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("address", models.TextField()),
                ("model", models.TextField()),
                ("prompt_version", models.CharField(blank=True, max_length=100)),
                ("request", models.TextField()),
                ("response", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("checks", models.JSONField(blank=True, default=list)),
                ("input_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("output_tokens", models.PositiveIntegerField(blank=True, null=True)),
                ("seconds", models.FloatField(blank=True, null=True)),
                (
                    "paused_until_at",
                    models.DateTimeField(blank=True, null=True, verbose_name="paused until"),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="ModelDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField(unique=True)),
                ("calls", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="ModelSeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField(unique=True)),
                ("held_until_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ReviewRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("review_date", models.DateField(unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["-review_date"],
            },
        ),
        migrations.CreateModel(
            name="CarriedState",
            fields=[
                (
                    "reading",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="carried",
                        serialize=False,
                        to="reviews.reading",
                    ),
                ),
                ("state", models.JSONField()),
                ("told", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredExtract",
            fields=[
                (
                    "reading",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="extract",
                        serialize=False,
                        to="reviews.reading",
                    ),
                ),
                ("file_name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("parsed", models.JSONField()),
            ],
            options={
                "verbose_name": "extract",
            },
        ),
        migrations.CreateModel(
            name="Escalation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("between_reviews", models.BooleanField(default=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("slip", "Slip"),
                            ("grown", "Grown"),
                            ("cleared", "Cleared"),
                            ("returned", "Returned"),
                            ("new_owner", "New owner"),
                            ("added_delay", "Added delay"),
                            ("moved_date_overrun", "Moved date overrun"),
                            ("rebaseline_due", "Rebaseline due"),
                            ("deadline_near", "Deadline near"),
                            ("deadline_passed", "Deadline passed"),
                            ("unconfirmed", "Unconfirmed"),
                            ("context_incomplete", "Context incomplete"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=400)),
                ("task", models.CharField(blank=True, max_length=100)),
                ("impact_days", models.IntegerField()),
                ("target_date", models.DateField(blank=True, null=True)),
                ("forecast_date", models.DateField(blank=True, null=True)),
                ("noticed", models.JSONField()),
                (
                    "released",
                    models.BooleanField(help_text="History that is loaded quietly is never sent."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "answer",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("on_it", "On it"),
                            ("not_mine", "Not mine"),
                            ("updated", "Gave an update"),
                        ],
                        max_length=10,
                    ),
                ),
                ("answered_at", models.DateTimeField(blank=True, null=True)),
                ("promise", models.TextField(blank=True, verbose_name="what they will do")),
                ("promise_date", models.DateField(blank=True, null=True, verbose_name="by when")),
                (
                    "answered_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "baseline",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="escalations",
                        to="programmes.baseline",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="escalations",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="escalations",
                        to="programmes.programme",
                    ),
                ),
                (
                    "reading",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="escalations",
                        to="reviews.reading",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("slack", "Slack"),
                            ("web", "Web"),
                            ("api", "API"),
                            ("import", "Imported plan"),
                            ("extract", "Extract"),
                            ("extract_notes", "Extract's site notes"),
                        ],
                        max_length=20,
                    ),
                ),
                ("written_date", models.DateField()),
                ("request_key", models.CharField(blank=True, max_length=255)),
                ("about_task", models.CharField(blank=True, max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("unread", "Unread"),
                            ("read", "Read"),
                            ("asking", "Asking"),
                            ("failed", "Failed"),
                        ],
                        default="unread",
                        max_length=10,
                    ),
                ),
                ("reader", models.CharField(blank=True, max_length=200)),
                ("remark", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("claimed_until_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("read_at", models.DateTimeField(blank=True, null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="programmes.programme",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("slip", "Slip"),
                            ("recovery", "Recovery"),
                            ("behind", "Behind"),
                            ("forecast", "Forecast"),
                            ("done", "Done"),
                            ("date_moved", "Date moved"),
                            ("complete", "Complete"),
                            ("manager", "Manager"),
                            ("plan_amended", "Plan amended"),
                        ],
                        max_length=20,
                    ),
                ),
                ("reported_date", models.DateField()),
                ("task", models.CharField(blank=True, max_length=100)),
                ("days", models.IntegerField(blank=True, null=True)),
                (
                    "unit",
                    models.CharField(
                        choices=[
                            ("days", "Days"),
                            ("working_days", "Working days"),
                            ("calendar_days", "Calendar days"),
                        ],
                        default="days",
                        max_length=20,
                    ),
                ),
                ("new_date", models.DateField(blank=True, null=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("amendment", models.JSONField(blank=True, null=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("slack", "Slack"),
                            ("web", "Web"),
                            ("api", "API"),
                            ("import", "Imported plan"),
                            ("extract", "Extract"),
                            ("extract_notes", "Extract's site notes"),
                        ],
                        max_length=20,
                    ),
                ),
                ("quote", models.TextField(blank=True)),
                ("reader", models.CharField(blank=True, max_length=200)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("report_id", models.BigIntegerField(blank=True, editable=False, null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("accepted", "Accepted"),
                            ("proposed", "Proposed"),
                            ("rejected", "Rejected"),
                            ("voided", "Voided"),
                        ],
                        default="accepted",
                        max_length=10,
                    ),
                ),
                ("decided_at", models.DateTimeField(blank=True, null=True)),
                ("voided_at", models.DateTimeField(blank=True, null=True)),
                ("void_reason", models.TextField(blank=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "author",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "baseline",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="changes",
                        to="programmes.baseline",
                    ),
                ),
                (
                    "corrected_in",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="corrected_changes",
                        to="reviews.reading",
                    ),
                ),
                (
                    "counted_in",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="counted_changes",
                        to="reviews.reading",
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="programmes.programme",
                    ),
                ),
                (
                    "voided_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="changes",
                        to="reviews.note",
                    ),
                ),
            ],
            options={
                "ordering": ["reported_date", "arrived_at", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("asked", models.JSONField()),
                ("answer", models.TextField(blank=True)),
                ("answered_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="reviews.note",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="RunEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("due", "Due"),
                            ("read", "Read"),
                            ("failed", "Failed"),
                            ("missed", "Missed"),
                        ],
                        db_index=True,
                        default="due",
                        max_length=10,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                (
                    "programme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run_entries",
                        to="programmes.programme",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="entries",
                        to="reviews.reviewrun",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "run entries",
            },
        ),
        migrations.CreateModel(
            name="AliasSuggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.CharField(max_length=100)),
                ("words", models.CharField(max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("accepted", "Accepted"),
                            ("dismissed", "Dismissed"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "playbook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alias_suggestions",
                        to="programmes.playbook",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("playbook", "task", "words"), name="one_suggestion_per_alias"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.UniqueConstraint(
                fields=("programme", "review_date"), name="one_reading_per_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="reading",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("escalate_now", False), ("verdict", "CRITICAL_PATH_SLIP"), _connector="OR"
                ),
                name="only_a_slip_escalates",
            ),
        ),
        migrations.AddConstraint(
            model_name="escalation",
            constraint=models.UniqueConstraint(
                fields=("baseline", "key"), name="one_escalation_per_notice"
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(fields=["status", "programme"], name="notes_by_status"),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(
                condition=models.Q(("request_key", ""), _negated=True),
                fields=("request_key",),
                name="one_note_per_request",
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                fields=["programme", "status", "counted_in"], name="changes_to_count"
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("status", "voided"), _negated=True),
                    models.Q(("void_reason", ""), _negated=True),
                    _connector="OR",
                ),
                name="a_void_has_a_reason",
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("counted_in", None), ("status__in", ["accepted", "voided"]), _connector="OR"
                ),
                name="proposals_are_never_counted",
            ),
        ),
        migrations.AddConstraint(
            model_name="runentry",
            constraint=models.UniqueConstraint(
                fields=("run", "programme"), name="one_entry_per_run"
            ),
        ),
    ]
