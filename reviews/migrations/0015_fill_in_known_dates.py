from django.db import migrations


def fill_in(apps, schema_editor):
    """Old moves are not news, and every message so far has gone by Slack."""
    using = schema_editor.connection.alias
    known_dates = apps.get_model("reviews", "KnownDates")
    ids = apps.get_model("programmes", "Programme").objects.using(using).values_list("pk", flat=True)
    rows = [known_dates(programme_id=pk, starts=None) for pk in ids]
    known_dates.objects.using(using).bulk_create(rows, batch_size=500)
    deliveries = apps.get_model("reviews", "Delivery").objects.using(using)
    deliveries.exclude(posted_at=None).update(medium="slack")

    # Its one row was given its id, which PostgreSQL's sequence would hand out again.
    outboxes = apps.get_model("reviews", "Outbox").objects.using(using)
    for fields in list(outboxes.values()):
        outboxes.filter(pk=fields.pop("id")).delete()
        outboxes.create(**fields)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0014_messaging")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
