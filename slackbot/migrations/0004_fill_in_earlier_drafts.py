from django.db import migrations


def fill_in(apps, schema_editor):
    """Date each draft, settle those that were filed, and hide the questions that quote them."""
    using = schema_editor.connection.alias
    deliveries = apps.get_model("reviews", "Delivery").objects.using(using)
    notes = apps.get_model("reviews", "Note").objects.using(using).exclude(request_key="")
    for draft in apps.get_model("slackbot", "Draft").objects.using(using):
        note = notes.filter(request_key=draft.request_key).first()
        draft.written_at, draft.settled_at = draft.created_at, note and note.created_at
        draft.save(update_fields=["written_at", "settled_at"])
        draft.questions.add(*deliveries.filter(key=f"remark:{draft.request_key}"))


class Migration(migrations.Migration):
    dependencies = [("slackbot", "0003_drafts")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
