from django.db import migrations

from reviews.models.notes import ASK_JSON
from reviews.settling import is_bad_news


def fill_in(apps, schema_editor):
    """Mark the open questions on bad news. Their wait for the manager begins with the upgrade."""
    questions = apps.get_model("reviews", "Question").objects.using(schema_editor.connection.alias)
    for pk, asked in list(questions.filter(answered_at=None).values_list("pk", "asked")):
        if is_bad_news(ASK_JSON.validate_python(asked)):
            questions.filter(pk=pk).update(is_bad_news=True)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0010_lessons")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
