from django.db import migrations


def forget_summaries(apps, schema_editor):
    """They would hold, with no odds, until their next change. `migrate` works them out again."""
    apps.get_model("reviews", "Summary").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("reviews", "0018_column_choices")]

    operations = [migrations.RunPython(forget_summaries, migrations.RunPython.noop)]
