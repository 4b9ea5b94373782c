from django.db import migrations
from django.db.models import F, OuterRef, Subquery, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, NullIf


def fill_in(apps, schema_editor):
    """Give each reading what was already on file about its day."""
    readings = apps.get_model("reviews", "Reading").objects.using(schema_editor.connection.alias)
    carried = apps.get_model("reviews", "CarriedState").objects.filter(reading=OuterRef("pk"))
    first = apps.get_model("programmes", "Baseline").objects.filter(
        programme=OuterRef("programme"), pk__lte=OuterRef("baseline"), target_date__isnull=False
    )
    task = apps.get_model("programmes", "Task").objects.filter(
        baseline=OuterRef("baseline"), key=OuterRef("cause")
    )
    manager = Subquery(carried.annotate(name=KT("state__manager")).values("name"))
    readings.update(
        first_target_date=Subquery(first.order_by("number").values("target_date")[:1]),
        manager_name=Coalesce(manager, Value(""), output_field=TextField()),
    )
    name = NullIf(Subquery(task.values("name")), Value(""))
    readings.exclude(cause="").update(cause_name=Coalesce(name, "cause"))
    readings.filter(cause=F("binding_task")).update(cause_name=F("binding_task_name"))
    readings.filter(cause="(plan)").update(cause_name="The plan itself")


class Migration(migrations.Migration):
    dependencies = [("reviews", "0002_summaries")]

    operations = [migrations.RunPython(fill_in, migrations.RunPython.noop)]
