from django.db import migrations, models


def end_it_if_in_use(apps, schema_editor):
    """An installation that had programmes before there was a checklist is not shown it."""
    database = schema_editor.connection.alias
    if apps.get_model("programmes", "Programme").objects.using(database).exists():
        apps.get_model("openclose_site", "FirstRun").objects.using(database).create(pk=1)


class Migration(migrations.Migration):
    dependencies = [("openclose_site", "0002_unsaved_forms_and_applied_steps"), ("programmes", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="FirstRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ended_at", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_first_run")
                ],
            },
        ),
        migrations.RunPython(end_it_if_in_use, migrations.RunPython.noop),
    ]
