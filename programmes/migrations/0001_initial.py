import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import programmes.models.calendars
import programmes.time_zones
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Calendar",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "weekdays",
                    models.JSONField(
                        default=programmes.models.calendars.monday_to_friday,
                        verbose_name="working weekdays",
                    ),
                ),
                (
                    "country",
                    models.CharField(
                        blank=True,
                        help_text="For public holidays: a code such as GB or US.",
                        max_length=3,
                    ),
                ),
                (
                    "region",
                    models.CharField(
                        blank=True, help_text="A code such as SCT or NY.", max_length=40
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(db_index=True, max_length=200)),
                ("email", models.EmailField(blank=True, max_length=254)),
                (
                    "slack_id",
                    models.CharField(
                        blank=True,
                        help_text="Found by email when first needed.",
                        max_length=40,
                        verbose_name="Slack id",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        blank=True,
                        help_text="For working hours. Leave empty for the site's own.",
                        max_length=64,
                        validators=[programmes.time_zones.validate_time_zone],
                    ),
                ),
                (
                    "work_start_time",
                    models.TimeField(
                        blank=True,
                        help_text="Leave empty to be told at any hour.",
                        null=True,
                        verbose_name="works from",
                    ),
                ),
                (
                    "work_end_time",
                    models.TimeField(blank=True, null=True, verbose_name="works until"),
                ),
                ("is_active", models.BooleanField(default=True, verbose_name="still here")),
                (
                    "deputy",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="deputy_for",
                        to="programmes.person",
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="person",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="login",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "people",
                "ordering": ["name", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Playbook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("network", "Network: float computed from durations and links"),
                            ("allowance", "Allowance: each task has a float of its own"),
                        ],
                        default="network",
                        max_length=10,
                        verbose_name="float method",
                    ),
                ),
                (
                    "end_key",
                    models.CharField(
                        blank=True,
                        help_text="The id of the task that is the opening or handback. Empty: the last to finish.",
                        max_length=100,
                        verbose_name="end task",
                    ),
                ),
                ("chain", models.JSONField(blank=True, default=list, null=True)),
                ("name", models.CharField(max_length=200)),
                (
                    "kind",
                    models.CharField(
                        choices=[("opening", "Opening"), ("closure", "Closure")],
                        default="opening",
                        max_length=10,
                    ),
                ),
                ("description", models.TextField(blank=True)),
                (
                    "same_day_notice",
                    models.BooleanField(
                        default=False,
                        help_text="Escalate a critical-path slip at once, not at the next review.",
                    ),
                ),
                (
                    "follow_up_days",
                    models.PositiveSmallIntegerField(
                        default=5,
                        help_text="Tell the owner again when the impact has grown by this many days.",
                    ),
                ),
                (
                    "deadline_warning_days",
                    models.PositiveSmallIntegerField(
                        default=14, help_text="Warn this many days ahead of a hard deadline."
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=0, editable=False)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("name"),
                        name="one_playbook_per_name",
                        violation_error_message="There is already a playbook with this name.",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PlaybookRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("edits", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "playbook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="programmes.playbook",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="PlaybookTask",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("key", models.CharField(max_length=100, verbose_name="id")),
                ("name", models.CharField(max_length=500)),
                ("role", models.CharField(blank=True, max_length=200)),
                ("duration_days", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "elapsed",
                    models.BooleanField(
                        default=False, help_text="Runs on days that are not worked too."
                    ),
                ),
                (
                    "float_days",
                    models.IntegerField(blank=True, null=True, verbose_name="float allowance"),
                ),
                (
                    "fixed_length",
                    models.BooleanField(default=False, help_text="Cannot be recovered."),
                ),
                (
                    "lead_days",
                    models.IntegerField(
                        blank=True,
                        help_text="For the allowance method.",
                        null=True,
                        verbose_name="days before target",
                    ),
                ),
                (
                    "aliases",
                    models.JSONField(
                        blank=True, default=list, help_text="What site teams call it."
                    ),
                ),
                (
                    "playbook",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="programmes.playbook",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PlaybookLink",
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
                        choices=[("FS", "FS"), ("SS", "SS"), ("FF", "FF"), ("SF", "SF")],
                        max_length=2,
                    ),
                ),
                ("lag_days", models.IntegerField(default=0)),
                ("elapsed", models.BooleanField(default=False)),
                (
                    "predecessor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="programmes.playbooktask",
                    ),
                ),
                (
                    "successor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="programmes.playbooktask",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Programme",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "reference",
                    models.CharField(
                        db_index=True,
                        max_length=40,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.-]*\\Z", "Use letters, digits, dots and dashes."
                            )
                        ],
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("opening", "Opening"), ("closure", "Closure")], max_length=10
                    ),
                ),
                ("store", models.CharField(max_length=300)),
                ("region", models.CharField(blank=True, max_length=100)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("live", "Live"),
                            ("on_hold", "On hold"),
                            ("cancelled", "Cancelled"),
                            ("complete", "Complete"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                (
                    "confidential",
                    models.BooleanField(
                        default=False,
                        help_text="Exists only for its manager, its members and administrators.",
                    ),
                ),
                (
                    "time_zone",
                    models.CharField(
                        default=programmes.time_zones.site_time_zone,
                        max_length=64,
                        validators=[programmes.time_zones.validate_time_zone],
                    ),
                ),
                (
                    "review_weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ],
                        default=0,
                        verbose_name="review day",
                    ),
                ),
                (
                    "on_schedule",
                    models.BooleanField(
                        default=True,
                        help_text="Otherwise it is read only when its next review extract arrives.",
                        verbose_name="on the weekly schedule",
                    ),
                ),
                ("watched_since_date", models.DateField(blank=True, editable=False, null=True)),
                (
                    "slack_channel",
                    models.CharField(
                        blank=True,
                        help_text="Such as C0123456789.",
                        max_length=40,
                        verbose_name="Slack channel id",
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("updated_at", models.DateTimeField(auto_now=True)),
                (
                    "calendar",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="programmes",
                        to="programmes.calendar",
                    ),
                ),
                (
                    "manager",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="managed_programmes",
                        to="programmes.person",
                    ),
                ),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True, related_name="programmes", to="programmes.person"
                    ),
                ),
                (
                    "playbook",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="programmes",
                        to="programmes.playbook",
                    ),
                ),
            ],
            options={
                "ordering": ["reference"],
                "permissions": [("administer_programme", "Can see and change every programme")],
            },
        ),
        migrations.CreateModel(
            name="Baseline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("network", "Network: float computed from durations and links"),
                            ("allowance", "Allowance: each task has a float of its own"),
                        ],
                        default="network",
                        max_length=10,
                        verbose_name="float method",
                    ),
                ),
                (
                    "end_key",
                    models.CharField(
                        blank=True,
                        help_text="The id of the task that is the opening or handback. Empty: the last to finish.",
                        max_length=100,
                        verbose_name="end task",
                    ),
                ),
                ("chain", models.JSONField(blank=True, default=list, null=True)),
                ("number", models.PositiveIntegerField()),
                ("is_current", models.BooleanField(default=True)),
                ("start_date", models.DateField(blank=True, null=True)),
                ("target_date", models.DateField(blank=True, null=True)),
                ("calendar", models.JSONField()),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "manager",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="programmes.person",
                    ),
                ),
                (
                    "programme",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="baselines",
                        to="programmes.programme",
                    ),
                ),
            ],
            options={
                "ordering": ["programme_id", "number"],
            },
        ),
        migrations.CreateModel(
            name="StatusChange",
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
                            ("draft", "Draft"),
                            ("live", "Live"),
                            ("on_hold", "On hold"),
                            ("cancelled", "Cancelled"),
                            ("complete", "Complete"),
                        ],
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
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
                        related_name="status_changes",
                        to="programmes.programme",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("key", models.CharField(max_length=100, verbose_name="id")),
                ("name", models.CharField(max_length=500)),
                ("role", models.CharField(blank=True, max_length=200)),
                ("duration_days", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "elapsed",
                    models.BooleanField(
                        default=False, help_text="Runs on days that are not worked too."
                    ),
                ),
                (
                    "float_days",
                    models.IntegerField(blank=True, null=True, verbose_name="float allowance"),
                ),
                (
                    "fixed_length",
                    models.BooleanField(default=False, help_text="Cannot be recovered."),
                ),
                ("baseline_finish_date", models.DateField(blank=True, null=True)),
                (
                    "not_before_date",
                    models.DateField(blank=True, null=True, verbose_name="start no earlier than"),
                ),
                (
                    "deadline_date",
                    models.DateField(blank=True, null=True, verbose_name="hard deadline"),
                ),
                ("done_date", models.DateField(blank=True, null=True)),
                (
                    "baseline",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tasks",
                        to="programmes.baseline",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="programmes.person",
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Link",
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
                        choices=[("FS", "FS"), ("SS", "SS"), ("FF", "FF"), ("SF", "SF")],
                        max_length=2,
                    ),
                ),
                ("lag_days", models.IntegerField(default=0)),
                ("elapsed", models.BooleanField(default=False)),
                (
                    "predecessor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="programmes.task",
                    ),
                ),
                (
                    "successor",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="programmes.task",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClosedDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("name", models.CharField(blank=True, max_length=100)),
                (
                    "calendar",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="closed_days",
                        to="programmes.calendar",
                    ),
                ),
            ],
            options={
                "ordering": ["date"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("calendar", "date"), name="one_closed_day_per_date"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("email"),
                condition=models.Q(("email", ""), _negated=True),
                name="one_person_per_email",
                violation_error_message="Someone else already has this email.",
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(
                condition=models.Q(("slack_id", ""), _negated=True),
                fields=("slack_id",),
                name="one_person_per_slack_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.CheckConstraint(
                condition=models.Q(("deputy", models.F("pk")), _negated=True),
                name="deputy_is_someone_else",
                violation_error_message="Nobody can be their own deputy.",
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("work_end_time__isnull", True), ("work_start_time__isnull", True)),
                    models.Q(("work_end_time__isnull", False), ("work_start_time__isnull", False)),
                    _connector="OR",
                ),
                name="working_hours_have_both_ends",
                violation_error_message="Give both ends of the working hours, or neither.",
            ),
        ),
        migrations.AddConstraint(
            model_name="playbookrevision",
            constraint=models.UniqueConstraint(
                fields=("playbook", "number"), name="one_revision_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="playbooktask",
            constraint=models.UniqueConstraint(
                fields=("playbook", "key"), name="one_playbook_task_per_key"
            ),
        ),
        migrations.AddConstraint(
            model_name="playbooklink",
            constraint=models.UniqueConstraint(
                fields=("successor", "predecessor", "kind", "lag_days", "elapsed"),
                name="no_repeated_playbook_link",
            ),
        ),
        migrations.AddConstraint(
            model_name="programme",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("reference"),
                name="one_programme_per_reference",
                violation_error_message="There is already a programme with this reference.",
            ),
        ),
        migrations.AddConstraint(
            model_name="programme",
            constraint=models.UniqueConstraint(
                condition=models.Q(("slack_channel", ""), _negated=True),
                fields=("slack_channel",),
                name="one_programme_per_channel",
                violation_error_message="Another programme already uses this channel.",
            ),
        ),
        migrations.AddConstraint(
            model_name="baseline",
            constraint=models.UniqueConstraint(
                fields=("programme", "number"), name="one_baseline_per_number"
            ),
        ),
        migrations.AddConstraint(
            model_name="baseline",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_current", True)),
                fields=("programme",),
                name="one_current_baseline",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(fields=("baseline", "key"), name="one_task_per_key"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(
                fields=("successor", "predecessor", "kind", "lag_days", "elapsed"),
                name="no_repeated_link",
            ),
        ),
    ]
